#include "plain_heat2d.h"

#define main heat2d_main
#include "tests/programs/heat2d.cu"
#undef main

struct plain_heat2d {
    float *in, *out;
    int nx, ny;

    size_t bytes() const
    {
        return sizeof(float) * nx * ny;
    }
};

static const char *words_for(cudaError_t result)
{
    return result == cudaSuccess ? nullptr : cudaGetErrorString(result);
}

const char *plain_heat2d_create(const float *plate, int nx, int ny, plain_heat2d **result)
{
    plain_heat2d *run = new plain_heat2d{nullptr, nullptr, nx, ny};
    for (float **buffer : {&run->in, &run->out}) {
        cudaError_t error = cudaMalloc(buffer, run->bytes());
        if (error == cudaSuccess)
            error = cudaMemcpy(*buffer, plate, run->bytes(), cudaMemcpyHostToDevice);
        if (error != cudaSuccess) {
            plain_heat2d_destroy(run);
            return words_for(error);
        }
    }
    *result = run;
    return nullptr;
}

const char *plain_heat2d_run(plain_heat2d *run, int steps, double *seconds)
{
    dim3 block(16, 16);
    dim3 grid((run->nx + 15) / 16, (run->ny + 15) / 16);
    auto start = std::chrono::steady_clock::now();
    for (int step = 0; step < steps; step++) {
        diffuse<<<grid, block>>>(run->in, run->out, run->nx, run->ny, 0.2f);
        std::swap(run->in, run->out);
    }
    cudaDeviceSynchronize();
    *seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return words_for(cudaGetLastError());
}

const char *plain_heat2d_download(const plain_heat2d *run, float *plate)
{
    return words_for(cudaMemcpy(plate, run->in, run->bytes(), cudaMemcpyDeviceToHost));
}

void plain_heat2d_destroy(plain_heat2d *run)
{
    if (!run)
        return;
    cudaFree(run->in);
    cudaFree(run->out);
    delete run;
}
