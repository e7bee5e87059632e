// The steps of conjugate gradients between their dot products.
#include "single_step.cuh"

struct row_weights {
    local_box free, whole;

    __device__ row_weights(const poisson_rows &rows, const cleave_view &view)
        : free(rows.free, view), whole(rows.whole, view)
    {
    }

    __device__ real along(int axis, int cell) const
    {
        return !free.has(axis, cell) ? 0 : whole.has(axis, cell) ? 1 : real(0.5);
    }

    __device__ real at(int x, int y, int z) const
    {
        return along(0, x) * (along(1, y) * along(2, z));
    }

    __device__ real operator()(real, real laplacian, int x, int y, int z) const
    {
        return -at(x, y, z) * laplacian;
    }
};

extern "C" __global__ void __launch_bounds__(SWEEP_THREADS)
    apply_2d(source in, target out, poisson_rows rows)
{
    sweep_plate<false>(in, out, row_weights(rows, in));
}

extern "C" __global__ void __launch_bounds__(SWEEP_THREADS)
    apply_3d(source in, target out, poisson_rows rows)
{
    sweep_cube<false>(in, out, row_weights(rows, in));
}

extern "C" __global__ void __launch_bounds__(SWEEP_THREADS)
    apply_3d_layers(source in, target out, poisson_rows rows)
{
    sweep_layers(in, out, row_weights(rows, in));
}

// cells = weight * (scale * cells - shift)
extern "C" __global__ void weigh(target field, poisson_rows rows, double scale, double shift)
{
    const row_weights weights(rows, field);
    for_own_packs(field, [&](int x, int y, int z, int count) {
        pack cells = load_some(&field(x, y, z), count);
        UNROLLED (int i = 0; i < PACK; i++)
            cells[i] = weights.at(x + i, y, z) * real(fma(scale, double{cells[i]}, -shift));
        store_some(&field(x, y, z), cells, count);
    });
}

extern "C" __global__ void subtract(target from, source taken, double factor)
{
    for_own_packs(from, [&](int x, int y, int z, int count) {
        pack cells = load_some(&from(x, y, z), count), others = load_some(&taken(x, y, z), count);
        UNROLLED (int i = 0; i < PACK; i++)
            cells[i] = fma(-real(factor), others[i], cells[i]);
        store_some(&from(x, y, z), cells, count);
    });
}

// Moves along the direction, and then turns it.
extern "C" __global__ void turn(target solution, target direction, source residual, double step,
                                double kept, double mean)
{
    for_own_packs(solution, [&](int x, int y, int z, int count) {
        pack u = load_some(&solution(x, y, z), count), p = load_some(&direction(x, y, z), count);
        pack r = load_some(&residual(x, y, z), count);
        UNROLLED (int i = 0; i < PACK; i++) {
            u[i] = fma(real(step), p[i], u[i]);
            p[i] = fma(real(kept), p[i], r[i] - real(mean));
        }
        store_some(&solution(x, y, z), u, count);
        store_some(&direction(x, y, z), p, count);
    });
}
