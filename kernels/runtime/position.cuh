// Where one unit of a strided item lies.
#pragma once

#include "transfer.h"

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
