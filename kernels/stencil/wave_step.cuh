// One leapfrog step of the wave equation, of eighth order in space.
//
// A thread marches along z. A plane's neighbours in x and y are summed as it arrives, when other
// threads are loading them too and the caches have them. Its sum then waits for four more planes.
#ifndef STENCIL_WAVE_STEP_CUH
#define STENCIL_WAVE_STEP_CUH

#include "places.cuh"

// Of the second derivative, for a cell that far away.
constexpr __device__ real weight(int distance)
{
    return real(distance == 0   ? -205.0 / 72
                : distance == 1 ? 8.0 / 5
                : distance == 2 ? -1.0 / 5
                : distance == 3 ? 8.0 / 315
                                : -1.0 / 560);
}

struct wave_sweep {
    static constexpr int AHEAD = 2; // the planes that are asked into the cache

    const source &now;
    const target &other; // the step before, which becomes the step after
    const source &courant;
    const wave_step_terms &terms;
    const int x = (blockIdx.x * blockDim.x + threadIdx.x) * PACK, count = side(now, 0) - x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const stretch planes{side(now, 2), blockIdx.z, gridDim.z};

    __device__ pack sum_in_plane(const pack &own, const real *first) const
    {
        constexpr int BESIDE = WAVE_REACH / PACK;
        pack row[2 * BESIDE + 1], sums;
        UNROLLED (int p = -BESIDE; p <= BESIDE; p++)
            row[p + BESIDE] = p ? load(first + p * PACK) : own;
        auto in_row = [&](int i) { return row[(i + WAVE_REACH) / PACK][(i + WAVE_REACH) % PACK]; };
        UNROLLED (int i = 0; i < PACK; i++)
            sums[i] = 3 * weight(0) * own[i];
        UNROLLED (int far = 1; far <= WAVE_REACH; far++) {
            pack north = load(first - far * now.row), south = load(first + far * now.row);
            UNROLLED (int i = 0; i < PACK; i++)
                sums[i] = fma(weight(far),
                              (in_row(i - far) + in_row(i + far)) + (north[i] + south[i]), sums[i]);
        }
        return sums;
    }

    __device__ static void add(pack &sums, real factor, const pack &cells)
    {
        UNROLLED (int i = 0; i < PACK; i++)
            sums[i] = fma(factor, cells[i], sums[i]);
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

    __device__ pack stepped(int z, const pack &centre, pack pull, const pack &before,
                            const pack &speeds) const
    {
        if (is_source(2, z) && is_source(1, y))
            UNROLLED (int i = 0; i < PACK; i++)
                pull[i] += is_source(0, x + i) ? real(terms.impulse) : 0;
        pack next;
        UNROLLED (int i = 0; i < PACK; i++) {
            real drag = (damping(0, x + i) + damping(1, y)) + damping(2, z);
            real kept = fma(-speeds[i], drag, real(1));
            real coasted = fma(-kept, before[i], 2 * centre[i]);
            next[i] = kept * fma(real(terms.kick) * speeds[i] * speeds[i], pull[i], coasted);
        }
        return next;
    }

    __device__ void run() const
    {
        if (count <= 0 || y >= side(now, 1) || planes.first >= planes.end)
            return;
        const real *from = &now(x, y, planes.first), *speed = &courant(x, y, planes.first);
        real *to = &other(x, y, planes.first);
        // The nearest plane comes first in each.
        pack past[WAVE_REACH], waiting[WAVE_REACH] = {};
        UNROLLED (int k = 0; k < WAVE_REACH; k++)
            past[k] = load(from - (k + 1) * now.plane);
#pragma unroll 1
        for (int done = planes.first - WAVE_REACH; done < planes.end; done++) {
            const int due = done >= planes.first ? count : 0;
            pack own = load(from), before = load_some(to, due), speeds = load_some(speed, due);
            if (done + AHEAD < planes.end) {
                prefetch(from + AHEAD * now.plane);
                if (due) {
                    prefetch(to + AHEAD * other.plane);
                    prefetch(speed + AHEAD * courant.plane);
                }
            }
            pack sums = done + WAVE_REACH < planes.end ? sum_in_plane(own, from) : pack{};
            UNROLLED (int k = 0; k < WAVE_REACH; k++) {
                add(sums, weight(k + 1), past[k]);
                add(waiting[k], weight(k + 1), own);
            }
            store_some(to,
                       stepped(done, past[WAVE_REACH - 1], waiting[WAVE_REACH - 1], before, speeds),
                       due);
            UNROLLED (int k = WAVE_REACH - 1; k > 0; k--) {
                past[k] = past[k - 1];
                waiting[k] = waiting[k - 1];
            }
            past[0] = own;
            waiting[0] = sums;
            from += now.plane;
            if (due) {
                to += other.plane;
                speed += courant.plane;
            }
        }
    }
};

#endif
