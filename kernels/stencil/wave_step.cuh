// One leapfrog step of the wave equation, of eighth order in space.
//
// A thread marches along z. A plane's neighbours in x and y are summed as it arrives, when other
// threads are loading them too and the caches have them. Its sum then waits for four more planes.
#ifndef STENCIL_WAVE_STEP_CUH
#define STENCIL_WAVE_STEP_CUH

#include "pack.cuh"

// Of the second derivative, for a cell that far away.
constexpr __device__ real weight(int distance)
{
    return real(distance == 0   ? -205.0 / 72
                : distance == 1 ? 8.0 / 5
                : distance == 2 ? -1.0 / 5
                : distance == 3 ? 8.0 / 315
                                : -1.0 / 560);
}

template <int Rows, int Ahead, bool InStep> struct wave_sweep {
    struct plane {
        pack rows[Rows];
    };

    const source &now;
    const target &other; // the step before, which becomes the step after
    const source &courant;
    const wave_step_terms &terms;
    const int x = (blockIdx.x * blockDim.x + threadIdx.x) * PACK;
    const int y = (blockIdx.y * blockDim.y + threadIdx.y) * Rows;
    const stretch planes{side(now, 2), blockIdx.z, gridDim.z};

    // Rows past the tile's end give no result, so any cells will do for them.
    __device__ int row_within(int r, int halo) const
    {
        return min(y + r, side(now, 1) + halo - 1);
    }

    __device__ plane read(int z) const
    {
        plane cells;
        UNROLLED (int r = 0; r < Rows; r++)
            cells.rows[r] = load(&now(x, row_within(r, WAVE_REACH), z));
        return cells;
    }

    __device__ plane read_own(const cleave_view &view, int z) const
    {
        plane cells;
        UNROLLED (int r = 0; r < Rows; r++)
            cells.rows[r] = load_some(&source(view)(x, row_within(r, 0), z), side(now, 0) - x);
        return cells;
    }

    __device__ plane sum_in_plane(const plane &own, int z) const
    {
        constexpr int BESIDE = WAVE_REACH / PACK;
        pack column[Rows + 2 * WAVE_REACH];
        UNROLLED (int r = -WAVE_REACH; r < Rows + WAVE_REACH; r++)
            column[r + WAVE_REACH] =
                r >= 0 && r < Rows ? own.rows[r] : load(&now(x, row_within(r, WAVE_REACH), z));
        plane sums;
        UNROLLED (int r = 0; r < Rows; r++) {
            pack row[2 * BESIDE + 1];
            UNROLLED (int p = -BESIDE; p <= BESIDE; p++)
                row[p + BESIDE] =
                    p ? load(&now(x + p * PACK, row_within(r, WAVE_REACH), z)) : own.rows[r];
            auto in_row = [&](int i) {
                return row[(i + WAVE_REACH) / PACK][(i + WAVE_REACH) % PACK];
            };
            UNROLLED (int i = 0; i < PACK; i++) {
                real sum = 3 * weight(0) * in_row(i);
                UNROLLED (int far = 1; far <= WAVE_REACH; far++)
                    sum =
                        fma(weight(far),
                            (in_row(i - far) + in_row(i + far)) +
                                (column[r + WAVE_REACH - far][i] + column[r + WAVE_REACH + far][i]),
                            sum);
                sums.rows[r][i] = sum;
            }
        }
        return sums;
    }

    __device__ static void add(plane &sums, real factor, const plane &cells)
    {
        UNROLLED (int r = 0; r < Rows; r++)
            UNROLLED (int i = 0; i < PACK; i++)
                sums.rows[r][i] = fma(factor, cells.rows[r][i], sums.rows[r][i]);
    }

    __device__ float damping(int axis, int cell) const
    {
        cell += static_cast<int>(now.origin[axis]);
        float depth = max(max(terms.calm.low[axis] - cell, cell + 1 - terms.calm.high[axis]), 0);
        return terms.damping * depth * depth;
    }

    __device__ bool is_source(int axis, int cell) const
    {
        return cell + static_cast<int>(now.origin[axis]) == terms.source[axis];
    }

    __device__ void write(int z, const plane &centre, const plane &laplacian, const plane &before,
                          const plane &speeds) const
    {
        UNROLLED (int r = 0; r < Rows; r++) {
            pack pull = laplacian.rows[r], next;
            if (is_source(2, z) && is_source(1, y + r))
                UNROLLED (int i = 0; i < PACK; i++)
                    pull[i] += is_source(0, x + i) ? real(terms.impulse) : 0;
            UNROLLED (int i = 0; i < PACK; i++) {
                real speed = speeds.rows[r][i];
                real kept = fma(
                    -speed, real(damping(0, x + i) + (damping(1, y + r) + damping(2, z))), real(1));
                real coasted = fma(-kept, before.rows[r][i], 2 * centre.rows[r][i]);
                next[i] = kept * fma(real(terms.kick) * speed * speed, pull[i], coasted);
            }
            store_some(&other(x, y + r, z), next, y + r < side(now, 1) ? side(now, 0) - x : 0);
        }
    }

    __device__ void run() const
    {
        if (x >= side(now, 0) || y >= side(now, 1) || planes.first >= planes.end)
            return;
        // The nearest plane comes first in each.
        plane past[WAVE_REACH], waiting[WAVE_REACH] = {};
        UNROLLED (int k = 0; k < WAVE_REACH; k++)
            past[k] = read(planes.first - 1 - k);
#pragma unroll 1
        for (int z = planes.first; z < planes.end + WAVE_REACH; z++) {
            const int done = max(z - WAVE_REACH, planes.first);
            plane own = read(z), before = read_own(other, done), speeds = read_own(courant, done);
            if (Ahead && z + Ahead < planes.end + WAVE_REACH)
                UNROLLED (int r = 0; r < Rows; r++) {
                    int soon = max(z + Ahead - WAVE_REACH, planes.first);
                    prefetch(&now(x, row_within(r, 0), z + Ahead));
                    prefetch(&other(x, row_within(r, 0), soon));
                    prefetch(&courant(x, row_within(r, 0), soon));
                }
            plane sums = z < planes.end ? sum_in_plane(own, z) : plane{};
            UNROLLED (int k = 0; k < WAVE_REACH; k++) {
                add(sums, weight(k + 1), past[k]);
                add(waiting[k], weight(k + 1), own);
            }
            if (z - WAVE_REACH >= planes.first)
                write(done, past[WAVE_REACH - 1], waiting[WAVE_REACH - 1], before, speeds);
            UNROLLED (int k = WAVE_REACH - 1; k > 0; k--) {
                past[k] = past[k - 1];
                waiting[k] = waiting[k - 1];
            }
            past[0] = own;
            waiting[0] = sums;
            if (InStep)
                __syncthreads();
        }
    }
};

#endif
