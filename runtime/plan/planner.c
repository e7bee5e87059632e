#include "plan/planner.h"

#include "base/numbers.h"
#include "plan/cache.h"
#include "plan/deal.h"
#include "plan/footprint.h"
#include "plan/steps.h"
#include "plan/tiles.h"

#include <stdlib.h>
#include <string.h>

/* Bounds the time of planning as well, since every operation on regions allocates. */
static const size_t PLANNING_BYTES = 512 * MIB;

struct planner {
    partition_shares shares;
    state_table states;
    plan_cache cache;
    uint64_t built;
    uint64_t weights[];
};

/* One request, of either kind. */
typedef struct job {
    const launch_request *launch;
    const transfer_request *transfer;
    const plan_array *arrays;
    uint32_t array_count;
    bool needs_twins; /* as in state_table */
    arena scratch;
    plan_key key;
} job;

cleave_status planner_create(const partition_shares *shares, planner **result)
{
    size_t weight_bytes = shares->count * sizeof(uint64_t);
    planner *plans = calloc(1, sizeof *plans + weight_bytes);
    if (!plans)
        return FAIL_NO_HOST_MEMORY();
    memcpy(plans->weights, shares->weights, weight_bytes);
    plans->shares = *shares;
    plans->shares.weights = plans->weights;
    plans->states.partitions = shares->count;
    plans->states.needs_twins = shares->end_own != 0;
    plans->cache.states = &plans->states;
    *result = plans;
    return CLEAVE_OK;
}

static void forget_plans(planner *plans)
{
    while (plans->cache.oldest)
        cache_remove(&plans->cache, plans->cache.oldest);
}

void planner_destroy(planner *plans)
{
    if (plans)
        forget_plans(plans);
    free(plans);
}

const partition_shares *planner_shares(const planner *plans)
{
    return &plans->shares;
}

void planner_set_weights(planner *plans, const uint64_t *weights)
{
    memcpy(plans->weights, weights, plans->shares.count * sizeof *weights);
    forget_plans(plans);
}

uint64_t planner_plans_built(const planner *plans)
{
    return plans->built;
}

/* Releases the scratch. */
static cleave_status state_holding(planner *plans, arena *scratch, const region *held,
                                   array_state **state)
{
    array_state *made =
        held ? state_intern(&plans->states, scratch, &(state_contents){.held = held}) : NULL;
    arena_release(scratch);
    if (!made)
        return FAIL_NO_HOST_MEMORY();
    *state = made;
    return CLEAVE_OK;
}

cleave_status planner_first_state(planner *plans, const array_layout *layout, uint32_t holders,
                                  array_state **state)
{
    arena scratch = {0};
    region *held = layout->tiles ? layout_homes(&scratch, layout, &plans->shares)
                                 : ARENA_NEW(&scratch, region, plans->shares.count);
    for (uint32_t p = 0; held && p < holders; p++)
        held[p] = region_of_span(&scratch, 0, layout_bytes(layout));
    return state_holding(plans, &scratch, held, state);
}

cleave_status planner_drop_copies(planner *plans, plan_array array, array_state **state)
{
    arena scratch = {.limit = PLANNING_BYTES};
    region all = region_of_span(&scratch, 0, layout_bytes(array.layout));
    return state_holding(plans, &scratch, deal_among_holders(&scratch, &plans->shares, array, all),
                         state);
}

void planner_release_state(planner *plans, array_state *state)
{
    state_release(&plans->states, state);
}

static void add_to_key(job *task, const uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ARENA_PUSH(&task->scratch, &task->key, words[i]);
}

static void add_arrays_to_key(job *task)
{
    ARENA_PUSH(&task->scratch, &task->key, task->array_count);
    for (uint32_t i = 0; i < task->array_count; i++) {
        const array_layout *layout = task->arrays[i].layout;
        size_t tile_words =
            layout->tiles ? tiles_bytes(layout->tiles->parts) / sizeof(uint64_t) : 0;
        uint64_t words[] = {
            task->arrays[i].state->serial, layout->shape[0], layout->shape[1], layout->shape[2],
            layout->element_size,          tile_words};
        add_to_key(task, words, COUNT_OF(words));
        add_to_key(task, (const uint64_t *)layout->tiles, tile_words);
    }
}

static cleave_status check_footprints(job *task, const plan_piece *piece, bool *hold)
{
    const launch_request *request = task->launch;
    arena *scratch = &task->scratch;
    footprint *now = ARENA_NEW(scratch, footprint, task->array_count);
    if (now)
        TRY(request->footprints(request->user, scratch, &piece->blocks, now));
    for (uint32_t array = 0; now && *hold && array < task->array_count; array++)
        *hold = footprint_equal(scratch, &now[array], &piece->footprints[array]) &&
                (!task->needs_twins ||
                 (region_is_twin(now[array].reads, piece->footprints[array].reads) &&
                  region_is_twin(now[array].writes, piece->footprints[array].writes)));
    *hold = *hold && !scratch->failed;
    return CLEAVE_OK;
}

