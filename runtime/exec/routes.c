/* How bytes get from one device to another. */
#include "exec/engine.h"

#include "base/log.h"

enum {
    ROUTE_UNKNOWN,
    ROUTE_DIRECT,
    ROUTE_STAGED
};

typedef struct peer_errand {
    const device_info *peer;
    bool reached;
} peer_errand;

static cleave_status reach_peer(partition *part, void *user)
{
    peer_errand *errand = user;
    return part->ops->reach_peer(part->port, errand->peer, &errand->reached);
}

static uint8_t *route_between(const engine *core, const partition *to, const partition *from)
{
    return &core->routes[to->device_index * core->chosen.device_count + from->device_index];
}

void engine_give_up_route(engine *core, uint32_t reader, uint32_t owner)
{
    const partition *to = &core->partitions[reader];
    const partition *from = &core->partitions[owner];
    *route_between(core, to, from) = ROUTE_STAGED;
    log_line(LOG_WARNING, "GPU %d cannot read GPU %d directly, so copies go by the host: %s",
             to->device->cuda_index, from->device->cuda_index, error_message());
}

cleave_status engine_route(engine *core, uint32_t reader, uint32_t owner, bool *direct)
{
    const partition *to = &core->partitions[reader];
    const partition *from = &core->partitions[owner];
    *direct = reader == owner || !core->options.always_stage;
    if (!*direct || to->device == from->device)
        return CLEAVE_OK;
    uint8_t *route = route_between(core, to, from);
    if (*route == ROUTE_UNKNOWN) {
        peer_errand errand = {.peer = from->device};
        TRY(engine_on_partitions(core, reader, reader + 1, reach_peer, &errand));
        *route = errand.reached ? ROUTE_DIRECT : ROUTE_STAGED;
    }
    *direct = *route == ROUTE_DIRECT;
    return CLEAVE_OK;
}
