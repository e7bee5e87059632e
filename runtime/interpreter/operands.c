/* Gives every operand a row. One that has to be worked out gets an operation of its own first. */
#include "base/error.h"
#include "base/numbers.h"
#include "interpreter/decoder.h"

static void refuse_operand(decoder *d)
{
    decoder_refuse(d, "that kind of operand in");
}

row_index constant_row(decoder *d, uint64_t value)
{
    uint32_t *cached = &d->constant_cache[hash_word(0, value) % CONSTANT_CACHE];
    if (d->constants.items[*cached] != value) {
        ARENA_PUSH(&d->scratch, &d->constants, value);
        *cached = (uint32_t)d->constants.count - 1;
    }
    return ~(row_index)*cached;
}

row_index scratch_row(decoder *d)
{
    if (d->next_scratch < ROW_FIRST_NAMED)
        return d->next_scratch++;
    return (row_index)d->code->row_count++;
}

row_index register_row(decoder *d, uint32_t index)
{
    if (!d->rows[index]) {
        d->rows[index] = (row_index)d->code->row_count;
        d->code->row_count += d->code->source->register_types[index] == PTX_TYPE_B128 ? 2 : 1;
    }
    return d->rows[index];
}

void wide_register_rows(decoder *d, const ptx_operand *operand, row_index halves[2])
{
    if (operand->kind != PTX_OPERAND_REGISTER ||
        d->code->source->register_types[operand->index] != PTX_TYPE_B128) {
        refuse_operand(d);
        return;
    }
    halves[0] = register_row(d, operand->index);
    halves[1] = halves[0] + 1;
}

slot variable_slot(decoder *d, uint32_t variable)
{
    const ptx_variable *declared = &d->code->source->variables[variable];
    if (declared->register_index != PTX_NONE)
        return (slot){true, register_row(d, declared->register_index), 0, sizeof(uint64_t)};
    if (declared->space != PTX_SPACE_PARAM)
        return (slot){0};
    return (slot){.offset = d->offsets[variable], .bytes = (uint32_t)declared->size};
}

/* A variable is at the value of `base` plus `offset`, in `space`. */
typedef struct place {
    ptx_space space;
    row_index base;
    uint64_t offset;
} place;

static place shared_place(decoder *d, const ptx_variable *variable, uint32_t *address)
{
    if (variable->is_extern) {
        d->dynamic_alignment = (uint32_t)max_u64(d->dynamic_alignment, variable->alignment);
        return (place){PTX_SPACE_SHARED, ROW_DYNAMIC_SHARED, 0};
    }
    if (!*address) {
        uint64_t start = round_up(d->shared_end, variable->alignment);
        if (start + variable->size > SHARED_START + INTERPRETER_SHARED_BYTES) {
            d->status = FAIL(CLEAVE_ERROR_LIMIT, "%s does not fit a block's %s of shared memory",
                             variable->name, bytes_in_words(INTERPRETER_SHARED_BYTES).text);
            return (place){0};
        }
        *address = (uint32_t)start;
        d->shared_end = start + variable->size;
    }
    return (place){PTX_SPACE_SHARED, ROW_ZERO, *address};
}

static place variable_place(decoder *d, const ptx_operand *operand)
{
    const ptx_function *function = d->code->source;
    const ptx_variable *variable = ptx_operand_variable(d->source, function, operand);
    uint32_t index = operand->index;
    if (variable->space == PTX_SPACE_SHARED)
        return shared_place(
            d, variable, operand->in_function ? &d->offsets[index] : &d->shared_addresses[index]);
    if (!operand->in_function) {
        if (d->kernel->module->addresses[index])
            return (place){variable->space, ROW_ZERO, d->kernel->module->addresses[index]};
    } else if (function->is_entry && index < function->param_count) {
        return (place){PTX_SPACE_PARAM, ROW_ZERO, variable->offset};
    } else if (variable->space == PTX_SPACE_LOCAL || variable->space == PTX_SPACE_PARAM) {
        return (place){PTX_SPACE_LOCAL, ROW_FRAME, d->offsets[index]};
    }
    decoder_refuse(d, "the %svariable %s in", variable->is_extern ? "external " : "",
                   variable->name);
    return (place){0};
}

static uint64_t sum(LANE_OPERANDS)
{
    return a + b;
}

/* Only the lowest bit of a predicate counts, so adding one negates it. */
static row_index plus(decoder *d, row_index base, uint64_t offset)
{
    if (base == ROW_ZERO)
        return constant_row(d, offset);
    if (!offset)
        return base;
    row_index result = scratch_row(d);
    decoder_emit(d, (op){.run = run_lanes,
                         .compute = sum,
                         .to = {result},
                         .from = {base, constant_row(d, offset)}});
    return result;
}

