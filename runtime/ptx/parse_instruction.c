/* Mnemonics and operands. */
#include "ptx/parser.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_MNEMONIC_BYTES = 256
};

static void add_word(ptx_instruction *form, const char **modifiers, const char *word)
{
    ptx_type type = ptx_type_named(word);
    ptx_space space = ptx_space_named(word);
    if (type && form->type_count < COUNT_OF(form->types))
        form->types[form->type_count++] = type;
    else if (space && !form->space)
        form->space = space;
    else if (space && !form->source_space)
        form->source_space = space;
    else if (ptx_vector_width_named(word))
        form->vector_width = ptx_vector_width_named(word);
    else
        modifiers[form->modifier_count++] = word;
}

static ptx_instruction *decode_mnemonic(parser *p, const char *text, size_t length)
{
    ptx_instruction *form = ARENA_NEW(&p->scratch, ptx_instruction, 1);
    char *words = arena_text(p->memory, text, length);
    if (!form || !words)
        return NULL;
    const char *modifiers[PTX_MAX_MODIFIERS];
    form->mnemonic = arena_text(p->memory, text, length);
    form->vector_width = 1;
    form->opcode = ptx_opcode_named(strsep(&words, "."));
    while (words)
        add_word(form, modifiers, strsep(&words, "."));
    form->modifiers = arena_copy(p->memory, modifiers, form->modifier_count, sizeof *modifiers);
    return form;
}

/* A module has few distinct mnemonics, so each is decoded once. NULL on failure. */
static const ptx_instruction *parse_mnemonic(parser *p, token word)
{
    char text[MOST_MNEMONIC_BYTES];
    size_t length = 0;
    for (int words = 0;; words++) {
        if (words > PTX_MAX_MODIFIERS || length + word.length >= sizeof text) {
            PARSE_LIMIT(p, "a mnemonic is past the limit of %d modifiers or %d bytes",
                        PTX_MAX_MODIFIERS, MOST_MNEMONIC_BYTES - 1);
            return NULL;
        }
        memcpy(text + length, word.text, word.length);
        length += word.length;
        if (p->in.next.kind != TOKEN_DOTTED)
            break;
        text[length++] = '.';
        word = lexer_take(&p->in);
    }
    ptx_table_entry *entry = ptx_table_enter(&p->mnemonics, &p->scratch, text, length);
    if (entry && !entry->value)
        entry->value = decode_mnemonic(p, text, length);
    return entry ? entry->value : NULL;
}

ptx_operand *parser_keep_items(parser *p, size_t first, ptx_operand *owner)
{
    size_t count = p->items.count - first;
    ptx_operand *kept =
        count ? arena_copy(p->memory, p->items.items + first, count, sizeof *kept) : NULL;
    owner->items = kept;
    owner->count = kept ? (uint32_t)count : 0;
    p->items.count = first;
    return kept;
}

static void push_item(parser *p, ptx_operand item)
{
    ARENA_PUSH(&p->scratch, &p->items, item);
}

static ptx_operand label_use(parser *p, token name)
{
    return (ptx_operand){.kind = PTX_OPERAND_LABEL,
                         .name = arena_text(&p->scratch, name.text, name.length),
                         .value = name.line};
}

ptx_operand parse_label_use(parser *p)
{
    ptx_operand use = label_use(p, lexer_expect_kind(&p->in, TOKEN_NAME, "a label"));
    use.base = PTX_OPERAND_LABEL;
    return use;
}

static uint32_t parse_component(parser *p, uint32_t width)
{
    static const char letters[] = "xyzwrgba";
    token word = p->in.next;
    const char *letter = word.length == 1 ? strchr(letters, word.text[0]) : NULL;
    uint32_t component = letter ? (uint32_t)(letter - letters) % 4 : width;
    if (component >= width) {
        lexer_fail_expecting(&p->in, "a component of the vector");
        return 0;
    }
    lexer_take(&p->in);
    return component;
}

static ptx_operand parse_register_suffix(parser *p, ptx_operand first, uint32_t width)
{
    bool has_suffix = p->in.next.kind == TOKEN_DOTTED;
    if (width == 1) {
        if (has_suffix) {
            token selector = lexer_take(&p->in);
            first.name = arena_text(p->memory, selector.text, selector.length);
        }
        return first;
    }
    if (has_suffix) {
        first.index += parse_component(p, width);
        return first;
    }
    ptx_operand vector = {.kind = PTX_OPERAND_VECTOR, .text_offset = first.text_offset};
    size_t first_item = p->items.count;
    for (uint32_t i = 0; i < width; i++, first.index++)
        push_item(p, first);
    parser_keep_items(p, first_item, &vector);
    return vector;
}

static bool has_axes(ptx_special special)
{
    return (special >= PTX_SPECIAL_TID && special <= PTX_SPECIAL_NCTAID) ||
           (special >= PTX_SPECIAL_CLUSTERID && special <= PTX_SPECIAL_CLUSTER_NCTAID);
}

