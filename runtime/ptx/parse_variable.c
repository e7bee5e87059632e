/* Declarations of registers, variables and parameters, and initial values. */
#include "ptx/parser.h"

#include "base/error.h"
#include "base/numbers.h"

#include <string.h>

enum {
    MOST_DIMENSIONS = 16
};

typedef struct declaration {
    ptx_variable variable;
    uint32_t width;                      /* of a vector type, else 1 */
    uint64_t bytes[MOST_DIMENSIONS + 1]; /* of the whole, then of one item at each level */
    uint32_t levels;                     /* of braces: the dimensions, and a vector's */
} declaration;

static uint32_t parse_alignment(parser *p)
{
    token number = lexer_expect_kind(&p->in, TOKEN_INTEGER, "an alignment");
    if (number.value == 0 || (number.value & (number.value - 1)))
        PARSE_ERROR(p, number.line, "the alignment %.*s is not a power of two", TOKEN_TEXT(number));
    else if (number.value > PTX_MAX_ALIGNMENT)
        PARSE_LIMIT(p, "the alignment %.*s is past the limit of %d", TOKEN_TEXT(number),
                    PTX_MAX_ALIGNMENT);
    return parser_ok(p) ? (uint32_t)number.value : 1;
}

static void parse_attributes(parser *p, ptx_variable *variable)
{
    lexer_expect(&p->in, '(');
    do {
        token word = lexer_expect_kind(&p->in, TOKEN_DOTTED, "an attribute");
        variable->is_managed |= token_is(word, TOKEN_DOTTED, "managed");
        if (lexer_at(&p->in, '('))
            lexer_skip_group(&p->in, '(', ')');
    } while (lexer_accept(&p->in, ','));
    lexer_expect(&p->in, ')');
}

/* Everything before the name. */
static declaration parse_specifiers(parser *p)
{
    lexer *in = &p->in;
    declaration result = {.variable = {.register_index = PTX_NONE}, .width = 1};
    ptx_variable *variable = &result.variable;
    bool about_pointee = false; /* what follows .ptr describes the memory pointed to */
    while (in->next.kind == TOKEN_DOTTED) {
        token next = lexer_take(in);
        keyword word = token_keyword(next);
        if (ptx_type_named(word.text)) {
            variable->type = ptx_type_named(word.text);
        } else if (ptx_space_named(word.text)) {
            variable->space = about_pointee ? variable->space : ptx_space_named(word.text);
        } else if (strcmp(word.text, "align") == 0) {
            uint32_t alignment = parse_alignment(p);
            variable->alignment = about_pointee ? variable->alignment : alignment;
        } else if (strcmp(word.text, "ptr") == 0) {
            about_pointee = true;
        } else if (strcmp(word.text, "attribute") == 0) {
            parse_attributes(p, variable);
        } else if (ptx_vector_width_named(word.text)) {
            result.width = ptx_vector_width_named(word.text);
        } else {
            PARSE_ERROR(p, next.line, "'.%.*s' is not a known directive", TOKEN_TEXT(next));
        }
    }
    if (!variable->space || !variable->type) {
        lexer_fail_expecting(in, variable->space ? "a type" : "a state space");
        variable->type = PTX_TYPE_B8;
    }
    if (!variable->alignment)
        variable->alignment = ptx_type_bytes(variable->type) * result.width;
    return result;
}

