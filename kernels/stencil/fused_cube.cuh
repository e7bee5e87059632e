// Several heat steps in one pass over a cube.
//
// A block marches along z, and keeps two planes of each step in registers. A warp has a few whole
// rows of them, so neighbours along x come by shuffles, and only its first and last rows go through
// shared memory. The outer cells go wrong by one more in each step, so blocks overlap.
#ifndef STENCIL_FUSED_CUBE_CUH
#define STENCIL_FUSED_CUBE_CUH

#include "laplacian.cuh"

template <int Depth, int Rows, int Warps, bool HasCorners, int Ahead, int Unroll, int Mode>
struct cube_pass {
    static constexpr int MARGIN = whole_packs(Depth);
    static constexpr int WIDTH = LANES * PACK - 2 * MARGIN, HEIGHT = Warps * Rows - 2 * Depth;
    static_assert(Rows * PACK <= 32, "a thread has a bit for each of its cells");

    struct plane {
        pack rows[Rows];
    };

    // The first and last rows of each warp. Two sets take turns, which saves a barrier.
    struct seams {
        pack first[Warps][LANES], last[Warps][LANES];

        __device__ void give(const plane &cells)
        {
            first[threadIdx.y][threadIdx.x] = cells.rows[0];
            last[threadIdx.y][threadIdx.x] = cells.rows[Rows - 1];
        }

        __device__ pack north() const
        {
            return last[(threadIdx.y + Warps - 1) % Warps][threadIdx.x];
        }

        __device__ pack south() const
        {
            return first[(threadIdx.y + 1) % Warps][threadIdx.x];
        }
    };

    const source &in;
    const target &out;
    const local_box free;
    const real alpha;
    const int left = blockIdx.x * WIDTH, top = blockIdx.y * HEIGHT;
    const int x = left - MARGIN + threadIdx.x * PACK, y = top - Depth + threadIdx.y * Rows;
    const stretch planes{side(in, 2), blockIdx.z, gridDim.z};
    pack rates = {};
    plane below[Depth] = {}, here[Depth] = {}, coming = {};

    static constexpr int STAGES = Mode ? Ahead + 1 + Mode : 0,
                         SETS = Mode && !HasCorners ? Depth - 1 : Depth;
    struct stage {
        pack rows[Warps * Rows][LANES];
    };
    static constexpr int SHARED = STAGES * sizeof(stage) + 2 * SETS * sizeof(seams);
    int newest = 0;

    __device__ stage &slot(int offset) const
    {
        extern __shared__ pack shared_packs[];
        int at = newest + offset;
        at += offset > 0 && at >= STAGES ? -STAGES : offset < 0 && at < 0 ? STAGES : 0;
        return reinterpret_cast<stage *>(reinterpret_cast<seams *>(shared_packs) + 2 * SETS)[at];
    }

    __device__ plane kept(int offset) const
    {
        plane cells;
        UNROLLED (int r = 0; r < Rows; r++)
            cells.rows[r] = slot(offset).rows[threadIdx.y * Rows + r][threadIdx.x];
        return cells;
    }

    __device__ void request(int z, int offset) const
    {
        const int last_row = side(in, 1) + Depth - 1;
        const real *first = &in(min(x, (side(in, 0) + Depth - 1) / PACK * PACK), min(y, last_row),
                                min(z + offset, planes.end + Depth - 1));
        UNROLLED (int r = 0; r < Rows; r++) {
            begin_copy(&slot(offset).rows[threadIdx.y * Rows + r][threadIdx.x], first);
            if (y + r < last_row)
                first += in.row;
        }
        close_copies();
    }

    // Cells beyond the halo reach no result.
    __device__ void read(int z)
    {
        const int last_row = side(in, 1) + Depth - 1;
        const real *first = &in(min(x, (side(in, 0) + Depth - 1) / PACK * PACK), min(y, last_row),
                                min(z, planes.end + Depth - 1));
        UNROLLED (int r = 0; r < Rows; r++) {
            coming.rows[r] = load(first);
            if (y + r < last_row)
                first += in.row;
        }
        if (Ahead && threadIdx.x < 5 * Rows)
            prefetch(&in(min(left - MARGIN + min(threadIdx.x % 5 * 8, 31) * PACK, side(in, 0)),
                         min(y + int(threadIdx.x / 5), side(in, 1)),
                         min(z + Ahead, planes.end + Depth - 1)));
    }

    __device__ void write(int z, const plane &cells) const
    {
        int count = x >= left && z >= planes.first ? min(left + WIDTH, side(in, 0)) - x : 0;
        real *first = &out(x, y, z);
        UNROLLED (int r = 0; r < Rows; r++, first += out.row)
            store_some(first, cells.rows[r],
                       y + r >= top && y + r < min(top + HEIGHT, side(in, 1)) ? count : 0);
    }

