#include "recon/solver/job.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool count_ranks_on_node(job_ranks *ranks)
{
    char own[HOST_NAME_MAX + 1] = "", names[CLEAVE_MAX_PARTITIONS][sizeof own];
    gethostname(own, sizeof own - 1);
    if (!SUCCEEDS(cleave_context_gather(ranks->talk, own, sizeof own, names)))
        return false;
    for (uint32_t rank = 0; rank < cleave_context_rank_count(ranks->talk); rank++)
        ranks->ranks_on_node += strcmp(names[rank], own) == 0;
    return true;
}

bool job_start(job_ranks **started)
{
    *started = NULL;

    if (launcher_rank_count() == 1)
        return true;
    job_ranks *ranks = *started = calloc(1, sizeof *ranks);
    if (!ranks)
        return FAILURE("out of memory for the job");
    return launcher_meet(&ranks->talk) && count_ranks_on_node(ranks);
}

void job_end(job_ranks *ranks)
{
    if (!ranks)
        return;
    cleave_context_destroy(ranks->devices);
    cleave_context_destroy(ranks->talk);
    free(ranks);
}

/* This rank's partitions in the job's context. */
typedef struct holding {
    int count;
    int32_t cuda_devices[CLEAVE_MAX_PARTITIONS];
    uint64_t most_bytes; /* which allows for other ranks on the same device */
} holding;

static bool find_holding(job_ranks *ranks, holding *own)
{
    double shares[CLEAVE_MAX_PARTITIONS], all = 0;
    size_t count = cleave_context_partition_count(ranks->devices);
    uint32_t rank = cleave_context_rank(ranks->devices);
    if (!SUCCEEDS(cleave_context_shares(ranks->devices, shares, count)))
        return false;
    for (size_t i = 0; i < count; i++) {
        cleave_partition_info partition;
        if (!SUCCEEDS(cleave_context_partition(ranks->devices, i, &partition)))
            return false;
        all += shares[i];
        ranks->part[0] = partition.rank < rank ? all : ranks->part[0];
        if (partition.rank != rank)
            continue;
        ranks->part[1] = all;
        own->cuda_devices[own->count++] = partition.cuda_device;
        if (partition.capacity_bytes > own->most_bytes)
            own->most_bytes = partition.capacity_bytes;
    }
    return true;
}

static bool create_own_context(const holding *own, cleave_context **context)
{
    const int32_t *devices = own->cuda_devices;
    char selector[CLEAVE_MAX_PARTITIONS * sizeof ",1023"];
    if (devices[0] < 0)
        snprintf(selector, sizeof selector, "cpu:%d", own->count);
    else if (own->count > 1 && devices[1] == devices[0])
        snprintf(selector, sizeof selector, "%d,share:%d", devices[0], own->count);
    else
        for (int i = 0, used = 0; i < own->count; i++)
            used += snprintf(selector + used, sizeof selector - (size_t)used, "%s%d", i ? "," : "",
                             devices[i]);
    return side_context_create(
        (cleave_context_desc){.devices = selector, .memory_limit = own->most_bytes}, context);
}

bool job_start_devices(job_ranks *ranks, const char *selector, cleave_context **own)
{
    cleave_context_desc desc = {.devices = selector};
    if (!ranks)
        return SUCCEEDS(cleave_context_create(&desc, own));
    holding held = {0};
    return job_agree(ranks, launcher_ranks(&desc.ranks) &&
                                SUCCEEDS(cleave_context_create(&desc, &ranks->devices)) &&
                                find_holding(ranks, &held) && create_own_context(&held, own));
}

bool job_agree(const job_ranks *ranks, bool succeeded)
{
    return all_ranks_succeed(job_talk(ranks), succeeded);
}

row_span job_share(const job_ranks *ranks, int count, int unit)
{
    if (!ranks)
        return (row_span){0, count};
    double units = ceil((double)count / unit);
    return (row_span){(int)fmin(round(ranks->part[0] * units) * unit, count),
                      (int)fmin(round(ranks->part[1] * units) * unit, count)};
}
