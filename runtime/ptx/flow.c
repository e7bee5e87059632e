#include "ptx/flow.h"

#include "base/numbers.h"
#include "ptx/flow_state.h"
#include "ptx/instructions.h"

bool flow_spend(flow *f, uint64_t work)
{
    f->work += work;
    f->result->gave_up |= f->work > FLOW_MAX_WORK || f->memory->failed;
    return !f->result->gave_up;
}

static void note_at(const step *place, flow_event *event)
{
    if (!event->happens)
        *event = (flow_event){true, place->source};
}

void flow_note(flow *f, flow_event *event)
{
    note_at(f->now, event);
}

static fact constant_fact(int64_t number)
{
    if (number > UINT32_MAX || number < -(int64_t)UINT32_MAX)
        return plain_fact(FACT_OPAQUE);
    return (fact){.kind = number ? FACT_CONSTANT : FACT_ZERO, .value = number};
}

static fact variable_fact(flow *f, const instance *owner, const ptx_operand *operand)
{
    const ptx_variable *variable = ptx_operand_variable(f->module, owner->function, operand);
    if (variable->space == PTX_SPACE_SHARED)
        return pointer_fact(ORIGIN_SHARED, 0);
    if (operand->in_function) {
        fact address = pointer_fact(ORIGIN_FRAME, flow_frame_of(f, owner, operand->index));
        address.value = f->frames.items[address.id].start;
        return address;
    }
    if (variable->space != PTX_SPACE_GLOBAL && variable->space != PTX_SPACE_CONST)
        return pointer_fact(ORIGIN_UNKNOWN, 0);
    fact address = pointer_fact(ORIGIN_VARIABLE, operand->index);
    address.clean_bits =
        (uint8_t)min_u64(AGREEING_BITS, (uint64_t)__builtin_ctz(variable->alignment));
    return address;
}

/* Of an ADDRESS, it reads the base alone. */
void flow_read(flow *f, const instance *owner, const ptx_operand *operand, value *read)
{
    *read = (value){&read->single, 1, plain_fact(FACT_NUMBER)};
    bool is_address = operand->kind == PTX_OPERAND_ADDRESS;
    switch (is_address ? operand->base : operand->kind) {
    case PTX_OPERAND_REGISTER: {
        const fact_set *set = &owner->registers[operand->index];
        read->single = plain_fact(FACT_ZERO);
        if (set->count || !f->fills_gaps)
            *read = (value){.facts = set->items, .count = set->count};
        break;
    }
    case PTX_OPERAND_INTEGER:
        read->single = constant_fact((int64_t)operand->value);
        break;
    case PTX_OPERAND_VARIABLE:
        read->single = variable_fact(f, owner, operand);
        if (read->single.origin == ORIGIN_FRAME && !is_address)
            read->single.value += (int32_t)operand->value;
        break;
    case PTX_OPERAND_FUNCTION:
        read->single = pointer_fact(ORIGIN_FUNCTION, 0);
        break;
    default:
        break;
    }
    if (!flow_spend(f, read->count))
        read->count = 0;
}

static bool add_fact(flow *f, fact_set *set, fact item)
{
    /* Finding the place, and making room there, cost more in a large set. */
    return flow_spend(f, 1 + set->count / 32) && fact_set_add(set, f->memory, item);
}

void flow_emit(flow *f, fact item)
{
    add_fact(f, &f->out, item);
}

void flow_merge(flow *f, fact_set *set)
{
    for (size_t i = 0; i < f->out.count; i++)
        f->changed |= add_fact(f, set, f->out.items[i]);
    f->out.count = 0;
}

void flow_write(flow *f, const instance *owner, const ptx_operand *destination)
{
    if (destination->kind == PTX_OPERAND_REGISTER)
        flow_merge(f, &owner->registers[destination->index]);
    else if (destination->kind != PTX_OPERAND_SINK)
        f->result->gave_up = true;
    f->out.count = 0;
}

flow_use *flow_use_of(const flow *f, fact item)
{
    if (item.origin == ORIGIN_WORD)
        return &f->result->words[item.id];
    return item.origin == ORIGIN_VARIABLE ? &f->result->variables[item.id] : NULL;
}

void flow_use_fact(flow *f, fact item)
{
    flow_result *result = f->result;
    flow_use *use = flow_use_of(f, item);
    if (!fact_moves(item))
        return;
    if (use)
        flow_note(f, item.doubt == DOUBT_NONE ? &use->as_data : &use->may_be_data);
    else if (item.origin == ORIGIN_ATOMIC)
        note_at(&f->steps.items[item.id], &result->atomic_result_used);
    else
        flow_note(f, &result->other_address_as_data);
}

void flow_use_operand(flow *f, const ptx_operand *operand)
{
    value read;
    flow_read(f, f->now->owner, operand, &read);
    for (size_t i = 0; i < read.count; i++)
        flow_use_fact(f, read.facts[i]);
    for (uint32_t i = 0; i < operand->count && !ptx_is_branch_table(operand); i++)
        flow_use_operand(f, &operand->items[i]);
}

void flow_write_unknown(flow *f, const ptx_operand *destination)
{
    const instance *owner = f->now->owner;
    if (destination->kind == PTX_OPERAND_REGISTER) {
        ptx_type type = owner->function->register_types[destination->index];
        flow_emit(f, plain_fact(ptx_type_bytes(type) < WORD_BYTES ? FACT_NUMBER : FACT_OPAQUE));
        flow_write(f, owner, destination);
    }
    for (uint32_t i = 0; i < destination->count && flow_spend(f, 1); i++)
        flow_write_unknown(f, &destination->items[i]);
}

static void apply_other(flow *f)
{
    const ptx_instruction *instruction = f->now->instruction;
    bool has_destination = ptx_has_destination(instruction);
    for (uint32_t i = has_destination; i < instruction->operand_count; i++)
        flow_use_operand(f, &instruction->operands[i]);
    if (has_destination)
        flow_write_unknown(f, &instruction->operands[0]);
}

static void apply_step(flow *f)
{
    const ptx_instruction *instruction = f->now->instruction;
    if (instruction->guard != PTX_NONE)
        flow_use_operand(f,
                         &(ptx_operand){.kind = PTX_OPERAND_REGISTER, .index = instruction->guard});
    if (ptx_is_unknown(instruction) || ptx_uses_textures(instruction))
        flow_note(f, &f->result->unknown_code);

    if (instruction->opcode == PTX_OP_CALL)
        flow_call(f);
    else if (ptx_uses_textures(instruction) || (!flow_memory(f) && !flow_arithmetic(f)))
        apply_other(f);
}

static void settle(flow *f)
{
    do {
        f->changed = false;
        for (size_t i = 0; i < f->steps.count && flow_spend(f, 1); i++) {
            f->now = &f->steps.items[i];
            apply_step(f);
        }
    } while (f->changed && flow_spend(f, 1));
}

void flow_analyse(const ptx_module *module, const ptx_function *kernel, const uint64_t *mask,
                  flow_result *result)
{
    *result = (flow_result){.word_count = ptx_word_count(kernel), .memory.limit = FLOW_MAX_BYTES};
    result->words = ARENA_NEW(&result->memory, flow_use, result->word_count);
    result->variables = ARENA_NEW(&result->memory, flow_use, module->variable_count);
    flow f = {.module = module, .mask = mask, .result = result, .memory = &result->memory};
    flow_build(&f, kernel);
    settle(&f);
    f.fills_gaps = true;
    settle(&f);
    flow_spend(&f, 0);
}
