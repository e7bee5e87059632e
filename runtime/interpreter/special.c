/* Special registers. The device that they describe has one multiprocessor. */
#include "interpreter/decoder.h"

enum {
    RESIDENT_WARPS = 64
};

static uint64_t lane_value(const warp *w, ptx_special which, unsigned lane)
{
    lane_mask own = lane_bit(lane), below = own - 1;
    switch (which) {
    case PTX_SPECIAL_LANEID:
        return lane;
    case PTX_SPECIAL_LANEMASK_EQ:
        return own;
    case PTX_SPECIAL_LANEMASK_LT:
        return below;
    case PTX_SPECIAL_LANEMASK_LE:
        return below | own;
    case PTX_SPECIAL_LANEMASK_GT:
        return ~(below | own);
    case PTX_SPECIAL_LANEMASK_GE:
        return ~below;
    case PTX_SPECIAL_CLOCK_HI:
    case PTX_SPECIAL_GLOBALTIMER_HI:
        return w->time >> 32;
    default:
        return w->time;
    }
}

static cleave_status read_by_lane(warp *w, const op *o, lane_mask active)
{
    w->time += o->polls ? POLL_TIME : 0;
    FOR_LANES (lane, active)
        w->rows[o->to[0]].lane[lane] = lane_value(w, (ptx_special)o->mode, lane);
    return CLEAVE_OK;
}

static uint64_t warp_value(const warp *w, ptx_special which, uint64_t axis)
{
    const machine *m = w->machine;
    switch (which) {
    case PTX_SPECIAL_CTAID:
        return m->block[axis];
    case PTX_SPECIAL_NTID:
        return m->launch->block[axis];
    case PTX_SPECIAL_NCTAID:
        return m->launch->grid[axis];
    case PTX_SPECIAL_WARPID:
        return w->index;
    case PTX_SPECIAL_DYNAMIC_SMEM_SIZE:
        return m->launch->dynamic_shared_bytes;
    default:
        return m->shared.bytes;
    }
}

static cleave_status read_by_warp(warp *w, const op *o, lane_mask active)
{
    fill_lanes(&w->rows[o->to[0]], active, warp_value(w, (ptx_special)o->mode, o->offset));
    return CLEAVE_OK;
}

/* The result is a scratch row, which holds nothing that an inactive lane needs. */
static cleave_status read_thread(warp *w, const op *o, lane_mask active)
{
    (void)active;
    w->rows[o->to[0]] = w->thread[o->offset];
    return CLEAVE_OK;
}

row_index special_row(decoder *d, const ptx_operand *operand)
{
    op read = {.to = {scratch_row(d)}, .mode = operand->index, .offset = operand->component};
    switch ((ptx_special)operand->index) {
    case PTX_SPECIAL_SMID:
        return ROW_ZERO;
    case PTX_SPECIAL_NSMID:
    case PTX_SPECIAL_GRIDID:
        return constant_row(d, 1);
    case PTX_SPECIAL_NWARPID:
        return constant_row(d, RESIDENT_WARPS);
    case PTX_SPECIAL_TID:
        read.run = read_thread;
        break;
    case PTX_SPECIAL_NTID:
    case PTX_SPECIAL_CTAID:
    case PTX_SPECIAL_NCTAID:
    case PTX_SPECIAL_WARPID:
    case PTX_SPECIAL_DYNAMIC_SMEM_SIZE:
    case PTX_SPECIAL_TOTAL_SMEM_SIZE:
        read.run = read_by_warp;
        break;
    case PTX_SPECIAL_CLOCK:
    case PTX_SPECIAL_CLOCK_HI:
    case PTX_SPECIAL_CLOCK64:
    case PTX_SPECIAL_GLOBALTIMER:
    case PTX_SPECIAL_GLOBALTIMER_LO:
    case PTX_SPECIAL_GLOBALTIMER_HI:
        read.polls = true;
        read.run = read_by_lane;
        break;
    case PTX_SPECIAL_LANEID:
    case PTX_SPECIAL_LANEMASK_EQ:
    case PTX_SPECIAL_LANEMASK_LE:
    case PTX_SPECIAL_LANEMASK_LT:
    case PTX_SPECIAL_LANEMASK_GE:
    case PTX_SPECIAL_LANEMASK_GT:
        read.run = read_by_lane;
        break;
    default:
        decoder_refuse(d, "the special register %s in", operand->name);
        return ROW_ZERO;
    }
    decoder_emit(d, read);
    return read.to[0];
}
