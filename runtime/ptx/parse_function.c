/* Functions: their signatures, directives and bodies. */
#include "ptx/parser.h"

#include "base/error.h"
#include "base/numbers.h"

#include <string.h>

static void parse_file(parser *p)
{
    uint32_t number = lexer_expect_u32(&p->in, "a file's number");
    token path = lexer_expect_kind(&p->in, TOKEN_STRING, "a file's name");
    while (lexer_accept(&p->in, ','))
        lexer_expect_kind(&p->in, TOKEN_INTEGER, "a file's time or size");
    ptx_file file = {number, arena_text(p->memory, path.text, path.length)};
    ARENA_PUSH(&p->scratch, &p->files, file);
}

static void parse_place(parser *p, uint32_t place[3])
{
    for (int i = 0; i < 3; i++)
        place[i] = lexer_expect_u32(&p->in, "a file, line and column");
}

static void parse_location(parser *p)
{
    uint32_t place[3];
    parse_place(p, place);
    p->source = p->outer_source = (ptx_source){place[0], place[1]};
    while (lexer_accept(&p->in, ',')) {
        token key = lexer_expect_kind(&p->in, TOKEN_NAME, "function_name or inlined_at");
        if (token_is(key, TOKEN_NAME, "inlined_at")) {
            uint32_t call[3];
            parse_place(p, call);
            const ptx_source *outer = ptx_table_find(&p->outer_sources, call, sizeof call);
            p->outer_source = outer ? *outer : (ptx_source){call[0], call[1]};
        } else {
            lexer_take(&p->in);
            parse_displacement(p);
        }
    }
    ptx_table_entry *entry = ptx_table_enter(&p->outer_sources, &p->scratch, place, sizeof place);
    if (entry && !entry->value)
        entry->value = ARENA_NEW(&p->scratch, ptx_source, 1);
    if (entry && entry->value)
        *(ptx_source *)entry->value = p->outer_source;
}

bool parse_annotation(parser *p)
{
    if (lexer_accept_dotted(&p->in, "loc")) {
        parse_location(p);
    } else if (lexer_accept_dotted(&p->in, "file")) {
        parse_file(p);
    } else if (lexer_accept_dotted(&p->in, "pragma")) {
        do
            lexer_expect_kind(&p->in, TOKEN_STRING, "a string");
        while (lexer_accept(&p->in, ','));
        lexer_expect(&p->in, ';');
    } else {
        return false;
    }
    return true;
}

bool parse_linkage(parser *p)
{
    bool is_extern = false;
    for (;;) {
        if (lexer_accept_dotted(&p->in, "extern"))
            is_extern = true;
        else if (!lexer_accept_dotted(&p->in, "visible") && !lexer_accept_dotted(&p->in, "weak") &&
                 !lexer_accept_dotted(&p->in, "common"))
            return is_extern;
    }
}

static void parse_label(parser *p, token name)
{
    ptx_operand meaning = {.kind = PTX_OPERAND_LABEL, .index = (uint32_t)p->instructions.count};
    if (lexer_accept_dotted(&p->in, "branchtargets")) {
        do {
            ptx_operand target = parse_label_use(p);
            ARENA_PUSH(&p->scratch, &p->items, target);
        } while (lexer_accept(&p->in, ','));
        lexer_expect(&p->in, ';');
        meaning = (ptx_operand){.kind = PTX_OPERAND_LIST};
        ptx_operand *targets = parser_keep_items(p, 0, &meaning);
        for (uint32_t i = 0; i < meaning.count; i++)
            ARENA_PUSH(&p->scratch, &p->label_uses, &targets[i]);
    } else if (lexer_accept_dotted(&p->in, "callprototype") ||
               lexer_accept_dotted(&p->in, "calltargets")) {
        while (p->in.next.kind != TOKEN_END && !lexer_at(&p->in, ';'))
            lexer_take(&p->in);
        lexer_expect(&p->in, ';');
        meaning = (ptx_operand){.kind = PTX_OPERAND_PROTOTYPE};
    }
    scope_declare(p, NAMES_LABELS, name, meaning);
}

