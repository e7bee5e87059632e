#include "threaded_jacobi.h"

#include "cuda_words.cuh"
#include "slab_kernels.h"

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

namespace
{

// Its own rows are 1 to `rows`, between two ghost rows.
struct alignas(64) slab {
    int gpu, first_row, rows;
    slab *above, *below;
    float *cells[2];
    cudaStream_t interior, edges;
    cudaEvent_t interior_done;

    // A wait binds to an event's latest record at the time of the call. So a thread waits for
    // `sent` of a step only once `steps_issued` shows that it is recorded. That also shows that
    // this neighbour has made its own wait for the step before, whose event is then free again.
    cudaEvent_t sent[2];
    std::atomic<uint64_t> steps_issued;
};

} // namespace

struct threaded_jacobi {
    int nx;
    std::vector<slab> slabs;
    std::vector<std::thread> threads;
    std::atomic<const char *> error{nullptr};

    std::mutex lock;
    std::condition_variable work_came, work_done;
    uint64_t last_step = 0;
    size_t busy_threads = 0;
    bool edges_first = false, stopping = false;

    size_t row_bytes() const
    {
        return nx * sizeof(float);
    }
};

// Their rows have then arrived, and they have done with the ghost rows that this step overwrites.
static const char *await_neighbours(threaded_jacobi &run, slab &own, uint64_t step,
                                    cudaStream_t stream)
{
    for (slab *neighbour : {own.above, own.below}) {
        if (!neighbour || step == 0)
            continue;
        while (neighbour->steps_issued.load(std::memory_order_acquire) < step) {
            TRY_WORDS(run.error.load(std::memory_order_relaxed));
            std::this_thread::yield();
        }
        TRY_CUDA(cudaStreamWaitEvent(stream, neighbour->sent[(step - 1) % 2]));
    }
    return nullptr;
}

static const char *send_edges(threaded_jacobi &run, slab &own, uint64_t step, cudaStream_t stream)
{
    size_t nx = run.nx, next = (step + 1) % 2;
    if (own.above)
        TRY_CUDA(cudaMemcpyAsync(own.above->cells[next] + (own.above->rows + 1) * nx,
                                 own.cells[next] + nx, run.row_bytes(), cudaMemcpyDefault, stream));
    if (own.below)
        TRY_CUDA(cudaMemcpyAsync(own.below->cells[next], own.cells[next] + own.rows * nx,
                                 run.row_bytes(), cudaMemcpyDefault, stream));
    TRY_CUDA(cudaEventRecord(own.sent[step % 2], stream));
    own.steps_issued.store(step + 1, std::memory_order_release);
    return nullptr;
}

static void launch_rows(const slab &own, int nx, int margin, uint64_t step)
{
    slab_launch_rows(own.cells[step % 2], own.cells[(step + 1) % 2], nx, own.rows, margin,
                     own.interior);
}

static const char *issue_on_one_stream(threaded_jacobi &run, slab &own, uint64_t step)
{
    TRY_WORDS(await_neighbours(run, own, step, own.interior));
    launch_rows(own, run.nx, 0, step);
    return send_edges(run, own, step, own.interior);
}

static const char *issue_edges_first(threaded_jacobi &run, slab &own, uint64_t step)
{
    TRY_WORDS(await_neighbours(run, own, step, own.edges));
    if (step > 0)
        TRY_CUDA(cudaStreamWaitEvent(own.edges, own.interior_done));
    slab_launch_edges(own.cells[step % 2], own.cells[(step + 1) % 2], run.nx, own.rows, own.edges);
    TRY_WORDS(send_edges(run, own, step, own.edges));

    if (step > 0)
        TRY_CUDA(cudaStreamWaitEvent(own.interior, own.sent[(step - 1) % 2]));
    launch_rows(own, run.nx, 1, step);
    TRY_CUDA(cudaEventRecord(own.interior_done, own.interior));
    return nullptr;
}

static const char *run_slab(threaded_jacobi &run, slab &own)
{
    TRY_CUDA(cudaSetDevice(own.gpu));
    for (uint64_t step = own.steps_issued; step < run.last_step; step++)
        TRY_WORDS((run.edges_first ? issue_edges_first : issue_on_one_stream)(run, own, step));
    TRY_CUDA(cudaStreamSynchronize(own.edges));
    TRY_CUDA(cudaStreamSynchronize(own.interior));
    TRY_CUDA(cudaGetLastError());
    return nullptr;
}

