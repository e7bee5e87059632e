/* How bytes get from one partition to another. A link between two GPUs is opened when they first
 * exchange data, and used only if it has passed a probe. */
#ifndef EXEC_ROUTES_H
#define EXEC_ROUTES_H

#include "exec/engine.h"

typedef enum route {
    ROUTE_UNKNOWN,
    ROUTE_DIRECT,
    /* The rest are staged. */
    ROUTE_OTHER_RANK,
    ROUTE_FORCED,
    ROUTE_NO_ACCESS,
    ROUTE_REFUSED,
    ROUTE_UNPROBED,
    ROUTE_LOSES_DATA,
    ROUTE_SLOW,
} route;

cleave_status route_find(engine *core, uint32_t reader, uint32_t owner, route *way);

/* From now on that pair of devices is staged, with this thread's message as the reason. */
void route_give_up(engine *core, uint32_t reader, uint32_t owner);

/* Such as "the GPUs have no peer access". Empty for a direct one. */
const char *route_reason(route way);

#endif
