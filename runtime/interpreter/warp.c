/* Runs a warp, whose lanes may part and meet again.
 *
 * Of the paths that can run, that in the deepest call goes first, then that of lowest rank; paths
 * that reach one operation merge. A path that loops for long beside others is stalled until they
 * can go no further, since it may be waiting for one of them. */
#include "base/error.h"
#include "interpreter/machine.h"

void warp_add_path(warp *w, path added)
{
    if (!added.lanes)
        return;
    for (path *p = w->paths; p < w->paths + w->path_count; p++) {
        if (p->at == added.at && p->frame == added.frame &&
            (p->state == PATH_WAITING) == (added.state == PATH_WAITING)) {
            p->lanes |= added.lanes;
            p->state = added.state > p->state ? added.state : p->state;
            return;
        }
    }
    w->paths[w->path_count++] = added;
}

void warp_resume(warp *w, lane_mask lanes)
{
    /* Backwards, so that what is moved or added has been seen. */
    for (uint32_t i = w->path_count; i-- > 0;) {
        path *p = &w->paths[i];
        path resumed = {p->at + 1, p->frame, p->lanes & lanes, PATH_READY};
        lanes &= ~resumed.lanes;
        p->lanes &= ~resumed.lanes;
        if (!p->lanes)
            *p = w->paths[--w->path_count];
        warp_add_path(w, resumed);
    }
}

cleave_status warp_start(warp *w)
{
    w->started = true;
    w->frame = NULL;
    w->time = 0;
    memset(w->stack_top, 0, sizeof w->stack_top);
    return call_enter(w, w->machine->kernel->entry, NULL, w->live);
}

static void jump(warp *w, const op *from, uint32_t target, lane_mask lanes)
{
    path next = {&w->frame->code->ops[target], w->frame, lanes, PATH_READY};
    /* Every loop has a branch that goes back in the text. */
    if (next.at <= from && ++w->time >= w->stalls_at) {
        next.state = PATH_STALLED;
        w->stalls_at = w->time + STALL_TIME;
    }
    warp_add_path(w, next);
}

static cleave_status jump_by_table(warp *w, const op *o, lane_mask lanes)
{
    const uint64_t *index = row_of(w, o->from[0]);
    FOR_LANES (lane, lanes) {
        uint32_t chosen = (uint32_t)index[lane];
        if (chosen >= o->mode)
            return FAULT(w, o, lane, "branched to entry %u of a table of %u", chosen, o->mode);
        jump(w, o, o->targets[chosen], lane_bit(lane));
    }
    return CLEAVE_OK;
}

static cleave_status leave_path(warp *w, const op *o, lane_mask lanes)
{
    switch (o->kind) {
    case OP_BRANCH:
        jump(w, o, o->target, lanes);
        return CLEAVE_OK;
    case OP_BRANCH_TABLE:
        return jump_by_table(w, o, lanes);
    case OP_CALL:
        w->time++;
        return call_make(w, o, lanes);
    case OP_RETURN:
        call_return(w, lanes);
        return CLEAVE_OK;
    case OP_EXIT:
        call_exit(w, lanes);
        return CLEAVE_OK;
    default:
        warp_add_path(w, (path){o, w->frame, lanes, PATH_WAITING});
        return o->kind == OP_COLLECTIVE ? collectives_complete(w) : CLEAVE_OK;
    }
}

/* Runs lanes until they part, leave the call or wait, or reach the rank of another path. */
static cleave_status run_path(warp *w, const op *o, lane_mask lanes, uint32_t rank_limit)
{
    const op *ops = w->frame->code->ops;
    do {
        lane_mask active = lanes;
        if (o->guarded) {
            lane_mask holds = lanes_where_true(w->rows[o->guard].lane);
            active &= o->guard_negated ? ~holds : holds;
        }
        if (!active) {
            o++;
        } else if (o->kind == OP_STRAIGHT) {
            TRY(o->run(w, o, active));
            o++;
        } else if (o->kind == OP_BRANCH && active == lanes && &ops[o->target] > o) {
            o = &ops[o->target];
        } else {
            warp_add_path(w, (path){o + 1, w->frame, lanes & ~active, PATH_READY});
            return leave_path(w, o, active);
        }
    } while (o->rank < rank_limit);
    warp_add_path(w, (path){o, w->frame, lanes, PATH_READY});
    return CLEAVE_OK;
}

static path *first_ready_path(warp *w)
{
    path *first = NULL;
    for (path *p = w->paths; p < w->paths + w->path_count; p++) {
        if (p->state != PATH_READY)
            continue;
        if (!first || p->frame->depth > first->frame->depth ||
            (p->frame->depth == first->frame->depth && p->at->rank < first->at->rank))
            first = p;
    }
    return first;
}

static cleave_status run_ready_path(warp *w, path *chosen)
{
    path running = *chosen;
    *chosen = w->paths[--w->path_count];
    uint32_t rank_limit = UINT32_MAX;
    for (const path *p = w->paths; p < w->paths + w->path_count; p++)
        if (p->state == PATH_READY && p->frame == running.frame && p->at->rank < rank_limit)
            rank_limit = p->at->rank;
    if (!w->path_count)
        w->stalls_at = w->time + STALL_TIME;
    w->frame = running.frame;
    w->rows = running.frame->rows;
    return run_path(w, running.at, running.lanes, rank_limit);
}

static bool wake_stalled_paths(warp *w)
{
    bool any = false;
    for (path *p = w->paths; p < w->paths + w->path_count; p++) {
        if (p->state == PATH_STALLED) {
            p->state = PATH_READY;
            any = true;
        }
    }
    return any;
}

static cleave_status arrive_or_report_deadlock(warp *w)
{
    bool arrived = false;
    TRY(barrier_arrive(w, &arrived));
    if (arrived)
        return CLEAVE_OK;
    const path *waiting = &w->paths[0];
    return FAULT(w, waiting->at, first_lane(waiting->lanes),
                 "is deadlocked at `%s`: other threads of its warp wait elsewhere",
                 waiting->at->instruction->mnemonic);
}

cleave_status warp_take_turn(warp *w)
{
    uint64_t turn_ends = w->time + TURN_TIME;
    while (w->live && !w->at_barrier && w->time < turn_ends) {
        path *chosen = first_ready_path(w);
        if (!chosen) {
            /* Lanes that a collective waited for may since have exited. */
            TRY(collectives_complete(w));
            chosen = first_ready_path(w);
        }
        if (!chosen && wake_stalled_paths(w))
            break;
        TRY(chosen ? run_ready_path(w, chosen) : arrive_or_report_deadlock(w));
    }
    return CLEAVE_OK;
}
