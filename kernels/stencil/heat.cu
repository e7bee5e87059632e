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

#define STEP(name, sweep, resident_blocks)                                       \
    extern "C" __global__ void __launch_bounds__(SWEEP_THREADS, resident_blocks) \
        name(source in, target out, free_box free, double alpha)                 \
    {                                                                            \
        sweep(in, out, heating{{free, in}, real(alpha)});                        \
    }

STEP(heat_5_1, sweep_plate<true>, 8)
STEP(heat_5_1_mirrored, sweep_plate<false>, 8)
STEP(heat_7_1, sweep_cube<false>, SWEEP_RESIDENT_BLOCKS)
STEP(heat_7_1_layers, sweep_layers, 8)
STEP(heat_27_1, sweep_cube<true>, 4)
