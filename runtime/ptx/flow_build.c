/* Lays a kernel and copies of the functions that it calls out as one list of steps. */
#include "base/numbers.h"
#include "ptx/calls.h"
#include "ptx/flow_state.h"

enum {
    /* Past this many steps, further calls share the copies that there are. */
    MOST_COPIED_STEPS = 200 * 1000,
    MOST_CALL_DEPTH = 256,
};

typedef struct builder {
    flow *flow;
    instance **latest; /* of each function */
    uint32_t depth;
    uint32_t home_file;
} builder;

static instance *instantiate(builder *b, const ptx_function *function, ptx_source caller);

static uint32_t find_frame(flow *f, uint32_t index)
{
    frame *frames = f->frames.items;
    while (frames[index].same_as != index) {
        frames[index].same_as = frames[frames[index].same_as].same_as;
        index = frames[index].same_as;
    }
    return index;
}

uint32_t flow_frame_of(flow *f, const instance *owner, uint32_t variable)
{
    return find_frame(f, owner->first_frame + variable);
}

static void join_frames(flow *f, uint32_t a, uint32_t b)
{
    frame *kept = &f->frames.items[a];
    frame *joined = &f->frames.items[b];
    kept->end = max_i64(kept->end, joined->end);
    kept->alignment = (uint32_t)min_u64(kept->alignment, joined->alignment);
    joined->same_as = a;
}

/* Whether the operand is a register, a constant, or a frame that a call may share. */
static bool can_pass(const instance *owner, const ptx_operand *operand)
{
    if (operand->kind != PTX_OPERAND_VARIABLE)
        return operand->kind != PTX_OPERAND_VECTOR;
    const ptx_function *function = owner->function;
    return operand->in_function && !operand->value &&
           function->variables[operand->index].space == PTX_SPACE_PARAM &&
           !(function->is_entry && operand->index < function->param_count);
}

static void bind(flow *f, step call, binding link)
{
    if (!can_pass(link.from_instance, &link.from) || !can_pass(link.to_instance, &link.to)) {
        f->result->gave_up = true;
    } else if (link.from.kind == PTX_OPERAND_VARIABLE && link.to.kind == PTX_OPERAND_VARIABLE) {
        join_frames(f, flow_frame_of(f, link.from_instance, link.from.index),
                    flow_frame_of(f, link.to_instance, link.to.index));
    } else {
        call.passes = arena_copy(f->memory, &link, 1, sizeof link);
        ARENA_PUSH(f->memory, &f->steps, call);
    }
}

static ptx_operand formal_operand(const ptx_function *function, uint32_t variable)
{
    const ptx_variable *formal = &function->variables[variable];
    if (formal->register_index == PTX_NONE)
        return (ptx_operand){.kind = PTX_OPERAND_VARIABLE, .index = variable, .in_function = true};
    bool is_scalar = formal->size == ptx_type_bytes(formal->type);
    return (ptx_operand){.kind = is_scalar ? PTX_OPERAND_REGISTER : PTX_OPERAND_VECTOR,
                         .index = formal->register_index};
}

static bool fits_call(const ptx_function *function, const ptx_instruction *call)
{
    return function->param_count == call->operands[CALL_ARGUMENTS].count &&
           function->result_count == call->operands[CALL_RESULTS].count;
}

static void add_call(builder *b, step call, uint32_t callee, bool may_copy)
{
    flow *f = b->flow;
    const ptx_function *function = &f->module->functions[callee];
    if (!function->is_defined) {
        call.external = function;
        ARENA_PUSH(f->memory, &f->steps, call);
        return;
    }
    if (function->is_entry || !fits_call(function, call.instruction)) {
        f->result->gave_up = true;
        return;
    }
    const instance *copy = b->latest[callee];
    if (!copy || (may_copy && !copy->is_open && f->steps.count < MOST_COPIED_STEPS))
        copy = instantiate(b, function, call.source);
    if (!copy)
        return;

    const ptx_operand *arguments = call.instruction->operands[CALL_ARGUMENTS].items;
    const ptx_operand *results = call.instruction->operands[CALL_RESULTS].items;
    for (uint32_t i = 0; i < function->param_count && flow_spend(f, 1); i++)
        bind(f, call, (binding){call.owner, copy, arguments[i], formal_operand(function, i)});
    for (uint32_t i = 0; i < function->result_count && flow_spend(f, 1); i++)
        bind(f, call,
             (binding){copy, call.owner, formal_operand(function, function->param_count + i),
                       results[i]});
}

