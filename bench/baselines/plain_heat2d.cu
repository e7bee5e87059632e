#include "plain_heat2d.h"

#include "cuda_words.cuh"

#define main heat2d_main
#include "samples/programs/heat2d.cu"
#undef main

constexpr int SUM_THREADS = 512, SUM_BLOCKS_AN_SM = 4, WARP = 32;

struct plain_heat2d {
    int nx, ny;
    float *in, *out;
    uint64_t step;

    // Two of each, for even and odd steps.
    double *sums, *pinned_sums;
    cudaEvent_t summed[2];
    int sum_blocks;
    double total;

    size_t cells() const
    {
        return size_t(nx) * ny;
    }
};

// It clears the next step's sum, which spares a call.
static __global__ void add_up(const float *cells, size_t count, double *sum, double *next_sum)
{
    __shared__ double warp_sums[SUM_THREADS / WARP];
    size_t thread = blockIdx.x * blockDim.x + threadIdx.x;
    double own = thread < count % 4 ? cells[count - 1 - thread] : 0;
    for (size_t i = thread; i < count / 4; i += gridDim.x * blockDim.x) {
        float4 four = reinterpret_cast<const float4 *>(cells)[i];
        own += (double(four.x) + four.y) + (double(four.z) + four.w);
    }
    for (int distance = WARP / 2; distance; distance /= 2)
        own += __shfl_down_sync(~0u, own, distance);
    if (threadIdx.x % WARP == 0)
        warp_sums[threadIdx.x / WARP] = own;
    __syncthreads();
    if (threadIdx.x)
        return;
    for (int warp = 1; warp < SUM_THREADS / WARP; warp++)
        own += warp_sums[warp];
    atomicAdd(sum, own);
    if (blockIdx.x == 0)
        *next_sum = 0;
}

static const char *set_up(plain_heat2d *run, const float *plate)
{
    size_t bytes = run->cells() * sizeof(float);
    TRY_CUDA(cudaMalloc(&run->in, bytes));
    TRY_CUDA(cudaMalloc(&run->out, bytes));
    TRY_CUDA(cudaMemcpy(run->in, plate, bytes, cudaMemcpyHostToDevice));
    TRY_CUDA(cudaMemcpy(run->out, run->in, bytes, cudaMemcpyDeviceToDevice));

    TRY_CUDA(cudaMalloc(&run->sums, 2 * sizeof(double)));
    TRY_CUDA(cudaMemset(run->sums, 0, 2 * sizeof(double)));
    TRY_CUDA(cudaMallocHost(&run->pinned_sums, 2 * sizeof(double)));
    for (cudaEvent_t &event : run->summed)
        TRY_CUDA(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    int gpu = 0, multiprocessors = 0;
    TRY_CUDA(cudaGetDevice(&gpu));
    TRY_CUDA(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, gpu));
    run->sum_blocks = SUM_BLOCKS_AN_SM * multiprocessors;
    return nullptr;
}

const char *plain_heat2d_create(const float *plate, int nx, int ny, plain_heat2d **result)
{
    plain_heat2d *run = new plain_heat2d{nx, ny};
    const char *error = set_up(run, plate);
    if (error)
        plain_heat2d_destroy(run);
    else
        *result = run;
    return error;
}

static const char *start_sum(plain_heat2d *run)
{
    int slot = run->step % 2;
    add_up<<<run->sum_blocks, SUM_THREADS>>>(run->in, run->cells(), run->sums + slot,
                                             run->sums + 1 - slot);
    TRY_CUDA(cudaMemcpyAsync(run->pinned_sums + slot, run->sums + slot, sizeof(double),
                             cudaMemcpyDeviceToHost));
    TRY_CUDA(cudaEventRecord(run->summed[slot]));
    return nullptr;
}

static const char *read_sum(plain_heat2d *run, uint64_t step)
{
    TRY_CUDA(cudaEventSynchronize(run->summed[step % 2]));
    run->total += run->pinned_sums[step % 2];
    return nullptr;
}

const char *plain_heat2d_run(plain_heat2d *run, plate_loop loop, int steps)
{
    dim3 block(PLATE_BLOCK, PLATE_BLOCK);
    dim3 grid((run->nx + block.x - 1) / block.x, (run->ny + block.y - 1) / block.y);
    for (int i = 0; i < steps; i++, run->step++) {
        diffuse<<<grid, block>>>(run->in, run->out, run->nx, run->ny,
                                 plate_coefficient(loop, run->step));
        if (loop != LOOP_UNSWAPPED)
            std::swap(run->in, run->out);
        if (loop == LOOP_WAITING)
            TRY_CUDA(cudaDeviceSynchronize());
        if (loop == LOOP_SUM)
            TRY_WORDS(start_sum(run));
        if (loop == LOOP_SUM && i > 0)
            TRY_WORDS(read_sum(run, run->step - 1));
    }
    if (loop == LOOP_SUM && steps > 0)
        TRY_WORDS(read_sum(run, run->step - 1));
    TRY_CUDA(cudaDeviceSynchronize());
    TRY_CUDA(cudaGetLastError());
    return nullptr;
}

const char *plain_heat2d_download(const plain_heat2d *run, float *plate)
{
    TRY_CUDA(cudaMemcpy(plate, run->in, run->cells() * sizeof(float), cudaMemcpyDeviceToHost));
    return nullptr;
}

double plain_heat2d_total(const plain_heat2d *run)
{
    return run->total;
}

void plain_heat2d_destroy(plain_heat2d *run)
{
    if (!run)
        return;
    cudaFree(run->in);
    cudaFree(run->out);
    cudaFree(run->sums);
    cudaFreeHost(run->pinned_sums);
    for (cudaEvent_t event : run->summed)
        if (event)
            cudaEventDestroy(event);
    delete run;
}
