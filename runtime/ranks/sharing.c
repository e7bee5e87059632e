#include "ranks/sharing.h"

#include <stdbool.h>
#include <string.h>

/* Or -1. */
static int position_in(const gpu_offer *offer, uint32_t node, uint64_t gpu)
{
    for (uint32_t i = 0; offer->node == node && i < offer->count; i++)
        if (offer->gpus[i] == gpu)
            return (int)i;
    return -1;
}

uint32_t sharing_takers(const gpu_offer *offers, uint32_t rank_count, const uint64_t *taken,
                        uint32_t rank, uint32_t index)
{
    uint32_t takers = 0;
    for (uint32_t other = 0; other < rank_count; other++) {
        int at = position_in(&offers[other], offers[rank].node, offers[rank].gpus[index]);
        takers += at >= 0 && taken[other] >> at & 1;
    }
    return takers;
}

/* Itself, and the ranks still to choose that see one of its GPUs. */
static uint32_t count_rivals(const gpu_offer *offers, uint32_t rank_count, const uint64_t *taken,
                             uint32_t rank)
{
    uint32_t rivals = 0;
    for (uint32_t other = 0; other < rank_count; other++) {
        bool is_rival = false;
        for (uint32_t i = 0; !taken[other] && !is_rival && i < offers[rank].count; i++)
            is_rival = position_in(&offers[other], offers[rank].node, offers[rank].gpus[i]) >= 0;
        rivals += is_rival;
    }
    return rivals;
}

static uint64_t choose(const gpu_offer *offers, uint32_t rank_count, const uint64_t *taken,
                       uint32_t rank)
{
    const uint32_t count = offers[rank].count;
    uint32_t takers[MOST_OFFERED_GPUS], unclaimed = 0, quietest = 0;
    for (uint32_t i = 0; i < count; i++) {
        takers[i] = sharing_takers(offers, rank_count, taken, rank, i);
        unclaimed += takers[i] == 0;
        quietest = takers[i] < takers[quietest] ? i : quietest;
    }
    const uint32_t rivals = count_rivals(offers, rank_count, taken, rank);
    uint64_t chosen = (uint64_t)1 << quietest;
    for (uint32_t i = 0, found = 0; i < count && found * rivals < unclaimed; i++) {
        chosen |= (uint64_t)(takers[i] == 0) << i;
        found += takers[i] == 0;
    }
    return chosen;
}

/* Those that see fewest choose first. */
void sharing_deal(const gpu_offer *offers, uint32_t rank_count, uint64_t *taken)
{
    memset(taken, 0, rank_count * sizeof *taken);
    for (uint32_t seen = 1; seen <= MOST_OFFERED_GPUS; seen++)
        for (uint32_t rank = 0; rank < rank_count; rank++)
            if (offers[rank].count == seen)
                taken[rank] = choose(offers, rank_count, taken, rank);
}
