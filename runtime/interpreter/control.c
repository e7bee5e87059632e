/* Branches, and the instructions that only order or pace execution. */
#include "interpreter/decoder.h"

static uint32_t label_of(decoder *d, const ptx_operand *operand)
{
    if (operand->kind == PTX_OPERAND_LABEL)
        return operand->index;
    decoder_refuse(d, "a target that is no label in");
    return 0;
}

static void decode_branch(decoder *d, op *o)
{
    take_modifier(d, "uni");
    o->kind = OP_BRANCH;
    o->target = label_of(d, take_operand(d, 0));
}

static void decode_branch_table(decoder *d, op *o)
{
    need_choice(d, "idx");
    take_modifier(d, "uni");
    o->kind = OP_BRANCH_TABLE;
    o->from[0] = take_source(d, 0, PTX_TYPE_U32);
    const ptx_operand *list = take_operand(d, 1);
    if (list->kind != PTX_OPERAND_LIST || !list->count)
        decoder_refuse(d, "that kind of table in");
    o->mode = list->count;
    o->targets = ARENA_NEW(&d->kernel->memory, uint32_t, list->count);
    for (uint32_t i = 0; o->targets && i < list->count; i++)
        o->targets[i] = label_of(d, &list->items[i]);
}

static void decode_return(decoder *d, op *o)
{
    take_modifier(d, "uni");
    o->kind = d->instruction->opcode == PTX_OP_EXIT ? OP_EXIT : OP_RETURN;
}

static cleave_status run_trap(warp *w, const op *o, lane_mask active)
{
    return FAULT(w, o, first_lane(active), "executed a trap");
}

static void decode_trap(decoder *d, op *o)
{
    (void)d;
    o->run = run_trap;
}

static cleave_status run_pause(warp *w, const op *o, lane_mask active)
{
    (void)o;
    (void)active;
    w->time += POLL_TIME;
    return CLEAVE_OK;
}

/* A launch is one host thread, and what it shares with others is sequentially consistent. */
static void decode_fence(decoder *d, op *o)
{
    if (take_modifier(d, "proxy")) {
        need_choice(d, "async");
        take_space(d);
    } else {
        take_choice(d, "sc acq_rel acquire release");
        need_choice(d, "cta gl gpu sys");
    }
    o->run = run_pause;
}

static void decode_sleep(decoder *d, op *o)
{
    take_source(d, 0, o->type);
    o->run = run_pause;
}

/* Launches never overlap, so the one before has always finished. */
static void decode_grid_dependency(decoder *d, op *o)
{
    need_choice(d, "wait launch_dependents");
    o->run = NULL;
}

const rule control_rules[] = {
    {PTX_OP_BRA, NO_TYPE, .decode = decode_branch},
    {PTX_OP_BRX, NO_TYPE, .decode = decode_branch_table},
    {PTX_OP_RET, NO_TYPE, .decode = decode_return},
    {PTX_OP_EXIT, NO_TYPE, .decode = decode_return},
    {PTX_OP_TRAP, NO_TYPE, .decode = decode_trap},
    {PTX_OP_MEMBAR, NO_TYPE, .decode = decode_fence},
    {PTX_OP_FENCE, NO_TYPE, .decode = decode_fence},
    {PTX_OP_NANOSLEEP, TYPE(U32), .decode = decode_sleep},
    {PTX_OP_GRIDDEPCONTROL, NO_TYPE, .decode = decode_grid_dependency},
    {0},
};
