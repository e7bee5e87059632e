#include "simulator/traffic.h"

#include "base/numbers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* A GPU's own memory is as fast as its SMs can ask for it. */
static const double BYTES_PER_SM_CYCLE = 8;
static const double START_SECONDS = 2e-6;

typedef struct lost_bytes {
    struct lost_bytes *earlier;
    uint64_t address, count;
    unsigned char held[];
} lost_bytes;

static bool is_hidden(const region *used)
{
    return used->kind == REGION_ALLOCATED || used->kind == REGION_MAPPED;
}

static void open_region(traffic *flow, region *used)
{
    if (mprotect(pointer_at(used->start), used->bytes, PROT_READ | PROT_WRITE) != 0) {
        perror("simulator: opening device memory");
        abort();
    }
    used->is_open = true;
    used->next_open = flow->open_regions;
    flow->open_regions = used;
}

/* Pages are poisoned at their first use, so that a large allocation costs nothing until then. */
static void note(region *used, uint64_t address, uint64_t bytes, interpreter_access_kind kind)
{
    for (uint64_t offset = address - used->start, end = offset + bytes; offset < end;) {
        uint64_t page = offset - offset % HISTORY_PAGE_BYTES;
        uint64_t count = min_u64(end, page + HISTORY_PAGE_BYTES) - offset;
        if (history_note(&used->backing->history, offset, count, kind, used->start + offset) &&
            is_hidden(used))
            memset(pointer_at(used->start + page), FRESH_MEMORY_BYTE, HISTORY_PAGE_BYTES);
        offset += count;
    }
}

static void lose(traffic *flow, uint64_t address, uint64_t bytes)
{
    lost_bytes *lost = new_zeroed(1, sizeof *lost + bytes);
    *lost = (lost_bytes){flow->lost, address, bytes};
    memcpy(lost->held, pointer_at(address), bytes);
    memset(pointer_at(address), 0, bytes);
    flow->lost = lost;
}

void traffic_touch(traffic *flow, region *used, uint64_t address, uint64_t bytes,
                   interpreter_access_kind kind)
{
    if (!used->is_open && is_hidden(used))
        open_region(flow, used);
    note(used, address, bytes, kind);
    if (used->kind == REGION_PINNED) {
        flow->host_bytes += bytes;
        return;
    }
    int gpu = flow->work->gpu;
    int owner = used->backing->gpu;
    flow->gpu_bytes[owner] += bytes;
    if (owner == gpu)
        return;
    const machine_link *link = &world.machine.links[gpu][owner];
    if (!region_allows(used, gpu, kind != INTERPRETER_READ))
        flow->staged |= only_gpu(owner);
    else if (link->fault == LINK_SOUND || (link->mapped_only && used->kind != REGION_MAPPED))
        return;
    else if (link->fault == LINK_HANGS)
        flow->hangs = true;
    else
        lose(flow, address, bytes);
}

static double seconds_over(double speed, double latency, uint64_t bytes)
{
    return bytes ? latency * 1e-6 + (double)bytes / (speed * 1e9) : 0;
}

static double seconds_to_host(int gpu, uint64_t bytes)
{
    const machine_gpu *card = &world.machine.gpus[gpu];
    return seconds_over(card->host_speed, card->host_latency, bytes);
}

/* The paths work at once, and the slowest decides. Work on other streams takes nothing from them.
 */
static double seconds_of(const traffic *flow)
{
    int gpu = flow->work->gpu;
    double cycles = (double)flow->gpu_bytes[gpu] / (BYTES_PER_SM_CYCLE * flow->work->sms);
    double seconds = fmax(START_SECONDS + cycles / (world.machine.gpus[gpu].clock * 1e6),
                          seconds_to_host(gpu, flow->host_bytes));
    for (int owner = 0; owner < world.machine.gpu_count; owner++) {
        const machine_link *link = &world.machine.links[gpu][owner];
        uint64_t bytes = owner == gpu ? 0 : flow->gpu_bytes[owner];
        seconds = fmax(seconds, flow->staged & only_gpu(owner)
                                    ? seconds_to_host(owner, bytes) + seconds_to_host(gpu, bytes)
                                    : seconds_over(link->speed, link->latency, bytes));
    }
    return seconds;
}

work_result traffic_end(traffic *flow)
{
    while (flow->lost) {
        lost_bytes *lost = flow->lost;
        memcpy(pointer_at(lost->address), lost->held, lost->count);
        flow->lost = lost->earlier;
        free(lost);
    }
    for (region *used = flow->open_regions; used; used = used->next_open) {
        mprotect(pointer_at(used->start), used->bytes, PROT_NONE);
        used->is_open = false;
    }
    history_settle(flow->work);
    return (work_result){.hangs = flow->hangs, .seconds = seconds_of(flow)};
}
