#include "algorithms.h"

#include <cub/device/device_histogram.cuh>

/* CUB is called once for the size of its scratch memory, and once to work. */
template <typename Call> static bool run(Call call)
{
    void *scratch = nullptr;
    size_t bytes = 0;
    return !call(scratch, bytes) && !cudaMalloc(&scratch, bytes) && !call(scratch, bytes) &&
           !cudaFree(scratch);
}

static bool holds(const int *values, const std::vector<int> &wanted)
{
    std::vector<int> found(wanted.size());
    return !cudaMemcpy(found.data(), values, found.size() * sizeof(int), cudaMemcpyDeviceToHost) &&
           found == wanted;
}

void check_cub(const std::vector<int> &numbers)
{
    const int bins = 50, count = static_cast<int>(numbers.size());
    int *in = nullptr, *out = nullptr;
    cudaMalloc(&in, count * sizeof(int));
    cudaMalloc(&out, bins * sizeof(int));
    cudaMemcpy(in, numbers.data(), count * sizeof(int), cudaMemcpyHostToDevice);

    std::vector<int> wanted(bins);
    for (int number : numbers)
        wanted[number / 20]++;
    expect("HistogramEven", run([&](void *scratch, size_t &bytes) {
                                return cub::DeviceHistogram::HistogramEven(
                                    scratch, bytes, in, out, bins + 1, 0, 1000, count);
                            }) &&
                                holds(out, wanted));
    cudaFree(in);
    cudaFree(out);
}
