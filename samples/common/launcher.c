#include "common/launcher.h"

#include "cli/flags.h"

#ifdef HAS_MPI
#include <cleave/mpi.h>
#endif

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SHARED_MESSAGE_BYTES = 2048,
    MOST_VALUE_BYTES = 32
};

/* Slurm's come last, since mpirun may be started inside one of its steps. */
static const char *const VARIABLES[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                           {"PMI_RANK", "PMI_SIZE"},
                                           {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};

static bool read_variable(const char *name, uint64_t *number)
{
    const char *text = getenv(name), *end = text ? flag_digits(text, number) : NULL;
    return end && !*end && *number <= UINT32_MAX;
}

static void find_place(uint64_t *rank, uint64_t *count)
{
    for (size_t i = 0; i < sizeof VARIABLES / sizeof *VARIABLES; i++)
        if (read_variable(VARIABLES[i][0], rank) && read_variable(VARIABLES[i][1], count) &&
            *rank < *count)
            return;
    *rank = 0;
    *count = 1;
}

uint32_t launcher_rank(void)
{
    uint64_t rank = 0, count = 0;
    find_place(&rank, &count);
    return (uint32_t)rank;
}

uint32_t launcher_rank_count(void)
{
    uint64_t rank = 0, count = 0;
    find_place(&rank, &count);
    return (uint32_t)count;
}

bool launcher_ranks(cleave_ranks *ranks)
{
    *ranks = (cleave_ranks){0};
    if (launcher_rank_count() == 1)
        return true;
#ifdef HAS_MPI
    *ranks = cleave_mpi(MPI_COMM_WORLD);
    return true;
#else
    return FAILURE("it was started as one of %u ranks, but was built without MPI",
                   launcher_rank_count());
#endif
}

bool launcher_check(const cleave_context *context)
{
    return cleave_context_rank_count(context) == launcher_rank_count() ||
           FAILURE("it was started as one of %u ranks, but MPI finds %u: use the mpirun of the MPI "
                   "that it was built with, or srun --mpi=pmix",
                   launcher_rank_count(), cleave_context_rank_count(context));
}

/* An empty variable counts as unset. The caller frees what it held. */
static char *blank_variable(const char *name)
{
    const char *value = getenv(name);
    char *kept = value ? strdup(value) : NULL;
    if (kept)
        setenv(name, "", 1);
    return kept;
}

bool side_context_create(cleave_context_desc desc, cleave_context **context)
{
    /* These have a number for each partition of the main context, so they would not fit. */
    static const char *const lists[] = {"CLEAVE_SHARES", "CLEAVE_SHARE_CAPS"};
    char *kept[] = {blank_variable(lists[0]), blank_variable(lists[1])};
    desc.trace = "";
    const bool is_created = SUCCEEDS(cleave_context_create(&desc, context));
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        if (kept[i])
            setenv(lists[i], kept[i], 1);
        free(kept[i]);
    }
    return is_created;
}

bool ranks_meet(cleave_ranks ranks, cleave_context **meeting)
{
    *meeting = NULL;
    return !ranks.transport ||
           side_context_create((cleave_context_desc){.devices = "cpu:1", .ranks = ranks}, meeting);
}

bool launcher_meet(cleave_context **meeting)
{
    *meeting = NULL;
    cleave_ranks ranks;
    return launcher_ranks(&ranks) && ranks_meet(ranks, meeting) && launcher_check(*meeting);
}

void ranks_part(cleave_context *meeting)
{
    all_ranks_succeed(meeting, true);
    cleave_context_destroy(meeting);
}

bool all_ranks_succeed(cleave_context *context, bool succeeded)
{
    const uint32_t count = cleave_context_rank_count(context);
    bool outcomes[CLEAVE_MAX_PARTITIONS];
    if (count == 1)
        return succeeded;
    char own[SHARED_MESSAGE_BYTES] = "";
    snprintf(own, sizeof own, "%s", succeeded ? "" : failure_message());
    if (!SUCCEEDS(cleave_context_gather(context, &succeeded, sizeof succeeded, outcomes)))
        return false;
    uint32_t lowest = 0, failures = 0;
    for (uint32_t rank = count; rank-- > 0;) {
        lowest = outcomes[rank] ? lowest : rank;
        failures += !outcomes[rank];
    }
    if (!failures)
        return true;
    char(*messages)[SHARED_MESSAGE_BYTES] = calloc(count, sizeof *messages);
    if (!messages)
        return FAILURE("there is no memory for the ranks' messages");
    if (SUCCEEDS(cleave_context_gather(context, own, sizeof own, messages))) {
        if (failures == count)
            failure_record("%s", messages[lowest]);
        else
            failure_record("on rank %u, %s", lowest, messages[lowest]);
    }
    free(messages);
    return false;
}

bool ranks_greatest(cleave_context *context, double *value)
{
    const uint32_t count = cleave_context_rank_count(context);
    double all[CLEAVE_MAX_PARTITIONS];
    if (count == 1)
        return true;
    if (!SUCCEEDS(cleave_context_gather(context, value, sizeof *value, all)))
        return false;
    for (uint32_t rank = 0; rank < count; rank++)
        *value = fmax(*value, all[rank]);
    return true;
}

bool ranks_least(cleave_context *context, double *value)
{
    double negated = -*value;
    bool is_known = ranks_greatest(context, &negated);
    *value = -negated;
    return is_known;
}

bool ranks_take_first(cleave_context *context, void *value, size_t bytes)
{
    char all[CLEAVE_MAX_PARTITIONS * MOST_VALUE_BYTES];
    if (cleave_context_rank_count(context) == 1)
        return true;
    if (bytes > MOST_VALUE_BYTES)
        return FAILURE("a value of %zu bytes is too large to share", bytes);
    if (!SUCCEEDS(cleave_context_gather(context, value, bytes, all)))
        return false;
    memcpy(value, all, bytes);
    return true;
}

bool ranks_sum(cleave_context *context, uint64_t *value)
{
    const uint32_t count = cleave_context_rank_count(context);
    uint64_t all[CLEAVE_MAX_PARTITIONS];
    if (count == 1)
        return true;
    if (!SUCCEEDS(cleave_context_gather(context, value, sizeof *value, all)))
        return false;
    *value = 0;
    for (uint32_t rank = 0; rank < count; rank++)
        *value += all[rank];
    return true;
}
