// Several heat steps in one pass over a plate.
//
// A warp marches down a strip, and keeps two rows of each step in registers. Each row that it loads
// lets every step advance by one row. The strip's outer cells go wrong by one more in each step, so
// strips overlap, and warps never wait for each other.
#ifndef STENCIL_FUSED_PLATE_CUH
#define STENCIL_FUSED_PLATE_CUH

#include "laplacian.cuh"
#include "march.cuh"

template <int Depth, bool ByDiagonals> struct plate_pass {
    static constexpr int ROWS_AHEAD = 3; // of the loads, that are asked into the cache
    static constexpr int CELLS = PLATE_PACKS * PACK;
    static constexpr int MARGIN = whole_packs(Depth);
    static constexpr int WIDTH = LANES * CELLS - 2 * MARGIN;

    struct row {
        pack packs[PLATE_PACKS];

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
    const int last_row = side(in, 1) + Depth - 1;

    // Beyond the halo any cells will do, since they reach no result.
    const real *from = &in(x < side(in, 0) + Depth ? x : -MARGIN, rows.first - Depth);
    real *to = &out(x, rows.first - 2 * Depth);
    int counts[PLATE_PACKS] = {}; // of the cells to store
    row rates = {}, here[Depth] = {}, coming = {};
    // The row before, or by diagonals each cell's south and east in that row.
    row behind[Depth] = {};

    __device__ void read()
    {
        UNROLLED (int p = 0; p < PLATE_PACKS; p++)
            coming.packs[p] = load(from + p * PACK);
    }

    __device__ row step(int level, row &south, bool is_free)
    {
        row &centre = here[level], &before = behind[level], next, diagonals;
        const real west = from_west((ByDiagonals ? before : centre)[CELLS - 1]);
        const real east = from_east(centre[0]);
        UNROLLED (int i = 0; i < CELLS; i++) {
            const real on_east = i + 1 < CELLS ? centre[i + 1] : east;
            const real on_west = i > 0 ? (ByDiagonals ? before : centre)[i - 1] : west;
            diagonals[i] = south[i] + on_east;
            const real laplacian =
                ByDiagonals ? five_point_by_diagonals(centre[i], on_west, diagonals[i])
                            : five_point(centre[i], on_west + on_east, before[i] + south[i]);
            next[i] = fma(is_free ? rates[i] : 0, laplacian, centre[i]);
        }
        before = ByDiagonals ? diagonals : centre;
        centre = south;
        return next;
    }

    // A clear row is far from the tile's end, and no step meets a row that is held still.
    template <bool IsClear> __device__ void take(int y)
    {
        row south = coming;
        UNROLLED (int level = 0; level < Depth; level++) {
            south = step(level, south, IsClear || free.has(1, y - level - 1));
            if (level > 0)
                continue;
            from += IsClear || y < last_row ? in.row : 0;
            read();
            if (IsClear)
                prefetch(from + ROWS_AHEAD * in.row);
        }
        UNROLLED (int p = 0; p < PLATE_PACKS; p++)
            store_some(to + p * PACK, south.packs[p], y - Depth >= rows.first ? counts[p] : 0);
        to += out.row;
    }

    __device__ void run()
    {
        if (rows.first >= rows.end)
            return;
        UNROLLED (int i = 0; i < CELLS; i++)
            rates[i] = free.has(0, x + i) ? alpha : 0;
        UNROLLED (int p = 0; p < PLATE_PACKS; p++)
            if (int first = x + p * PACK; first >= left)
                counts[p] = min(left + WIDTH, side(in, 0)) - first;
        const int end = rows.end + Depth;
        read();
        march(*this, rows.first - Depth, end, free.low[1] + Depth,
              min(min(end, free.high[1] + 1), last_row - ROWS_AHEAD));
    }
};

#endif
