/* Which ranks take which GPUs. It is pure, so every rank works out the same. */
#ifndef RANKS_SHARING_H
#define RANKS_SHARING_H

#include <stddef.h>
#include <stdint.h>

enum {
    MOST_OFFERED_GPUS = 64
};

/* The GPUs that a rank's selector chose among those that it sees, in their order. */
typedef struct gpu_offer {
    uint32_t node, count;
    uint64_t gpus[MOST_OFFERED_GPUS]; /* the same number for the same GPU, in any process */
} gpu_offer;

/* Gives each rank a bit for each GPU of its offer that it takes. Ranks that see the same GPUs get
 * runs of them, as even as can be. They share one only if there are too few. */
void sharing_deal(const gpu_offer *offers, uint32_t rank_count, uint64_t *taken);

/* How many ranks took this GPU of that rank's offer. */
uint32_t sharing_takers(const gpu_offer *offers, uint32_t rank_count, const uint64_t *taken,
                        uint32_t rank, uint32_t index);

#endif
