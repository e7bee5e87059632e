#include "fused_cube.cuh"

#define PASS(points, depth, rows, warps)                                               \
    extern "C" __global__ void __launch_bounds__(LANES *(warps))                       \
        heat_##points##_##depth(source in, target out, free_box free, double alpha)    \
    {                                                                                  \
        cube_pass<points, depth, rows, warps>{in, out, {free, in}, real(alpha)}.run(); \
    }

CUBE_PASSES(PASS)