static cleave_status footprints_still_hold(job *task, const plan *steps, bool *hold)
{
    for (uint32_t i = 0; *hold && i < steps->cut.piece_count; i++)
        TRY(check_footprints(task, &steps->cut.pieces[i], hold));
    for (size_t i = 0; *hold && steps->runs_edges_first && i < steps->step_count; i++)
        if (steps->steps[i].kind == STEP_PIECE)
            TRY(check_footprints(task, steps->steps[i].piece, hold));
    return CLEAVE_OK;
}

static cleave_status write_plan(planner *plans, job *task, draft *work, cache_entry **entry)
{
    array_state **after = ARENA_NEW(&task->scratch, array_state *, task->array_count);
    TRY(draft_begin(work, &task->scratch, &plans->shares, task->arrays, task->array_count));
    if (task->launch)
        TRY(steps_for_launch(work, task->launch));
    else
        steps_for_transfer(work, task->transfer);
    plan *steps = NULL;
    TRY(draft_finish(work, &plans->states, &steps, after));
    steps->serial = ++plans->built;
    *entry = cache_add(&plans->cache, &task->key, steps, task->arrays, after);
    return *entry ? CLEAVE_OK : FAIL_NO_HOST_MEMORY();
}

static cleave_status find_or_write(planner *plans, job *task, planned *result)
{
    add_arrays_to_key(task);
    if (task->scratch.failed)
        return FAIL_NO_HOST_MEMORY();
    cache_entry *entry = cache_find(&plans->cache, &task->key);
    const bool may_vary = task->launch && task->launch->footprints_may_vary;
    /* Processes forget plans at different times, so a kept cut must be the one that is best now. */
    bool usable =
        entry && !(may_vary && plans->shares.end_own && task->launch->placement != PLACE_AS_GIVEN);
    if (usable && may_vary)
        TRY(footprints_still_hold(task, entry->steps, &usable));
    if (!usable) {
        if (entry)
            cache_remove(&plans->cache, entry);
        draft work = {0};
        cleave_status status = write_plan(plans, task, &work, &entry);
        draft_abandon(&work);
        TRY(status);
    }
    *result = (planned){entry->steps, entry->states};
    return CLEAVE_OK;
}

static cleave_status run_job(planner *plans, job *task, planned *result)
{
    task->scratch.limit = PLANNING_BYTES;
    task->needs_twins = plans->states.needs_twins;
    cleave_status status = find_or_write(plans, task, result);
    arena_release(&task->scratch);
    return status;
}

cleave_status planner_launch(planner *plans, const launch_request *request, planned *result)
{
    job task = {.launch = request, .arrays = request->arrays, .array_count = request->array_count};
    uint64_t words[] = {UINT64_MAX,       request->grid[0],   request->grid[1],
                        request->grid[2], request->placement, request->key_words};
    add_to_key(&task, words, COUNT_OF(words));
    add_to_key(&task, request->key, request->key_words);
    ARENA_PUSH(&task.scratch, &task.key,
               (plans->shares.end_own ? request->proven_axis << 1 : 0) | request->cuts_afresh);
    add_to_key(&task, &request->overlap_from_bytes, 1);
    ARENA_PUSH(&task.scratch, &task.key,
               (uint64_t)request->fixed_count << 1 | request->only_fetches);
    for (uint32_t i = 0; i < request->fixed_count; i++) {
        const fixed_piece *piece = &request->fixed[i];
        ARENA_PUSH(&task.scratch, &task.key,
                   (uint64_t)piece->partition << 1 | piece->fetches_aside);
        for (int axis = 0; axis < 3; axis++)
            ARENA_PUSH(&task.scratch, &task.key,
                       (uint64_t)piece->blocks.first[axis] << 32 | piece->blocks.count[axis]);
    }
    return run_job(plans, &task, result);
}

cleave_status planner_transfer(planner *plans, const transfer_request *request, planned *result)
{
    job task = {
        .transfer = request, .arrays = request->arrays, .array_count = request->array_count};
    uint64_t words[] = {request->kind,       request->box.start,   request->box.row,
                        request->box.plane,  request->other.start, request->other.row,
                        request->other.plane};
    add_to_key(&task, words, COUNT_OF(words));
    add_to_key(&task, request->extent.size, COUNT_OF(request->extent.size));
    add_to_key(&task, request->thin.step, COUNT_OF(request->thin.step));
    add_to_key(&task, (const uint64_t *)request->process_boxes,
               request->process_count * sizeof(process_box) / sizeof(uint64_t));
    ARENA_PUSH(&task.scratch, &task.key, request->process_count);
    return run_job(plans, &task, result);
}
