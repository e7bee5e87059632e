#include "ptx/names.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ptx/demangle.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_LISTED = 12,
};

/* A stretch of a name. */
typedef struct span {
    const char *start, *end;
} span;

/* "void ns::scale<float, 4>(float*)" has the path "ns::scale". Absent parts are empty. */
typedef struct name_parts {
    span path, arguments, parameters;
} name_parts;

static size_t span_length(span text)
{
    return (size_t)(text.end - text.start);
}

static bool span_is(span text, const char *word)
{
    return span_length(text) == strlen(word) && memcmp(text.start, word, strlen(word)) == 0;
}

static bool is_word_character(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '$';
}

static span trim(span text)
{
    while (text.start < text.end && (unsigned char)text.start[0] <= ' ')
        text.start++;
    while (text.start < text.end && (unsigned char)text.end[-1] <= ' ')
        text.end--;
    return text;
}

/* Takes a bracketed group off the end of the text. */
static span take_last_group(span *text, char open, char close)
{
    *text = trim(*text);
    int depth = 0;
    for (const char *c = text->end; c > text->start && text->end[-1] == close;) {
        c--;
        depth += (*c == close) - (*c == open);
        if (depth == 0) {
            span group = {c, text->end};
            text->end = c;
            return group;
        }
    }
    return (span){text->end, text->end};
}

static name_parts split_name(const char *name)
{
    name_parts parts = {.path = trim((span){name, name + strlen(name)})};
    if (span_length(parts.path) > strlen("void ") && memcmp(parts.path.start, "void ", 5) == 0)
        parts.path.start += strlen("void ");
    parts.parameters = take_last_group(&parts.path, '(', ')');
    parts.arguments = take_last_group(&parts.path, '<', '>');
    parts.path = trim(parts.path);
    return parts;
}

/* The next word or mark; empty at the end. */
static span take_word(span *text)
{
    *text = trim(*text);
    span word = {text->start, text->start};
    while (word.end < text->end && is_word_character(*word.end))
        word.end++;
    word.end += word.end == word.start && word.end < text->end;
    text->start = word.end;
    return word;
}

static const char *expand_typedef(span word)
{
    static const char *const typedefs[][2] = {
        {"size_t", "unsigned long"},
        {"ptrdiff_t", "long"},
        {"int8_t", "signed char"},
        {"uint8_t", "unsigned char"},
        {"int16_t", "short"},
        {"uint16_t", "unsigned short"},
        {"int32_t", "int"},
        {"uint32_t", "unsigned int"},
        {"int64_t", "long"},
        {"uint64_t", "unsigned long"},
        {"uintptr_t", "unsigned long"},
        {"half", "__half"},
    };
    for (size_t i = 0; i < COUNT_OF(typedefs); i++)
        if (span_is(word, typedefs[i][0]))
            return typedefs[i][1];
    return NULL;
}

/* Text in a form where spellings of one type are equal. Longer text is cut. */
typedef struct spelling {
    char text[DEMANGLED_BYTES];
    size_t length;
} spelling;

static void append(spelling *out, span word)
{
    size_t length = min_u64(span_length(word), sizeof out->text - 1 - out->length);
    memcpy(out->text + out->length, word.start, length);
    out->length += length;
    out->text[out->length] = '\0';
}

static void append_text(spelling *out, const char *text)
{
    for (span rest = {text, text + strlen(text)}; rest.start < rest.end;)
        append(out, take_word(&rest));
}

static void append_word(spelling *out, span word, span rest)
{
    span next = take_word(&rest);
    bool is_number = word.start[0] >= '0' && word.start[0] <= '9';
    while (is_number && strchr("uUlL", word.end[-1]))
        word.end--;
    if (expand_typedef(word))
        append_text(out, expand_typedef(word));
    else if (!span_is(word, "__restrict__") && !span_is(word, "__restrict"))
        append(out, word);
    if (span_is(word, "unsigned") && !span_is(next, "int") && !span_is(next, "long") &&
        !span_is(next, "short") && !span_is(next, "char"))
        append_text(out, "int");
}

/* Drops spaces and the suffixes of numbers, and moves a leading const to after its type. */
static void normalise(span text, spelling *out)
{
    uint64_t owed_const = 0; /* a bit for each level of brackets, the innermost lowest */
    bool at_type_start = true;
    *out = (spelling){.length = 0};
    for (span word = take_word(&text); span_length(word); word = take_word(&text)) {
        char first = word.start[0];
        if (span_is(word, "const") && at_type_start) {
            owed_const |= 1;
            continue;
        }
        if (strchr("*&,>)", first) && (owed_const & 1)) {
            append_text(out, "const");
            owed_const ^= 1;
        }
        if (strchr("<(", first))
            owed_const <<= 1;
        else if (strchr(">)", first))
            owed_const >>= 1;
        at_type_start = strchr("<(,", first) != NULL;
        append_word(out, word, text);
    }
    if (strcmp(out->text, "(void)") == 0)
        *out = (spelling){"()", 2};
}

static bool same_or_left_out(span wanted, span actual)
{
    if (!span_length(wanted))
        return true;
    spelling a;
    spelling b;
    normalise(wanted, &a);
    normalise(actual, &b);
    return strcmp(a.text, b.text) == 0;
}

/* Better matches are higher. */
typedef enum match {
    MATCH_NONE,
    MATCH_INNER,    /* outer namespaces were left out */
    MATCH_TEMPLATE, /* template arguments were left out */
    MATCH_FULL,
    MATCH_MANGLED,
} match;