static uint64_t literal_bits(const ptx_operand *operand, ptx_type type)
{
    uint32_t bytes = ptx_type_bytes(type);
    if (type == PTX_TYPE_PRED)
        return operand->value != 0;
    if (operand->kind == PTX_OPERAND_FLOAT64 && bytes == 4)
        return float_narrow(float_format_of(PTX_TYPE_F32), as_f64(operand->value), ROUND_NEAREST);
    /* As ptxas does, a 0f literal is never widened: it keeps its 32 bits. */
    return operand->value;
}

row_index source_row(decoder *d, const ptx_operand *operand, ptx_type type)
{
    switch (operand->kind) {
    case PTX_OPERAND_REGISTER:
        if (operand->name || (operand->negated && type != PTX_TYPE_PRED))
            break;
        return plus(d, register_row(d, operand->index), operand->negated);
    case PTX_OPERAND_INTEGER:
    case PTX_OPERAND_FLOAT32:
    case PTX_OPERAND_FLOAT64:
        return constant_row(d, literal_bits(operand, type));
    case PTX_OPERAND_SPECIAL:
        return special_row(d, operand);
    case PTX_OPERAND_FUNCTION:
        return constant_row(d, function_address(operand->index));
    case PTX_OPERAND_VARIABLE: {
        place at = variable_place(d, operand);
        if ((at.space == PTX_SPACE_GLOBAL || at.space == PTX_SPACE_CONST) &&
            ptx_type_bytes(type) < sizeof(uint64_t))
            decoder_refuse(d, "the short address in");
        return plus(d, at.base, at.offset + operand->value);
    }
    default:
        break;
    }
    refuse_operand(d);
    return ROW_ZERO;
}

row_index result_row(decoder *d, const ptx_operand *operand)
{
    if (operand->kind == PTX_OPERAND_REGISTER && !operand->name && !operand->negated)
        return register_row(d, operand->index);
    if (operand->kind != PTX_OPERAND_SINK)
        refuse_operand(d);
    return ROW_SINK;
}

row_index take_source(decoder *d, unsigned position, ptx_type type)
{
    return source_row(d, take_elements(d, position, 1), type);
}

void take_operands(decoder *d, op *o, unsigned count, ptx_type type)
{
    o->to[0] = result_row(d, take_operand(d, 0));
    for (unsigned i = 0; i < count; i++)
        o->from[i] = take_source(d, 1 + i, type);
}

void take_result_pair(decoder *d, op *o)
{
    const ptx_operand *operand = take_operand(d, 0);
    bool is_pair = operand->kind == PTX_OPERAND_PAIR && operand->count == 2;
    o->count = is_pair ? 2 : 1;
    for (unsigned i = 0; i < o->count; i++)
        o->to[i] = result_row(d, is_pair ? &operand->items[i] : operand);
}

const ptx_operand *take_elements(decoder *d, unsigned position, unsigned count)
{
    static const ptx_operand missing[OP_ROWS];
    const ptx_operand *operand = take_operand(d, position);
    if (operand->kind == PTX_OPERAND_VECTOR && operand->count == count)
        return operand->items;
    if (count == 1)
        return operand;
    refuse_operand(d);
    return missing;
}

/* A function's own parameters are in local memory, so there only ::entry means the kernel's. */
static ptx_space space_behind_pointer(const decoder *d, ptx_space space)
{
    bool is_kernels = d->code->source->is_entry || strstr(d->instruction->mnemonic, "::entry");
    return space == PTX_SPACE_PARAM && !is_kernels ? PTX_SPACE_LOCAL : space;
}

void take_address(decoder *d, op *o, unsigned position, ptx_space space)
{
    const ptx_operand *operand = take_operand(d, position);
    if (space > PTX_SPACE_PARAM || space == PTX_SPACE_SHARED_CLUSTER)
        decoder_refuse(d, "the state space of");
    if (operand->kind != PTX_OPERAND_ADDRESS || operand->count) {
        refuse_operand(d);
        return;
    }
    place at = {space_behind_pointer(d, space), ROW_ZERO, 0};
    if (operand->base == PTX_OPERAND_REGISTER) {
        at.base = register_row(d, operand->index);
    } else if (operand->base == PTX_OPERAND_VARIABLE) {
        at = variable_place(d, operand);
        if (space == PTX_SPACE_GENERIC)
            at = (place){space, at.base, at.offset + generic_start(at.space)};
        else if (space != at.space &&
                 space != ptx_operand_variable(d->source, d->code->source, operand)->space)
            decoder_refuse(d, "a variable of another state space in");
    }
    o->space = at.space;
    o->base = at.base;
    o->offset = at.offset + operand->value;
    o->site = d->kernel->site_count++;
}