static void parse_dimensions(parser *p, token name, declaration *d)
{
    uint64_t counts[MOST_DIMENSIONS];
    d->levels = 0;
    while (lexer_accept(&p->in, '[')) {
        if (d->levels == MOST_DIMENSIONS - 1) {
            PARSE_LIMIT(p, "'%.*s' has more dimensions than the limit of %d", TOKEN_TEXT(name),
                        MOST_DIMENSIONS - 1);
            break;
        }
        counts[d->levels] = d->levels == 0 && lexer_at(&p->in, ']') ? 0 : parse_integer(p);
        d->levels++;
        lexer_expect(&p->in, ']');
    }
    d->variable.is_array = d->levels > 0;
    if (d->width > 1)
        counts[d->levels++] = d->width;
    d->bytes[d->levels] = ptx_type_bytes(d->variable.type);
    for (uint32_t i = d->levels; i-- > 0;)
        if (__builtin_mul_overflow(counts[i], d->bytes[i + 1], &d->bytes[i]) ||
            d->bytes[i] > PTX_MAX_VARIABLE_BYTES)
            PARSE_LIMIT(p, "'%.*s' is larger than the limit of %s", TOKEN_TEXT(name),
                        bytes_in_words(PTX_MAX_VARIABLE_BYTES).text);
    d->variable.size = d->bytes[0];
    d->variable.name = arena_text(p->memory, name.text, name.length);
    d->variable.line = name.line;
}

static void put_initial(parser *p, uint64_t offset, uint64_t bits, uint32_t size)
{
    if (offset + size > PTX_MAX_TEXT_BYTES) {
        PARSE_LIMIT(p, "an initial value is larger than the limit of %s",
                    bytes_in_words(PTX_MAX_TEXT_BYTES).text);
        return;
    }
    while (p->initial.count < offset + size && !p->scratch.failed)
        ARENA_PUSH(&p->scratch, &p->initial, 0);
    if (parser_ok(p))
        memcpy(p->initial.items + offset, &bits, min_u64(size, sizeof bits));
}

static uint64_t bits_as(ptx_type type, ptx_operand value)
{
    if (type != PTX_TYPE_F32 && type != PTX_TYPE_F64)
        return value.value;
    if (value.kind == (type == PTX_TYPE_F32 ? PTX_OPERAND_FLOAT32 : PTX_OPERAND_FLOAT64))
        return value.value;
    float narrow = 0;
    double wide = 0;
    memcpy(&narrow, &value.value, sizeof narrow);
    memcpy(&wide, &value.value, sizeof wide);
    if (value.kind != PTX_OPERAND_FLOAT64)
        wide = value.kind == PTX_OPERAND_FLOAT32 ? (double)narrow : (double)(int64_t)value.value;
    narrow = (float)wide;
    uint64_t bits = 0;
    if (type == PTX_TYPE_F32)
        memcpy(&bits, &narrow, sizeof narrow);
    else
        memcpy(&bits, &wide, sizeof wide);
    return bits;
}

static bool at_address(const parser *p)
{
    return p->in.next.kind == TOKEN_NAME && !token_is(p->in.next, TOKEN_NAME, "WARP_SZ");
}

static void parse_initial_address(parser *p, ptx_relocation relocation)
{
    token name = lexer_take(&p->in);
    relocation.generic = token_is(name, TOKEN_NAME, "generic") && lexer_accept(&p->in, '(');
    uint64_t addend = 0;
    if (relocation.generic) {
        name = lexer_expect_kind(&p->in, TOKEN_NAME, "a variable");
        addend = parse_displacement(p);
        lexer_expect(&p->in, ')');
    }
    relocation.addend = (int64_t)(addend + parse_displacement(p));

    ptx_operand target;
    uint32_t width = 0;
    if (!scope_find(p, name, &target, &width) || target.kind == PTX_OPERAND_REGISTER ||
        target.in_function) {
        PARSE_ERROR(p, name.line, "'%.*s' is not a variable or function of the module",
                    TOKEN_TEXT(name));
        return;
    }
    relocation.target = target.index;
    relocation.is_function = target.kind == PTX_OPERAND_FUNCTION;
    if (relocation.is_function)
        p->functions.items[target.index].is_address_taken = true;
    ARENA_PUSH(&p->scratch, &p->relocations, relocation);
}

