/* How facts pass through moves, sums, comparisons and bit operations. */
#include "base/numbers.h"
#include "ptx/flow_state.h"

typedef void unary_rule(flow *f, fact a);
typedef void binary_rule(flow *f, fact a, fact b);

static uint32_t operation_bytes(const flow *f)
{
    return ptx_type_bytes(f->now->instruction->types[0]);
}

static void emit_plain(flow *f, fact_kind kind)
{
    flow_emit(f, plain_fact(kind));
}

static bool may_be_address(fact item)
{
    return item.kind >= FACT_OPAQUE;
}

void flow_emit_derived(flow *f, fact item, uint64_t shift)
{
    if (fact_moves(item))
        flow_emit(f,
                  (fact){.kind = FACT_DERIVED,
                         .origin = item.origin,
                         .doubt = item.doubt,
                         .clean_bits = (uint8_t)(item.clean_bits - min_u64(shift, item.clean_bits)),
                         .id = item.id});
}

void flow_emit_truncated(flow *f, fact item, uint32_t bytes, uint32_t register_bytes)
{
    /* The low halves of two pointers still give their distance, until one is widened. */
    bool stays_linear = fact_is_linear(item) && bytes == 4 && register_bytes == 4;
    if (stays_linear || (fact_is_constant(item) && item.value >= 0 && item.value <= INT8_MAX)) {
        flow_emit(f, item);
        return;
    }
    if (8 * bytes > item.clean_bits)
        flow_emit_derived(f, item, 0);
    emit_plain(f, FACT_NUMBER);
}

/* For operations whose low bits depend only on their operands' low bits. */
static void emit_mixed(flow *f, fact item, uint64_t shift, fact_kind kind)
{
    if (item.doubt == DOUBT_LATER)
        item.doubt = DOUBT_STRAY; /* it is no longer a copy */
    flow_emit_derived(f, item, shift);
    emit_plain(f, kind);
}

static void emit_bitwise(flow *f, fact a, fact b)
{
    bool is_opaque = operation_bytes(f) >= WORD_BYTES && (may_be_address(a) || may_be_address(b));
    emit_mixed(f, a, 0, is_opaque ? FACT_OPAQUE : FACT_NUMBER);
    emit_mixed(f, b, 0, is_opaque ? FACT_OPAQUE : FACT_NUMBER);
}

static void note_pair(flow *f, uint32_t a, uint32_t b, bool is_equality)
{
    uint32_t key[2] = {a < b ? a : b, a < b ? b : a};
    ptx_table_entry *entry = ptx_table_enter(&f->pairs, f->memory, key, sizeof key);
    if (entry && !entry->value) {
        entry->value =
            arena_copy(f->memory, &(flow_pair){key[0], key[1], true}, 1, sizeof(flow_pair));
        ARENA_PUSH(f->memory, &f->result->pairs, entry->value);
    }
    if (flow_spend(f, 4) && entry)
        ((flow_pair *)entry->value)->equality_only &= is_equality;
}

static bool is_known_word(const flow *f, fact item)
{
    return item.origin == ORIGIN_WORD && flow_in_mask(f->mask, item.id);
}

/* Two addresses are compared, or one is taken from the other. */
static void relate(flow *f, fact a, fact b, bool is_equality)
{
    if (!fact_moves(a) || !fact_moves(b) || (a.origin == b.origin && a.id == b.id))
        return;
    if (is_known_word(f, a) && is_known_word(f, b)) {
        note_pair(f, a.id, b.id, is_equality && !a.varies && !b.varies);
    } else {
        flow_use_fact(f, a);
        flow_use_fact(f, b);
    }
}

static fact offset_by(fact pointer, fact offset)
{
    if (pointer.origin != ORIGIN_FRAME)
        pointer.varies |= may_be_address(offset);
    else if (fact_is_constant(offset))
        pointer.value += offset.value;
    else
        pointer.varies = true;
    return pointer;
}

static void add_addresses(flow *f, fact a, fact b)
{
    if (a.kind != b.kind) {
        relate(f, a, b, false);
        /* Added to a third pointer, the distance could lead from one array into another. */
        if (is_known_word(f, a) && is_known_word(f, b) && a.id != b.id)
            f->result->words[a.id].is_subtracted = f->result->words[b.id].is_subtracted = true;
        emit_plain(f, a.varies || b.varies ? FACT_OPAQUE : FACT_NUMBER);
    } else if ((a.doubt == DOUBT_NONE) != (b.doubt == DOUBT_NONE)) {
        flow_use_fact(f, a.doubt == DOUBT_NONE ? b : a);
        flow_emit(f, offset_by(a.doubt == DOUBT_NONE ? a : b, plain_fact(FACT_OPAQUE)));
    } else {
        flow_use_fact(f, a);
        flow_use_fact(f, b);
        flow_emit(f, offset_by(a, b));
        flow_emit(f, offset_by(b, a));
    }
}

