/* Calls, returns and each thread's stack of local memory. */
#include "ptx/calls.h"
#include "base/error.h"
#include "base/numbers.h"
#include "interpreter/decoder.h"

enum {
    CACHE_LINE_BYTES = 64
};

static cleave_status out_of_memory(const warp *w)
{
    return FAIL(CLEAVE_ERROR_MEMORY,
                "out of host memory for a block's registers and local memory, after %s",
                bytes_in_words(w->machine->memory.bytes).text);
}

static cleave_status widen_stacks(warp *w, uint64_t needed)
{
    uint32_t room = (uint32_t)round_up(max_u64(needed, 2 * w->stack_room), CACHE_LINE_BYTES);
    uint8_t *stacks = arena_allocate(&w->machine->memory, WARP_LANES, room);
    if (!stacks)
        return out_of_memory(w);
    for (unsigned lane = 0; w->stacks && lane < WARP_LANES; lane++)
        memcpy(stacks + (size_t)lane * room, stack_of(w, lane), w->stack_room);
    w->stacks = stacks;
    w->stack_room = room;
    return CLEAVE_OK;
}

static cleave_status push(warp *w, const op *o, unsigned lane, uint64_t bytes, uint64_t alignment,
                          uint64_t *address)
{
    uint64_t start = (w->stack_top[lane] + alignment - 1) & ~(alignment - 1);
    if (bytes > INTERPRETER_LOCAL_BYTES || start + bytes > INTERPRETER_LOCAL_BYTES)
        return FAULT(w, o, lane, "overflowed its %s of local memory",
                     bytes_in_words(INTERPRETER_LOCAL_BYTES).text);
    if (start + bytes >= w->stack_room)
        TRY(widen_stacks(w, start + bytes + 1));
    w->stack_top[lane] = (uint32_t)(start + bytes);
    *address = start;
    return CLEAVE_OK;
}

static frame **spares_for(const machine *m, const routine *code)
{
    return &m->spare_frames[code->source - m->kernel->module->source->functions];
}

static frame *take_frame(machine *m, const routine *code)
{
    frame **spares = spares_for(m, code);
    frame *taken = *spares;
    if (taken) {
        *spares = taken->caller;
        return taken;
    }
    taken = ARENA_NEW(&m->memory, frame, 1);
    row *rows = ARENA_NEW(&m->memory, row, code->row_count + 1);
    if (!taken || !rows)
        return NULL;
    taken->code = code;
    taken->rows = pointer_at(round_up(address_of(rows), CACHE_LINE_BYTES));
    return taken;
}

static void leave_frame(machine *m, frame *left, lane_mask lanes)
{
    left->lanes &= ~lanes;
    if (!left->lanes) {
        frame **spares = spares_for(m, left->code);
        left->caller = *spares;
        *spares = left;
    }
}

static uint8_t *frame_bytes(const warp *w, const frame *f, const slot *place, unsigned lane)
{
    return stack_of(w, lane) + f->rows[ROW_FRAME].lane[lane] + place->offset;
}

static const void *slot_to_read(const warp *w, const frame *f, const slot *place, unsigned lane)
{
    if (place->in_register)
        return &row_in(w, f->rows, place->index)[lane];
    return frame_bytes(w, f, place, lane);
}

static void *slot_to_write(const warp *w, const frame *f, const slot *place, unsigned lane)
{
    if (place->in_register)
        return &f->rows[place->index].lane[lane];
    return frame_bytes(w, f, place, lane);
}

static void pass_values(const warp *w, const frame *to, slot_list targets, const frame *from,
                        slot_list sources, lane_mask lanes)
{
    for (uint32_t i = 0; i < targets.count; i++) {
        const slot *target = &targets.items[i], *source = &sources.items[i];
        FOR_LANES (lane, lanes)
            memcpy(slot_to_write(w, to, target, lane), slot_to_read(w, from, source, lane),
                   min_u64(target->bytes, source->bytes));
    }
}

