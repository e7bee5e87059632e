/* Translates the instructions that compute integers and predicates. */
#include "infer/lower.h"

#include "base/numbers.h"

typedef struct reading {
    lowering *job;
    const ptx_instruction *instruction;
    ptx_type type;
    unsigned bits;
} reading;

static const operand UNHANDLED = {0};

static operand source(const reading *now, uint32_t index)
{
    return index < now->instruction->operand_count
               ? read_operand(now->job, &now->instruction->operands[index])
               : emit_unknown(now->job, 64);
}

static bool literal(const reading *now, uint32_t index, uint64_t *value)
{
    const ptx_instruction *instruction = now->instruction;
    if (index >= instruction->operand_count ||
        instruction->operands[index].kind != PTX_OPERAND_INTEGER)
        return false;
    *value = instruction->operands[index].value;
    return true;
}

static bool says(const reading *now, const char *word)
{
    return ptx_has_modifier(now->instruction, word);
}

static operand binary(const reading *now, step_code code, operand a, operand b)
{
    return emit_binary(now->job, code, now->type, a, b);
}

static operand of_two(const reading *now, step_code code)
{
    operand first = source(now, 1);
    return binary(now, code, first, source(now, 2));
}

static operand wide_step(const reading *now, step_code code, operand a, operand b)
{
    return emit_binary(now->job, code, PTX_TYPE_U64, a, b);
}

static operand negation(const reading *now, operand predicate)
{
    return emit(now->job, (step){.code = DO_NOT, .from = {predicate}}, 1);
}

static operand selection(const reading *now, operand test, operand if_yes, operand if_no)
{
    return emit(now->job, (step){.code = DO_SELECT, .from = {if_yes, if_no, test}}, now->bits);
}

static operand predicate_source(const reading *now, uint32_t index)
{
    uint64_t value = 0;
    return literal(now, index, &value) ? constant_operand(value != 0) : source(now, index);
}

static operand logic(const reading *now, ptx_opcode opcode, operand a, operand b)
{
    if (opcode != PTX_OP_XOR)
        return emit_binary(now->job, opcode == PTX_OP_AND ? DO_BOTH : DO_EITHER, PTX_TYPE_PRED, a,
                           b);
    operand only_a = logic(now, PTX_OP_AND, a, negation(now, b));
    return logic(now, PTX_OP_OR, only_a, logic(now, PTX_OP_AND, negation(now, a), b));
}

static operand of_predicates(const reading *now)
{
    ptx_opcode opcode = now->instruction->opcode;
    operand first = predicate_source(now, 1);
    if (opcode == PTX_OP_AND || opcode == PTX_OP_OR || opcode == PTX_OP_XOR)
        return logic(now, opcode, first, predicate_source(now, 2));
    return opcode == PTX_OP_NOT ? negation(now, first) : opcode == PTX_OP_MOV ? first : UNHANDLED;
}

static operand comparison(const reading *now)
{
    static const struct {
        const char *word;
        step_code code;
        bool swaps, negates;
    } tests[] = {
        {"eq", DO_EQUAL, false, false}, {"ne", DO_EQUAL, false, true},
        {"lt", DO_LESS, false, false},  {"lo", DO_LESS, false, false},
        {"ge", DO_LESS, false, true},   {"hs", DO_LESS, false, true},
        {"gt", DO_LESS, true, false},   {"hi", DO_LESS, true, false},
        {"le", DO_LESS, true, true},    {"ls", DO_LESS, true, true},
    };
    for (size_t i = 0; ptx_type_is_integer(now->type) && i < COUNT_OF(tests); i++) {
        if (!says(now, tests[i].word))
            continue;
        operand first = source(now, tests[i].swaps ? 2 : 1);
        operand result = binary(now, tests[i].code, first, source(now, tests[i].swaps ? 1 : 2));
        return tests[i].negates ? negation(now, result) : result;
    }
    return emit_unknown(now->job, 1);
}

static operand combined(const reading *now, operand test)
{
    ptx_opcode opcode = says(now, "and") ? PTX_OP_AND : says(now, "or") ? PTX_OP_OR : PTX_OP_XOR;
    return now->instruction->operand_count > 3 ? logic(now, opcode, test, predicate_source(now, 3))
                                               : test;
}

static void set_predicate(const reading *now)
{
    const ptx_operand *to = &now->instruction->operands[0];
    operand test = comparison(now);
    operand first = combined(now, test);
    if (to->kind == PTX_OPERAND_PAIR) {
        /* Each half of a packed comparison has a test of its own. */
        operand opposite = ptx_type_is_integer(now->type) ? negation(now, test) : comparison(now);
        write_operand(now->job, &to->items[1], combined(now, opposite));
    }
    write_operand(now->job, to->kind == PTX_OPERAND_PAIR ? &to->items[0] : to, first);
}

