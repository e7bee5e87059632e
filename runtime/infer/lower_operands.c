/* Adding steps, and reading and writing the operands of PTX. */
#include "infer/lower.h"

static void add_step(lowering *job, step made)
{
    made.source = job->source;
    ARENA_PUSH(&job->program->memory, &job->program->steps, made);
}

operand emit(lowering *job, step made, unsigned result_bits)
{
    made.to = result_bits ? program_new_register(job->program, result_bits) : NOTHING;
    add_step(job, made);
    return result_bits ? in_register(made.to) : (operand){0};
}

operand emit_binary(lowering *job, step_code code, ptx_type type, operand a, operand b)
{
    step made = {.code = code,
                 .bits = (uint8_t)type_bits(type),
                 .is_signed = ptx_type_is_signed(type),
                 .from = {a, b}};
    bool is_test = code == DO_LESS || code == DO_EQUAL;
    return emit(job, made, is_test ? 1 : code == DO_MULTIPLY_WIDE ? 2U * made.bits : made.bits);
}

operand emit_extend(lowering *job, operand value, unsigned bits, bool is_signed)
{
    step made = {.code = DO_EXTEND, .bits = (uint8_t)bits, .is_signed = is_signed, .from = {value}};
    return bits < 64 ? emit(job, made, 64) : value;
}

operand emit_unknown(lowering *job, unsigned bits)
{
    return emit(job, (step){.code = DO_UNKNOWN}, bits);
}

uint32_t frame_register(lowering *job, uint32_t index)
{
    uint32_t *known = &job->frame->registers[index];
    if (!*known)
        *known = program_new_register(job->program,
                                      type_bits(job->frame->function->register_types[index]));
    return *known;
}

operand address_of_variable(lowering *job, const ptx_operand *variable)
{
    if (!variable->in_function)
        return emit(job, (step){.code = DO_VARIABLE, .detail = variable->index}, 64);
    uint32_t object = job->frame->objects[variable->index];
    if (object != NOTHING)
        return emit(job, (step){.code = DO_OBJECT, .detail = object}, 64);
    if (job->frame->function->variables[variable->index].space != PTX_SPACE_SHARED)
        job->program->why_unknown = "it has a variable that the analysis doesn't know";
    return emit(job, (step){.code = DO_VARIABLE, .detail = NOTHING}, 64);
}

static operand emit_index(lowering *job, ptx_special special, uint32_t axis)
{
    return emit(job, (step){.code = DO_INDEX, .detail = 3 * (uint32_t)special + axis}, 32);
}

static operand read_special(lowering *job, const ptx_operand *special)
{
    if (special->index >= PTX_SPECIAL_TID && special->index <= PTX_SPECIAL_NCTAID)
        return emit_index(job, special->index, special->component);
    if (special->index != PTX_SPECIAL_LANEID)
        return emit_unknown(job, 64);
    operand rank = emit_index(job, PTX_SPECIAL_TID, 2);
    for (uint32_t axis = 2; axis-- > 0;) {
        rank = emit_binary(job, DO_MULTIPLY, PTX_TYPE_U32, rank,
                           emit_index(job, PTX_SPECIAL_NTID, axis));
        rank = emit_binary(job, DO_ADD, PTX_TYPE_U32, rank, emit_index(job, PTX_SPECIAL_TID, axis));
    }
    return emit_binary(job, DO_AND, PTX_TYPE_U32, rank, constant_operand(31));
}

operand read_operand(lowering *job, const ptx_operand *from)
{
    switch (from->kind) {
    case PTX_OPERAND_REGISTER: {
        operand value = in_register(frame_register(job, from->index));
        bool is_predicate = job->frame->function->register_types[from->index] == PTX_TYPE_PRED;
        if (from->name || (from->negated && !is_predicate))
            return emit_unknown(job, 64);
        return from->negated ? emit(job, (step){.code = DO_NOT, .from = {value}}, 1) : value;
    }
    case PTX_OPERAND_INTEGER:
        return constant_operand(from->value);
    case PTX_OPERAND_SPECIAL:
        return read_special(job, from);
    case PTX_OPERAND_VARIABLE:
        return emit_binary(job, DO_ADD, PTX_TYPE_U64, address_of_variable(job, from),
                           constant_operand(from->value));
    default:
        return emit_unknown(job, 64);
    }
}

void write_operand(lowering *job, const ptx_operand *to, operand value)
{
    if (to->kind == PTX_OPERAND_REGISTER)
        add_step(job,
                 (step){.code = DO_MOVE, .to = frame_register(job, to->index), .from = {value}});
    else
        write_unknown(job, to);
}

void write_unknown(lowering *job, const ptx_operand *to)
{
    if (to->kind == PTX_OPERAND_REGISTER)
        add_step(job, (step){.code = DO_UNKNOWN, .to = frame_register(job, to->index)});
    for (uint32_t i = 0; i < to->count; i++)
        write_unknown(job, &to->items[i]);
}
