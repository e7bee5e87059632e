// plain.cu ported to cleave_each: tiles with halos, and your own <<<>>> on each GPU.
#include <cleave/cuda.h>
#include <cleave/view.cuh>

#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

using source = cleave::view<const float>;

// The halo holds a neighbour's cells, or zeros beyond the plate, so edges need no code.
__host__ __device__ float mean(const source &in, long long x, long long y)
{
    return (in(x, y) + in(x - 1, y) + in(x + 1, y) + in(x, y - 1) + in(x, y + 1)) / 5;
}

__global__ void diffuse(source in, cleave::view<float> out)
{
    auto [x, y, z] = cleave::thread_cell();
    if (out.contains(x, y))
        out(x, y) = mean(in, x, y);
}

// Runs on each partition's own thread, with its GPU current.
static cleave_status step_tile(const cleave_part *part, void *)
{
    source in = part->views[0];
    cleave::view<float> out = part->views[1];
    if (part->device->cuda_device >= 0) {
        dim3 block(16, 16);
        diffuse<<<cleave_part_grid(part, block), block, 0, cleave_part_stream(part)>>>(in, out);
        return cleave_cuda_status(cudaGetLastError());
    }
    // On a CPU device the views hold host pointers.
    for (long long y = 0; y < out.size[1]; y++)
        for (long long x = 0; x < out.size[0]; x++)
            out(x, y) = mean(in, x, y);
    return CLEAVE_OK;
}

static void check(cleave_status status)
{
    if (status != CLEAVE_OK) {
        std::fprintf(stderr, "plate: %s\n", cleave_error_message());
        std::exit(1);
    }
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? std::atoi(argv[1]) : 200;
    if (n < 1 || n > 46000) {
        std::fprintf(stderr, "plate: the side must be from 1 to 46000\n");
        return 2;
    }
    std::vector<float> plate(n * n);
    for (int i = 0; i < n * n; i++)
        plate[i] = i % 97;

    cleave_context *context;
    check(cleave_context_create(nullptr, &context));

    cleave_array *in, *out;
    cleave_tile_desc tiles = {.halo = {1, 1}};
    cleave_array_desc desc = {.shape = {uint64_t(n), uint64_t(n)}, .element_size = sizeof(float)};
    desc.tiles = &tiles;
    check(cleave_array_create(context, &desc, &in));
    check(cleave_array_create(context, &desc, &out));
    check(cleave_array_upload(in, plate.data()));

    for (int step = 0; step < 20; step++) {
        check(cleave_each(context, {.function = step_tile}, CLEAVE_READS(in), CLEAVE_WRITES(out)));
        std::swap(in, out);
    }

    check(cleave_array_download(in, plate.data()));
    cleave_context_destroy(context);
    std::printf("the heat left is %.6f\n", std::accumulate(plate.begin(), plate.end(), 0.0));
}
