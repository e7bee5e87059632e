#include "algorithms.h"

#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include <algorithm>
#include <numeric>

struct affine {
    __host__ __device__ int operator()(int x) const
    {
        return 3 * x + 1;
    }
};

struct is_odd {
    __host__ __device__ bool operator()(int x) const
    {
        return x % 2;
    }
};

static std::vector<int> on_host(const thrust::device_vector<int> &values)
{
    std::vector<int> copy(values.size());
    thrust::copy(values.begin(), values.end(), copy.begin());
    return copy;
}

// Made before the first CUDA call, so freed after the runtime has ended. Thrust aborts on an error.
static thrust::device_vector<int> in;

void free_thrusts_vector()
{
    in.clear();
    in.shrink_to_fit();
}

void check_thrust(const std::vector<int> &numbers)
{
    in.assign(numbers.begin(), numbers.end());
    thrust::device_vector<int> out(numbers.size());
    std::vector<int> wanted(numbers.size());

    thrust::transform(in.begin(), in.end(), out.begin(), affine());
    std::transform(numbers.begin(), numbers.end(), wanted.begin(), affine());
    expect("transform", on_host(out) == wanted);

    expect("reduce", thrust::reduce(out.begin(), out.end()) ==
                         std::accumulate(wanted.begin(), wanted.end(), 0));

    thrust::exclusive_scan(in.begin(), in.end(), out.begin(), 5);
    std::exclusive_scan(numbers.begin(), numbers.end(), wanted.begin(), 5);
    expect("exclusive_scan", on_host(out) == wanted);

    out.erase(thrust::copy_if(in.begin(), in.end(), out.begin(), is_odd()), out.end());
    wanted.erase(std::copy_if(numbers.begin(), numbers.end(), wanted.begin(), is_odd()),
                 wanted.end());
    expect("copy_if", on_host(out) == wanted);

    thrust::sort(in.begin(), in.end());
    wanted = numbers;
    std::sort(wanted.begin(), wanted.end());
    expect("sort", on_host(in) == wanted);
}
