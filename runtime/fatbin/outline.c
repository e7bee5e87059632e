#include "fatbin/outline.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ptx/lexer.h"

#include <string.h>

typedef struct outliner {
    lexer in;
    arena *memory;
    outline *out;
    bool with_uses;
} outliner;

/* What comes before a declaration's name. */
typedef struct qualifiers {
    symbol_kind kind;
    symbol_linkage linkage;
    bool is_extern, is_managed, is_texture;
} qualifiers;

static bool is_one_of(token word, const char *const *list)
{
    while (*list && !token_is(word, word.kind, *list))
        list++;
    return *list != NULL;
}

static void note_qualifier(qualifiers *found, token word)
{
    if (token_is(word, TOKEN_DOTTED, "entry"))
        found->kind = SYMBOL_KERNEL;
    else if (token_is(word, TOKEN_DOTTED, "func"))
        found->kind = SYMBOL_FUNCTION;
    else if (token_is(word, TOKEN_DOTTED, "shared"))
        found->kind = SYMBOL_SHARED;
    else if (token_is(word, TOKEN_DOTTED, "visible"))
        found->linkage = LINKAGE_VISIBLE;
    else if (token_is(word, TOKEN_DOTTED, "weak") || token_is(word, TOKEN_DOTTED, "common"))
        found->linkage = LINKAGE_WEAK;
    found->is_extern |= token_is(word, TOKEN_DOTTED, "extern");
    found->is_managed |= token_is(word, TOKEN_DOTTED, "managed");
    found->is_texture |=
        token_is(word, TOKEN_DOTTED, "texref") || token_is(word, TOKEN_DOTTED, "surfref");
}

static qualifiers read_qualifiers(lexer *in)
{
    qualifiers found = {.kind = SYMBOL_VARIABLE};
    int64_t depth = 0; /* a function's results have names too */
    while (in->next.kind != TOKEN_END && (in->next.kind != TOKEN_NAME || depth > 0)) {
        depth += lexer_at(in, '(') - lexer_at(in, ')');
        note_qualifier(&found, lexer_take(in));
    }
    return found;
}

static outline_symbol *declare(outliner *reader, token name, qualifiers given)
{
    outline *out = reader->out;
    ptx_table_entry *entry = ptx_table_enter(&out->by_name, reader->memory, name.text, name.length);
    if (entry && !entry->value) {
        entry->value = arena_copy(reader->memory, &(outline_symbol){.name = entry->key}, 1,
                                  sizeof(outline_symbol));
        ARENA_PUSH(reader->memory, &out->symbols, (outline_symbol *)entry->value);
    }
    if (!entry || reader->memory->failed)
        return NULL;
    outline_symbol *symbol = entry->value;
    symbol->kind = given.kind;
    symbol->linkage = (symbol_linkage)max_u64(symbol->linkage, given.linkage);
    symbol->is_defined |= given.kind >= SYMBOL_VARIABLE && !given.is_extern;
    if (given.is_managed && !out->managed)
        out->managed = symbol;
    if (given.is_texture && !out->texture)
        out->texture = symbol;
    return symbol;
}

static void note_name(outliner *reader, outline_symbol *user, token name, bool in_call)
{
    static const char *const texture_opcodes[] = {"tex",  "tld4",  "txq", "suld",
                                                  "sust", "sured", "suq", NULL};
    outline *out = reader->out;
    bool is_opcode = name.text[name.length] == '.';
    if (is_opcode && !out->texture && is_one_of(name, texture_opcodes))
        out->texture = user;
    if (is_opcode || !reader->with_uses)
        return;
    outline_symbol *used = ptx_table_find(&out->by_name, name.text, name.length);
    if (!used)
        return;
    out->takes_function_address |= used->kind == SYMBOL_FUNCTION && !in_call;
    if (!used->users.count || used->users.items[used->users.count - 1] != user)
        ARENA_PUSH(reader->memory, &used->users, user);
}

static void skip_statement(lexer *in)
{
    while (in->next.kind != TOKEN_END && !lexer_accept(in, ';'))
        lexer_take(in);
}