static void add_instruction(builder *b, step next)
{
    flow *f = b->flow;
    const ptx_module *module = f->module;
    ARENA_PUSH(f->memory, &f->steps, next);
    if (next.instruction->opcode != PTX_OP_CALL)
        return;
    uint32_t callee = ptx_callee(module, next.instruction);
    if (callee != PTX_NONE) {
        add_call(b, next, callee, true);
        return;
    }
    for (uint32_t i = 0; i < module->function_count && flow_spend(f, 1); i++)
        if (ptx_is_indirect_target(&module->functions[i]) &&
            fits_call(&module->functions[i], next.instruction))
            add_call(b, next, i, false);
}

static instance *instantiate(builder *b, const ptx_function *function, ptx_source caller)
{
    flow *f = b->flow;
    f->result->gave_up |= b->depth == MOST_CALL_DEPTH;
    instance *copy = ARENA_NEW(f->memory, instance, 1);
    fact_set *registers = ARENA_NEW(f->memory, fact_set, function->register_count);
    if (!flow_spend(f, function->variable_count + function->register_count) || !copy)
        return NULL;
    *copy = (instance){function, registers, (uint32_t)f->frames.count, true};
    b->latest[function - f->module->functions] = copy;

    for (uint32_t i = 0; i < function->variable_count; i++) {
        const ptx_variable *variable = &function->variables[i];
        int64_t start = function->is_entry && i < function->param_count ? variable->offset : 0;
        frame fresh = {.same_as = (uint32_t)f->frames.count,
                       .start = start,
                       .end = start + (int64_t)variable->size,
                       .alignment = variable->alignment};
        ARENA_PUSH(f->memory, &f->frames, fresh);
    }
    b->depth++;
    step next = {.owner = copy, .source = caller};
    for (uint32_t i = 0; i < function->instruction_count && flow_spend(f, 1); i++) {
        next.instruction = &function->instructions[i];
        next.source = ptx_shown_source(next.instruction, b->home_file, next.source);
        add_instruction(b, next);
    }
    b->depth--;
    copy->is_open = false;
    return flow_spend(f, 0) ? copy : NULL;
}

static void fill_parameter(flow *f, uint32_t index)
{
    int64_t end = f->frames.items[index].end;
    fact place = pointer_fact(ORIGIN_FRAME, index);
    place.value = f->frames.items[index].start;
    while (place.value < end && flow_spend(f, 1)) {
        uint32_t word = (uint32_t)(place.value / WORD_BYTES);
        bool is_whole = place.value % WORD_BYTES == 0 && place.value + WORD_BYTES <= end;
        fact content = pointer_fact(ORIGIN_WORD, word);
        content.clean_bits = AGREEING_BITS;
        if (!flow_in_mask(f->mask, word))
            content.kind = FACT_WORD;
        flow_emit(f, content);
        flow_store_frame(f, place, is_whole ? PTX_TYPE_B64 : PTX_TYPE_B8);
        place.value = ((int64_t)word + 1) * WORD_BYTES;
    }
}

void flow_build(flow *f, const ptx_function *kernel)
{
    builder b = {f, ARENA_NEW(f->memory, instance *, f->module->function_count), 0,
                 ptx_home_file(kernel)};
    if (!b.latest || !instantiate(&b, kernel, (ptx_source){0}))
        return;
    for (uint32_t i = 0; i < kernel->param_count; i++)
        fill_parameter(f, i);
}