static match match_name(const char *wanted, const name_parts *asked, const char *mangled)
{
    if (strcmp(wanted, mangled) == 0)
        return MATCH_MANGLED;
    demangled source;
    demangle(mangled, &source);
    name_parts actual = split_name(source.text);
    spelling path;
    spelling full_path;
    normalise(asked->path, &path);
    normalise(actual.path, &full_path);
    bool is_rooted = strncmp(path.text, "::", 2) == 0;
    const char *inner = path.text + (is_rooted ? 2 : 0);
    size_t length = strlen(inner);
    if (!length || length > full_path.length)
        return MATCH_NONE;
    size_t outer = full_path.length - length;
    if (strcmp(full_path.text + outer, inner) != 0 ||
        (outer && (is_rooted || full_path.text[outer - 1] != ':')))
        return MATCH_NONE;

    /* An extern "C" name does not record its parameters. */
    if (!same_or_left_out(asked->arguments, actual.arguments) ||
        (span_length(actual.parameters) && !same_or_left_out(asked->parameters, actual.parameters)))
        return MATCH_NONE;
    if (outer)
        return MATCH_INNER;
    return span_length(actual.arguments) && !span_length(asked->arguments) ? MATCH_TEMPLATE
                                                                           : MATCH_FULL;
}

static ptx_name shorten(span text)
{
    ptx_name name;
    bool fits = span_length(text) < sizeof name.text;
    snprintf(name.text, sizeof name.text, "%.*s%s",
             (int)(fits ? span_length(text) : sizeof name.text - sizeof "..."), text.start,
             fits ? "" : "...");
    return name;
}

static ptx_name source_name(const char *mangled, bool with_parameters)
{
    demangled source;
    demangle(mangled, &source);
    name_parts parts = split_name(source.text);
    return shorten(trim(
        (span){parts.path.start, with_parameters ? parts.parameters.end : parts.parameters.start}));
}

ptx_name ptx_display_name(const char *mangled)
{
    return source_name(mangled, false);
}

/* The kernels or the variables of a module. */
typedef struct catalogue {
    const ptx_module *module;
    const char *noun;
    uint32_t count;
    const char *(*name_at)(const ptx_module *module, uint32_t index); /* NULL to leave one out */
} catalogue;

typedef struct candidates {
    uint32_t count;
    uint32_t first[MOST_LISTED];
} candidates;

static void add_candidate(candidates *list, uint32_t index)
{
    if (list->count < MOST_LISTED)
        list->first[list->count] = index;
    list->count++;
}

static cleave_status refuse(const catalogue *among, const char *name, const candidates *list,
                            bool is_ambiguous)
{
    char text[MOST_LISTED * (sizeof(ptx_name) + 2) + 32] = "none";
    size_t length = 0;
    for (uint32_t i = 0; i < list->count && i < MOST_LISTED; i++)
        length +=
            (size_t)snprintf(text + length, sizeof text - length, "%s%s", i ? "; " : "",
                             source_name(among->name_at(among->module, list->first[i]), true).text);
    if (list->count > MOST_LISTED)
        snprintf(text + length, sizeof text - length, "; and %u more", list->count - MOST_LISTED);
    if (is_ambiguous)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "'%.200s' names %u %ss of %s: %s", name, list->count,
                    among->noun, among->module->label, text);
    return FAIL(CLEAVE_ERROR_NOT_FOUND, "%s has no %s '%.200s'. It has: %s", among->module->label,
                among->noun, name, text);
}

static cleave_status find(const catalogue *among, const char *name, uint32_t *index)
{
    name_parts asked = split_name(name);
    name_parts path_alone = {.path = asked.path};
    match best = MATCH_NONE;
    candidates matches = {0};
    candidates namesakes = {0};
    candidates all = {0};
    for (uint32_t i = 0; i < among->count; i++) {
        const char *mangled = among->name_at(among->module, i);
        if (!mangled)
            continue;
        add_candidate(&all, i);
        if (!match_name(name, &path_alone, mangled))
            continue;
        add_candidate(&namesakes, i);
        match found = match_name(name, &asked, mangled);
        if (found > best) {
            best = found;
            matches.count = 0;
        }
        if (found == best)
            add_candidate(&matches, i);
    }
    if (best == MATCH_NONE)
        return refuse(among, name, namesakes.count ? &namesakes : &all, false);
    if (matches.count > 1)
        return refuse(among, name, &matches, true);
    *index = matches.first[0];
    return CLEAVE_OK;
}

static const char *kernel_name_at(const ptx_module *module, uint32_t index)
{
    const ptx_function *function = &module->functions[index];
    return function->is_entry && function->is_defined ? function->name : NULL;
}

/* Names that start with a dollar sign are the compiler's own. */
static const char *variable_name_at(const ptx_module *module, uint32_t index)
{
    const ptx_variable *variable = &module->variables[index];
    bool is_static = variable->space == PTX_SPACE_GLOBAL || variable->space == PTX_SPACE_CONST;
    return is_static && !variable->is_extern && variable->name[0] != '$' ? variable->name : NULL;
}

cleave_status ptx_find_kernel(const ptx_module *module, const char *name,
                              const ptx_function **kernel)
{
    uint32_t index = 0;
    TRY(find(&(catalogue){module, "kernel", module->function_count, kernel_name_at}, name, &index));
    *kernel = &module->functions[index];
    return CLEAVE_OK;
}

cleave_status ptx_find_variable(const ptx_module *module, const char *name,
                                const ptx_variable **variable)
{
    uint32_t index = 0;
    TRY(find(&(catalogue){module, "variable", module->variable_count, variable_name_at}, name,
             &index));
    *variable = &module->variables[index];
    return CLEAVE_OK;
}
