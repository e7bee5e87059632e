// Several heat steps in one pass over a cube.
//
// A block marches along z, and keeps two planes of each step in registers. A warp has a few whole
// rows of them, so neighbours along x come by shuffles, and only its first and last rows go through
// shared memory. The outer cells go wrong by one more in each step, so blocks overlap.
#ifndef STENCIL_FUSED_CUBE_CUH
#define STENCIL_FUSED_CUBE_CUH

#include "laplacian.cuh"
#include "march.cuh"

template <int Points, int Depth, int Rows, int Warps> struct cube_pass {
    static constexpr int MARGIN = whole_packs(Depth);
    static constexpr int WIDTH = LANES * PACK - 2 * MARGIN, HEIGHT = Warps * Rows - 2 * Depth;
    static constexpr int SETS = CUBE_SEAM_SETS(Points, Depth);
    // The other stages hold the three planes of the first step.
    static constexpr int AHEAD = CUBE_STAGES - 3;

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

    struct stage {
        pack rows[Warps * Rows][LANES];
    };

    struct shared_memory {
        stage stages[CUBE_STAGES];
        seams sets[2][SETS];
    };

    static_assert(sizeof(shared_memory) == CUBE_SHARED_BYTES(Points, Depth, Rows, Warps));

    const source &in;
    const target &out;
    const local_box free;
    const real alpha;
    const int left = blockIdx.x * WIDTH, top = blockIdx.y * HEIGHT, own_row = threadIdx.y * Rows;
    const int x = left - MARGIN + threadIdx.x * PACK, y = top - Depth + own_row;
    const stretch planes{side(in, 2), blockIdx.z, gridDim.z};
    const int end = planes.end + Depth;

    const real *from = &in(x, y, planes.first - Depth);
    real *to = &out(x, y, planes.first - 2 * Depth);
    const int count = x >= left ? min(left + WIDTH, side(in, 0)) - x : 0; // of the cells to store
    unsigned rows_to_read = 0, rows_to_write = 0;                         // a bit for each
    int newest = 0;                                                       // of the stages
    pack rates = {};
    plane below[Depth] = {}, here[Depth] = {};

    __device__ static shared_memory &shared()
    {
        extern __shared__ pack shared_packs[];
        return *reinterpret_cast<shared_memory *>(shared_packs);
    }

    // Counted in planes from the newest that has come.
    __device__ stage &stage_at(int offset) const
    {
        int at = newest + offset;
        at += offset > 0 && at >= CUBE_STAGES ? -CUBE_STAGES
              : offset < 0 && at < 0          ? CUBE_STAGES
                                              : 0;
        return shared().stages[at];
    }

    __device__ plane staged(int offset) const
    {
        plane cells;
        UNROLLED (int r = 0; r < Rows; r++)
            cells.rows[r] = stage_at(offset).rows[own_row + r][threadIdx.x];
        return cells;
    }

    // Cells beyond the halo are left as they are, since they reach no result.
    __device__ void request(int z, int offset)
    {
        const unsigned rows = z + offset < end ? rows_to_read : 0;
        UNROLLED (int r = 0; r < Rows; r++)
            begin_copy_if(rows & 1 << r, &stage_at(offset).rows[own_row + r][threadIdx.x],
                          from + r * in.row);
        close_copies();
        from += in.plane;
    }

    __device__ void write(int z, const plane &cells)
    {
        const unsigned rows = z >= planes.first ? rows_to_write : 0;
        const unsigned whole_rows = count >= PACK ? rows : 0;
        UNROLLED (int r = 0; r < Rows; r++)
            store_if(whole_rows & 1 << r, to + r * out.row, cells.rows[r]);
        if (rows != whole_rows)
            UNROLLED (int r = 0; r < Rows; r++)
                store_some(to + r * out.row, cells.rows[r], rows & 1 << r ? count : 0);
        to += out.plane;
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

    __device__ plane laplacian_at(int level, const plane &above, int z) const
    {
        if (Points == 27)
            return with_corners(below[level], here[level], above, shared().sets[z & 1][level]);
        if (level == 0) {
            const stage &centre = stage_at(-1);
            return by_faces(below[0], here[0], above, centre.rows[max(own_row - 1, 0)][threadIdx.x],
                            centre.rows[min(own_row + Rows, Warps * Rows - 1)][threadIdx.x]);
        }
        const seams &given = shared().sets[z & 1][level - 1];
        pack north = given.north(), south = given.south();
        shared().sets[~z & 1][level - 1].give(above);
        return by_faces(below[level], here[level], above, north, south);
    }

    // In a clear plane no step meets a row that is held still.
    template <bool IsClear> __device__ void take(int z)
    {
        request(z, AHEAD);
        await_copies_but<AHEAD>();
        plane above = staged(0);
        // Reading these again leaves their registers to the later steps.
        here[0] = staged(-1);
        below[0] = staged(-2);
        UNROLLED (int level = 0; level < Depth; level++) {
            plane laplacian = laplacian_at(level, above, z);
            below[level] = here[level];
            here[level] = above;
            UNROLLED (int r = 0; r < Rows; r++) {
                bool is_free = IsClear || (free.has(1, y + r) && free.has(2, z - level - 1));
                UNROLLED (int i = 0; i < PACK; i++)
                    above.rows[r][i] =
                        fma(is_free ? rates[i] : 0, laplacian.rows[r][i], below[level].rows[r][i]);
            }
        }
        newest = newest + 1 < CUBE_STAGES ? newest + 1 : 0;
        write(z - Depth, above);
        if (Points == 7)
            __syncthreads();
    }

    __device__ void run()
    {
        if (planes.first >= planes.end)
            return;
        UNROLLED (int i = 0; i < PACK; i++)
            rates[i] = free.has(0, x + i) ? alpha : 0;
        UNROLLED (int r = 0; r < Rows; r++) {
            rows_to_read |= (x < side(in, 0) + Depth && y + r < side(in, 1) + Depth) << r;
            rows_to_write |= (count > 0 && y + r >= top && y + r < min(top + HEIGHT, side(in, 1)))
                             << r;
        }
        UNROLLED (int offset = 0; offset < AHEAD; offset++)
            request(planes.first - Depth, offset);
        const bool rows_are_free = free.covers(1, top - Depth, top + HEIGHT + Depth);
        march(*this, planes.first - Depth, end, rows_are_free ? free.low[2] + Depth : end,
              min(end, free.high[2] + 1));
    }
};

#endif
