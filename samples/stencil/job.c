#include "stencil/job.h"

#include "stencil/files/problem_json.h"
#include "stencil/files/receivers.h"
#include "stencil/files/vocabulary.h"
#include "stencil/posing.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* `settler` is what has settled the size already, or NULL. */
static bool open_array(const char *path, const char **settler, problem *posed, npy_file *file)
{
    if (!path)
        return true;
    if (!npy_file_open(path, posed->equation == EQUATION_POISSON ? 0 : posed->rank, file))
        return false;
    const int rank = file->header.rank;
    const shape_words shape = npy_shape_in_words(&file->header);
    if (rank < 2)
        return FAILURE("cannot read '%s': its shape is (%s), but a 2D or 3D array is needed", path,
                       shape.text);
    if (*settler &&
        (rank != posed->rank || memcmp(file->shape, posed->shape, sizeof file->shape) != 0))
        return FAILURE("'%s' has the shape (%s), which is a grid of %s, but %s gives %s", path,
                       shape.text, size_in_words(rank, file->shape).text, *settler,
                       size_in_words(posed->rank, posed->shape).text);
    *settler = path;
    posed->rank = rank;
    memcpy(posed->shape, file->shape, sizeof posed->shape);
    return true;
}

static bool open_arrays(job *work)
{
    const request *asked = work->asked;
    const char *settler = asked->given[OPTION_SIZE] ? "--size" : NULL;
    const char *given = asked->velocity.path ? asked->velocity.path : asked->given[OPTION_RHS];
    if (!open_array(asked->given[OPTION_INPUT], &settler, &work->posed, &work->field_file) ||
        !open_array(given, &settler, &work->posed, &work->given_file))
        return false;
    const number_format format = work->field_file.header.format;
    if (format.kind == 'f' && format.bytes == sizeof(double))
        work->posed.is_double = true;
    return true;
}

static bool place_receivers(job *work)
{
    const char *path = work->asked->given[OPTION_RECEIVERS];
    size_t count = 0;
    if (path && !receivers_read(path, &work->posed, &work->receivers, &count))
        return false;
    if (!path && work->asked->given[OPTION_TRACES] &&
        !pose_usual_receivers(&work->posed, &work->receivers, &count))
        return false;
    work->posed.wave.receivers = work->receivers;
    work->posed.wave.receiver_count = count;
    return true;
}

static outcome open_fresh(job *work)
{
    const request *asked = work->asked;
    work->posed = asked->solver->usual;
    if (asked->given[OPTION_SIZE] && !pose_option(asked, OPTION_SIZE, &work->posed))
        return OUTCOME_MISUSED;
    if (!open_arrays(work))
        return OUTCOME_FAILED;
    if (!pose_terms(asked, &work->posed) || !problem_check(&work->posed))
        return OUTCOME_MISUSED;
    work->record =
        (run_record){.steps_wanted = pose_usual_steps(&work->posed), .must_converge = true};
    return place_receivers(work) ? OUTCOME_DONE : OUTCOME_FAILED;
}

static bool refuse_contradiction(const job *work, option which, const char *key, const json_t *held)
{
    char *text = json_dumps(held, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    failure_record("%s is '%s', but '%s' holds %s %s: leave the flag out", option_name(which),
                   work->asked->given[which], work->resumed.path, key, text ? text : "otherwise");
    free(text);
    return false;
}

/* A flag agrees with the checkpoint if it would change nothing that is stored. */
static bool check_agreement(const job *work, option which)
{
    if (which == OPTION_INPUT || which == OPTION_VELOCITY || which == OPTION_RHS)
        return FAILURE("%s does not go with --resume, since '%s' holds every array",
                       option_name(which), work->resumed.path);
    problem changed = work->posed;
    if (!pose_option(work->asked, which, &changed))
        return false;
    json_t *before = problem_to_json(&work->posed), *after = problem_to_json(&changed);
    bool agrees = (before && after) || FAILURE("out of memory");
    for (void *at = json_object_iter(before); agrees && at;
         at = json_object_iter_next(before, at)) {
        const char *key = json_object_iter_key(at);
        const json_t *held = json_object_iter_value(at);
        agrees = json_equal(held, json_object_get(after, key)) ||
                 refuse_contradiction(work, which, key, held);
    }
    json_decref(before);
    json_decref(after);
    return agrees;
}

static outcome check_receivers_agree(job *work)
{
    const char *path = work->asked->given[OPTION_RECEIVERS];
    const wave_terms *held = &work->posed.wave;
    size_t count = 0;
    if (path && !receivers_read(path, &work->posed, &work->receivers, &count))
        return OUTCOME_FAILED;
    if (path && (count != held->receiver_count ||
                 memcmp(work->receivers, held->receivers, count * sizeof(grid_cell)) != 0))
        failure_record("--receivers lists other places than the %zu that '%s' holds: leave the "
                       "flag out",
                       held->receiver_count, work->resumed.path);
    else if (work->asked->given[OPTION_TRACES] && !held->receiver_count)
        failure_record("--traces has nothing to write, since the run in '%s' has no receivers",
                       work->resumed.path);
    else
        return OUTCOME_DONE;
    return OUTCOME_MISUSED;
}

static bool open_checkpoint(job *work)
{
    const char *path = work->asked->given[OPTION_RESUME], *wanted = work->asked->solver->name;
    if (!checkpoint_open(path, &work->resumed))
        return false;
    work->posed = work->resumed.header.posed;
    work->record = work->resumed.header.record;
    if (strcmp(solver_name(&work->posed), wanted) != 0)
        return FAILURE("cannot resume from '%s': it is a checkpoint of %s, not of %s", path,
                       solver_name(&work->posed), wanted);
    return problem_check(&work->posed) ||
           FAILURE("cannot resume from '%s': %s", path, failure_message());
}

static outcome open_resumed(job *work)
{
    if (!open_checkpoint(work))
        return OUTCOME_FAILED;
    for (option which = 0; which < PROBLEM_OPTION_COUNT; which++)
        if (work->asked->given[which] && !check_agreement(work, which))
            return OUTCOME_MISUSED;
    return check_receivers_agree(work);
}

static bool settle_steps(job *work)
{
    const request *asked = work->asked;
    if (asked->given[OPTION_STEPS]) {
        work->record.steps_wanted = asked->steps;
        work->record.must_converge = false;
    }
    if (asked->given[OPTION_TOLERANCE])
        work->record.has_given_tolerance = true;
    work->record.must_converge |= work->record.has_given_tolerance;
    return work->record.steps_wanted >= job_first_step(work) ||
           FAILURE("--steps is %" PRIu64 ", but it is the run's total, and '%s' is at step %" PRIu64
                   " already",
                   asked->steps, work->resumed.path, job_first_step(work));
}

outcome job_open(const request *asked, job *work)
{
    *work = (job){.asked = asked};
    const outcome result = asked->given[OPTION_RESUME] ? open_resumed(work) : open_fresh(work);
    if (result != OUTCOME_DONE)
        return result;
    return settle_steps(work) && pose_layout(asked, &work->posed, &work->cuts) ? OUTCOME_DONE
                                                                               : OUTCOME_MISUSED;
}

void job_close(job *work)
{
    npy_file_close(&work->field_file);
    npy_file_close(&work->given_file);
    checkpoint_close(&work->resumed);
    free(work->receivers);
}
