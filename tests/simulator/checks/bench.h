/* What the tests of the simulator share: CUDA's calls, from the simulator or from a real GPU. */
#ifndef TESTS_SIMULATOR_CHECKS_BENCH_H
#define TESTS_SIMULATOR_CHECKS_BENCH_H

#include "driver/cuda_table.h"
#include "support/testing.h"

extern const cuda_table *calls;

/* Sets that. Exits as skipped where a GPU is needed and there is none. */
void find_calls(void);
/* For a test that breaks rules to see the errors. */
void forgive_violations(void);

/* A wrong result fails the test at its end, so that one run on a GPU shows every difference. */
#define GIVES(wanted, ...) note_result((int)(__VA_ARGS__), (int)(wanted), #__VA_ARGS__, __LINE__)
#define WORKS(...) GIVES(0, __VA_ARGS__)
void note_result(int found, int wanted, const char *call, int line);
/* A teardown. */
int results_were_right(void **state);

enum {
    INTS = 32,
    BYTES = INTS * sizeof(int)
};

/* All on the current device. */
cudaStream_t new_stream(void);
cudaEvent_t new_event(void);
int *new_device_ints(void);
int *new_pinned_ints(void);
cudaLibrary_t load_kernels(void);
cudaKernel_t kernel_in(cudaLibrary_t library, const char *name);

size_t page_bytes(void);
CUmemGenericAllocationHandle new_pages(int device, size_t bytes);
CUresult grant(CUdeviceptr address, size_t bytes, int device);
/* A page of that device, which only it may use. */
int *new_mapped_ints(int device);

cudaError_t copy_ints(void *to, const void *from, cudaStream_t stream);
/* On INTS / stride threads. */
cudaError_t add_one(cudaKernel_t kernel, int *to, const int *from, int stride, cudaStream_t stream);
/* A graph of two such launches: `from` to `between`, and that to `to`. */
CUgraphExec add_two(cudaKernel_t kernel, int *to, int *between, const int *from, bool has_edge);
void set_ints(int *device, int value, cudaStream_t stream);
int last_int(const int *device, cudaStream_t stream);

#endif
