// plain.cu with its host code ported to cleave_launch. The kernel is untouched.
#include <cleave/cleave.h>
#include <cleave/fatbin.h>

#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

__global__ void diffuse(const float *in, float *out, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n)
        return;
    int i = y * n + x;
    float west = x > 0 ? in[i - 1] : 0, east = x < n - 1 ? in[i + 1] : 0;
    float north = y > 0 ? in[i - n] : 0, south = y < n - 1 ? in[i + n] : 0;
    out[i] = (in[i] + west + east + north + south) / 5;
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
    cleave_kernel *kernel;
    check(cleave_context_create(nullptr, &context));
    check(cleave_kernel_at(context, (const void *)diffuse, &kernel));

    cleave_array *in, *out;
    cleave_array_desc desc = {.shape = {uint64_t(n), uint64_t(n)}, .element_size = sizeof(float)};
    check(cleave_array_create(context, &desc, &in));
    check(cleave_array_create(context, &desc, &out));
    check(cleave_array_upload(in, plate.data()));

    int blocks = (n + 15) / 16;
    for (int step = 0; step < 20; step++) {
        check(cleave_launch(kernel, cleave_grid({blocks, blocks}, {16, 16}), in, out, n));
        std::swap(in, out);
    }

    check(cleave_array_download(in, plate.data()));
    cleave_context_destroy(context);
    std::printf("the heat left is %.6f\n", std::accumulate(plate.begin(), plate.end(), 0.0));
}
