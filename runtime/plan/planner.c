#include "plan/planner.h"

#include "base/numbers.h"
#include "plan/cache.h"
#include "plan/deal.h"
#include "plan/footprint.h"
#include "plan/steps.h"

#include <stdlib.h>
#include <string.h>

/* Bounds the time of planning as well, since every operation on regions allocates. */
static const size_t PLANNING_BYTES = 512 * MIB;

struct planner {
    partition_shares shares;
    state_table states;
    plan_cache cache;
    uint64_t built;
    uint64_t scratch_bytes;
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
    plan *written;
    answer_list answers; /* in that plan's memory */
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

uint64_t planner_bytes_worked_in(const planner *plans)
{
    return plans->scratch_bytes;
}

/* Releases the scratch. */
static cleave_status state_holding(planner *plans, arena *scratch, const array_layout *layout,
                                   const region *held, array_state **state)
{
    array_state *made = held ? state_intern(&plans->states, scratch,
                                            &(state_contents){.held = held, .tiles = layout->tiles})
                             : NULL;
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
    return state_holding(plans, &scratch, layout, held, state);
}

cleave_status planner_drop_copies(planner *plans, plan_array array, array_state **state)
{
    arena scratch = {.limit = PLANNING_BYTES};
    region all = region_of_span(&scratch, 0, layout_bytes(array.layout));
    return state_holding(plans, &scratch, array.layout,
                         deal_among_holders(&scratch, &plans->shares, array, all), state);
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
        uint64_t words[] = {task->arrays[i].state->serial, layout->shape[0], layout->shape[1],
                            layout->shape[2], layout->element_size};
        add_to_key(task, words, COUNT_OF(words));
    }
}

static cleave_status check_answer(job *task, const footprint_answer *answer, bool *hold)
{
    const launch_request *request = task->launch;
    arena *scratch = &task->scratch;
    footprint *now = ARENA_NEW(scratch, footprint, task->array_count);
    if (now)
        TRY(request->footprints(request->user, scratch, &answer->blocks, now));
    for (uint32_t array = 0; now && *hold && array < task->array_count; array++)
        *hold = footprint_equal(scratch, &now[array], &answer->footprints[array]) &&
                (!task->needs_twins ||
                 (region_is_twin(now[array].reads, answer->footprints[array].reads) &&
                  region_is_twin(now[array].writes, answer->footprints[array].writes)));
    *hold = *hold && !scratch->failed;
    return CLEAVE_OK;
}

static cleave_status answers_still_hold(job *task, answer_list answers, bool *hold)
{
    for (size_t i = 0; *hold && i < answers.count; i++)
        TRY(check_answer(task, &answers.items[i], hold));
    return CLEAVE_OK;
}

static void note_answer(job *task, const block_range *blocks, const footprint *footprints)
{
    arena *memory = &task->written->memory;
    footprint *kept = ARENA_NEW(memory, footprint, task->array_count);
    for (uint32_t array = 0; kept && array < task->array_count; array++)
        kept[array] = footprint_copy(memory, &footprints[array]);
    ARENA_PUSH(memory, &task->answers, (footprint_answer){*blocks, kept});
}

static cleave_status ask_and_note(void *user, arena *memory, const block_range *blocks,
                                  footprint *footprints)
{
    job *task = user;
    TRY(task->launch->footprints(task->launch->user, memory, blocks, footprints));
    note_answer(task, blocks, footprints);
    return CLEAVE_OK;
}

static cleave_status pass_on_cut(void *user, arena *memory, const plan_cut *cut)
{
    const launch_request *request = ((job *)user)->launch;
    return request->check_cut(request->user, memory, cut);
}

static void note_pieces(job *task, const draft *work)
{
    const plan *steps = work->result;
    for (uint32_t i = 0; !steps->memory.failed && i < steps->cut.piece_count; i++)
        note_answer(task, &steps->cut.pieces[i].blocks, steps->cut.pieces[i].footprints);
    for (size_t i = 0; !steps->memory.failed && steps->runs_edges_first && i < work->steps.count;
         i++)
        if (work->steps.items[i].kind == STEP_PIECE)
            note_answer(task, &work->steps.items[i].piece->blocks,
                        work->steps.items[i].piece->footprints);
}

/* One process keeps a plan while it is sound. Several forget plans at different times, so theirs
 * must also be the one that would be made now: the cuts that lost are asked about again too. */
static cleave_status write_launch(job *task, draft *work)
{
    launch_request request = *task->launch;
    task->written = work->result;
    if (request.list_fixed) {
        fixed_list pieces = {0};
        request.list_fixed(request.user, &task->scratch, &pieces);
        request.fixed = pieces.items;
        request.fixed_count = (uint32_t)pieces.count;
    }
    if (request.footprints_may_vary && task->needs_twins) {
        request.footprints = ask_and_note;
        request.check_cut = request.check_cut ? pass_on_cut : NULL;
        request.user = task;
    }
    TRY(steps_for_launch(work, &request));
    if (request.footprints_may_vary && !task->needs_twins)
        note_pieces(task, work);
    return CLEAVE_OK;
}

static cleave_status write_plan(planner *plans, job *task, draft *work, cache_entry **entry)
{
    array_state **after = ARENA_NEW(&task->scratch, array_state *, task->array_count);
    TRY(draft_begin(work, &task->scratch, &plans->shares, task->arrays, task->array_count));
    if (task->launch)
        TRY(write_launch(task, work));
    else
        steps_for_transfer(work, task->transfer);
    plan *steps = NULL;
    TRY(draft_finish(work, &plans->states, &steps, after));
    steps->serial = ++plans->built;
    *entry = cache_add(&plans->cache, &task->key, steps, task->arrays, after);
    if (!*entry)
        return FAIL_NO_HOST_MEMORY();
    (*entry)->answers = task->answers;
    return CLEAVE_OK;
}

static cleave_status find_or_write(planner *plans, job *task, planned *result)
{
    add_arrays_to_key(task);
    if (task->scratch.failed)
        return FAIL_NO_HOST_MEMORY();
    cache_entry *entry = cache_find(&plans->cache, &task->key);
    bool usable = entry != NULL;
    if (usable)
        TRY(answers_still_hold(task, entry->answers, &usable));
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
    plans->scratch_bytes += task->scratch.bytes;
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
