/* The barriers of a block. As on a GPU, a warp arrives whole and counts as 32 threads. */
#include "interpreter/decoder.h"

typedef enum barrier_mode {
    BARRIER_SYNC,
    BARRIER_ARRIVE,
    BARRIER_COUNT_TRUE,
    BARRIER_ALL,
    BARRIER_ANY,
} barrier_mode;

enum {
    FROM_NUMBER,
    FROM_THREADS,
    FROM_VOTE
};

static void let_pass(warp *w, const barrier *passed)
{
    for (const path *p = w->paths; p < w->paths + w->path_count; p++) {
        barrier_mode mode = (barrier_mode)p->at->mode;
        if (mode < BARRIER_COUNT_TRUE)
            continue;
        uint32_t result = mode == BARRIER_ALL   ? passed->votes == passed->voters
                          : mode == BARRIER_ANY ? passed->votes != 0
                                                : passed->votes;
        fill_lanes(&p->frame->rows[p->at->to[0]], p->lanes, result);
    }
    w->at_barrier = false;
    warp_resume(w, ALL_LANES);
}

static void release_if_complete(machine *m, uint32_t number)
{
    barrier *b = &m->barriers[number];
    if (!b->arrived_warps || b->arrived_warps < (b->needed_warps ? b->needed_warps : m->live_warps))
        return;
    for (warp *w = m->warps; w < m->warps + m->warp_count; w++)
        if (w->at_barrier && w->barrier == number)
            let_pass(w, b);
    *b = (barrier){0};
}

void barriers_release_completed(machine *m)
{
    for (uint32_t number = 0; number < BARRIER_COUNT; number++)
        release_if_complete(m, number);
}

static uint32_t operand_of(const warp *w, const path *p, unsigned which)
{
    return (uint32_t)row_in(w, p->frame->rows, p->at->from[which])[first_lane(p->lanes)];
}

cleave_status barrier_arrive(warp *w, bool *arrived)
{
    const path *first = w->paths, *end = first + w->path_count;
    for (const path *p = first; p < end; p++)
        if (p->at->kind != OP_BARRIER || p->at->mode != first->at->mode ||
            operand_of(w, p, FROM_NUMBER) != operand_of(w, first, FROM_NUMBER))
            return CLEAVE_OK;
    uint32_t number = operand_of(w, first, FROM_NUMBER);
    uint32_t threads = operand_of(w, first, FROM_THREADS);
    if (number >= BARRIER_COUNT || threads % WARP_LANES)
        return FAULT(w, first->at, first_lane(first->lanes),
                     "used barrier %u for %u threads; there are %d barriers, for whole warps",
                     number, threads, BARRIER_COUNT);

    barrier *b = &w->machine->barriers[number];
    b->arrived_warps++;
    b->needed_warps = threads / WARP_LANES;
    for (const path *p = first; p < end && p->at->mode >= BARRIER_COUNT_TRUE; p++) {
        lane_mask votes = lanes_where_true(row_in(w, p->frame->rows, p->at->from[FROM_VOTE]));
        b->voters += (uint32_t)__builtin_popcount(p->lanes);
        b->votes += (uint32_t)__builtin_popcount(p->lanes & votes);
    }
    *arrived = true;
    w->at_barrier = true;
    w->barrier = number;
    w->time++;
    if (first->at->mode == BARRIER_ARRIVE)
        let_pass(w, b);
    release_if_complete(w->machine, number);
    return CLEAVE_OK;
}

static void decode_barrier(decoder *d, op *o)
{
    if (take_modifier(d, "warp")) {
        need_choice(d, "sync");
        o->kind = OP_COLLECTIVE;
        o->base = take_source(d, 0, PTX_TYPE_B32);
        return;
    }
    take_modifier(d, "cta");
    take_modifier(d, "aligned");
    o->kind = OP_BARRIER;
    o->mode = need_choice(d, "sync arrive red");
    unsigned next = 0, end = d->instruction->operand_count;
    if (o->mode >= BARRIER_COUNT_TRUE) {
        o->mode += need_choice(d, "popc and or");
        o->to[0] = result_row(d, take_operand(d, next++));
        o->from[FROM_VOTE] = take_source(d, --end, PTX_TYPE_PRED);
    }
    o->from[FROM_NUMBER] = take_source(d, next++, PTX_TYPE_U32);
    o->from[FROM_THREADS] = next < end ? take_source(d, next, PTX_TYPE_U32) : ROW_ZERO;
}

const rule barrier_rules[] = {
    {PTX_OP_BAR, NO_TYPE | TYPE(U32) | TYPE(PRED), .decode = decode_barrier},
    {PTX_OP_BARRIER, NO_TYPE | TYPE(U32) | TYPE(PRED), .decode = decode_barrier},
    {0},
};
