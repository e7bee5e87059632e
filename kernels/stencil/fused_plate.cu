#include "fused_plate.cuh"

#define PASS(name, depth, by_diagonals)                                          \
    extern "C" __global__ void __launch_bounds__(LANES)                          \
        name(source in, target out, free_box free, double alpha)                 \
    {                                                                            \
        plate_pass<depth, by_diagonals>{in, out, {free, in}, real(alpha)}.run(); \
    }

#define BOTH_PASSES(depth) \
    PASS(heat_5_##depth, depth, true) PASS(heat_5_##depth##_mirrored, depth, false)

PLATE_PASSES(BOTH_PASSES)
