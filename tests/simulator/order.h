/* Vector clocks. Work is numbered from 1 on each queue, and a clock names, for each queue, the last
 * work that comes before some point. Zero is the clock that nothing comes before. */
#ifndef TESTS_SIMULATOR_ORDER_H
#define TESTS_SIMULATOR_ORDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct vector_clock {
    uint64_t *ticks;
    size_t count;
} vector_clock;

static inline uint64_t order_tick(const vector_clock *clock, size_t queue)
{
    return queue < clock->count ? clock->ticks[queue] : 0;
}

/* Neither moves a clock backward. */
void order_advance(vector_clock *clock, size_t queue, uint64_t tick);
void order_join(vector_clock *clock, const vector_clock *other);

bool order_covers(const vector_clock *clock, const vector_clock *other);
void order_clear(vector_clock *clock);

#endif
