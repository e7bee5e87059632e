#include "fused_plate.cuh"

#define PASS(depth)                                                                \
    extern "C" __global__ void __launch_bounds__(LANES)                            \
        heat_5_##depth(source in, target out, free_box free, double alpha)         \
    {                                                                              \
        plate_pass<depth, PLATE_PACKS, 3>{in, out, {free, in}, real(alpha)}.run(); \
    }

PLATE_PASSES(PASS)
