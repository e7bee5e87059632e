#include "simulator/order.h"

#include "simulator/world.h"

#include <stdlib.h>

void order_advance(vector_clock *clock, size_t queue, uint64_t tick)
{
    if (tick <= order_tick(clock, queue))
        return;
    if (queue >= clock->count)
        clock->ticks = resized(clock->ticks, queue + 1, sizeof *clock->ticks);
    while (clock->count <= queue)
        clock->ticks[clock->count++] = 0;
    clock->ticks[queue] = tick;
}

void order_join(vector_clock *clock, const vector_clock *other)
{
    for (size_t queue = other->count; queue-- > 0;)
        order_advance(clock, queue, other->ticks[queue]);
}

bool order_covers(const vector_clock *clock, const vector_clock *other)
{
    for (size_t queue = 0; queue < other->count; queue++)
        if (other->ticks[queue] > order_tick(clock, queue))
            return false;
    return true;
}

void order_clear(vector_clock *clock)
{
    free(clock->ticks);
    *clock = (vector_clock){0};
}
