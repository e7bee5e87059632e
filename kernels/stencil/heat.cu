// Single heat steps. With corners, alpha comes divided by CORNER_SCALE.
#include "single_step.cuh"

struct heating {
    local_box free;
    real alpha;

    __device__ real operator()(real centre, real laplacian, int x, int y, int z) const
    {
        return fma(free.has(x, y, z) ? alpha : 0, laplacian, centre);
    }
};

extern "C" __global__ void __launch_bounds__(SWEEP_THREADS)
    heat_5_1(source in, target out, free_box free, double alpha)
{
    sweep_plate<SWEEP_ROWS>(in, out, heating{{free, in}, real(alpha)});
}

extern "C" __global__ void __launch_bounds__(SWEEP_THREADS)
    heat_7_1(source in, target out, free_box free, double alpha)
{
    sweep_cube<SWEEP_ROWS, false, 1>(in, out, heating{{free, in}, real(alpha)}, 16);
}

extern "C" __global__ void __launch_bounds__(SWEEP_THREADS)
    heat_27_1(source in, target out, free_box free, double alpha)
{
    sweep_cube<SWEEP_ROWS, true, 1>(in, out, heating{{free, in}, real(alpha)}, 16);
}
