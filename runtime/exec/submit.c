#include "exec/submission.h"

#include "base/numbers.h"
#include "exec/observer.h"
#include "exec/replay/replay.h"

#include <stdlib.h>

static mark mark_behind(const submission *job, step_ref ref)
{
    return ref.array == PLAN_NO_ARRAY ? job->step_marks[ref.index]
                                      : job->call->arrays[ref.array]->marks[ref.index];
}

void submission_add_edges(const submission *job, const plan_step *step, uint32_t memory,
                          command *work)
{
    for (size_t i = 0; work && i < step->edges.count; i++)
        if (step->edges.items[i].memory == memory)
            mark_list_add(&work->memory, &work->waits,
                          mark_behind(job, step->edges.items[i].after));
}

cleave_status submission_enqueue(submission *job, partition *part, int lane_index, command *work)
{
    if (!work)
        return FAIL_NO_HOST_MEMORY();
    lane *queue = &part->lanes[lane_index];
    if (!queue->on_host)
        mark_list_add(&work->memory, &work->waits, job->core->fence);
    if (job->core->observer)
        observe_command(job->core, job, part, lane_index, work);
    cleave_status status = work->memory.failed ? FAIL_NO_HOST_MEMORY() : CLEAVE_OK;
    if (status == CLEAVE_OK && job->call->stub)
        status = ticket_cover(job->call->stub, part, queue, work);
    if (status == CLEAVE_OK)
        lane_enqueue(queue, work);
    else
        command_destroy(work);
    return status;
}

cleave_status submission_enqueue_pair(submission *job, lane_command first, lane_command second,
                                      mark *end)
{
    cleave_status status = submission_enqueue(job, first.part, first.lane_index, first.work);
    if (status != CLEAVE_OK) {
        command_destroy(second.work);
        return status;
    }
    if (second.work)
        mark_list_add(&second.work->memory, &second.work->waits,
                      lane_latest(&first.part->lanes[first.lane_index]));
    TRY(submission_enqueue(job, second.part, second.lane_index, second.work));
    *end = lane_latest(&second.part->lanes[second.lane_index]);
    return CLEAVE_OK;
}

static cleave_status prepare_steps(submission *job)
{
    job->routes_changed = false;
    for (size_t i = 0; i < job->steps->step_count; i++) {
        const plan_step *step = &job->steps->steps[i];
        if (step->kind == STEP_REDUCE)
            TRY(reduction_prepare(job, step));
        else if (step->kind != STEP_FILL && step->kind != STEP_IDENTITY)
            TRY(moves_prepare(job, step));
    }
    return job->routes_changed ? prepare_steps(job) : CLEAVE_OK;
}

static cleave_status check_loans(const submission *job)
{
    for (uint32_t i = 0; i < job->steps->array_count; i++) {
        const exec_array *array = job->call->arrays[i];
        if (array->lent_for & CLEAVE_ACCESS_WRITE ||
            (array->lent_for && job->steps->effects[i].writes))
            return FAIL(CLEAVE_ERROR_ARGUMENT, "`%s` is lent: call cleave_array_return first",
                        array->label);
    }
    return CLEAVE_OK;
}

static cleave_status make_room(submission *job)
{
    TRY(arrays_back(job->core, job->steps, job->call->arrays));
    TRY(prepare_steps(job));
    job->step_marks = ARENA_NEW(&job->scratch, mark, job->steps->step_count);
    return job->step_marks ? CLEAVE_OK : FAIL_NO_HOST_MEMORY();
}

static call_stamp enter_in_journal(const submission *job)
{
    const exec_call *call = job->call;
    uint64_t details = hash_word(call->details, job->steps->digest);
    for (uint32_t i = 0; i < job->steps->array_count; i++)
        details = hash_word(details, call->arrays[i]->storage_serial);
    return journal_add(&job->core->ranks->calls, call->action ? call->action : "move",
                       call->subject, details);
}

/* The other ranks go on without asking, so what only this one refuses is the end of the job. */
static cleave_status prepare(submission *job)
{
    TRY(failure_status(&job->core->trouble));
    TRY(check_loans(job));
    cleave_status status = make_room(job);
    if (job->core->ranks && status != CLEAVE_OK)
        failure_note(&job->core->trouble, status);
    else if (job->core->ranks)
        job->stamp = enter_in_journal(job);
    return status;
}

static cleave_status enqueue_step(submission *job, const plan_step *step)
{
    job->step = step;
    switch (step->kind) {
    case STEP_PIECE:
        return piece_enqueue(job, step);
    case STEP_FILL:
    case STEP_IDENTITY:
        return fill_enqueue(job, step);
    case STEP_REDUCE:
        return reduction_enqueue(job, step);
    default:
        return moves_enqueue(job, step);
    }
}

static cleave_status advance_array(submission *job, uint32_t number)
{
    exec_array *array = job->call->arrays[number];
    array_state *after = job->call->decided.after[number];
    size_t count = after->contents.record_count;
    mark *marks = malloc((count + 1) * sizeof *marks);
    if (!marks)
        return FAIL_NO_HOST_MEMORY();
    for (size_t i = 0; i < count; i++)
        marks[i] = mark_behind(job, job->steps->effects[number].records[i]);
    free(array->marks);
    array->marks = marks;
    state_retain(after);
    planner_release_state(job->core->plans, array->state);
    array->state = after;
    return CLEAVE_OK;
}

static cleave_status commit(submission *job, turn *replayed)
{
    const exec_call *call = job->call;
    const plan *steps = job->steps;
    bool uses_host = call->host.addresses.end > call->host.addresses.start && steps->step_count;
    if (uses_host)
        host_uses_conflicts(&job->core->uses, call->host.addresses, call->writes_host,
                            &job->scratch, &job->host_waits);
    if (job->scratch.failed)
        return FAIL_NO_HOST_MEMORY();

    if (replayed)
        TRY(replay_enqueue(job, replayed));
    for (size_t i = 0; !replayed && i < steps->step_count; i++) {
        const plan_step *step = &steps->steps[i];
        TRY(enqueue_step(job, step));
        job->step_marks[i] = lane_latest(&job->core->partitions[step->partition].lanes[step->lane]);
    }
    if (call->reduction && job->core->ranks)
        TRY(reduction_combine(job));
    for (uint32_t i = 0; i < steps->array_count; i++)
        TRY(advance_array(job, i));
    if (call->stub)
        TRY(ticket_close(call->stub));
    if (uses_host)
        TRY(host_uses_add(&job->core->uses, call->host.addresses, call->writes_host,
                          ticket_ends(call->stub)));
    return CLEAVE_OK;
}

cleave_status engine_submit(engine *core, const exec_call *call)
{
    submission job = {.core = core, .call = call, .steps = call->decided.steps};
    cleave_status status = prepare(&job);
    if (status == CLEAVE_OK) {
        /* Half a plan cannot be taken back, so a failure from here on is the context's end. */
        failure_note(&core->trouble, commit(&job, replay_recognise(&job)));
        if (call->reduction)
            reduction_close(&job);
        status = core->trouble.happened ? engine_drain(core) : CLEAVE_OK;
    }
    arena_release(&job.scratch);
    return status;
}
