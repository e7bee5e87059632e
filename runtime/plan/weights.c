#include "plan/weights.h"

void shares_cut(const partition_shares *shares, uint64_t total, uint64_t *cuts)
{
    __extension__ typedef unsigned __int128 wide;
    wide sum = 0;
    for (uint32_t p = 0; p < shares->count; p++)
        sum += shares->weights[p];
    wide before = 0;
    cuts[0] = 0;
    for (uint32_t p = 0; p < shares->count; p++) {
        before += shares->weights[p];
        cuts[p + 1] = sum ? (uint64_t)((before * total + sum / 2) / sum) : total;
    }
}
