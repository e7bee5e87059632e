// Kernels whose pieces are costly to project, or unlike each other in a way that is hard to see.

// Its three strides interleave, so that its footprints have no short description.
extern "C" __global__ void combs(const float *a, const float *b, const float *c, float *out)
{
    const long first = blockIdx.x * 1048576L;
    float total = 0;
    for (int turn = 0; turn < 8; turn++) {
        const unsigned i = turn * 256 + threadIdx.x;
        const long x = first + i * 491, y = first + i * 499, z = first + i * 503;
        total += a[x] + b[x] + c[x] + a[y] + b[y] + c[y] + a[z] + b[z] + c[z];
    }
    out[blockIdx.x * 256L + threadIdx.x] = total;
}

// Only the first three blocks can reach the atomic, whatever the data.
extern "C" __global__ void early_tally(unsigned char *pool, const unsigned char *keys, int *out)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = pool[i];
    if (min(int(blockIdx.x), 9) + keys[i] < 3)
        atomicAdd(reinterpret_cast<float *>(pool + 16384) + keys[i + 1], 1.0f);
}
