// An ordinary kernel, written for one GPU.
__global__ void diffuse(const float *in, float *out, int nx, int ny)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int i = y * nx + x;
    if (x > 0 && x < nx - 1 && y > 0 && y < ny - 1)
        out[i] = in[i] + 0.2f * (in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] - 4.0f * in[i]);
}
