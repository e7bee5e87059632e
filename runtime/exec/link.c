#include "exec/link.h"

#include "base/clock.h"
#include "base/numbers.h"

#include <math.h>
#include <string.h>

static const double DEADLINE_SECONDS = 5;
static const double SLOWEST_BYTES_A_SECOND = 50e6;
static const uint64_t FEW_BYTES = 256;

typedef struct link_end {
    partition *part;
    backend_stream *stream;
    backend_event *start, *end;
    /* Peer access covers plain allocations, but mapped pages need grants, and either can fail. */
    uint64_t plain;
    uint64_t large, large_bytes;
    bool is_mapped;
} link_end;

typedef struct link_rig {
    engine *core;
    uint64_t bytes;
    int rounds;
    link_end reader, owner;
    unsigned char *sent, *found; /* pinned */
} link_rig;

/* One copy on one end, which is waited for. */
typedef struct link_move {
    link_rig *rig;
    link_end *end;
    uint64_t to, from, bytes;
    bool crosses; /* the link itself */
    double seconds;
} link_move;

static link_end *end_of(link_rig *rig, const partition *part)
{
    return part == rig->reader.part ? &rig->reader : &rig->owner;
}

static cleave_status build_end(partition *part, void *user)
{
    link_rig *rig = user;
    link_end *end = end_of(rig, part);
    const backend *ops = part->ops;
    uint64_t page = part->traits.page_bytes;
    TRY(ops->stream_create(part->port, true, &end->stream));
    TRY(ops->event_create(true, &end->start));
    TRY(ops->event_create(true, &end->end));
    TRY(ops->allocate(part->port, FEW_BYTES, &end->plain));
    end->large_bytes = page ? round_up(rig->bytes, page) : rig->bytes;
    TRY((page ? ops->reserve : ops->allocate)(part->port, end->large_bytes, &end->large));
    if (page)
        TRY(ops->map(part->port, end->large, end->large_bytes));
    end->is_mapped = page != 0;
    void **buffer = (void **)(end == &rig->owner ? &rig->sent : &rig->found);
    return ops->allocate_host(max_u64(rig->bytes, FEW_BYTES), buffer);
}

static cleave_status stop_end(partition *part, void *user)
{
    const link_end *end = end_of(user, part);
    if (end->stream)
        part->ops->stream_destroy(end->stream);
    return CLEAVE_OK;
}

static cleave_status dismantle_end(partition *part, void *user)
{
    link_rig *rig = user;
    const link_end *end = end_of(rig, part);
    const backend *ops = part->ops;
    void *buffer = end == &rig->owner ? rig->sent : rig->found;
    if (end->start)
        ops->event_destroy(end->start);
    if (end->end)
        ops->event_destroy(end->end);
    if (end->plain)
        ops->free(part->port, end->plain, FEW_BYTES);
    if (end->is_mapped)
        ops->unmap(part->port, end->large, end->large_bytes);
    if (end->large)
        (part->traits.page_bytes ? ops->unreserve : ops->free)(part->port, end->large,
                                                               end->large_bytes);
    if (buffer)
        ops->free_host(buffer);
    return CLEAVE_OK;
}

static cleave_status on_end(link_rig *rig, const link_end *end, partition_errand errand, void *user)
{
    return engine_on_one(rig->core, end->part->index, errand, user);
}

static cleave_status wait_for_move(const link_move *move)
{
    const link_rig *rig = move->rig;
    double allowed =
        move->crosses ? DEADLINE_SECONDS + (double)move->bytes / SLOWEST_BYTES_A_SECOND : INFINITY;
    for (double start = clock_seconds(); clock_seconds() - start < allowed;
         clock_pause_since(start)) {
        bool done = false;
        TRY(rig->core->ops->event_query(move->end->end, &done));
        if (done)
            return CLEAVE_OK;
    }
    rig->core->wedged = true;
    return FAIL(CLEAVE_ERROR_DEVICE, "it did not finish in %.0f s", allowed);
}

static cleave_status run_move(partition *part, void *user)
{
    link_move *move = user;
    const link_end *end = move->end;
    strided_copy copy = {
        .to.start = move->to, .from.start = move->from, .run = move->bytes, .count = {1, 1, 1}};
    TRY(part->ops->event_record(end->start, end->stream));
    TRY(part->ops->copy(part->port, end->stream, &copy, 1, move->crosses));
    TRY(part->ops->event_record(end->end, end->stream));
    TRY(wait_for_move(move));
    return part->ops->event_seconds(end->start, end->end, &move->seconds);
}

/* Adds the time that it took to `seconds`, unless that is NULL. */
static cleave_status move_bytes(link_move move, double *seconds)
{
    cleave_status status = on_end(move.rig, move.end, run_move, &move);
    if (seconds)
        *seconds += move.seconds;
    if (status == CLEAVE_OK || !move.crosses)
        return status;
    return FAIL(status,
                "a test copy straight from GPU %d to GPU %d failed: %s. Restart the program with "
                "CLEAVE_TRANSFERS=staged, and check the machine's IOMMU and ACS settings",
                move.rig->owner.part->device->cuda_index, move.rig->reader.part->device->cuda_index,
                error_message());
}

