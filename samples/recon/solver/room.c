#include "recon/solver/room.h"

#include "common/memory_limit.h"

#define MIB (1024.0 * 1024)

/* For stacks, plans and small tables; and what a kernel's first launch takes on each partition. */
static const double HOST_RESERVE = 4 * MIB, CPU_RESERVE = 6 * MIB, GPU_RESERVE = 16 * MIB;
/* cleave's rings grow with their transfers, and keep the memory that they have outgrown. */
static const double MOST_GPU_STAGING = 48 * MIB, MOST_CPU_STAGING = 2 * MIB, STAGING_A_BYTE = 6;
static const double MOST_MESSAGE_STAGING = 128 * MIB;
/* Shares are not exact, and a partition's part of each array is rounded to pages at both ends. */
static const double USABLE_PART = 0.8, SPARE_PAGES = 16;
static const int SLICES_OF_A_THICK_SHARE = 64;

room room_left(const rig *on, uint64_t promised)
{
    room space = {.host_limit = on->memory_limit ? (double)on->memory_limit : INFINITY,
                  .partitions = (int)cleave_context_partition_count(on->context)};
    space.left.host = space.host_limit - (double)(memory_resident() + promised) - HOST_RESERVE;
    space.left.device = USABLE_PART * (double)cleave_context_capacity(on->context);
    for (size_t i = 0; i < (size_t)space.partitions; i++) {
        cleave_partition_info partition = {0};
        cleave_context_partition(on->context, i, &partition);
        space.page_bytes = fmax(space.page_bytes, partition.page_bytes);
        space.devices_use_host = partition.cuda_device < 0;
        space.left.host -= space.devices_use_host ? CPU_RESERVE : GPU_RESERVE;
        space.left.device -= (double)partition.used_bytes + SPARE_PAGES * partition.page_bytes;
    }
    return space;
}

double staging_bytes(const rig *on, double transfer_bytes)
{
    cleave_partition_info first = {0};
    cleave_context_partition(on->context, 0, &first);
    double most = first.cuda_device < 0 ? MOST_CPU_STAGING : MOST_GPU_STAGING;
    return fmin(STAGING_A_BYTE * transfer_bytes, most) *
           (double)cleave_context_partition_count(on->context);
}

double room_message_bytes(const room *space, double held_bytes)
{
    return fmin(held_bytes, MOST_MESSAGE_STAGING * space->partitions);
}

double room_slab_bytes(const room *space, double slice_bytes, int slices)
{
    /* A GPU that runs out frees stale pages or refuses, but the host would go past its limit. */
    if (!space->devices_use_host && slices >= SLICES_OF_A_THICK_SHARE * space->partitions)
        return slices * slice_bytes;
    /* Twice, since the pages of an earlier cut between the slices may still be held. */
    return slices * fmin(space->partitions * slice_bytes,
                         2 * slice_bytes + 2 * space->partitions * space->page_bytes);
}

static double on_host(const room *space, bytes size)
{
    return size.host + (space->devices_use_host ? size.device : 0);
}

double room_count(const room *space, bytes fixed, bytes each)
{
    return floor(fmin((space->left.host - on_host(space, fixed)) / fmax(on_host(space, each), 1),
                      (space->left.device - fixed.device) / fmax(each.device, 1)));
}

bool room_check(const room *space, bytes needed, const char *work)
{
    double lacking = on_host(space, needed) - space->left.host;
    /* What the process holds differs a little from run to run, hence the spare. */
    if (lacking > 0)
        return FAILURE("%s needs %.0f MiB of host memory, but the limit is %.0f MiB. Give more "
                       "with --memory, or ask for less with --bin or --size",
                       work, ceil((space->host_limit + lacking) / MIB) + 2,
                       space->host_limit / MIB);
    return needed.device <= space->left.device ||
           FAILURE("%s needs %.0f MiB on the devices, which have %.0f MiB for it. Use more "
                   "--devices, or ask for less with --bin or --size",
                   work, ceil(needed.device / MIB), fmax(space->left.device, 0) / MIB);
}