static uint32_t parse_guard(parser *p)
{
    token name = lexer_expect_kind(&p->in, TOKEN_NAME, "a predicate");
    ptx_operand guard = {0};
    uint32_t width = 0;
    if (!scope_find(p, name, &guard, &width) || guard.kind != PTX_OPERAND_REGISTER)
        PARSE_ERROR(p, name.line, "'%.*s' is not a declared register", TOKEN_TEXT(name));
    return guard.index;
}

static void parse_statement(parser *p)
{
    lexer *in = &p->in;
    if (in->next.kind == TOKEN_DOTTED) {
        if (!parse_annotation(p))
            parse_variables(p, parse_linkage(p));
        return;
    }
    ptx_instruction start = {
        .guard = PTX_NONE, .line = in->next.line, .text_offset = lexer_offset(in, in->next.text)};
    if (lexer_accept(in, '@')) {
        start.guard_negated = lexer_accept(in, '!');
        start.guard = parse_guard(p);
    }
    token word = lexer_expect_kind(in, TOKEN_NAME, "an instruction or '}'");
    if (start.guard == PTX_NONE && lexer_accept(in, ':'))
        parse_label(p, word);
    else
        parse_instruction(p, word, start);
}

static void parse_body(parser *p)
{
    scope_open(p);
    while (p->depth > 1 && parser_ok(p)) {
        if (lexer_accept(&p->in, '{'))
            scope_open(p);
        else if (lexer_accept(&p->in, '}'))
            scope_close(p);
        else if (!lexer_accept(&p->in, ';'))
            parse_statement(p);
    }
}

static void parse_extents(parser *p, uint32_t extents[3])
{
    for (int axis = 0; axis < 3; axis++)
        extents[axis] =
            axis == 0 || lexer_accept(&p->in, ',') ? lexer_expect_u32(&p->in, "a size") : 1;
}

static bool parse_directive(parser *p, ptx_function *function)
{
    static const char *const ignored[] = {"minnctapersm", "maxnctapersm", "maxnreg",
                                          "noreturn",     "abi_preserve", "abi_preserve_control"};
    lexer *in = &p->in;
    if (lexer_accept_dotted(in, "maxntid")) {
        parse_extents(p, function->max_threads);
        return true;
    }
    if (lexer_accept_dotted(in, "reqntid")) {
        parse_extents(p, function->required_threads);
        return true;
    }
    if (lexer_accept_dotted(in, "reqnctapercluster")) {
        parse_extents(p, function->required_cluster);
        function->has_cluster_directive = true;
        return true;
    }
    bool found = lexer_accept_dotted(in, "explicitcluster") ||
                 lexer_accept_dotted(in, "maxclusterrank") ||
                 lexer_accept_dotted(in, "blocksareclusters");
    function->has_cluster_directive |= found;
    for (size_t i = 0; i < COUNT_OF(ignored) && !found; i++)
        found = lexer_accept_dotted(in, ignored[i]);
    if (found && in->next.kind == TOKEN_INTEGER)
        lexer_take(in);
    return found || parse_annotation(p);
}

typedef ARENA_LIST(token) token_list;

/* Returns where the last parameter ends. */
static uint32_t parse_parameters(parser *p, token_list *names, uint32_t *bytes)
{
    uint64_t end = 0;
    lexer_expect(&p->in, '(');
    if (!lexer_at(&p->in, ')')) {
        do {
            token name = parse_parameter(p);
            ARENA_PUSH(&p->scratch, names, name);
            if (!parser_ok(p))
                break;
            ptx_variable *parameter = &p->locals.items[p->locals.count - 1];
            parameter->offset = (uint32_t)round_up(end, parameter->alignment);
            end = parameter->offset + parameter->size;
            if (end > PTX_MAX_PARAM_BYTES)
                PARSE_LIMIT(p, "a function's parameters are larger than the limit of %s",
                            bytes_in_words(PTX_MAX_PARAM_BYTES).text);
        } while (lexer_accept(&p->in, ','));
    }
    *bytes = (uint32_t)end;
    uint32_t last_end = lexer_offset(&p->in, p->in.previous_end);
    lexer_expect(&p->in, ')');
    return last_end;
}

