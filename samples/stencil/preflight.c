#include "stencil/preflight.h"

#include "common/shared_file.h"
#include "stencil/files/sections.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

static const option inputs[] = {OPTION_INPUT, OPTION_VELOCITY, OPTION_RHS, OPTION_RECEIVERS,
                                OPTION_RESUME};
static const option outputs[] = {OPTION_OUTPUT, OPTION_PNG, OPTION_TRACES, OPTION_CHECKPOINT,
                                 OPTION_TRACE};

enum {
    INPUTS = sizeof inputs / sizeof *inputs,
    OUTPUTS = sizeof outputs / sizeof *outputs,
};

static const char *path_of(const request *asked, option which)
{
    return which == OPTION_VELOCITY ? asked->velocity.path : asked->given[which];
}

static bool check_kind(const request *asked, option which)
{
    const char *path = path_of(asked, which);
    return !path || shared_file_check_kind(path) ||
           FAILURE("%s: %s", option_name(which), failure_message());
}

bool preflight_check_kinds(const request *asked, uint32_t rank_count)
{
    bool are_files = true;
    for (size_t i = 0; rank_count > 1 && i < INPUTS + OUTPUTS; i++)
        are_files = are_files && check_kind(asked, i < INPUTS ? inputs[i] : outputs[i - INPUTS]);
    return are_files;
}

static bool check_pair(const request *asked, option output, option other, bool is_input)
{
    const char *path = path_of(asked, output), *other_path = path_of(asked, other);
    const bool is_successor = (output == OPTION_OUTPUT && other == OPTION_INPUT) ||
                              (output == OPTION_CHECKPOINT && other == OPTION_RESUME);
    if (!path || !other_path || is_successor || !atomic_file_same(path, other_path))
        return true;
    if (output == OPTION_TRACE)
        return FAILURE("--trace needs a file of its own, but %s names '%s' too", option_name(other),
                       path);
    if (is_input)
        return FAILURE("%s would replace '%s', which %s reads", option_name(output), other_path,
                       option_name(other));
    return FAILURE("%s and %s both name '%s'", option_name(other), option_name(output), path);
}

static bool check_clear_of_series(const job *work, const series *shots, option which)
{
    const char *path = path_of(work->asked, which);
    return !path || !shots->folder || !series_claims(shots, &work->posed, path) ||
           FAILURE("%s names '%s', which --snapshots needs for itself", option_name(which), path);
}

bool preflight_check_names(const job *work, const series *shots)
{
    bool is_clear = true;
    for (size_t i = 0; i < INPUTS; i++)
        is_clear = is_clear && check_clear_of_series(work, shots, inputs[i]);
    for (size_t i = 0; i < OUTPUTS; i++) {
        is_clear = is_clear && check_clear_of_series(work, shots, outputs[i]);
        for (size_t j = 0; j < i; j++)
            is_clear = is_clear && check_pair(work->asked, outputs[i], outputs[j], false);
        for (size_t j = 0; j < INPUTS; j++)
            is_clear = is_clear && check_pair(work->asked, outputs[i], inputs[j], true);
    }
    return is_clear;
}

/* As when a job is started again without --resume. */
static bool check_no_run_is_lost(const request *asked)
{
    const char *path = asked->given[OPTION_CHECKPOINT], *resumed = asked->given[OPTION_RESUME];
    checkpoint earlier;
    if (!path || (resumed && atomic_file_same(path, resumed)) || !checkpoint_open(path, &earlier))
        return true;
    const checkpoint_header header = earlier.header;
    checkpoint_close(&earlier);
    return header.record.is_finished ||
           FAILURE("'%s' holds an unfinished run, at step %" PRIu64 " of %" PRIu64
                   ": go on with --resume, or remove it to start afresh",
                   path, header.steps_done, header.record.steps_wanted);
}

/* Outputs on one disk must fit there together. */
typedef struct ledger {
    size_t count;
    struct {
        dev_t disk;
        double bytes;
    } claims[OUTPUTS + 1];
} ledger;

static bool claim_room(ledger *book, const char *folder, const char *path, double bytes)
{
    const int descriptor = open(folder, O_PATH | O_CLOEXEC);
    struct stat info;
    bool fits = true;
    if (descriptor >= 0 && fstat(descriptor, &info) == 0) {
        book->claims[book->count].disk = info.st_dev;
        book->claims[book->count++].bytes = bytes;
        double total = 0;
        for (size_t i = 0; i < book->count; i++)
            total += book->claims[i].disk == info.st_dev ? book->claims[i].bytes : 0;
        fits = disk_has_room(descriptor, path, (uint64_t)fmin(total, 0x1p63)) ||
               FAILURE("%s%s", failure_message(), total > bytes ? " (counting other outputs)" : "");
    }
    if (descriptor >= 0)
        close(descriptor);
    return fits;
}

static bool check_file(ledger *book, const char *path, double bytes)
{
    if (!path)
        return true;
    if (!atomic_file_check(path, 0))
        return false;
    struct stat info;
    char target[PATH_MAX];
    return (stat(path, &info) == 0 && !S_ISREG(info.st_mode)) ||
           !atomic_file_resolve(path, target) || claim_room(book, dirname(target), path, bytes);
}

/* A new checkpoint lies beside the one before it until it is whole. */
static double checkpoint_room(const job *work)
{
    const char *path = work->asked->given[OPTION_CHECKPOINT];
    const double bytes = checkpoint_body_bytes(&work->posed, simulation_array_count(&work->posed),
                                               work->record.steps_wanted);
    struct stat earlier;
    return fmax(bytes,
                2 * bytes - (path && stat(path, &earlier) == 0 ? (double)earlier.st_size : 0));
}

/* How long an iteration will take is not known, so only its first and last are counted. */
static double snapshot_count(const job *work)
{
    const bool iterates = work->posed.equation == EQUATION_POISSON;
    const uint64_t steps = work->record.steps_wanted - job_first_step(work);
    return 2 + (iterates ? 0 : floor((double)steps / (double)work->asked->snapshot_every));
}

bool preflight_check_disks(const job *work, const series *shots)
{
    const char *const *given = work->asked->given;
    const problem *posed = &work->posed;
    const double value_bytes = (double)problem_value_bytes(posed),
                 samples = (double)work->record.steps_wanted * (double)posed->wave.receiver_count;
    ledger book = {0};
    return check_no_run_is_lost(work->asked) &&
           check_file(&book, given[OPTION_OUTPUT], problem_cells(posed) * value_bytes) &&
           check_file(&book, given[OPTION_PNG], sections_most_bytes(posed)) &&
           check_file(&book, given[OPTION_TRACES], samples * value_bytes) &&
           check_file(&book, given[OPTION_CHECKPOINT], checkpoint_room(work)) &&
           (!shots->folder || claim_room(&book, shots->folder, shots->folder,
                                         series_bytes(shots, posed, snapshot_count(work))));
}

bool preflight_check_sharing(cleave_context *meeting, const job *work, const series *shots)
{
    const char *output = work->asked->given[OPTION_OUTPUT],
               *saved = work->asked->given[OPTION_CHECKPOINT];
    return (!output || shared_file_check(meeting, output)) &&
           (!saved || shared_file_check(meeting, saved)) &&
           (!shots->folder || series_check_shared(meeting, shots, &work->posed));
}
