// Asserts the codes and bytes of the calls for memory, streams and events. It passes with the real
// cudart too, which is what makes them CUDA's.
#include "memory/allocation.cuh"
#include "memory/copies.cuh"
#include "memory/misuse.cuh"
#include "memory/order.cuh"

static void proper_use()
{
    sem_init(&gate, 0, 0);
    // The tests rely on its being in order with the default stream.
    cudaStream_t stream = cudaStreamPerThread;
#ifndef CUDA_API_PER_THREAD_DEFAULT_STREAM
    OK(cudaStreamCreate(&stream));
#endif
    allocation();
    pooled_allocation(stream);
    pinned_memory();
    plain_copies(stream);
    pitched_copies(stream);
    batches(stream);
    symbols(stream);
    streams(stream);
    events(stream);
    host_functions(stream);
    threads();
}

int main(int argc, char **argv)
{
    setvbuf(stdout, nullptr, _IOLBF, 0);
    if (argc > 1 && strcmp(argv[1], "misuse") == 0)
        misuse();
    else
        proper_use();
    puts(failures ? "failed" : "ok");
    return failures != 0;
}
