#include "exec/roster.h"

#include "base/numbers.h"
#include "driver/cuda_table.h"
#include "ranks/sharing.h"

#include <cleave/context.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert((int)MOST_GPUS <= (int)MOST_OFFERED_GPUS, "an offer holds any choice");

/* What each rank has said and taken. */
typedef struct dealing {
    uint32_t rank, count;
    gpu_offer *offers;
    uint64_t *taken;
    uint32_t takers[MOST_GPUS]; /* of each device that this rank keeps */
} dealing;

static cleave_status check_kinds(const dealing *dealt)
{
    for (uint32_t rank = 1; rank < dealt->count; rank++) {
        const bool has_gpus = dealt->offers[rank].count > 0;
        if (has_gpus != (dealt->offers[0].count > 0))
            return FAIL(CLEAVE_ERROR_NO_DEVICE,
                        "rank %u has GPUs, but rank %u has only CPU devices: give every rank a GPU",
                        has_gpus ? rank : 0, has_gpus ? 0 : rank);
    }
    return CLEAVE_OK;
}

static cleave_status deal_devices(team *ranks, selection *chosen, dealing *dealt)
{
    gpu_offer *own = &dealt->offers[dealt->rank];
    const bool on_gpus = device_is_gpu(chosen->devices);
    own->node = ranks ? ranks->session.node : 0;
    for (; on_gpus && own->count < chosen->device_count; own->count++)
        own->gpus[own->count] =
            hash_word(hash_text(0, chosen->devices[own->count].uuid),
                      hash_text(0, pci_in_words(chosen->devices[own->count].pci).text));
    team_gather(ranks, (collective){.action = "share out the devices"}, dealt->offers, sizeof *own);
    for (uint32_t rank = 0; ranks && !ranks->transport && rank < dealt->count; rank++)
        dealt->offers[rank].node = rank;
    TRY(check_kinds(dealt));
    if (!on_gpus) {
        uint32_t neighbours = 0;
        for (uint32_t rank = 0; rank < dealt->count; rank++)
            neighbours += dealt->offers[rank].node == own->node;
        for (uint32_t i = 0; i < chosen->device_count; i++)
            chosen->devices[i].memory_bytes /= max_u64(neighbours, 1);
        return CLEAVE_OK;
    }
    sharing_deal(dealt->offers, dealt->count, dealt->taken);
    chosen->device_count = 0;
    for (uint32_t i = 0; i < own->count; i++) {
        if (!(dealt->taken[dealt->rank] >> i & 1))
            continue;
        dealt->takers[chosen->device_count] =
            sharing_takers(dealt->offers, dealt->count, dealt->taken, dealt->rank, i);
        chosen->devices[chosen->device_count++] = chosen->devices[i];
    }
    return CLEAVE_OK;
}

static cleave_status count_partitions(team *ranks, const dealing *dealt, uint32_t own, roster *list)
{
    uint32_t *starts = list->rank_starts;
    starts[1 + dealt->rank] = own;
    team_gather(ranks, (collective){.action = "count the partitions"}, starts + 1, sizeof *starts);
    for (uint32_t rank = 0; rank < dealt->count; rank++) {
        list->most_in_a_rank = (uint32_t)max_u64(list->most_in_a_rank, starts[rank + 1]);
        starts[rank + 1] += starts[rank];
    }
    list->first_own = starts[dealt->rank];
    list->end_own = starts[dealt->rank + 1];
    list->count = starts[dealt->count];
    if (list->count > CLEAVE_MAX_PARTITIONS)
        return FAIL(CLEAVE_ERROR_LIMIT, "the ranks have %u partitions, but a context may have %d",
                    list->count, CLEAVE_MAX_PARTITIONS);
    return ranks ? team_add_channels(ranks, list->most_in_a_rank * list->most_in_a_rank)
                 : CLEAVE_OK;
}

static uint64_t hash_cpus(const host_map *host)
{
    uint64_t hash = 0;
    for (int cpu = -1; host->allowed && (cpu = hwloc_bitmap_next(host->allowed, cpu)) >= 0;)
        hash = hash_word(hash, (uint64_t)cpu + 1);
    return hash;
}

static void enter_own(const selection *chosen, const dealing *dealt, uint64_t memory_limit,
                      uint64_t cpus, roster *list)
{
    for (uint32_t i = 0; i < list->end_own - list->first_own; i++) {
        const uint32_t device = i / chosen->partitions_each;
        const uint32_t takers = device_is_gpu(chosen->devices) ? dealt->takers[device] : 1;
        roster_entry *entry = &list->entries[list->first_own + i];
        entry->device = chosen->devices[device];
        entry->device.memory_bytes /= takers;
        entry->slice = chosen->slices ? chosen->slices[i] : entry->device;
        entry->capacity_bytes =
            min_u64(entry->device.memory_bytes, memory_limit ? memory_limit : UINT64_MAX);
        entry->cpus = cpus;
        entry->is_first_on_device = i % chosen->partitions_each == 0;
        entry->sharers = takers * (chosen->slices ? 1 : chosen->partitions_each);
    }
}

static bool has_own_cpus(const roster *list, const roster_entry *entry)
{
    const roster_entry *own = &list->entries[list->first_own];
    return entry->node == own->node && entry->cpus == own->cpus;
}