cleave_status call_enter(warp *w, const routine *code, const op *call, lane_mask lanes)
{
    uint32_t depth = w->frame ? w->frame->depth + 1 : 0;
    if (depth > INTERPRETER_CALL_DEPTH)
        return FAULT(w, call, first_lane(lanes), "nested calls more than %d deep",
                     INTERPRETER_CALL_DEPTH);
    frame *entered = take_frame(w->machine, code);
    if (!entered)
        return out_of_memory(w);
    entered->caller = w->frame;
    entered->call = call;
    entered->lanes = lanes;
    entered->depth = depth;
    memcpy(entered->caller_stack, w->stack_top, sizeof w->stack_top);

    uint64_t *start = entered->rows[ROW_FRAME].lane;
    /* Most kernels have no stack, and ROW_FRAME is then 0 from the start. */
    FOR_LANES (lane, call || code->frame_bytes ? lanes : 0) {
        TRY(push(w, call, lane, code->frame_bytes, code->frame_alignment, &start[lane]));
        memset(stack_of(w, lane) + start[lane], POISON_BYTE, code->local_bytes);
    }
    if (call)
        pass_values(w, entered, code->parameters, w->frame, call->call->arguments, lanes);
    else if (!w->stacks)
        TRY(widen_stacks(w, 1));
    warp_add_path(w, (path){code->ops, entered, lanes, PATH_READY});
    return CLEAVE_OK;
}

static cleave_status call_library(warp *w, const op *o, const library_function *function,
                                  lane_mask lanes)
{
    const call_site *site = o->call;
    FOR_LANES (lane, lanes) {
        uint64_t arguments[LIBRARY_ARGUMENTS] = {0}, result = 0;
        for (uint32_t i = 0; i < site->arguments.count; i++) {
            const slot *source = &site->arguments.items[i];
            memcpy(&arguments[i], slot_to_read(w, w->frame, source, lane),
                   min_u64(source->bytes, sizeof arguments[i]));
        }
        TRY(function->call(w, o, lane, arguments, &result));
        if (site->results.count)
            memcpy(slot_to_write(w, w->frame, site->results.items, lane), &result,
                   min_u64(site->results.items->bytes, sizeof result));
    }
    warp_add_path(w, (path){o + 1, w->frame, lanes, PATH_READY});
    return CLEAVE_OK;
}

static cleave_status call_routine(warp *w, const op *o, const routine *code, lane_mask lanes)
{
    const call_site *site = o->call;
    uint32_t arguments = code->library ? code->library->argument_count : code->parameters.count;
    uint32_t results = code->library ? 1 : code->results.count;
    if (site->arguments.count != arguments || site->results.count > results)
        return FAULT(w, o, first_lane(lanes), "called %s with the wrong signature",
                     code->source->name);
    return code->library ? call_library(w, o, code->library, lanes) : call_enter(w, code, o, lanes);
}

cleave_status call_make(warp *w, const op *o, lane_mask lanes)
{
    if (o->call->callee)
        return call_routine(w, o, o->call->callee, lanes);
    const interpreter_kernel *kernel = w->machine->kernel;
    const uint64_t *addresses = row_of(w, o->from[0]);
    while (lanes) {
        uint64_t address = addresses[first_lane(lanes)], index = address - function_address(0);
        const routine *code =
            index < kernel->module->source->function_count ? kernel->routines[index] : NULL;
        if (!code || code->source->is_entry)
            return FAULT(w, o, first_lane(lanes), "called %#llx, where there is no device function",
                         (unsigned long long)address);
        lane_mask same = 0;
        FOR_LANES (lane, lanes)
            same |= addresses[lane] == address ? lane_bit(lane) : 0;
        TRY(call_routine(w, o, code, same));
        lanes &= ~same;
    }
    return CLEAVE_OK;
}

void call_return(warp *w, lane_mask lanes)
{
    frame *left = w->frame;
    if (!left->caller) {
        call_exit(w, lanes);
        return;
    }
    pass_values(w, left->caller, left->call->call->results, left, left->code->results, lanes);
    FOR_LANES (lane, lanes)
        w->stack_top[lane] = left->caller_stack[lane];
    warp_add_path(w, (path){left->call + 1, left->caller, lanes, PATH_READY});
    leave_frame(w->machine, left, lanes);
}

void call_exit(warp *w, lane_mask lanes)
{
    w->live &= ~lanes;
    for (frame *left = w->frame, *caller; left; left = caller) {
        caller = left->caller;
        leave_frame(w->machine, left, lanes);
    }
}

