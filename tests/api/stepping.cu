// Kernels whose arguments change from launch to launch, in ways that do or don't move a footprint.
__constant__ int width;

__device__ static int thread_index()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

extern "C" __global__ void add_time(int *values, int n, float time, int step)
{
    if (thread_index() < n)
        values[thread_index()] += static_cast<int>(time) + (step % 2 ? step : 0);
}

extern "C" __global__ void add_from_table(int *values, const int *table, int step)
{
    values[thread_index()] += table[step];
}

extern "C" __global__ void add_while_table_lasts(int *values, const int *table, int step, int last)
{
    if (step <= last)
        values[thread_index()] += table[step];
}

extern "C" __global__ void add_row_of_table(int *values, const int *table, int step)
{
    values[thread_index()] += table[step * gridDim.x + blockIdx.x];
}

extern "C" __global__ void add_from_either(int *values, const int *table, const int *other,
                                           int step)
{
    values[thread_index()] += (step % 4 == 3 ? other : table)[step];
}

extern "C" __global__ void add_in_window(int *values, int first)
{
    values[first + thread_index()] += 1;
}

extern "C" __global__ void number_rows(int *values)
{
    for (int x = threadIdx.x; x < width; x += blockDim.x)
        values[blockIdx.x * width + x] = blockIdx.x;
}

extern "C" __global__ void copy_next_if_odd(int *values, const int *from)
{
    if (from[thread_index()] % 2)
        values[thread_index()] = from[thread_index() + 1];
}

extern "C" __global__ void mark_if_odd(int *values, const int *from)
{
    if (from[thread_index()] % 2)
        values[thread_index() + 1] = 1;
}

struct components {
    int *of[3];
    int count, n;
};

extern "C" __global__ void add_to_components(components field)
{
    for (int i = 0; i < field.count && thread_index() < field.n; i++)
        field.of[i][thread_index()] += i + 1;
}

extern "C" __global__ void add_here_or_through(int *values, int *const *others, int step)
{
    (step % 2 ? others[0] : values)[thread_index()] += 1;
}

extern "C" __global__ void add_in_strides(int *values, int n)
{
    for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x)
        values[i] += 1;
}