/* From after the name to the semicolon, or to the end of a function's body. */
static void read_rest(outliner *reader, outline_symbol *symbol)
{
    lexer *in = &reader->in;
    int64_t depth = 0;
    bool in_call = false;
    while (in->next.kind != TOKEN_END) {
        token word = lexer_take(in);
        if (word.kind == TOKEN_NAME && word.text[0] != '%') {
            in_call |= token_is(word, TOKEN_NAME, "call");
            note_name(reader, symbol, word, in_call);
        } else if (word.kind == TOKEN_DOTTED && depth == 0) {
            if (token_is(word, TOKEN_DOTTED, "pragma"))
                skip_statement(in);
        } else if (word.kind == TOKEN_DOTTED && reader->with_uses) {
            symbol->calls_by_pointer |= token_is(word, TOKEN_DOTTED, "callprototype");
        } else if (word.kind == TOKEN_MARK) {
            char mark = word.text[0];
            depth += (mark == '{') - (mark == '}');
            in_call &= mark != ';';
            bool ends_body = depth == 0 && mark == '}' && symbol->kind <= SYMBOL_FUNCTION;
            symbol->is_defined |= ends_body;
            if (ends_body || (depth == 0 && mark == ';'))
                return;
        }
    }
    lexer_fail_expecting(in, "the end of a declaration");
}

static void add_stretch(outliner *reader, const outline_symbol *symbol, const char *start)
{
    ARENA_PUSH(reader->memory, &reader->out->stretches,
               (outline_stretch){symbol, lexer_offset(&reader->in, start),
                                 lexer_offset(&reader->in, reader->in.previous_end)});
}

/* `.alias a, b;` defines a function that is declared already. */
static void read_alias(outliner *reader, const char *start)
{
    token name = lexer_expect_kind(&reader->in, TOKEN_NAME, "a function");
    outline_symbol *alias = declare(reader, name, (qualifiers){.kind = SYMBOL_FUNCTION});
    if (!alias)
        return;
    alias->is_defined = true;
    read_rest(reader, alias);
    add_stretch(reader, alias, start);
}

/* With "debug" among the targets, the assembler insists on debugging information. */
static void read_targets(outliner *reader)
{
    lexer *in = &reader->in;
    lexer_expect_kind(in, TOKEN_NAME, "a target");
    while (lexer_at(in, ',')) {
        const char *comma = lexer_take(in).text;
        if (token_is(lexer_expect_kind(in, TOKEN_NAME, "a target"), TOKEN_NAME, "debug"))
            add_stretch(reader, NULL, comma);
    }
}

static void read_directive(outliner *reader)
{
    static const char *const plain[] = {"version", "address_size", "file", "pragma", NULL};
    lexer *in = &reader->in;
    const char *start = in->next.text - 1;
    if (is_one_of(in->next, plain)) {
        lexer_take(in);
    } else if (lexer_accept_dotted(in, "target")) {
        read_targets(reader);
    } else if (lexer_accept_dotted(in, "section")) {
        /* The lines' own directives name these strings. */
        bool names_symbols = !token_is(lexer_take(in), TOKEN_DOTTED, "debug_str");
        lexer_skip_group(in, '{', '}');
        if (names_symbols)
            add_stretch(reader, NULL, start);
    } else if (lexer_accept_dotted(in, "alias")) {
        read_alias(reader, start);
    } else {
        qualifiers given = read_qualifiers(in);
        outline_symbol *symbol =
            declare(reader, lexer_expect_kind(in, TOKEN_NAME, "a name"), given);
        if (!symbol)
            return;
        read_rest(reader, symbol);
        add_stretch(reader, symbol, start);
    }
}

cleave_status outline_read(const char *text, bool with_uses, arena *memory, outline *found)
{
    outliner reader = {.memory = memory, .out = found, .with_uses = with_uses};
    *found = (outline){0};
    lexer_start(&reader.in, text, strlen(text), "the PTX in a fat binary");
    while (reader.in.next.kind != TOKEN_END && !memory->failed) {
        if (reader.in.next.kind == TOKEN_DOTTED)
            read_directive(&reader);
        else
            lexer_take(&reader.in);
    }
    return memory->failed ? FAIL_NO_HOST_MEMORY() : reader.in.status;
}
