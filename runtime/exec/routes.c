#include "exec/routes.h"

#include "base/log.h"
#include "base/numbers.h"
#include "exec/fence.h"
#include "exec/link.h"

#include <stdio.h>

/* Enough for a link's speed to show beside its latency. */
static const uint64_t PROBE_BYTES = MIB;

const char *route_reason(route way)
{
    static const char *const reasons[] = {
        [ROUTE_UNKNOWN] = "",
        [ROUTE_DIRECT] = "",
        [ROUTE_OTHER_RANK] = "they are in different ranks",
        [ROUTE_FORCED] = "staging is forced",
        [ROUTE_NO_ACCESS] = "the GPUs have no peer access",
        [ROUTE_REFUSED] = "the driver refused peer access",
        [ROUTE_UNPROBED] = "there was no room to probe the direct link",
        [ROUTE_LOSES_DATA] = "the direct link failed its probe",
        [ROUTE_SLOW] = "the direct link is slower than staging",
    };
    return reasons[way];
}

static uint8_t *entry_for(const engine *core, uint32_t reader, uint32_t owner)
{
    return &core->routes[core->partitions[reader].device_index * core->chosen.device_count +
                         core->partitions[owner].device_index];
}

static void warn_of(const engine *core, uint32_t reader, uint32_t owner, route way,
                    const char *details)
{
    log_line(LOG_WARNING, "copies from GPU %d to GPU %d go through the host: %s (%s)",
             core->partitions[owner].device->cuda_index,
             core->partitions[reader].device->cuda_index, route_reason(way), details);
}

void route_give_up(engine *core, uint32_t reader, uint32_t owner)
{
    *entry_for(core, reader, owner) = ROUTE_REFUSED;
    warn_of(core, reader, owner, ROUTE_REFUSED, error_message());
}

/* One direction of a link. */
typedef struct direction {
    uint32_t reader, owner;
    const device_info *peer;
    peer_access access;
    route way;
    char details[256];
} direction;

static cleave_status reach_peer(partition *part, void *user)
{
    direction *one = user;
    TRY(part->ops->reach_peer(part->port, one->peer, &one->access));
    snprintf(one->details, sizeof one->details, "%s", error_message());
    return CLEAVE_OK;
}

static cleave_status leave_peer(partition *part, void *user)
{
    part->ops->leave_peer(part->port, ((const direction *)user)->peer);
    return CLEAVE_OK;
}

static cleave_status measure(engine *core, const direction *one, link_figures *figures)
{
    TRY(failure_status(&core->trouble));
    TRY(link_measure(core, one->reader, one->owner, PROBE_BYTES, 1, true, figures));
    if (!figures->delivers || figures->direct.seconds <= figures->staged.seconds)
        return CLEAVE_OK;
    return link_measure(core, one->reader, one->owner, PROBE_BYTES, LINK_CAREFUL_ROUNDS, true,
                        figures);
}

static cleave_status probe(engine *core, direction *one)
{
    one->peer = core->partitions[one->owner].device;
    TRY(engine_on_one(core, one->reader, reach_peer, one));
    if (one->access == PEER_INCAPABLE || one->access == PEER_REFUSED) {
        one->way = one->access == PEER_REFUSED ? ROUTE_REFUSED : ROUTE_NO_ACCESS;
        return CLEAVE_OK;
    }
    /* Other work would spoil the timing, and might seem to hang it. */
    engine_begin_lull(core);
    link_figures figures;
    cleave_status status = measure(core, one, &figures);
    engine_end_lull(core);
    TRY(status);
    one->way = ROUTE_DIRECT;
    if (!figures.delivers) {
        one->way = ROUTE_LOSES_DATA;
        snprintf(one->details, sizeof one->details, "%s", error_message());
    } else if (figures.direct.seconds > figures.staged.seconds) {
        one->way = ROUTE_SLOW;
        snprintf(one->details, sizeof one->details, "%.1f against %.1f GB/s",
                 (double)PROBE_BYTES / figures.direct.seconds / 1e9,
                 (double)PROBE_BYTES / figures.staged.seconds / 1e9);
    }
    return CLEAVE_OK;
}

static void close_link(engine *core, direction both[2])
{
    for (int i = 0; i < 2; i++)
        if (both[i].access == PEER_ENABLED)
            engine_on_one(core, both[i].reader, leave_peer, &both[i]);
}

static cleave_status open_link(engine *core, uint32_t one, uint32_t other)
{
    direction both[2] = {{.reader = one, .owner = other}, {.reader = other, .owner = one}};
    cleave_status status = probe(core, &both[0]);
    if (status == CLEAVE_OK)
        status = probe(core, &both[1]);
    if (status != CLEAVE_OK) {
        close_link(core, both);
        /* With no room for the probe, there may still be room for the work. */
        if (status != CLEAVE_ERROR_MEMORY)
            return status;
        both[0].way = both[1].way = ROUTE_UNPROBED;
        snprintf(both[0].details, sizeof both[0].details, "%s", error_message());
    }
    const direction *worst =
        both[1].way == ROUTE_LOSES_DATA || both[0].way < ROUTE_REFUSED ? &both[1] : &both[0];
    if (worst->way >= ROUTE_REFUSED)
        warn_of(core, worst->reader, worst->owner, worst->way, worst->details);
    /* A link that loses data one way is trusted neither way. Left on, it would also carry, and
     * lose, the program's own copies. */
    bool is_broken = worst->way == ROUTE_LOSES_DATA;
    for (int i = 0; i < 2; i++)
        *entry_for(core, both[i].reader, both[i].owner) =
            (uint8_t)(is_broken ? worst->way : both[i].way);
    if (is_broken)
        close_link(core, both);
    return CLEAVE_OK;
}

cleave_status route_find(engine *core, uint32_t reader, uint32_t owner, route *way)
{
    *way = reader != owner && core->options.always_stage ? ROUTE_FORCED : ROUTE_DIRECT;
    if (!engine_owns(core, reader) || !engine_owns(core, owner))
        *way = ROUTE_OTHER_RANK;
    if (*way != ROUTE_DIRECT || !core->ops->reach_peer ||
        core->partitions[reader].device == core->partitions[owner].device)
        return CLEAVE_OK;
    if (*entry_for(core, reader, owner) == ROUTE_UNKNOWN)
        TRY(open_link(core, reader, owner));
    *way = *entry_for(core, reader, owner);
    return CLEAVE_OK;
}
