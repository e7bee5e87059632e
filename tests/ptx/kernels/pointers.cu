// Ways to use pointer arguments. test_pointers.c says what each must come out as.
#include <cassert>
#include <cstdint>
#include <cstdio>

#define KERNEL extern "C" __global__ void

__device__ __forceinline__ size_t cell()
{
    return (size_t)blockIdx.x * blockDim.x + threadIdx.x;
}

KERNEL plain(const float *in, float *out, float *both, int *counter, float *unused)
{
    out[cell()] = in[cell()];
    both[cell()] *= 2;
    atomicAdd(counter, 1);
}

KERNEL seeded(uint64_t seed, uint64_t *out)
{
    out[cell()] = (seed ^ cell()) * 0x9e3779b97f4a7c15 >> 7;
}

KERNEL pitched(const char *in, size_t offset, size_t pitch, float *out)
{
    out[cell()] = ((const float *)(in + offset + blockIdx.y * pitch))[threadIdx.x];
}

KERNEL gather(const long *indices, const char *in, char *out)
{
    out[cell()] = in[indices[cell()]];
}

KERNEL optional(const float *bias, float *out)
{
    out[cell()] = bias ? bias[cell()] : 0;
}

KERNEL ping_pong(float *a, float *b, int steps)
{
    for (int step = 0; step < steps; step++) {
        b[cell()] = a[cell()] + 1;
        float *other = a;
        a = b;
        b = other;
    }
}

KERNEL chosen(const float *a, const float *b, float *out, int which)
{
    out[cell()] = (which ? a : b)[cell()];
}

KERNEL until_end(float *begin, float *end)
{
    for (float *p = begin + threadIdx.x; p < end; p += blockDim.x)
        *p = 1;
}

KERNEL until_equal(const int *begin, const int *end, int *out)
{
    int sum = 0;
    for (const int *p = begin; p != end; p += *p)
        sum += *p;
    *out = sum;
}

KERNEL length(char *begin, char *end)
{
    if ((int)threadIdx.x < (int)(end - begin))
        begin[threadIdx.x] = 0;
}

KERNEL in_place(const float *in, float *out)
{
    if (in != out)
        out[cell()] = in[cell()];
}

KERNEL aligned(const float *in, float *out)
{
    if (((uintptr_t)in | (uintptr_t)out) % 16 == 0)
        ((float4 *)out)[cell()] = ((const float4 *)in)[cell()];
    else
        out[cell()] = *(const float *)((uintptr_t)(in + cell()) & ~(uintptr_t)15);
}

__device__ __noinline__ float *advance(float *p, size_t by)
{
    return p + by;
}

KERNEL through_calls(float *in, float *out)
{
    *advance(out, cell()) = *advance(in, cell());
}

__device__ __noinline__ int sum_tree(const int *p, int n)
{
    return n == 1 ? *p : sum_tree(p, n / 2) ^ sum_tree(p + n / 2, n - n / 2);
}

KERNEL recursive(const int *in, int *out, int n)
{
    *out = sum_tree(in, n);
}

KERNEL captured(const float *in, float *out, int n)
{
    float window[8];
    auto fetch = [&](int i) { return in[cell() + i]; };
    for (int i = 0; i < n; i++)
        window[i & 7] = fetch(i);
    out[cell()] = window[n & 7];
}

KERNEL shared_or_global(const float *in, float *out, int staged)
{
    __shared__ float tile[64];
    tile[threadIdx.x] = in[cell()];
    __syncthreads();
    out[cell()] = *advance(staged ? tile : (float *)in, threadIdx.x ^ 1);
}

KERNEL printing(const char *name, const float *in, size_t n)
{
    assert(n > 0);
    printf("%s: %d %f %lu\n", name, threadIdx.x, in[cell()], n);
}

struct View {
    float *data;
    int width, height;
    __device__ float &at(int x, int y) const
    {
        return data[y * width + x];
    }
};

__device__ __noinline__ float corner(View view)
{
    return view.at(0, 0);
}

KERNEL views(View in, View out)
{
    out.at(threadIdx.x, blockIdx.x) = in.at(blockIdx.x, threadIdx.x) + corner(in);
}

struct Filter {
    const float *in;
    float *out;
    float weights[4];
    long strides[2];
};

KERNEL weights_in_struct(Filter filter, int taps)
{
    float sum = 0;
    for (int k = 0; k < taps; k++)
        sum += filter.weights[k] * filter.in[cell() + k * filter.strides[k & 1]];
    filter.out[cell()] = sum;
}

KERNEL counted_from_one(Filter filter, int taps)
{
    float sum = 0;
    for (int k = 1; k <= taps; k++)
        sum += filter.weights[k - 1] * filter.in[cell() + k];
    filter.out[cell()] = sum;
}

struct Tensor {
    float *data;
    long sizes[2], strides[2];
};

KERNEL strided(Tensor tensor, int rank)
{
    long rest = cell(), offset = 0;
    for (int axis = rank - 1; axis >= 0; axis--) {
        offset += rest % tensor.sizes[axis] * tensor.strides[axis];
        rest /= tensor.sizes[axis];
    }
    tensor.data[offset] = 0;
}

struct Fields {
    float *field[3];
    size_t count;
};

KERNEL pointers_in_struct(Fields fields)
{
    if (cell() < fields.count)
        fields.field[blockIdx.y][cell()] = 0;
}

KERNEL hashes_indexed_pointer(Fields fields)
{
    fields.field[blockIdx.y][cell()] = (uintptr_t)fields.field[blockIdx.z] >> 12;
}

KERNEL copies_struct(Fields fields, char *out)
{
    out[threadIdx.x] = ((const char *)&fields)[threadIdx.x];
    *fields.field[1] = 0;
}

__constant__ float coefficients[4];
__device__ int calls;
__device__ float last;
__device__ float untouched;

KERNEL variables(float *out)
{
    last = out[cell()] = coefficients[threadIdx.x & 3];
    atomicAdd(&calls, 1);
}

KERNEL builds_table(float **table, float *rows)
{
    table[cell()] = rows + 64 * cell();
}

KERNEL stores_pointer(float **table, float *rows)
{
    table[cell()] = rows;
    rows[cell()] = 0;
}

KERNEL stores_variable_address(float **table)
{
    *table = &last;
}

KERNEL hashes_pointer(unsigned *out)
{
    out[cell()] = (unsigned)((uintptr_t)out >> 12);
}

KERNEL ninth_bit(unsigned *out)
{
    out[cell()] = (uintptr_t)out & 0x100;
}

KERNEL prints_pointer(float *out)
{
    *out = 0;
    printf("%d %p\n", 1, out);
}

KERNEL compares_with_loaded(float *const *table, float *out)
{
    *out = table[cell()] == out;
}

KERNEL rebases(const char *from, const char *at, char *to)
{
    to[at - from] = 1;
}

KERNEL follows_table(float *const *table, size_t offset)
{
    *(float *)((char *)table[cell()] + offset) = 0;
}

KERNEL follows_halves(const unsigned *halves, size_t offset)
{
    *(char *)(((uint64_t)halves[3] << 32) + halves[0] + offset) = 0;
}

KERNEL follows_either(float *own, float *const *table, int which)
{
    (which ? own : *table)[cell()] = 0;
}

KERNEL follows_local_table(float *own, float *const *table, int which)
{
    float *choices[8] = {own, own, own, own, own, own, own, own};
    choices[threadIdx.x & 7] = *table;
    *choices[which] = 0;
}

KERNEL shuffles_pointer(float *out)
{
    *(float *)__shfl_sync(~0U, (unsigned long long)(out + cell()), 0) = 0;
}
