// Several heat steps in one pass over a plate.
//
// A warp marches down a strip, and keeps two rows of each step in registers. Each row that it loads
// lets every step advance by one row. The strip's outer cells go wrong by one more in each step, so
// strips overlap, and warps never wait for each other.
#ifndef STENCIL_FUSED_PLATE_CUH
#define STENCIL_FUSED_PLATE_CUH

#include "laplacian.cuh"

template <int Depth, int Packs, int Ahead, int Unroll, int Mode> struct plate_pass {
    static constexpr int CELLS = Packs * PACK;
    static constexpr int MARGIN = whole_packs(Depth);
    static constexpr int WIDTH = LANES * CELLS - 2 * MARGIN;

    struct row {
        pack packs[Packs];

        __device__ real &operator[](int i)
        {
            return packs[i / PACK][i % PACK];
        }
    };

    const source &in;
    const target &out;
    const local_box free;
    const real alpha;
    const int left = blockIdx.x * WIDTH, x = left - MARGIN + threadIdx.x * CELLS;
    const stretch rows{side(in, 1), blockIdx.y, gridDim.y};
    row rates = {}, north[Depth] = {}, here[Depth] = {}, coming = {};

    // Beyond the halo any cells will do, since they reach no result.
    __device__ const real *address(int y, int p) const
    {
        int last = (side(in, 0) + Depth - 1) / PACK * PACK;
        return &in(min(x + p * PACK, last), min(y, rows.end + Depth - 1));
    }

    __device__ pack *slot(int y) const
    {
        __shared__ pack ring[8][LANES * Packs];
        return ring[y & 7];
    }

    __device__ row kept(int y) const
    {
        row cells;
        UNROLLED (int p = 0; p < Packs; p++)
            cells.packs[p] = slot(y)[threadIdx.x * Packs + p];
        return cells;
    }

    __device__ void request(int y) const
    {
        int last = (side(in, 0) + Depth - 1) / PACK * PACK;
        UNROLLED (int p = 0; p < Packs; p++)
            begin_copy(slot(y) + p * LANES + threadIdx.x,
                       &in(min(left - MARGIN + int(p * LANES + threadIdx.x) * PACK, last),
                           min(y, rows.end + Depth - 1)));
        close_copies();
    }

    __device__ void read(int y)
    {
        if (Mode & 1)
            return request(y + Ahead - 1);
        UNROLLED (int p = 0; p < Packs; p++)
            coming.packs[p] = load(address(y, p));
        if (Ahead)
            prefetch(address(y + Ahead, 0));
    }

    __device__ void write(int y, const row &cells) const
    {
        int end = y >= rows.first ? min(left + WIDTH, side(in, 0)) : 0;
        UNROLLED (int p = 0; p < Packs; p++) {
            int first = Mode & 4 ? left - MARGIN + (p * LANES + threadIdx.x) * PACK : x + p * PACK;
            store_some(&out(first, y), cells.packs[p], first >= left ? end - first : 0);
        }
    }

    __device__ row step(int level, row &south, bool is_free)
    {
        row &centre = here[level], next;
        real west = from_west(centre[CELLS - 1]), east = from_east(centre[0]);
        UNROLLED (int i = 0; i < CELLS; i++) {
            real along_x = (i > 0 ? centre[i - 1] : west) + (i + 1 < CELLS ? centre[i + 1] : east);
            next[i] = fma(is_free ? rates[i] : 0,
                          five_point(centre[i], along_x, north[level][i] + south[i]), centre[i]);
        }
        north[level] = centre;
        centre = south;
        return next;
    }

    template <bool AllFree> __device__ void take(int y)
    {
        row south = coming;
        if (Mode & 1) {
            await_copies_but<Ahead - 1>();
            __syncwarp();
            south = kept(y);
        }
        if (Mode & 2) {
            here[0] = kept(y - 1);
            north[0] = kept(y - 2);
        }
        UNROLLED (int level = 0; level < Depth; level++) {
            south = step(level, south, AllFree || free.has(1, y - level - 1));
            if (level == 0)
                read(y + 1);
        }
        write(y - Depth, south);
    }

    __device__ void run()
    {
        if (rows.first >= rows.end)
            return;
        UNROLLED (int i = 0; i < CELLS; i++)
            rates[i] = free.has(0, x + i) ? alpha : 0;
        const int end = rows.end + Depth, last_clear = min(end, free.high[1] + 1) - Unroll;
        int y = rows.first - Depth;
        if (Mode & 1)
            UNROLLED (int k = 0; k < Ahead; k++)
                request(y + k);
        else
            read(y);
#pragma unroll 1
        while (y < end) {
            if (y - Depth >= free.low[1])
#pragma unroll 1
                while (y <= last_clear) {
                    UNROLLED (int turn = 0; turn < Unroll; turn++)
                        take<true>(y++);
                }
            if (y < end)
                take<false>(y++);
        }
    }
};

#endif