/* Added to an unknown address, a word may be only an offset, as `k` is in rows[i][k]. */
static void emit_address_or_offset(flow *f, fact item, fact other)
{
    if (item.kind == FACT_WORD && other.kind == FACT_OPAQUE)
        item.doubt = DOUBT_STRAY;
    flow_emit(f, item);
}

static void add(flow *f, fact a, fact b)
{
    if (fact_is_linear(a) && fact_is_linear(b)) {
        add_addresses(f, a, b);
    } else if (fact_is_linear(b)) {
        add(f, b, a);
    } else if (fact_is_linear(a)) {
        flow_use_fact(f, b);
        flow_emit(f, offset_by(a, b));
    } else if (!may_be_address(a) && !may_be_address(b)) {
        emit_plain(f, FACT_NUMBER);
    } else if (may_be_address(a) && may_be_address(b)) {
        emit_address_or_offset(f, a, b);
        emit_address_or_offset(f, b, a);
    } else {
        flow_emit(f, may_be_address(a) ? a : b);
    }
}

static fact negated(fact item)
{
    if (fact_is_linear(item)) {
        item.kind = item.kind == FACT_POINTER ? FACT_NEGATED : FACT_POINTER;
        item.varies |= item.origin == ORIGIN_FRAME;
    } else if (item.kind == FACT_CONSTANT) {
        item.value = -item.value;
    } else if (item.kind == FACT_WORD) {
        return plain_fact(FACT_OPAQUE);
    }
    return item;
}

static void subtract(flow *f, fact a, fact b)
{
    add(f, a, negated(b));
}

static void negate(flow *f, fact a)
{
    flow_emit(f, negated(a));
}

static void complement(flow *f, fact a)
{
    if (fact_is_constant(a))
        flow_emit(f, (fact){.kind = ~a.value ? FACT_CONSTANT : FACT_ZERO, .value = ~a.value});
    else
        negate(f, a);
}

static bool tests_equality(const flow *f)
{
    return ptx_has_modifier(f->now->instruction, "eq") ||
           ptx_has_modifier(f->now->instruction, "ne");
}

static bool is_null_test(fact pointer, fact other)
{
    return pointer.kind == FACT_POINTER && !pointer.varies && other.kind <= FACT_CONSTANT;
}

static void compare(flow *f, fact a, fact b)
{
    /* Low halves wrap round at a place that depends on the base. */
    bool is_whole = operation_bytes(f) == WORD_BYTES;
    if (is_whole && fact_is_linear(a) && a.kind == b.kind) {
        relate(f, a, b, tests_equality(f));
    } else if (!is_whole || !(is_null_test(a, b) || is_null_test(b, a))) {
        flow_use_fact(f, a);
        flow_use_fact(f, b);
    }
}

static void choose(flow *f, fact a, fact b)
{
    compare(f, a, b);
    flow_emit(f, a);
    flow_emit(f, b);
}

static bool is_below(uint64_t number, uint8_t bits)
{
    return number >> bits == 0;
}

static void and_constant(flow *f, fact a, int64_t constant)
{
    uint64_t all = operation_bytes(f) >= WORD_BYTES ? UINT64_MAX : UINT32_MAX;
    uint64_t kept = (uint64_t)constant & all;
    bool aligns = a.kind == FACT_POINTER &&
                  (fact_moves(a) ? is_below(~kept & all, a.clean_bits) : constant < 0);
    if (aligns)
        flow_emit(f, offset_by(a, plain_fact(FACT_NUMBER)));
    else if (fact_moves(a) && is_below(kept, a.clean_bits))
        emit_plain(f, FACT_NUMBER);
    else
        emit_bitwise(f, a, plain_fact(FACT_NUMBER));
}

static void bitwise_and(flow *f, fact a, fact b)
{
    if (fact_is_constant(b))
        and_constant(f, a, b.value);
    else if (fact_is_constant(a))
        and_constant(f, b, a.value);
    else
        emit_bitwise(f, a, b);
}

/* Compilers write a sum with `or` where they know that the low bits are clear. */
static void bitwise_or(flow *f, fact a, fact b)
{
    if (a.kind != FACT_POINTER || !fact_is_constant(b) || b.value < 0 ||
        (fact_moves(a) && !is_below((uint64_t)b.value, a.clean_bits))) {
        emit_bitwise(f, a, b);
        return;
    }
    if (a.origin == ORIGIN_FRAME) {
        a.varies |= b.value >= f->frames.items[a.id].alignment;
        a.value |= b.value;
    }
    flow_emit(f, a);
}

static void multiply(flow *f, fact a, fact b)
{
    emit_mixed(f, a, 0, FACT_NUMBER);
    emit_mixed(f, b, 0, FACT_NUMBER);
}

