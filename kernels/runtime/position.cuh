// How a block finds its item in a batch, and where the item's units lie.
#pragma once

#include "transfer.h"

// Calls `work(item, first_block)`, with the first of the blocks that share the item.
template <typename Work> __device__ void with_own_item(const transfer_batch &batch, Work work)
{
    uint32_t index = 0;
    uint32_t first_block = 0;
    while (blockIdx.x >= batch.items[index].end_block)
        first_block = batch.items[index++].end_block;
    work(batch.items[index], first_block);
}

struct position {
    uint64_t in_run;
    uint64_t index[3];

    __device__ position(const transfer_item &item, uint64_t unit) : in_run(unit), index{0, 0, 0}
    {
        if (unit < item.run_units)
            return;
        uint64_t run = unit / item.run_units;
        in_run = unit - run * item.run_units;
        uint64_t outer = run / item.count[0];
        index[0] = run - outer * item.count[0];
        index[2] = outer / item.count[1];
        index[1] = outer - index[2] * item.count[1];
    }

    template <typename Unit> __device__ Unit *in(uint64_t start, const int64_t *stride) const
    {
        uint64_t run = start + index[0] * stride[0] + index[1] * stride[1] + index[2] * stride[2];
        return reinterpret_cast<Unit *>(run) + in_run;
    }
};