static void parse_initial_element(parser *p, ptx_type type, uint64_t offset)
{
    uint32_t size = ptx_type_bytes(type);
    ptx_relocation relocation = {.offset = offset, .size = (uint8_t)min_u64(size, 8)};
    uint64_t bits = 0;
    if (at_address(p)) {
        parse_initial_address(p, relocation);
    } else {
        bits = bits_as(type, parse_constant(p));
        /* 0xFF00(x) is the second byte of x. */
        if (bits && lexer_accept(&p->in, '(')) {
            relocation.size = 1;
            relocation.shift = (uint8_t)__builtin_ctzll(bits);
            bits = 0;
            if (at_address(p))
                parse_initial_address(p, relocation);
            else
                bits = (parse_integer(p) >> relocation.shift) & 0xff;
            lexer_expect(&p->in, ')');
        }
    }
    put_initial(p, offset, bits, size);
}

/* Returns where the last item ends. */
static uint64_t parse_initial_level(parser *p, const declaration *d, uint32_t level, uint64_t start)
{
    if (level == d->levels) {
        parse_initial_element(p, d->variable.type, start);
        return start + d->bytes[level];
    }
    uint64_t room = level == 0 && d->bytes[0] == 0 ? PTX_MAX_VARIABLE_BYTES : d->bytes[level];
    uint64_t used = 0;
    lexer_expect(&p->in, '{');
    if (lexer_accept(&p->in, '}'))
        return start;
    do {
        uint32_t inner = lexer_at(&p->in, '{') ? level + 1 : d->levels;
        if (d->bytes[inner] > room - used) {
            PARSE_ERROR(p, p->in.next.line, "'%.80s' has more initial values than elements",
                        d->variable.name);
            break;
        }
        parse_initial_level(p, d, inner, start + used);
        used += d->bytes[inner];
    } while (lexer_accept(&p->in, ','));
    lexer_expect(&p->in, '}');
    return start + used;
}

static void parse_initializer(parser *p, const declaration *d, ptx_variable *variable)
{
    if (variable->type >= PTX_TYPE_TEXREF) {
        lexer_skip_group(&p->in, '{', '}');
        return;
    }
    p->initial.count = 0;
    p->relocations.count = 0;
    uint64_t end = parse_initial_level(p, d, 0, 0);
    if (!parser_ok(p))
        return;
    variable->size = max_u64(variable->size, end);
    variable->initial = arena_copy(p->memory, p->initial.items, p->initial.count, 1);
    variable->initial_size = p->initial.count;
    variable->relocations =
        arena_copy(p->memory, p->relocations.items, p->relocations.count, sizeof(ptx_relocation));
    variable->relocation_count = (uint32_t)p->relocations.count;
}

/* Returns the first one's number. */
static uint32_t declare_registers(parser *p, name_class class, token name, ptx_type type,
                                  uint64_t count, uint32_t width)
{
    uint32_t first = (uint32_t)p->register_types.count;
    if (count > (PTX_MAX_FUNCTION_REGISTERS - first) / width) {
        PARSE_LIMIT(p, "a function has more registers than the limit of %d",
                    PTX_MAX_FUNCTION_REGISTERS);
        return first;
    }
    p->module_registers += count * width;
    if (p->module_registers > PTX_MAX_MODULE_REGISTERS)
        PARSE_LIMIT(p, "the module has more registers than the limit of %d",
                    PTX_MAX_MODULE_REGISTERS);
    symbol *declared =
        scope_declare(p, class, name, (ptx_operand){.kind = PTX_OPERAND_REGISTER, .index = first});
    if (!declared)
        return first;
    declared->count = (uint32_t)count;
    declared->width = width;
    for (uint64_t i = 0; i < count * width; i++)
        ARENA_PUSH(&p->scratch, &p->register_types, (uint8_t)type);
    return first;
}

static void parse_register(parser *p, token name, const declaration *d)
{
    uint64_t count = 1;
    bool is_numbered = lexer_accept(&p->in, '<');
    if (is_numbered) {
        count = lexer_expect_kind(&p->in, TOKEN_INTEGER, "a number of registers").value;
        lexer_expect(&p->in, '>');
    }
    declare_registers(p, is_numbered ? NAMES_NUMBERED : NAMES_PLAIN, name, d->variable.type, count,
                      d->width);
}