/* The text has the results first, and the parsed form has them second. */
static void declare_parameters(parser *p, const token_list *names, const ptx_function *function)
{
    size_t count = names->count;
    if (!parser_ok(p))
        return;
    ptx_variable *written = arena_copy(&p->scratch, p->locals.items, count, sizeof *written);
    for (uint32_t i = 0; i < count && parser_ok(p); i++) {
        size_t place = (i + function->result_count) % count;
        p->locals.items[i] = written[place];
        declare_parameter(p, names->items[place], i);
    }
}

static uint32_t declare_function(parser *p, token name, ptx_signature signature)
{
    ptx_operand meaning = {0};
    uint32_t width = 0;
    if (!scope_find(p, name, &meaning, &width) || meaning.kind != PTX_OPERAND_FUNCTION) {
        meaning =
            (ptx_operand){.kind = PTX_OPERAND_FUNCTION, .index = (uint32_t)p->functions.count};
        ARENA_PUSH(&p->scratch, &p->functions, (ptx_function){.alias_of = PTX_NONE});
        ARENA_PUSH(&p->scratch, &p->signatures, (signature_list){0});
        scope_declare(p, NAMES_PLAIN, name, meaning);
    }
    if (parser_ok(p))
        ARENA_PUSH(p->memory, &p->signatures.items[meaning.index], signature);
    return meaning.index;
}

static void keep_function(parser *p, token name, ptx_function *known, ptx_function read)
{
    if (known->name &&
        (known->is_entry != read.is_entry || known->param_count != read.param_count ||
         known->result_count != read.result_count))
        PARSE_ERROR(p, name.line, "'%.*s' differs from its declaration at line %u",
                    TOKEN_TEXT(name), known->line);
    if (known->is_defined && read.is_defined)
        PARSE_ERROR(p, name.line, "'%.*s' is defined twice", TOKEN_TEXT(name));
    if (known->is_defined)
        return;
    read.name = arena_text(p->memory, name.text, name.length);
    read.is_address_taken = known->is_address_taken;
    read.alias_of = known->alias_of;
    read.variable_count = (uint32_t)p->locals.count;
    read.variables = arena_copy(p->memory, p->locals.items, p->locals.count, sizeof(ptx_variable));
    read.register_count = (uint32_t)p->register_types.count;
    read.register_types = arena_copy(p->memory, p->register_types.items, read.register_count, 1);
    read.instruction_count = (uint32_t)p->instructions.count;
    read.instructions = arena_copy(p->memory, p->instructions.items, p->instructions.count,
                                   sizeof(ptx_instruction));
    if (!parser_ok(p))
        return;
    read.params = read.variables;
    read.results = read.variables + read.param_count;
    *known = read;
}

void parse_function(parser *p, bool is_entry)
{
    lexer *in = &p->in;
    p->locals.count = p->register_types.count = p->instructions.count = 0;
    p->source = p->outer_source = (ptx_source){0};
    ptx_function function = {.is_entry = is_entry};
    token_list names = {0};

    if (lexer_accept_dotted(in, "attribute"))
        lexer_skip_group(in, '(', ')');
    if (!is_entry && lexer_at(in, '('))
        parse_parameters(p, &names, &(uint32_t){0});
    function.result_count = (uint32_t)names.count;
    token name = lexer_expect_kind(in, TOKEN_NAME, "a function's name");
    function.line = name.line;
    ptx_signature signature = {lexer_offset(in, in->previous_end), lexer_at(in, '(')};
    if (signature.has_parentheses)
        signature.end = parse_parameters(p, &names, &function.param_bytes);
    function.param_count = (uint32_t)names.count - function.result_count;
    while (parse_directive(p, &function))
        continue;

    uint32_t index = declare_function(p, name, signature);
    scope_open(p);
    declare_parameters(p, &names, &function);
    function.is_defined = lexer_accept(in, '{');
    if (function.is_defined) {
        function.body_offset = lexer_offset(in, in->previous_end);
        parse_body(p);
    } else if (!lexer_accept(in, ';') && in->next.kind != TOKEN_DOTTED) {
        lexer_fail_expecting(in, "a function's body");
    }
    scope_close(p);
    if (parser_ok(p))
        keep_function(p, name, &p->functions.items[index], function);
}
