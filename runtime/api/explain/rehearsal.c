#include "api/explain/rehearsal.h"

static cleave_context *context_of(const rehearsal *run)
{
    return run->kernel->module->context;
}

static launch_job job_for(const rehearsal *run, array_state *const *states)
{
    return (launch_job){.kernel = run->kernel,
                        .is_explained = true,
                        .desc = run->desc,
                        .call = {.context = context_of(run), .supposed_states = states}};
}

/* The planner only lends its results. */
static cleave_status keep(rehearsal *run, planned decided, array_state **after)
{
    ARENA_PUSH(&run->memory, &run->plans, decided.steps);
    if (run->memory.failed)
        return FAIL_NO_HOST_MEMORY();
    plan_retain(decided.steps);
    for (uint32_t i = 0; i < decided.steps->array_count; i++) {
        ARENA_PUSH(&run->memory, &run->states, decided.after[i]);
        if (run->memory.failed)
            return FAIL_NO_HOST_MEMORY();
        after[i] = state_retain(decided.after[i]);
    }
    return CLEAVE_OK;
}

static bool was_never_written(const exec_array *array, uint32_t partitions)
{
    for (uint32_t p = 0; p < partitions; p++)
        if (!region_is_empty(array->state->contents.held[p]))
            return false;
    return true;
}

/* A planner tells states apart by serials of its own, so each array enters by an upload: of all of
 * it, or of nothing. */
static cleave_status adopt_state(rehearsal *run, uint32_t number)
{
    const engine *core = &context_of(run)->core;
    const exec_array *array = rehearsal_array(run, number);
    frame place = layout_frame(&array->layout, (int64_t[3]){0});
    transfer_request upload = {.kind = TRANSFER_UPLOAD,
                               .arrays = {array_for_planner(array)},
                               .array_count = 1,
                               .box = place,
                               .other = place};
    run->supposed_uploaded[number] = was_never_written(array, core->partition_count);
    if (run->supposed_uploaded[number])
        upload.extent = layout_extent(&array->layout, layout_domain(&array->layout));
    planned decided;
    TRY(planner_transfer(core->plans, &upload, &decided));
    return keep(run, decided, &run->start[number]);
}

/* `report` may be NULL. */
static cleave_status plan_from(rehearsal *run, array_state *const *before, array_state **after,
                               const plan **steps, cleave_launch_report *report)
{
    launch_job job = job_for(run, before);
    planned decided;
    cleave_status status = launch_plan(&job, run->arg_size, &decided);
    if (status == CLEAVE_OK && report)
        launch_write_report(&job, decided.steps, report);
    if (status == CLEAVE_OK) {
        *steps = decided.steps;
        status = keep(run, decided, after);
    }
    arena_release(&job.call.scratch);
    return status;
}

static cleave_status change_planner(engine *core, const rehearsal *run)
{
    planner *fresh = NULL;
    TRY(engine_create_planner(core, &fresh));
    if (core->plans != run->contexts_planner)
        planner_destroy(core->plans);
    core->plans = fresh;
    return CLEAVE_OK;
}

cleave_status rehearsal_begin(rehearsal *run, cleave_context *context)
{
    engine *core = &context->core;
    run->contexts_planner = core->plans;
    run->wrote_hidden_variable = run->kernel->module->wrote_hidden_variable;
    TRY(failure_status(&core->trouble));

    /* This plan only finds the arrays. It rests on their own states, so its planner goes too. */
    run->job = job_for(run, NULL);
    planned unused;
    TRY(change_planner(core, run));
    TRY(launch_plan(&run->job, run->arg_size, &unused));
    TRY(change_planner(core, run));

    uint32_t count = rehearsal_array_count(run);
    run->supposed_uploaded = ARENA_NEW(&run->memory, bool, count);
    run->start = ARENA_NEW(&run->memory, array_state *, count);
    array_state **after = ARENA_NEW(&run->memory, array_state *, count);
    if (!after)
        return FAIL_NO_HOST_MEMORY();
    for (uint32_t i = 0; i < count; i++)
        TRY(adopt_state(run, i));
    return plan_from(run, run->start, after, &run->first, &run->report);
}

void rehearsal_end(rehearsal *run, cleave_context *context)
{
    engine *core = &context->core;
    for (size_t i = 0; i < run->plans.count; i++)
        plan_release(run->plans.items[i]);
    for (size_t i = 0; i < run->states.count; i++)
        planner_release_state(core->plans, run->states.items[i]);
    if (core->plans != run->contexts_planner)
        planner_destroy(core->plans);
    core->plans = run->contexts_planner;
    run->kernel->module->wrote_hidden_variable = run->wrote_hidden_variable;
    arena_release(&run->job.call.scratch);
    arena_release(&run->memory);
}

/* What moves depends only on who holds what, which settles sooner than the records of accesses. */
static bool held_alike(const rehearsal *run, array_state *const *a, array_state *const *b)
{
    arena scratch = {0};
    bool alike = true;
    for (uint32_t i = 0; alike && i < rehearsal_array_count(run); i++)
        for (uint32_t p = 0; alike && p < context_of(run)->core.partition_count; p++)
            alike = region_equal(&scratch, a[i]->contents.held[p], b[i]->contents.held[p]) &&
                    !scratch.failed;
    arena_release(&scratch);
    return alike;
}

cleave_status rehearsal_loop(rehearsal *run, const uint32_t *successors, steady_state *result)
{
    uint32_t count = rehearsal_array_count(run);
    array_state **before[MOST_REHEARSED_LAUNCHES + 1] = {run->start};
    const plan *plans[MOST_REHEARSED_LAUNCHES];
    for (uint32_t launch = 0; launch < MOST_REHEARSED_LAUNCHES; launch++) {
        array_state **after = ARENA_NEW(&run->memory, array_state *, count);
        array_state **next = before[launch + 1] = ARENA_NEW(&run->memory, array_state *, count);
        if (!next)
            return FAIL_NO_HOST_MEMORY();
        TRY(plan_from(run, before[launch], after, &plans[launch], NULL));
        /* Exchanging the states of like arrays is the same as exchanging the arguments. */
        for (uint32_t i = 0; i < count; i++)
            next[i] = after[successors[i]];
        for (uint32_t earlier = launch + 1; earlier-- > 0;) {
            if (!held_alike(run, before[earlier], next))
                continue;
            result->period = launch + 1 - earlier;
            for (uint32_t i = 0; i < result->period; i++)
                result->plans[i] = plans[earlier + i];
            return CLEAVE_OK;
        }
    }
    *result = (steady_state){.plans = {plans[MOST_REHEARSED_LAUNCHES - 1]}};
    return CLEAVE_OK;
}