static void number_entries(const dealing *dealt, roster *list)
{
    for (uint32_t rank = 0; rank < dealt->count; rank++) {
        for (uint32_t p = list->rank_starts[rank]; p < list->rank_starts[rank + 1]; p++) {
            list->entries[p].rank = rank;
            list->entries[p].node = dealt->offers[rank].node;
            list->entries[p].index_in_rank = p - list->rank_starts[rank];
        }
    }
    for (const roster_entry *entry = list->entries; entry < list->entries + list->count; entry++) {
        list->partitions_on_own_cpus += has_own_cpus(list, entry);
        list->ranks_on_own_cpus += has_own_cpus(list, entry) && entry->index_in_rank == 0;
    }
}

static bool is_same_gpu(const roster_entry *a, const roster_entry *b)
{
    return a->node == b->node && strcmp(a->device.uuid, b->device.uuid) == 0 &&
           memcmp(&a->device.pci, &b->device.pci, sizeof a->device.pci) == 0;
}

static bool is_same_model(const roster_entry *a, const roster_entry *b)
{
    return strcmp(a->device.name, b->device.name) == 0;
}

static bool is_same_node(const roster_entry *a, const roster_entry *b)
{
    return a->node == b->node;
}

static uint32_t count_kinds(const roster *list,
                            bool (*are_alike)(const roster_entry *, const roster_entry *))
{
    uint32_t kinds = 0;
    for (uint32_t p = 0; p < list->count; p++) {
        uint32_t earlier = p;
        while (earlier > 0 && !are_alike(&list->entries[earlier - 1], &list->entries[p]))
            earlier--;
        kinds += earlier == 0;
    }
    return kinds;
}

static void describe_job(const team *ranks, const roster *list, selection *chosen)
{
    const device_info *first = &list->entries[0].device;
    const uint32_t gpus = count_kinds(list, is_same_gpu), nodes = count_kinds(list, is_same_node);
    char devices[320];
    if (!device_is_gpu(first))
        snprintf(devices, sizeof devices, "%u CPU devices", list->count);
    else if (gpus == 1)
        snprintf(devices, sizeof devices, "%u partitions sharing one %s", list->count, first->name);
    else
        snprintf(devices, sizeof devices, "%u partitions on %u GPUs (%s%s)", list->count, gpus,
                 first->name, count_kinds(list, is_same_model) > 1 ? " and others" : "");
    const bool is_simulated = device_is_gpu(first) && cuda()->is_simulated;
    snprintf(chosen->description, sizeof chosen->description, "%s%s%s, in %u ranks on %u node%s",
             ranks->transport ? "" : "(dry run) ", is_simulated ? "(simulated) " : "", devices,
             ranks->count, nodes, nodes == 1 ? "" : "s");
}

static void warn_if_mixed(const roster *list)
{
    const device_info *first = &list->entries[0].device;
    for (uint32_t p = list->end_own; p < list->count; p++) {
        if (list->entries[p].device.architecture != first->architecture) {
            selection_warn_of_mix(first, &list->entries[p].device);
            return;
        }
    }
}

static cleave_status fill(team *ranks, selection *chosen, const host_map *host,
                          uint64_t memory_limit, dealing *dealt, roster *list)
{
    TRY(deal_devices(ranks, chosen, dealt));
    TRY(count_partitions(ranks, dealt, chosen->device_count * chosen->partitions_each, list));
    list->entries = calloc(list->count, sizeof *list->entries);
    if (!list->entries)
        return FAIL_NO_HOST_MEMORY();
    enter_own(chosen, dealt, memory_limit, hash_cpus(host), list);
    team_share(ranks, (collective){.action = "list the partitions"},
               (shared_table){list->entries, sizeof *list->entries, list->first_own, list->end_own,
                              list->count});
    number_entries(dealt, list);
    if (ranks)
        describe_job(ranks, list, chosen);
    if (ranks && ranks->rank == 0)
        warn_if_mixed(list);
    return CLEAVE_OK;
}

cleave_status roster_make(team *ranks, selection *chosen, const host_map *host,
                          uint64_t memory_limit, roster *made)
{
    dealing dealt = {.rank = ranks ? ranks->rank : 0, .count = ranks ? ranks->count : 1};
    dealt.offers = calloc(dealt.count, sizeof *dealt.offers);
    dealt.taken = calloc(dealt.count, sizeof *dealt.taken);
    *made = (roster){.rank_starts = calloc(dealt.count + 1, sizeof(uint32_t))};
    cleave_status status = dealt.offers && dealt.taken && made->rank_starts
                               ? fill(ranks, chosen, host, memory_limit, &dealt, made)
                               : FAIL_NO_HOST_MEMORY();
    free(dealt.offers);
    free(dealt.taken);
    return status;
}

void roster_release(roster *list)
{
    free(list->entries);
    free(list->rank_starts);
}

void roster_leave_cores(const roster *list, host_map *host)
{
    for (uint32_t p = 0; p < list->first_own; p++) {
        if (!has_own_cpus(list, &list->entries[p]))
            continue;
        placement theirs = placement_choose(host, &list->entries[p].device);
        placement_release(&theirs);
    }
}
