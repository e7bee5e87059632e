// The self-test's kernels. They use integers, so that unequal GPUs must agree to the bit.
#include <cleave/view.cuh>

__device__ static unsigned mix(unsigned value, unsigned next)
{
    return (value ^ next) * 2654435761U + (value >> 15);
}

extern "C" __global__ void mix_neighbours(const unsigned *in, unsigned *out, int side)
{
    auto [x, y, z] = cleave::thread_cell();
    if (x >= side || y >= side)
        return;
    unsigned value = 0;
    for (int dy = side - 1; dy <= side + 1; dy++)
        for (int dx = side - 1; dx <= side + 1; dx++)
            value = mix(value, in[(int(y) + dy) % side * side + (int(x) + dx) % side]);
    out[y * side + x] = value;
}

extern "C" __global__ void mix_transposed(const unsigned *in, unsigned *out, int side)
{
    auto [x, y, z] = cleave::thread_cell();
    if (x < side && y < side)
        out[y * side + x] = mix(in[y * side + x], in[x * side + y]);
}

extern "C" __global__ void mix_views(cleave::view<const unsigned> in, cleave::view<unsigned> out)
{
    auto [x, y, z] = cleave::thread_cell();
    if (!out.contains(x, y))
        return;
    unsigned value = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            value = mix(value, in(x + dx, y + dy));
    out(x, y) = value;
}
