// A kernel that is compiled into the program, and launched by its address.
#include <cleave/cleave.h>
#include <cleave/fatbin.h>

#include <cstdio>

__global__ void square(int *cells)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    cells[i] = i * i;
}

int main()
{
    cleave_context *context;
    cleave_kernel *kernel;
    cleave_array *cells;
    cleave_launch_report report;
    int host[256];
    const cleave_array_desc line = {.shape = {256}, .element_size = sizeof(int)};
    if (cleave_context_create(nullptr, &context) ||
        cleave_kernel_at(context, (const void *)square, &kernel) ||
        cleave_array_create(context, &line, &cells) ||
        cleave_launch(kernel, {.grid = {8}, .block = {32}, .report = &report}, cells) ||
        cleave_array_download(cells, host)) {
        std::fprintf(stderr, "squares: %s\n", cleave_error_message());
        return 1;
    }
    std::printf("%d in %u pieces\n", host[255], report.pieces);
    cleave_context_destroy(context);
}