static operand multiplication(const reading *now)
{
    ptx_opcode opcode = now->instruction->opcode;
    bool is_narrow = opcode == PTX_OP_MUL24 || opcode == PTX_OP_MAD24;
    operand a = source(now, 1);
    operand b = source(now, 2);
    if (is_narrow && says(now, "hi"))
        return UNHANDLED;
    if (is_narrow) {
        a = emit_extend(now->job, a, 24, ptx_type_is_signed(now->type));
        b = emit_extend(now->job, b, 24, ptx_type_is_signed(now->type));
    }
    step_code code = says(now, "hi")     ? DO_MULTIPLY_HIGH
                     : says(now, "wide") ? DO_MULTIPLY_WIDE
                                         : DO_MULTIPLY;
    operand product = binary(now, code, a, b);
    return opcode == PTX_OP_MAD || opcode == PTX_OP_MAD24
               ? wide_step(now, DO_ADD, product, source(now, 3))
               : product;
}

/* `length` bits of a value from `start` on, which must lie within 64. */
static operand field(const reading *now, operand value, uint64_t start, uint64_t length,
                     bool is_signed)
{
    operand whole = emit_extend(now->job, value, now->bits, false);
    return emit_extend(now->job, wide_step(now, DO_SHIFT_RIGHT, whole, constant_operand(start)),
                       (unsigned)length, is_signed);
}

static operand placed(const reading *now, operand total, operand part, uint64_t start)
{
    return wide_step(now, DO_ADD, total,
                     wide_step(now, DO_SHIFT_LEFT, part, constant_operand(start)));
}

static operand bit_field(const reading *now, bool inserts)
{
    uint64_t start = 0;
    uint64_t length = 0;
    if (!literal(now, inserts ? 3 : 2, &start) || !literal(now, inserts ? 4 : 3, &length) ||
        !length || length > now->bits || start > now->bits - length)
        return UNHANDLED;
    if (!inserts)
        return field(now, source(now, 1), start, length, ptx_type_is_signed(now->type));
    operand target = source(now, 2);
    operand old = field(now, target, start, length, false);
    operand fresh = emit_extend(now->job, source(now, 1), (unsigned)length, false);
    return placed(now, target, wide_step(now, DO_SUBTRACT, fresh, old), start);
}

static operand permutation(const reading *now)
{
    uint64_t selector = 0;
    if (now->instruction->modifier_count || !literal(now, 3, &selector))
        return UNHANDLED;
    operand total = constant_operand(0);
    for (uint64_t i = 0; i < 4; i++, selector >>= 4) {
        operand half = source(now, selector & 4 ? 2 : 1);
        operand byte = selector & 8 ? wide_step(now, DO_MULTIPLY, constant_operand(255),
                                                field(now, half, 8 * (selector & 3) + 7, 1, false))
                                    : field(now, half, 8 * (selector & 3), 8, false);
        total = placed(now, total, byte, 8 * i);
    }
    return total;
}

static operand funnel_shift(const reading *now)
{
    uint64_t amount = 0;
    if (!literal(now, 3, &amount) || amount > 31)
        return UNHANDLED;
    uint64_t dropped = says(now, "l") ? 32 - amount : amount;
    return placed(now, field(now, source(now, 1), dropped, 32, false), source(now, 2),
                  32 - dropped);
}

static bool move(const reading *now)
{
    const ptx_operand *to = &now->instruction->operands[0];
    const ptx_operand *from = &now->instruction->operands[1];
    bool packs = from->kind == PTX_OPERAND_VECTOR;
    uint32_t parts = packs ? from->count : to->count;
    if (now->instruction->vector_width > 1 || (packs && to->count) || parts > 8)
        return false;
    unsigned bits = parts ? now->bits / parts : 0;
    operand whole = packs ? constant_operand(0) : source(now, 1);
    for (uint32_t i = 0; i < parts; i++) {
        if (packs)
            whole =
                placed(now, whole,
                       emit_extend(now->job, read_operand(now->job, &from->items[i]), bits, false),
                       (uint64_t)i * bits);
        else
            write_operand(now->job, &to->items[i],
                          field(now, whole, (uint64_t)i * bits, bits, false));
    }
    if (!to->count)
        write_operand(now->job, to, whole);
    return true;
}

static operand conversion(const reading *now)
{
    ptx_type from = now->instruction->types[1];
    if (!ptx_type_is_integer(from) || from == PTX_TYPE_B128 || now->instruction->modifier_count)
        return UNHANDLED;
    operand value = source(now, 1);
    if (type_bits(from) < now->bits)
        value = emit_extend(now->job, value, type_bits(from), ptx_type_is_signed(from));
    const ptx_operand *to = &now->instruction->operands[0];
    bool is_wider = to->kind == PTX_OPERAND_REGISTER &&
                    type_bits(now->job->frame->function->register_types[to->index]) > now->bits;
    return is_wider ? emit_extend(now->job, value, now->bits, ptx_type_is_signed(now->type))
                    : value;
}

