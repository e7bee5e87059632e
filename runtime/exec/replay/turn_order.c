#include "exec/replay/turn_order.h"

#include "base/numbers.h"

/* Here kernels count from 1, and 0 stands for work before the first. */
typedef struct array_trail {
    uint64_t storage_serial;
    const uint32_t *records; /* the kernel behind each */
} array_trail;

typedef struct orderer {
    arena *memory;
    size_t set_words;
    uint64_t *followed; /* for each kernel, the set of those that end before it starts */
    uint64_t *wanted;   /* the set that the current one must follow */
    kernel_numbers *waits;
    uint32_t current;
    uint32_t *lane_ends; /* by partition and plan_lane */
    size_t lane_count;
    ARENA_LIST(array_trail) trails;
} orderer;

typedef struct call_place {
    const turn *what;
    uint32_t *step_ends;
    const uint32_t *step_ends_last_time; /* or NULL */
    const uint32_t **records;            /* for each array, or NULL */
} call_place;

static void want(orderer *work, uint32_t kernel)
{
    work->wanted[kernel / 64] |= (uint64_t)1 << kernel % 64;
}

/* The latest come first, since they may imply the others. */
static void settle_waits(orderer *work)
{
    uint64_t *own = &work->followed[work->current * work->set_words];
    for (size_t word = work->set_words; word-- > 0;) {
        while (work->wanted[word]) {
            uint32_t bit = 63 - (uint32_t)__builtin_clzll(work->wanted[word]);
            uint32_t kernel = (uint32_t)word * 64 + bit;
            work->wanted[word] ^= (uint64_t)1 << bit;
            if (!kernel || own[word] >> bit & 1)
                continue;
            ARENA_PUSH(work->memory, &work->waits[work->current - 1], kernel - 1);
            own[word] |= (uint64_t)1 << bit;
            for (size_t i = 0; i <= word; i++)
                own[i] |= work->followed[kernel * work->set_words + i];
        }
    }
}

static uint32_t kernel_behind(const call_place *call, step_ref ref)
{
    if (ref.array == PLAN_NO_ARRAY)
        return call->step_ends[ref.index];
    return call->records[ref.array] ? call->records[ref.array][ref.index] : 0;
}

static void order_kernel(orderer *work, const call_place *call, const turn_kernel *kernel)
{
    const plan_step *step = &call->what->steps->steps[kernel->step];
    bool packs = kernel->packs_for != TURN_NO_SOURCE;
    for (size_t i = 0; i < step->edges.count; i++)
        if (!packs || step->edges.items[i].memory == kernel->packs_for)
            want(work, kernel_behind(call, step->edges.items[i].after));
    if (packs) {
        /* Its buffer is free once the step has last unpacked it. */
        want(work, call->step_ends_last_time ? call->step_ends_last_time[kernel->step] : 0);
    } else {
        uint32_t *lane_end = &work->lane_ends[step->partition * PLAN_LANES + step->lane];
        want(work, *lane_end);
        for (const turn_kernel *before = kernel;
             before > call->what->kernels.items && before[-1].step == kernel->step; before--)
            want(work, work->current - 1 - (uint32_t)(kernel - before));
        *lane_end = call->step_ends[kernel->step] = work->current;
    }
    settle_waits(work);
}

static void order_kernels(orderer *work, const call_place *call)
{
    const turn *what = call->what;
    const uint32_t *before_pieces = NULL;
    for (const turn_kernel *kernel = what->kernels.items;
         kernel < what->kernels.items + what->kernels.count; kernel++) {
        work->current++;
        if (what->starts_together && kernel->takes_arguments &&
            what->steps->steps[kernel->step].lane == LANE_COMPUTE) {
            if (!before_pieces)
                before_pieces =
                    arena_copy(work->memory, work->lane_ends, work->lane_count, sizeof(uint32_t));
            for (size_t i = LANE_COMPUTE; before_pieces && i < work->lane_count; i += PLAN_LANES)
                want(work, before_pieces[i]);
        }
        order_kernel(work, call, kernel);
    }
}

/* NULL if the arena has failed. */
static array_trail *trail_of(orderer *work, uint64_t storage_serial)
{
    for (size_t i = 0; i < work->trails.count; i++)
        if (work->trails.items[i].storage_serial == storage_serial)
            return &work->trails.items[i];
    ARENA_PUSH(work->memory, &work->trails, (array_trail){storage_serial, NULL});
    return work->memory->failed ? NULL : &work->trails.items[work->trails.count - 1];
}

static void order_call(orderer *work, call_place *call)
{
    const turn *what = call->what;
    const plan *steps = what->steps;
    call->step_ends = ARENA_NEW(work->memory, uint32_t, steps->step_count);
    call->records = ARENA_NEW(work->memory, const uint32_t *, steps->array_count);
    for (uint32_t i = 0; i < steps->array_count; i++) {
        const array_trail *trail = trail_of(work, what->arrays[i].storage_serial);
        if (trail && call->records)
            call->records[i] = trail->records;
    }
    if (!call->step_ends || !call->records || work->memory->failed)
        return;
    order_kernels(work, call);
    for (uint32_t i = 0; i < steps->array_count; i++) {
        uint32_t *records = ARENA_NEW(work->memory, uint32_t, what->arrays[i].record_count);
        for (size_t r = 0; records && r < what->arrays[i].record_count; r++)
            records[r] = kernel_behind(call, steps->effects[i].records[r]);
        array_trail *trail = trail_of(work, what->arrays[i].storage_serial);
        if (trail)
            trail->records = records;
    }
}

static size_t count_lanes(const replayed_call *calls, size_t call_count)
{
    uint64_t partitions = 0;
    for (size_t c = 0; c < call_count; c++)
        for (size_t i = 0; i < calls[c].what->kernels.count; i++)
            partitions = max_u64(partitions, calls[c].what->kernels.items[i].part->index + 1);
    return partitions * PLAN_LANES;
}

const kernel_numbers *turn_order(arena *memory, const replayed_call *calls, size_t call_count,
                                 size_t kernel_count)
{
    orderer work = {.memory = memory,
                    .set_words = kernel_count / 64 + 1,
                    .lane_count = count_lanes(calls, call_count)};
    work.followed = ARENA_NEW(memory, uint64_t, (kernel_count + 1) * work.set_words);
    work.wanted = ARENA_NEW(memory, uint64_t, work.set_words);
    work.waits = ARENA_NEW(memory, kernel_numbers, kernel_count);
    work.lane_ends = ARENA_NEW(memory, uint32_t, work.lane_count);
    call_place *places = ARENA_NEW(memory, call_place, call_count);
    for (size_t c = 0; c < call_count && !memory->failed; c++) {
        places[c].what = calls[c].what;
        for (size_t earlier = 0; earlier < c; earlier++)
            if (calls[earlier].what == calls[c].what)
                places[c].step_ends_last_time = places[earlier].step_ends;
        order_call(&work, &places[c]);
    }
    return work.waits;
}
