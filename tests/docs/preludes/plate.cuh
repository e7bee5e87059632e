// The kernel of the porting guide's first two ways, and what its 20 steps must give.
#ifndef DOCS_PLATE_CUH
#define DOCS_PLATE_CUH

#include <vector>

constexpr int n = 32;
constexpr unsigned blocks = n / 16;

__global__ void diffuse(const float *in, float *out, int side)
{
    int i = (blockIdx.y * blockDim.y + threadIdx.y) * side + blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i >= side ? i - side : i] + 1;
}

inline bool has_taken_20_steps(const std::vector<float> &plate)
{
    return plate == std::vector<float>(n * n, 20);
}

#endif
