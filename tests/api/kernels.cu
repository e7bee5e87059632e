// Small kernels, each for one thing that the launch tests check.
#include <cstdint>
#include <cstdio>

__device__ unsigned launches_seen = 40;
__device__ int table[1000];

__device__ static uint64_t thread_index()
{
    return uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

__global__ void add(int *values, int n, int amount)
{
    if (thread_index() < n)
        values[thread_index()] += amount;
}

__global__ void window_sum(const int *in, int *out, int n, int radius)
{
    int i = thread_index();
    if (i >= n)
        return;
    int sum = 0;
    for (int j = max(i - radius, 0); j <= min(i + radius, n - 1); j++)
        sum = int(unsigned(sum) + unsigned(in[j]));
    out[i] = sum;
}

__global__ void block_names(uint32_t *out)
{
    uint32_t block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    out[block] += 1 + blockIdx.x + 100 * blockIdx.y + 10000 * blockIdx.z +
                  1000000 * (gridDim.x + gridDim.y + gridDim.z);
}

__global__ void scale_columns(float *matrix, const float *factors, int nx, int ny)
{
    int x = thread_index();
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < nx && y < ny)
        matrix[y * nx + x] *= factors[x];
}

__global__ void load_and_discard(const int *in, int *out, int nx, int ny)
{
    int x = thread_index();
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= nx || y >= ny)
        return;
    int above, below;
    asm volatile("ld.s32 %0, [%1];" : "=r"(above) : "l"(in + (y - 1) * nx + x));
    asm volatile("ld.s32 %0, [%1];" : "=r"(below) : "l"(in + (y + 1) * nx + x));
    out[y * nx + x] = (y > 0 ? above : 0) ^ (y + 1 < ny ? below : 0);
}

__global__ void count_launch()
{
    if (thread_index() == 0)
        launches_seen++;
}

__global__ void fill_table(int factor)
{
    if (thread_index() < 1000)
        table[thread_index()] = factor * thread_index();
}

__global__ void read_table_backwards(int *out)
{
    if (thread_index() < 1000)
        out[thread_index()] = table[999 - thread_index()];
}

__global__ void fill_up_to(int *begin, const int *end, int value)
{
    if (begin + thread_index() < end)
        begin[thread_index()] = value;
}

__global__ void spread_number(uint64_t *out, uint64_t number)
{
    out[thread_index()] = number + thread_index();
}

__global__ void store_pointers(int **pointers, int *values)
{
    int *own = values + thread_index();
    pointers[thread_index()] = *own >= 0 ? own : values;
}

__global__ void follow_pointers(int *const *pointers, int amount)
{
    *pointers[thread_index()] += amount;
}

__global__ void copy_if_given(int *out, const int *maybe)
{
    out[thread_index()] = maybe ? maybe[thread_index()] : -1;
}

__global__ void reverse_in_shared(int *values, int count)
{
    extern __shared__ int held[];
    int *own = values + blockIdx.x * count;
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        held[i] = own[i];
    __syncthreads();
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        own[i] = held[count - 1 - i];
}

__global__ void __launch_bounds__(64) bounded(int *values)
{
    values[thread_index()] = 1;
}

__global__ void stamp_bytes(uint8_t *bytes, uint64_t first, uint64_t end)
{
    uint64_t i = first + thread_index();
    if (i < end)
        bytes[i] = uint8_t(i % 251);
}

__global__ void add_neighbours(const uint8_t *in, uint8_t *out, uint64_t n)
{
    uint64_t i = thread_index();
    if (i < n)
        out[i] = (i ? in[i - 1] : 0) + (i + 1 < n ? in[i + 1] : 0);
}

__global__ void add_by_distance(int *from, int *to)
{
    int *own = from + thread_index();
    asm("" : "+l"(own));
    own[to - from] = *own + 1;
}

__device__ int *table_start = table;

__global__ void point_into_table(int **pointers)
{
    pointers[thread_index()] = table_start + thread_index() % 1000;
}

__global__ void count_remainders(const int *values, int *bins)
{
    atomicAdd(&bins[values[thread_index()] % 3], 1);
}

__global__ void say_hello()
{
    if (thread_index() % 1000 == 0)
        printf("hello from block %u of %u\n", blockIdx.x, gridDim.x);
}

__managed__ int managed_count = 5;

__global__ void use_managed(int *out, int amount)
{
    out[thread_index()] = managed_count + amount;
}

__global__ void set_managed(int value)
{
    if (thread_index() == 0)
        managed_count = value;
}
