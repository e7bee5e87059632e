/* A whole module: its header and its declarations. */
#include "ptx/parser.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void parse_version(parser *p)
{
    if (!lexer_accept_dotted(&p->in, "version"))
        lexer_fail_expecting(&p->in, "the .version with which PTX starts");
    token number = lexer_expect_kind(&p->in, TOKEN_FLOAT64, "a version such as 8.0");
    double version = 0;
    memcpy(&version, &number.value, sizeof version);
    if (version >= 1 && version < 1000)
        p->module->version = (uint32_t)lround(10 * version);
    else
        PARSE_ERROR(p, number.line, "%.*s is not a version of PTX", TOKEN_TEXT(number));
}

static void parse_target(parser *p)
{
    if (!lexer_accept_dotted(&p->in, "target"))
        lexer_fail_expecting(&p->in, "a .target");
    do {
        token name = lexer_expect_kind(&p->in, TOKEN_NAME, "a target");
        keyword word = token_keyword(name);
        p->module->is_debug |= strcmp(word.text, "debug") == 0;
        if (strncmp(word.text, "sm_", 3) == 0 || strncmp(word.text, "compute_", 8) == 0) {
            p->module->target = (uint32_t)strtoul(strchr(word.text, '_') + 1, NULL, 10);
            p->module->target_name = arena_text(p->memory, name.text, name.length);
        }
    } while (lexer_accept(&p->in, ','));
    if (!p->module->target)
        lexer_fail_expecting(&p->in, "a target such as sm_75");
}

static void parse_address_size(parser *p)
{
    token bits = lexer_expect_kind(&p->in, TOKEN_INTEGER, "an address size");
    if (bits.value != 64)
        lexer_fail(&p->in, CLEAVE_ERROR_UNSUPPORTED, bits.line,
                   "addresses have %.*s bits, and only 64 are supported", TOKEN_TEXT(bits));
}

static uint32_t parse_function_name(parser *p)
{
    ptx_operand found = {0};
    uint32_t width = 0;
    if (!scope_find(p, p->in.next, &found, &width) || found.kind != PTX_OPERAND_FUNCTION)
        lexer_fail_expecting(&p->in, "a declared function");
    lexer_take(&p->in);
    return found.index;
}

static void parse_alias(parser *p)
{
    uint32_t alias = parse_function_name(p);
    lexer_expect(&p->in, ',');
    uint32_t original = parse_function_name(p);
    lexer_expect(&p->in, ';');
    if (parser_ok(p))
        p->functions.items[alias].alias_of = original;
}

static void parse_declaration(parser *p)
{
    lexer *in = &p->in;
    if (lexer_accept_dotted(in, "address_size")) {
        parse_address_size(p);
    } else if (lexer_accept_dotted(in, "section")) {
        lexer_take(in);
        lexer_skip_group(in, '{', '}');
    } else if (lexer_accept_dotted(in, "alias")) {
        parse_alias(p);
    } else if (in->next.kind != TOKEN_DOTTED) {
        if (!lexer_accept(in, ';'))
            lexer_fail_expecting(in, "a directive");
    } else if (!parse_annotation(p)) {
        bool is_extern = parse_linkage(p);
        bool is_entry = lexer_accept_dotted(in, "entry");
        if (is_entry || lexer_accept_dotted(in, "func"))
            parse_function(p, is_entry);
        else
            parse_variables(p, is_extern);
    }
}

static void finish_functions(parser *p)
{
    for (size_t i = 0; i < p->functions.count; i++) {
        ptx_function *function = &p->functions.items[i];
        function->signatures = p->signatures.items[i].items;
        function->signature_count = (uint32_t)p->signatures.items[i].count;
        if (function->alias_of == PTX_NONE)
            continue;
        ptx_function *original = &p->functions.items[function->alias_of];
        if (function->is_defined || !original->is_defined)
            PARSE_ERROR(p, function->line,
                        "the alias '%.80s' must have no body, and stand for a function with one",
                        function->name);
        original->is_address_taken |= function->is_address_taken;
    }
}

static void parse_module(parser *p)
{
    ptx_module *module = p->module;
    lexer_start(&p->in, module->text, module->length, module->label);
    parse_version(p);
    parse_target(p);
    while (parser_ok(p) && p->in.next.kind != TOKEN_END)
        parse_declaration(p);
    if (!parser_ok(p))
        return;

    finish_functions(p);
    module->variable_count = (uint32_t)p->variables.count;
    module->variables =
        arena_copy(p->memory, p->variables.items, p->variables.count, sizeof(ptx_variable));
    module->function_count = (uint32_t)p->functions.count;
    module->functions =
        arena_copy(p->memory, p->functions.items, p->functions.count, sizeof(ptx_function));
    module->file_count = (uint32_t)p->files.count;
    module->files = arena_copy(p->memory, p->files.items, p->files.count, sizeof(ptx_file));
}

cleave_status ptx_parse(const char *text, size_t length, const char *label, ptx_module **module)
{
    static const char byte_order_mark[3] = {'\xef', '\xbb', '\xbf'};
    if (length > PTX_MAX_TEXT_BYTES)
        return FAIL(CLEAVE_ERROR_LIMIT, "%s:1: the text has %zu bytes, past the limit of %s", label,
                    length, bytes_in_words(PTX_MAX_TEXT_BYTES).text);
    while (length && text[length - 1] == '\0')
        length--;
    if (length >= sizeof byte_order_mark &&
        memcmp(text, byte_order_mark, sizeof byte_order_mark) == 0) {
        text += sizeof byte_order_mark;
        length -= sizeof byte_order_mark;
    }

    ptx_module *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return FAIL_NO_HOST_MEMORY();
    fresh->memory.limit = PTX_MAX_PARSED_BYTES;
    fresh->label = arena_text(&fresh->memory, label, strlen(label));
    fresh->text = arena_text(&fresh->memory, text, length);
    fresh->length = length;
    if (fresh->memory.failed) {
        ptx_module_destroy(fresh);
        return FAIL_NO_HOST_MEMORY();
    }

    parser p = {.module = fresh, .memory = &fresh->memory, .scratch.limit = PTX_MAX_PARSED_BYTES};
    parse_module(&p);
    if (parser_ok(&p))
        *module = fresh;
    else
        ptx_module_destroy(fresh);
    arena_release(&p.scratch);
    return p.in.status;
}