static void serve(threaded_jacobi &run, slab &own)
{
    std::unique_lock<std::mutex> held(run.lock);
    for (uint64_t reached = 0;; reached = run.last_step) {
        run.work_came.wait(held, [&] { return run.stopping || run.last_step > reached; });
        if (run.stopping)
            return;
        held.unlock();
        if (const char *error = run_slab(run, own))
            run.error = error;
        held.lock();
        if (--run.busy_threads == 0)
            run.work_done.notify_one();
    }
}

// Where that is refused, the driver stages the copies.
static void reach_peer(int gpu, const slab *neighbour)
{
    int capable = 0;
    if (neighbour && neighbour->gpu != gpu)
        cudaDeviceCanAccessPeer(&capable, gpu, neighbour->gpu);
    if (capable && cudaDeviceEnablePeerAccess(neighbour->gpu, 0) != cudaSuccess)
        cudaGetLastError();
}

static const char *set_up(threaded_jacobi &run, slab &own, const float *plate)
{
    TRY_CUDA(cudaSetDevice(own.gpu));
    reach_peer(own.gpu, own.above);
    reach_peer(own.gpu, own.below);
    int lowest = 0, highest = 0;
    TRY_CUDA(cudaDeviceGetStreamPriorityRange(&lowest, &highest));
    TRY_CUDA(cudaStreamCreateWithPriority(&own.interior, cudaStreamNonBlocking, lowest));
    TRY_CUDA(cudaStreamCreateWithPriority(&own.edges, cudaStreamNonBlocking, highest));
    for (cudaEvent_t *event : {&own.interior_done, &own.sent[0], &own.sent[1]})
        TRY_CUDA(cudaEventCreateWithFlags(event, cudaEventDisableTiming));
    size_t bytes = (own.rows + 2) * run.row_bytes();
    for (float *&cells : own.cells)
        TRY_CUDA(cudaMalloc(&cells, bytes));
    TRY_CUDA(cudaMemcpy(own.cells[0], plate + size_t(own.first_row - 1) * run.nx, bytes,
                        cudaMemcpyHostToDevice));
    TRY_CUDA(cudaMemcpy(own.cells[1], own.cells[0], bytes, cudaMemcpyDeviceToDevice));
    TRY_CUDA(cudaEventRecord(own.interior_done, own.interior));
    TRY_CUDA(cudaDeviceSynchronize());
    return nullptr;
}

const char *threaded_jacobi_create(const float *plate, int nx, int ny, const int *gpus, int count,
                                   threaded_jacobi **result)
{
    int64_t rows = ny - 2;
    if (rows < 2 * count)
        return "the plate has fewer than two rows for each partition";
    threaded_jacobi *run = new threaded_jacobi{nx, std::vector<slab>(count)};
    for (int i = 0; i < count; i++) {
        slab &own = run->slabs[i];
        own.gpu = gpus[i];
        own.first_row = 1 + rows * i / count;
        own.rows = 1 + rows * (i + 1) / count - own.first_row;
        own.above = i > 0 ? &own - 1 : nullptr;
        own.below = i + 1 < count ? &own + 1 : nullptr;
    }
    for (slab &own : run->slabs) {
        if (const char *error = set_up(*run, own, plate)) {
            threaded_jacobi_destroy(run);
            return error;
        }
        run->threads.emplace_back(serve, std::ref(*run), std::ref(own));
    }
    *result = run;
    return nullptr;
}

const char *threaded_jacobi_run(threaded_jacobi *run, bool edges_first, int steps)
{
    std::unique_lock<std::mutex> held(run->lock);
    if (steps > 0 && !run->error) {
        run->edges_first = edges_first;
        run->last_step += steps;
        run->busy_threads = run->threads.size();
        run->work_came.notify_all();
        run->work_done.wait(held, [&] { return run->busy_threads == 0; });
    }
    return run->error;
}

const char *threaded_jacobi_download(const threaded_jacobi *run, float *plate)
{
    for (const slab &own : run->slabs)
        TRY_CUDA(cudaMemcpy(plate + size_t(own.first_row) * run->nx,
                            own.cells[run->last_step % 2] + run->nx, own.rows * run->row_bytes(),
                            cudaMemcpyDeviceToHost));
    return nullptr;
}

void threaded_jacobi_destroy(threaded_jacobi *run)
{
    if (!run)
        return;
    run->lock.lock();
    run->stopping = true;
    run->lock.unlock();
    run->work_came.notify_all();
    for (std::thread &thread : run->threads)
        thread.join();
    for (slab &own : run->slabs) {
        for (float *cells : own.cells)
            cudaFree(cells);
        for (cudaEvent_t event : {own.interior_done, own.sent[0], own.sent[1]})
            if (event)
                cudaEventDestroy(event);
        for (cudaStream_t stream : {own.interior, own.edges})
            if (stream)
                cudaStreamDestroy(stream);
    }
    delete run;
}