    __device__ static plane by_faces(const plane &below, const plane &here, const plane &above,
                                     pack north_row, pack south_row)
    {
        plane sums;
        UNROLLED (int r = 0; r < Rows; r++) {
            const pack &row = here.rows[r];
            pack north = r > 0 ? here.rows[r - 1] : north_row;
            pack south = r + 1 < Rows ? here.rows[r + 1] : south_row;
            real west = from_west(row[PACK - 1]), east = from_east(row[0]);
            UNROLLED (int i = 0; i < PACK; i++)
                sums.rows[r][i] = seven_point(
                    row[i], (i > 0 ? row[i - 1] : west) + (i + 1 < PACK ? row[i + 1] : east),
                    north[i] + south[i], below.rows[r][i] + above.rows[r][i]);
        }
        return sums;
    }

    __device__ static column_sums shuffled(column_sums sums, real (*shuffle)(real))
    {
        sums.beside = shuffle(sums.beside);
        sums.diagonal = shuffle(sums.diagonal);
        return sums;
    }

    // The neighbours need the plane that has only just come, so each step has a barrier.
    __device__ static plane with_corners(const plane &below, const plane &here, const plane &above,
                                         seams &shared)
    {
        plane sums, beside;
        UNROLLED (int r = 0; r < Rows; r++) {
            column_sums columns[PACK + 2];
            UNROLLED (int i = 0; i < PACK; i++)
                columns[i + 1] = column_sums(here.rows[r][i], below.rows[r][i] + above.rows[r][i]);
            columns[0] = shuffled(columns[PACK], from_west);
            columns[PACK + 1] = shuffled(columns[1], from_east);
            UNROLLED (int i = 0; i < PACK; i++) {
                row_sums row(columns[i], columns[i + 1], columns[i + 2]);
                sums.rows[r][i] = row.own;
                beside.rows[r][i] = row.beside;
            }
        }
        shared.give(beside);
        __syncthreads();
        UNROLLED (int r = 0; r < Rows; r++) {
            pack north = r > 0 ? beside.rows[r - 1] : shared.north();
            pack south = r + 1 < Rows ? beside.rows[r + 1] : shared.south();
            UNROLLED (int i = 0; i < PACK; i++)
                sums.rows[r][i] = twenty_seven_point(north[i], sums.rows[r][i], south[i]);
        }
        return sums;
    }

    template <bool AllFree> __device__ void take(int z)
    {
        extern __shared__ pack shared_packs[];
        seams *sets = reinterpret_cast<seams *>(shared_packs);
        seams *now = sets + (z & 1) * SETS - (Depth - SETS),
              *then = sets + (~z & 1) * SETS - (Depth - SETS);
        plane above = coming;
        if (Mode) {
            request(z, Ahead);
            await_copies_but<Ahead>();
            above = kept(0);
        }
        if (Mode == 2) {
            here[0] = kept(-1);
            below[0] = kept(-2);
        }
        UNROLLED (int level = 0; level < Depth; level++) {
            plane laplacian;
            if (HasCorners) {
                laplacian = with_corners(below[level], here[level], above, now[level]);
            } else if (Mode && level == 0) {
                laplacian = by_faces(
                    below[0], here[0], above,
                    slot(-1).rows[max(int(threadIdx.y * Rows) - 1, 0)][threadIdx.x],
                    slot(-1).rows[min((threadIdx.y + 1) * Rows, Warps * Rows - 1)][threadIdx.x]);
            } else {
                pack north = now[level].north(), south = now[level].south();
                then[level].give(above);
                laplacian = by_faces(below[level], here[level], above, north, south);
            }
            below[level] = here[level];
            here[level] = above;
            UNROLLED (int r = 0; r < Rows; r++) {
                bool is_free = AllFree || (free.has(1, y + r) && free.has(2, z - level - 1));
                UNROLLED (int i = 0; i < PACK; i++)
                    above.rows[r][i] =
                        fma(is_free ? rates[i] : 0, laplacian.rows[r][i], below[level].rows[r][i]);
            }
            if (level == 0 && !Mode)
                read(z + 1);
        }
        newest = newest + 1 < STAGES ? newest + 1 : 0;
        write(z - Depth, above);
        if (!HasCorners)
            __syncthreads();
    }

    __device__ void run()
    {
        if (planes.first >= planes.end)
            return;
        UNROLLED (int i = 0; i < PACK; i++)
            rates[i] = free.has(0, x + i) ? alpha : 0;
        const bool rows_are_free = free.covers(1, top - Depth, top + HEIGHT + Depth);
        const int end = planes.end + Depth, last_clear = min(end, free.high[2] + 1) - Unroll;
        int z = planes.first - Depth;
        if (Mode)
            UNROLLED (int k = 0; k < Ahead; k++)
                request(z, k);
        else
            read(z);
#pragma unroll 1
        while (z < end) {
            if (rows_are_free && z - Depth >= free.low[2])
#pragma unroll 1
                while (z <= last_clear) {
                    UNROLLED (int turn = 0; turn < Unroll; turn++)
                        take<true>(z++);
                }
            if (z < end)
                take<false>(z++);
        }
    }
};

#endif