static void shift_left(flow *f, fact a, fact count)
{
    enum {
        LARGEST_SCALE = 15 /* a longer shift may be putting an address together */
    };
    bool scales = fact_is_constant(count) && count.value <= LARGEST_SCALE;
    flow_use_fact(f, count);
    emit_mixed(f, a, 0, scales || operation_bytes(f) < WORD_BYTES ? FACT_NUMBER : FACT_OPAQUE);
}

static void shift_right(flow *f, fact a, fact count)
{
    flow_use_fact(f, count);
    emit_mixed(f, a, fact_is_constant(count) ? (uint64_t)count.value : UINT64_MAX, FACT_NUMBER);
}

static void take_remainder(flow *f, fact a, fact divisor)
{
    uint64_t mask = (uint64_t)divisor.value - 1;
    bool is_unsigned = !ptx_type_is_signed(f->now->instruction->types[0]);
    if (!is_unsigned || !fact_is_constant(divisor) || (mask & (mask + 1)) ||
        !is_below(mask, a.clean_bits))
        flow_use_fact(f, a);
    flow_use_fact(f, divisor);
    emit_plain(f, FACT_NUMBER);
}

static uint32_t register_bytes(const flow *f, const ptx_operand *operand)
{
    if (operand->kind != PTX_OPERAND_REGISTER)
        return 0;
    return ptx_type_bytes(f->now->owner->function->register_types[operand->index]);
}

static void convert(flow *f, fact a)
{
    const ptx_instruction *instruction = f->now->instruction;
    uint32_t bytes = (uint32_t)min_u64(operation_bytes(f), ptx_type_bytes(instruction->types[1]));
    if (bytes >= WORD_BYTES)
        flow_emit(f, a);
    else
        flow_emit_truncated(f, a, bytes, register_bytes(f, &instruction->operands[0]));
}

/* Whatever passes through a cvta is an address, and not an offset to one. */
static void convert_address(flow *f, fact a)
{
    ptx_space space = f->now->instruction->space;
    if (a.kind != FACT_POINTER)
        flow_use_fact(f, a);
    if (space == PTX_SPACE_SHARED || space == PTX_SPACE_SHARED_CLUSTER) {
        flow_emit(f, pointer_fact(ORIGIN_SHARED, 0));
    } else if (a.kind == FACT_POINTER || a.kind == FACT_WORD) {
        a.kind = FACT_POINTER;
        flow_emit(f, a);
    } else {
        flow_emit(f, pointer_fact(a.kind <= FACT_CONSTANT ? ORIGIN_NULL : ORIGIN_UNKNOWN, 0));
    }
}

static void test_space(flow *f, fact a)
{
    if (a.kind != FACT_POINTER)
        flow_use_fact(f, a);
    emit_plain(f, FACT_NUMBER);
}

static void extract_bits(flow *f, fact a)
{
    const ptx_operand *operands = f->now->instruction->operands;
    uint64_t end = (operands[2].value & 0xff) + (operands[3].value & 0xff);
    if (end > a.clean_bits)
        flow_use_fact(f, a);
    emit_plain(f, FACT_NUMBER);
}

static void take_low_part(flow *f, fact a)
{
    const ptx_operand *parts = &f->now->instruction->operands[0];
    flow_emit_truncated(f, a, operation_bytes(f) / parts->count,
                        register_bytes(f, &parts->items[0]));
}

/* A part of a value, or a value of parts. */
static void scramble(flow *f, fact a)
{
    flow_emit_derived(f, a, UINT64_MAX);
    bool is_packed = f->now->instruction->operands[0].kind != PTX_OPERAND_VECTOR;
    emit_plain(f, operation_bytes(f) >= (is_packed ? 1U : 2U) * WORD_BYTES ? FACT_OPAQUE
                                                                           : FACT_NUMBER);
}

static void apply_unary(flow *f, unary_rule *rule, const ptx_operand *operand)
{
    value a;
    flow_read(f, f->now->owner, operand, &a);
    for (size_t i = 0; i < a.count; i++)
        rule(f, a.facts[i]);
}

static void apply_binary(flow *f, binary_rule *rule, const ptx_operand *left,
                         const ptx_operand *right)
{
    value a;
    value b;
    flow_read(f, f->now->owner, left, &a);
    flow_read(f, f->now->owner, right, &b);
    for (size_t i = 0; i < a.count && flow_spend(f, b.count); i++)
        for (size_t k = 0; k < b.count; k++)
            rule(f, a.facts[i], b.facts[k]);
}