/* Those with no value in ptx_special, which would otherwise pass for undeclared registers. */
static bool is_rare_special(const char *name)
{
    static const char *const stems[] = {"%pm", "%reserved_smem_offset", "%aggr_smem_size",
                                        "%current_graph_exec"};
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        if (strncmp(name, stems[i], strlen(stems[i])) == 0)
            return true;
    return false;
}

static bool parse_special(parser *p, token name, ptx_operand *result)
{
    keyword word = token_keyword(name);
    ptx_operand special = {.kind = PTX_OPERAND_SPECIAL,
                           .text_offset = lexer_offset(&p->in, name.text)};
    size_t stem = strlen("%envreg");
    if (strncmp(word.text, "%envreg", stem) == 0) {
        special.component = (uint8_t)strtoul(word.text + stem, NULL, 10);
        word.text[stem] = '\0';
    }
    special.index = ptx_special_named(word.text);
    if (special.index == PTX_SPECIAL_UNKNOWN && !is_rare_special(word.text))
        return false;
    special.name = arena_text(p->memory, name.text, name.length);

    ptx_operand zero = {.kind = PTX_OPERAND_INTEGER, .text_offset = special.text_offset};
    if (!has_axes((ptx_special)special.index)) {
        *result = special;
    } else if (p->in.next.kind == TOKEN_DOTTED) {
        special.component = (uint8_t)parse_component(p, 4);
        *result = special.component < 3 ? special : zero;
    } else {
        *result = (ptx_operand){.kind = PTX_OPERAND_VECTOR, .text_offset = special.text_offset};
        size_t first_item = p->items.count;
        for (; special.component < 3; special.component++)
            push_item(p, special);
        push_item(p, zero);
        parser_keep_items(p, first_item, result);
    }
    return true;
}

static ptx_operand parse_variable_suffix(parser *p, ptx_operand operand)
{
    if (lexer_accept(&p->in, '[')) {
        const ptx_variable *list = operand.in_function ? p->locals.items : p->variables.items;
        operand.value = parse_integer(p) * ptx_type_bytes(list[operand.index].type);
        lexer_expect(&p->in, ']');
    }
    operand.value += parse_displacement(p);
    return operand;
}

typedef enum operand_place {
    PLACE_TOP,    /* may be a label */
    PLACE_INSIDE, /* of brackets of any kind */
    PLACE_CALLEE,
} operand_place;

static ptx_operand parse_named(parser *p, operand_place place)
{
    token name = lexer_take(&p->in);
    ptx_operand operand = {.kind = PTX_OPERAND_SINK};
    uint32_t width = 1;
    if (token_is(name, TOKEN_NAME, "_") || !parser_ok(p))
        return operand;
    if (!scope_find(p, name, &operand, &width)) {
        if (name.text[0] == '%' && parse_special(p, name, &operand))
            return operand;
        if (place == PLACE_TOP && p->in.next.kind != TOKEN_DOTTED)
            return label_use(p, name);
        PARSE_ERROR(p, name.line, "'%.*s' is not declared", TOKEN_TEXT(name));
        return operand;
    }
    operand.text_offset = lexer_offset(&p->in, name.text);
    if (operand.kind == PTX_OPERAND_REGISTER)
        return parse_register_suffix(p, operand, width);
    if (operand.kind == PTX_OPERAND_VARIABLE)
        return parse_variable_suffix(p, operand);
    if (place != PLACE_CALLEE)
        p->functions.items[operand.index].is_address_taken = true;
    return operand;
}

/* Whether a name comes next, perhaps after the "!" or "-" that negates it. */
static bool at_name(const parser *p)
{
    lexer ahead = p->in;
    if (lexer_at(&ahead, '!') || lexer_at(&ahead, '-'))
        lexer_take(&ahead);
    return ahead.next.kind == TOKEN_NAME && !token_is(ahead.next, TOKEN_NAME, "WARP_SZ");
}

static ptx_operand parse_simple(parser *p, operand_place place)
{
    uint32_t text_offset = lexer_offset(&p->in, p->in.next.text);
    if (!at_name(p)) {
        ptx_operand constant = parse_constant(p);
        constant.text_offset = text_offset;
        return constant;
    }
    bool negated = lexer_accept(&p->in, '!') || lexer_accept(&p->in, '-');
    ptx_operand operand = parse_named(p, place);
    operand.negated = negated;
    return operand;
}

static ptx_operand parse_group(parser *p, ptx_operand_kind kind, char open, char close)
{
    ptx_operand group = {.kind = kind, .text_offset = lexer_offset(&p->in, p->in.next.text)};
    size_t first = p->items.count;
    lexer_expect(&p->in, open);
    if (!lexer_at(&p->in, close)) {
        do {
            uint32_t line = p->in.next.line;
            ptx_operand item = parse_simple(p, PLACE_INSIDE);
            if (kind == PTX_OPERAND_VECTOR && item.kind == PTX_OPERAND_VECTOR)
                PARSE_ERROR(p, line, "a vector cannot hold a vector");
            push_item(p, item);
        } while (lexer_accept(&p->in, ','));
    }
    lexer_expect(&p->in, close);
    parser_keep_items(p, first, &group);
    return group;
}

