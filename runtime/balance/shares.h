/* Shares as fractions of the whole, and the limits on them. */
#ifndef BALANCE_SHARES_H
#define BALANCE_SHARES_H

#include <stdint.h>

/* Shares that add up to 1, as nearly in the ratios of `wanted` as the caps allow. The caps of those
 * that want anything must add up to at least 1. `shares` may be `wanted`. */
void shares_fit(uint32_t count, const double *wanted, const double *caps, double *shares);

/* Lowers the caps so that each partition's part of `bytes` fits in its room. Where all the rooms
 * together are too small, it lowers them to shares by room. */
void shares_cap_by_room(uint32_t count, const double *rooms, double bytes, double *caps);

/* The part of the data that changes hands, where partitions hold slabs in their order. */
double shares_moved(uint32_t count, const double *from, const double *to);

/* Integers, so that every process would cut alike. One share must be positive. */
void shares_to_weights(uint32_t count, const double *shares, uint64_t *weights);

#endif