static void apply_move(flow *f, const ptx_operand *to, const ptx_operand *from)
{
    const instance *owner = f->now->owner;
    if (to->kind == PTX_OPERAND_VECTOR) {
        bool by_element = from->kind == PTX_OPERAND_VECTOR;
        f->result->gave_up |= by_element && from->count != to->count;
        for (uint32_t i = 0; i < to->count && flow_spend(f, 1); i++) {
            bool is_low = i == 0 && operation_bytes(f) <= WORD_BYTES;
            if (by_element)
                apply_unary(f, flow_emit, &from->items[i]);
            else
                apply_unary(f, is_low ? take_low_part : scramble, from);
            flow_write(f, owner, &to->items[i]);
        }
        return;
    }
    if (from->kind != PTX_OPERAND_VECTOR)
        apply_unary(f, flow_emit, from);
    for (uint32_t i = 0; i < from->count && flow_spend(f, 1); i++)
        apply_unary(f, scramble, &from->items[i]);
    flow_write(f, owner, to);
}

static void add_product(flow *f, fact a)
{
    add(f, a, plain_fact(FACT_NUMBER));
}

static bool are_scalars(const ptx_instruction *instruction, uint32_t count)
{
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (instruction->operands[i].count || instruction->operands[i].name)
            return false;
    return instruction->operand_count == count;
}

static unary_rule *unary_rule_for(const ptx_instruction *instruction)
{
    if (instruction->opcode == PTX_OP_ISSPACEP)
        return test_space;
    if (!ptx_type_is_integer(instruction->types[0]))
        return NULL;
    switch (instruction->opcode) {
    case PTX_OP_NEG:
        return negate;
    case PTX_OP_NOT:
        return complement;
    case PTX_OP_CVTA:
        return convert_address;
    case PTX_OP_CVT:
        return ptx_type_is_integer(instruction->types[1]) && !instruction->modifier_count ? convert
                                                                                          : NULL;
    default:
        return NULL;
    }
}

static binary_rule *binary_rule_for(const ptx_instruction *instruction)
{
    if (!ptx_type_is_integer(instruction->types[0]))
        return NULL;
    if (instruction->opcode == PTX_OP_MUL)
        return ptx_has_modifier(instruction, "hi") ? NULL : multiply;
    /* A carry or saturation depends on the high bits. */
    if (instruction->modifier_count)
        return NULL;
    switch (instruction->opcode) {
    case PTX_OP_ADD:
        return add;
    case PTX_OP_SUB:
        return subtract;
    case PTX_OP_MIN:
    case PTX_OP_MAX:
        return choose;
    case PTX_OP_AND:
        return bitwise_and;
    case PTX_OP_OR:
        return bitwise_or;
    case PTX_OP_XOR:
        return emit_bitwise;
    case PTX_OP_SHL:
        return shift_left;
    case PTX_OP_SHR:
        return shift_right;
    case PTX_OP_REM:
        return take_remainder;
    default:
        return NULL;
    }
}

static bool apply_ternary(flow *f)
{
    const ptx_instruction *instruction = f->now->instruction;
    const ptx_operand *operands = instruction->operands;
    switch (instruction->opcode) {
    case PTX_OP_SELP:
    case PTX_OP_SLCT:
        apply_unary(f, flow_emit, &operands[1]);
        apply_unary(f, flow_emit, &operands[2]);
        flow_use_operand(f, &operands[3]);
        return true;
    case PTX_OP_MAD:
        if (!ptx_type_is_integer(instruction->types[0]) || instruction->modifier_count != 1)
            return false;
        flow_use_operand(f, &operands[1]);
        flow_use_operand(f, &operands[2]);
        apply_unary(f, add_product, &operands[3]);
        return true;
    case PTX_OP_BFE:
        if (operands[2].kind != PTX_OPERAND_INTEGER || operands[3].kind != PTX_OPERAND_INTEGER)
            return false;
        apply_unary(f, extract_bits, &operands[1]);
        return true;
    default:
        return false;
    }
}

bool flow_arithmetic(flow *f)
{
    const ptx_instruction *instruction = f->now->instruction;
    const ptx_operand *operands = instruction->operands;
    if (instruction->opcode == PTX_OP_MOV && instruction->operand_count == 2) {
        apply_move(f, &operands[0], &operands[1]);
        return true;
    }
    if (instruction->opcode == PTX_OP_SETP && instruction->operand_count >= 3 &&
        ptx_type_is_integer(instruction->types[0])) {
        apply_binary(f, compare, &operands[1], &operands[2]);
        flow_write_unknown(f, &operands[0]);
        return true;
    }
    unary_rule *unary = are_scalars(instruction, 2) ? unary_rule_for(instruction) : NULL;
    binary_rule *binary = are_scalars(instruction, 3) ? binary_rule_for(instruction) : NULL;
    if (unary)
        apply_unary(f, unary, &operands[1]);
    else if (binary)
        apply_binary(f, binary, &operands[1], &operands[2]);
    else if (!are_scalars(instruction, 4) || !apply_ternary(f))
        return false;
    flow_write(f, f->now->owner, &operands[0]);
    return true;
}