/* An extern declaration and the definition make one variable, in either order. */
static bool redeclare(parser *p, token name, const ptx_variable *variable, uint32_t *index)
{
    const symbol *earlier = ptx_table_find(&p->names[NAMES_PLAIN], name.text, name.length);
    if (p->depth > 0 || !earlier || earlier->meaning.kind != PTX_OPERAND_VARIABLE)
        return false;
    *index = earlier->meaning.index;
    ptx_variable *known = &p->variables.items[*index];
    if (variable->is_extern)
        return true;
    if (!known->is_extern)
        return false;
    *known = *variable;
    return true;
}

static void parse_variable(parser *p, token name, declaration *d)
{
    parse_dimensions(p, name, d);
    if (!parser_ok(p))
        return;
    ptx_operand meaning = {.kind = PTX_OPERAND_VARIABLE};
    /* Global and constant memory outlive a call, wherever they are declared. */
    bool is_static = d->variable.space == PTX_SPACE_GLOBAL || d->variable.space == PTX_SPACE_CONST;
    meaning.in_function = p->depth > 0 && !is_static;
    if (meaning.in_function) {
        meaning.index = (uint32_t)p->locals.count;
        ARENA_PUSH(&p->scratch, &p->locals, d->variable);
        scope_declare(p, NAMES_PLAIN, name, meaning);
    } else if (!redeclare(p, name, &d->variable, &meaning.index)) {
        meaning.index = (uint32_t)p->variables.count;
        ARENA_PUSH(&p->scratch, &p->variables, d->variable);
        scope_declare(p, NAMES_PLAIN, name, meaning);
    }
    if (is_static && !d->variable.is_extern && lexer_accept(&p->in, '=') && parser_ok(p))
        parse_initializer(p, d, &p->variables.items[meaning.index]);
}

void parse_variables(parser *p, bool is_extern)
{
    declaration d = parse_specifiers(p);
    d.variable.is_extern = is_extern;
    do {
        token name = lexer_expect_kind(&p->in, TOKEN_NAME, "a name");
        if (p->depth == 0 &&
            (d.variable.space == PTX_SPACE_REG || d.variable.space == PTX_SPACE_PARAM))
            PARSE_ERROR(p, name.line, "'%.*s' must be declared in a function", TOKEN_TEXT(name));
        else if (d.variable.space == PTX_SPACE_REG)
            parse_register(p, name, &d);
        else
            parse_variable(p, name, &d);
    } while (lexer_accept(&p->in, ','));
    lexer_expect(&p->in, ';');
}

token parse_parameter(parser *p)
{
    declaration d = parse_specifiers(p);
    token name = lexer_expect_kind(&p->in, TOKEN_NAME, "a parameter's name");
    parse_dimensions(p, name, &d);
    bool is_register = d.variable.space == PTX_SPACE_REG && !d.variable.is_array;
    if (d.variable.space != PTX_SPACE_PARAM && !is_register)
        PARSE_ERROR(p, name.line, "the parameter '%.*s' is neither a .param nor a register",
                    TOKEN_TEXT(name));
    ARENA_PUSH(&p->scratch, &p->locals, d.variable);
    return name;
}

void declare_parameter(parser *p, token name, uint32_t index)
{
    ptx_variable *variable = &p->locals.items[index];
    if (variable->space == PTX_SPACE_REG) {
        uint32_t width = (uint32_t)variable->size / ptx_type_bytes(variable->type);
        variable->register_index =
            declare_registers(p, NAMES_PLAIN, name, variable->type, 1, width);
    } else if (!token_is(name, TOKEN_NAME, "_")) {
        scope_declare(
            p, NAMES_PLAIN, name,
            (ptx_operand){.kind = PTX_OPERAND_VARIABLE, .index = index, .in_function = true});
    }
}