static ptx_operand parse_value(parser *p, operand_place place)
{
    return lexer_at(&p->in, '{') ? parse_group(p, PTX_OPERAND_VECTOR, '{', '}')
                                 : parse_simple(p, place);
}

static ptx_operand parse_address(parser *p)
{
    token open = lexer_take(&p->in);
    ptx_operand address = parse_simple(p, PLACE_INSIDE);
    address.base = address.kind;
    address.kind = PTX_OPERAND_ADDRESS;
    address.text_offset = lexer_offset(&p->in, open.text);
    if (address.base == PTX_OPERAND_REGISTER)
        address.value = parse_displacement(p);
    else if (address.base != PTX_OPERAND_VARIABLE && address.base != PTX_OPERAND_INTEGER)
        PARSE_ERROR(p, open.line, "an address must start with a register, variable or integer");
    size_t first = p->items.count;
    while (lexer_accept(&p->in, ','))
        push_item(p, parse_value(p, PLACE_INSIDE));
    parser_keep_items(p, first, &address);
    lexer_expect(&p->in, ']');
    lexer_accept_dotted(&p->in, "unified");
    return address;
}

static ptx_operand parse_operand(parser *p)
{
    if (lexer_at(&p->in, '['))
        return parse_address(p);
    ptx_operand left = parse_value(p, PLACE_TOP);
    if (left.kind == PTX_OPERAND_LABEL || !lexer_accept(&p->in, '|'))
        return left;
    ptx_operand pair = {.kind = PTX_OPERAND_PAIR, .text_offset = left.text_offset};
    size_t first = p->items.count;
    push_item(p, left);
    push_item(p, parse_simple(p, PLACE_INSIDE));
    parser_keep_items(p, first, &pair);
    return pair;
}

static void parse_call_operands(parser *p)
{
    lexer *in = &p->in;
    ptx_operand results = {.kind = PTX_OPERAND_LIST};
    if (lexer_at(in, '(')) {
        results = parse_group(p, PTX_OPERAND_LIST, '(', ')');
        lexer_expect(in, ',');
    }
    push_item(p, results);
    if (in->next.kind != TOKEN_NAME)
        lexer_fail_expecting(in, "a function");
    push_item(p, parse_named(p, PLACE_CALLEE));

    /* With no parentheses, the list's place is just after the callee. */
    ptx_operand arguments = {.kind = PTX_OPERAND_LIST,
                             .text_offset = lexer_offset(in, in->previous_end)};
    bool more = lexer_accept(in, ',');
    if (more && lexer_at(in, '(')) {
        arguments = parse_group(p, PTX_OPERAND_LIST, '(', ')');
        arguments.value = lexer_offset(in, in->previous_end) - 1;
        more = lexer_accept(in, ',');
    }
    push_item(p, arguments);
    if (more)
        push_item(p, parse_simple(p, PLACE_TOP));
}

static void parse_operands(parser *p, ptx_opcode opcode)
{
    if (opcode == PTX_OP_CALL) {
        parse_call_operands(p);
    } else if (opcode == PTX_OP_BRA) {
        push_item(p, parse_label_use(p));
    } else if (!lexer_at(&p->in, ';')) {
        do {
            if (p->items.count == PTX_MAX_OPERANDS)
                PARSE_LIMIT(p, "an instruction has more operands than the limit of %d",
                            PTX_MAX_OPERANDS);
            push_item(p, parse_operand(p));
        } while (lexer_accept(&p->in, ','));
    }
    lexer_expect(&p->in, ';');
}

void parse_instruction(parser *p, token first_word, ptx_instruction start)
{
    const ptx_instruction *form = parse_mnemonic(p, first_word);
    if (!parser_ok(p) || !form)
        return;
    parse_operands(p, form->opcode);
    ptx_operand all = {0};
    ptx_operand *operands = parser_keep_items(p, 0, &all);
    for (uint32_t i = 0; operands && i < all.count; i++)
        if (operands[i].kind == PTX_OPERAND_LABEL)
            ARENA_PUSH(&p->scratch, &p->label_uses, &operands[i]);

    ptx_instruction instruction = *form;
    instruction.operands = operands;
    instruction.operand_count = (uint8_t)all.count;
    instruction.guard = start.guard;
    instruction.guard_negated = start.guard_negated;
    instruction.line = start.line;
    instruction.text_offset = start.text_offset;
    instruction.source = p->source;
    instruction.outer_source = p->outer_source;
    ARENA_PUSH(&p->scratch, &p->instructions, instruction);
}
