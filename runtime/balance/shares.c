#include "balance/shares.h"

#include "plan/weights.h"

#include <cleave/context.h>

#include <math.h>

static double largest_of(uint32_t count, const double *values)
{
    double largest = 0;
    for (uint32_t p = 0; p < count; p++)
        largest = fmax(largest, values[p]);
    return largest;
}

void shares_fit(uint32_t count, const double *wanted, const double *caps, double *shares)
{
    /* Each round finds more that are at their caps, and deals the rest among the others. */
    double largest = largest_of(count, wanted);
    double scale = 0;
    for (uint32_t round = 0; round <= count; round++) {
        double left = 1;
        double claims = 0;
        for (uint32_t p = 0; p < count; p++) {
            if (wanted[p] / largest * scale >= caps[p])
                left -= caps[p];
            else
                claims += wanted[p] / largest;
        }
        if (claims == 0 || left / claims <= scale)
            break;
        scale = left / claims;
    }
    for (uint32_t p = 0; p < count; p++)
        shares[p] = fmin(wanted[p] / largest * scale, caps[p]);
}

void shares_cap_by_room(uint32_t count, const double *rooms, double bytes, double *caps)
{
    double by_room[CLEAVE_MAX_PARTITIONS];
    shares_fit(count, rooms, caps, by_room);
    for (uint32_t p = 0; bytes > 0 && p < count; p++)
        caps[p] = fmin(caps[p], fmax(rooms[p] / bytes, by_room[p]));
}

double shares_moved(uint32_t count, const double *from, const double *to)
{
    double kept = 0;
    double old_start = 0;
    double new_start = 0;
    for (uint32_t p = 0; p < count; p++) {
        kept += fmax(fmin(old_start + from[p], new_start + to[p]) - fmax(old_start, new_start), 0);
        old_start += from[p];
        new_start += to[p];
    }
    return fmax(1 - kept, 0);
}

void shares_to_weights(uint32_t count, const double *shares, uint64_t *weights)
{
    double largest = largest_of(count, shares);
    for (uint32_t p = 0; p < count; p++)
        weights[p] = (uint64_t)llround(shares[p] / largest * (double)LARGEST_WEIGHT);
}
