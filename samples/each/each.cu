// Your own <<<>>> on each partition, shaped for its GPU. Try CLEAVE_DEVICES=share:4.
#include <cleave/cuda.h>
#include <cleave/view.cuh>

#include <cstdio>
#include <cstdlib>

__global__ void odd_numbers(cleave::view<double> out)
{
    for (long long x = cleave::thread_cell().x; out.contains(x); x += gridDim.x * blockDim.x)
        out(x) = 2 * (out.origin[0] + x) + 1;
}

// Runs on each partition's own thread, with its GPU current.
static cleave_status launch(const cleave_part *part, void *)
{
    if (part->device->cuda_device < 0)
        return cleave_fail("this sample needs a GPU");
    cleave_occupancy best;
    cleave_status status = cleave_part_occupancy(part, (const void *)odd_numbers, 0, &best);
    if (status != CLEAVE_OK)
        return status;
    cudaStream_t stream = cleave_part_stream(part);
    odd_numbers<<<best.resident_blocks, best.block_threads, 0, stream>>>(part->views[0]);
    return cleave_cuda_status(cudaGetLastError());
}

static void check(cleave_status status)
{
    if (status != CLEAVE_OK) {
        std::fprintf(stderr, "sample-each: %s\n", cleave_error_message());
        std::exit(1);
    }
}

int main()
{
    cleave_context *context;
    cleave_array *numbers;
    cleave_array_desc desc = {.shape = {3000000}, .element_size = sizeof(double)};
    check(cleave_context_create(nullptr, &context));
    check(cleave_array_create(context, &desc, &numbers));
    check(cleave_each(context, {.function = launch}, CLEAVE_WRITES(numbers)));

    cleave_reduce_desc sum = {.operation = CLEAVE_REDUCE_SUM, .type = CLEAVE_FLOAT64};
    cleave_result total;
    check(cleave_array_reduce(numbers, &sum, &total));
    std::printf("the sum is %.0f on %s\n", total.value, cleave_context_description(context));
    cleave_context_destroy(context);
}