/* No byte is 0, which is the poison. */
static void write_fresh_pattern(unsigned char *bytes, uint64_t count)
{
    uint64_t state = (uint64_t)(clock_seconds() * 1e9);
    for (uint64_t at = 0; at < count; at += sizeof state) {
        state = hash_word(state, at + 1);
        uint64_t word = state | 0x0101010101010101U;
        memcpy(bytes + at, &word, min_u64(sizeof word, count - at));
    }
}

/* One trip of fresh bytes. `seconds` keeps the least time so far. */
static cleave_status trip(link_rig *rig, bool direct, bool plain, uint64_t bytes, double *seconds,
                          bool *arrived)
{
    link_end *reader = &rig->reader;
    link_end *owner = &rig->owner;
    uint64_t source = plain ? owner->plain : owner->large;
    uint64_t target = plain ? reader->plain : reader->large;
    uint64_t found = address_of(rig->found);
    double taken = 0;
    write_fresh_pattern(rig->sent, bytes);
    TRY(move_bytes((link_move){rig, owner, source, address_of(rig->sent), bytes, false, 0}, NULL));
    /* Poisoned, so that a lost copy cannot pass on earlier bytes. */
    memset(rig->found, 0, bytes);
    TRY(move_bytes((link_move){rig, reader, target, found, bytes, false, 0}, NULL));
    if (!direct)
        TRY(move_bytes((link_move){rig, owner, found, source, bytes, false, 0}, &taken));
    TRY(move_bytes((link_move){rig, reader, target, direct ? source : found, bytes, direct, 0},
                   &taken));
    memset(rig->found, 0, bytes);
    TRY(move_bytes((link_move){rig, reader, found, target, bytes, false, 0}, NULL));
    *arrived = *arrived && memcmp(rig->found, rig->sent, bytes) == 0;
    *seconds = fmin(*seconds, taken);
    return CLEAVE_OK;
}

static cleave_status measure_route(link_rig *rig, bool direct, link_timing *timing, bool *arrived)
{
    *timing = (link_timing){INFINITY, INFINITY};
    *arrived = true;
    for (int round = 0; *arrived && round < rig->rounds; round++) {
        TRY(trip(rig, direct, true, FEW_BYTES, &timing->latency_seconds, arrived));
        TRY(trip(rig, direct, false, rig->bytes, &timing->seconds, arrived));
    }
    return CLEAVE_OK;
}

/* Once a kernel of ours has run, a copy that is late is not just waiting for the program's own. */
static cleave_status wait_for_a_turn(partition *part, void *user)
{
    link_rig *rig = user;
    link_move move = {.rig = rig, .end = &rig->reader};
    strided_copy place = {.to.start = rig->reader.plain, .run = FEW_BYTES, .count = {1, 1, 1}};
    TRY(part->ops->fill(part->port, rig->reader.stream, &place, &(unsigned char){0}, 1));
    TRY(part->ops->event_record(rig->reader.end, rig->reader.stream));
    return wait_for_move(&move);
}

static cleave_status grant_reader(partition *part, void *user)
{
    const link_rig *rig = user;
    const device_info *reader = rig->reader.part->device;
    if (!rig->owner.is_mapped || !part->ops->grant || reader == part->device)
        return CLEAVE_OK;
    return part->ops->grant(rig->owner.large, rig->owner.large_bytes, reader);
}

static cleave_status measure(link_rig *rig, bool direct, link_figures *figures)
{
    TRY(on_end(rig, &rig->owner, build_end, rig));
    TRY(on_end(rig, &rig->reader, build_end, rig));
    TRY(on_end(rig, &rig->reader, wait_for_a_turn, rig));
    bool arrived = false;
    TRY(measure_route(rig, false, &figures->staged, &arrived));
    if (!arrived)
        return FAIL(
            CLEAVE_ERROR_DEVICE,
            "bytes copied from partition %u to partition %u through the host arrived damaged",
            rig->owner.part->index, rig->reader.part->index);
    if (!direct || on_end(rig, &rig->owner, grant_reader, rig) != CLEAVE_OK)
        return CLEAVE_OK;
    TRY(measure_route(rig, true, &figures->direct, &figures->delivers));
    if (!figures->delivers)
        error_record("a test copy reported success, but its bytes did not arrive");
    return CLEAVE_OK;
}

cleave_status link_measure(engine *core, uint32_t reader, uint32_t owner, uint64_t bytes,
                           int rounds, bool direct, link_figures *figures)
{
    link_rig rig = {.core = core,
                    .bytes = bytes,
                    .rounds = rounds,
                    .reader.part = &core->partitions[reader],
                    .owner.part = &core->partitions[owner]};
    *figures = (link_figures){0};
    cleave_status status = measure(&rig, direct, figures);
    if (core->wedged) {
        failure_note(&core->trouble, status);
        return status;
    }
    on_end(&rig, &rig.reader, stop_end, &rig);
    on_end(&rig, &rig.owner, stop_end, &rig);
    on_end(&rig, &rig.reader, dismantle_end, &rig);
    on_end(&rig, &rig.owner, dismantle_end, &rig);
    return status;
}