static operand address_conversion(const reading *now)
{
    ptx_space space = now->instruction->space;
    if (space == PTX_SPACE_GLOBAL)
        return source(now, 1);
    operand window = emit(now->job, (step){.code = DO_WINDOW, .detail = space}, 64);
    return binary(now, says(now, "to") ? DO_SUBTRACT : DO_ADD, source(now, 1), window);
}

static operand bit_count(const reading *now)
{
    step made = {.code = DO_BITS,
                 .bits = (uint8_t)now->bits,
                 .detail = now->instruction->opcode,
                 .from = {source(now, 1)}};
    return ptx_type_is_signed(now->type) || now->instruction->modifier_count
               ? UNHANDLED
               : emit(now->job, made, made.detail == PTX_OP_BREV ? now->bits : 32);
}

static void shuffle(const reading *now)
{
    const ptx_operand *to = &now->instruction->operands[0];
    operand own = source(now, 1);
    operand other = binary(now, DO_SHUFFLE, own, source(now, 4));
    if (to->kind == PTX_OPERAND_PAIR)
        write_unknown(now->job, &to->items[1]);
    write_operand(now->job, to->kind == PTX_OPERAND_PAIR ? &to->items[0] : to, other);
}

static operand distance(const reading *now)
{
    operand larger = of_two(now, DO_MAX);
    operand apart = binary(now, DO_SUBTRACT, larger, of_two(now, DO_MIN));
    return binary(now, DO_ADD, apart, source(now, 3));
}

static operand of_integers(const reading *now)
{
    static const struct {
        ptx_opcode opcode;
        step_code code;
    } plain[] = {
        {PTX_OP_ADD, DO_ADD},       {PTX_OP_SUB, DO_SUBTRACT},   {PTX_OP_DIV, DO_DIVIDE},
        {PTX_OP_REM, DO_REMAINDER}, {PTX_OP_SHL, DO_SHIFT_LEFT}, {PTX_OP_SHR, DO_SHIFT_RIGHT},
        {PTX_OP_AND, DO_AND},       {PTX_OP_OR, DO_OR},          {PTX_OP_XOR, DO_XOR},
        {PTX_OP_MIN, DO_MIN},       {PTX_OP_MAX, DO_MAX},
    };
    ptx_opcode opcode = now->instruction->opcode;
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        if (plain[i].opcode == opcode)
            return now->instruction->operand_count == 3 ? of_two(now, plain[i].code) : UNHANDLED;
    switch (opcode) {
    case PTX_OP_MUL:
    case PTX_OP_MAD:
    case PTX_OP_MUL24:
    case PTX_OP_MAD24:
        return multiplication(now);
    case PTX_OP_NEG:
    case PTX_OP_NOT:
        return binary(now, DO_SUBTRACT, constant_operand(opcode == PTX_OP_NOT ? UINT64_MAX : 0),
                      source(now, 1));
    case PTX_OP_ABS:
        return binary(now, DO_MAX, source(now, 1),
                      binary(now, DO_SUBTRACT, constant_operand(0), source(now, 1)));
    case PTX_OP_SAD:
        return distance(now);
    case PTX_OP_SELP:
        return selection(now, predicate_source(now, 3), source(now, 1), source(now, 2));
    case PTX_OP_CNOT:
        return binary(now, DO_EQUAL, source(now, 1), constant_operand(0));
    case PTX_OP_BFE:
    case PTX_OP_BFI:
        return bit_field(now, opcode == PTX_OP_BFI);
    case PTX_OP_PRMT:
        return permutation(now);
    case PTX_OP_SHF:
        return funnel_shift(now);
    case PTX_OP_CVT:
        return conversion(now);
    case PTX_OP_CVTA:
        return address_conversion(now);
    case PTX_OP_POPC:
    case PTX_OP_CLZ:
    case PTX_OP_BFIND:
    case PTX_OP_BREV:
        return bit_count(now);
    default:
        return UNHANDLED;
    }
}

bool lower_integer(lowering *job, const ptx_instruction *instruction)
{
    reading now = {job, instruction, instruction->types[0], type_bits(instruction->types[0])};
    if (instruction->operand_count < 2 || now.type == PTX_TYPE_B128)
        return false;
    if (instruction->opcode == PTX_OP_SETP || instruction->opcode == PTX_OP_SHFL) {
        (instruction->opcode == PTX_OP_SETP ? set_predicate : shuffle)(&now);
        return true;
    }
    bool is_integer = ptx_type_is_integer(now.type) && !says(&now, "sat") && !says(&now, "relu");
    if (is_integer && instruction->opcode == PTX_OP_MOV)
        return move(&now);
    operand result = now.type == PTX_TYPE_PRED ? of_predicates(&now)
                     : is_integer              ? of_integers(&now)
                                               : UNHANDLED;
    if (result.is_given)
        write_operand(job, &instruction->operands[0], result);
    return result.is_given;
}