static slot call_slot(decoder *d, const ptx_operand *operand, bool is_result)
{
    const ptx_function *function = d->code->source;
    if (operand->kind == PTX_OPERAND_VARIABLE && operand->in_function &&
        function->variables[operand->index].space == PTX_SPACE_PARAM) {
        if (function->is_entry && operand->index < function->param_count)
            decoder_refuse(d, "a kernel's parameter as an argument of");
        return variable_slot(d, operand->index);
    }
    row_index index = is_result ? result_row(d, operand) : source_row(d, operand, PTX_TYPE_B64);
    return (slot){.in_register = true, .index = index, .bytes = sizeof(uint64_t)};
}

static slot_list take_call_slots(decoder *d, unsigned position, bool are_results)
{
    const ptx_operand *list = take_operand(d, position);
    slot *slots = ARENA_NEW(&d->kernel->memory, slot, list->count);
    for (uint32_t i = 0; slots && i < list->count; i++)
        slots[i] = call_slot(d, &list->items[i], are_results);
    return (slot_list){slots, list->count};
}

static void decode_call(decoder *d, op *o)
{
    take_modifier(d, "uni");
    call_site site = {.results = take_call_slots(d, CALL_RESULTS, true)};
    site.arguments = take_call_slots(d, CALL_ARGUMENTS, false);
    const ptx_operand *callee = take_operand(d, CALL_TARGET);
    if (callee->kind == PTX_OPERAND_FUNCTION) {
        const ptx_function *function = &d->source->functions[callee->index];
        site.callee = reach_function(d, callee->index);
        if (!site.callee || site.callee->source->is_entry)
            decoder_refuse(d, "the %s %s in", function->is_entry ? "kernel" : "external function",
                           function->name);
    } else {
        o->from[0] = source_row(d, callee, PTX_TYPE_U64);
        take_operand(d, CALL_PROTOTYPE);
        d->calls_indirectly = true;
    }
    o->kind = OP_CALL;
    o->call = arena_copy(&d->kernel->memory, &site, 1, sizeof site);
}

static cleave_status run_alloca(warp *w, const op *o, lane_mask active)
{
    FOR_LANES (lane, active) {
        uint64_t bytes = low_bits(row_of(w, o->from[0])[lane], o->bits), start = 0;
        TRY(push(w, o, lane, bytes, o->offset, &start));
        memset(stack_of(w, lane) + start, POISON_BYTE, bytes);
        w->rows[o->to[0]].lane[lane] = start;
    }
    return CLEAVE_OK;
}

static void decode_alloca(decoder *d, op *o)
{
    o->run = run_alloca;
    o->offset = 16;
    if (d->instruction->operand_count < 3)
        return;
    const ptx_operand *alignment = take_operand(d, 2);
    if (alignment->kind != PTX_OPERAND_INTEGER || alignment->value > PTX_MAX_ALIGNMENT ||
        alignment->value & (alignment->value - 1))
        decoder_refuse(d, "that alignment in");
    o->offset = max_u64(o->offset, alignment->value);
}

static cleave_status run_stack_save(warp *w, const op *o, lane_mask active)
{
    FOR_LANES (lane, active)
        w->rows[o->to[0]].lane[lane] = w->stack_top[lane];
    return CLEAVE_OK;
}

static void decode_stack_save(decoder *d, op *o)
{
    take_operands(d, o, 0, o->type);
    o->run = run_stack_save;
}

static cleave_status run_stack_restore(warp *w, const op *o, lane_mask active)
{
    FOR_LANES (lane, active) {
        uint32_t top = (uint32_t)row_of(w, o->from[0])[lane];
        if (top > w->stack_top[lane] ||
            top < w->rows[ROW_FRAME].lane[lane] + w->frame->code->frame_bytes)
            return FAULT(w, o, lane, "restored a stack pointer that this call did not save");
        w->stack_top[lane] = top;
    }
    return CLEAVE_OK;
}

static void decode_stack_restore(decoder *d, op *o)
{
    o->from[0] = take_source(d, 0, o->type);
    o->run = run_stack_restore;
}

const rule call_rules[] = {
    {PTX_OP_CALL, NO_TYPE, .decode = decode_call},
    {PTX_OP_ALLOCA, TYPE(U32) | TYPE(U64), 1, .decode = decode_alloca},
    {PTX_OP_STACKSAVE, TYPE(U32) | TYPE(U64), .decode = decode_stack_save},
    {PTX_OP_STACKRESTORE, TYPE(U32) | TYPE(U64), .decode = decode_stack_restore},
    {0},
};
