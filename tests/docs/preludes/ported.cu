// The manual's C++ and CUDA examples.
#include <cleave/cuda.h>
#include <cleave/fatbin.h>
#include <cleave/view.cuh>

#include "checks.h"
#include "plate.cuh"

__constant__ float weights[4];

template <typename T, int N> __global__ void scale(T *x)
{
    x[threadIdx.x] *= weights[N - 1];
}

static void port_to_launch()
{
    std::vector<float> plate(n * n);
    cleave_context *context;
    cleave_kernel *kernel;
    cleave_array *in, *out;
#include "porting/2-cleave_launch.inc"
    EXPECT(has_taken_20_steps(plate));
}

static void find_by_address(cleave_context *context)
{
    cleave_kernel *kernel;
    cleave_array *weights;
#include "modules/kernels-by-address.2.inc"
}

static void launch_from_cxx(cleave_context *context)
{
    const uint64_t nx = n, ny = n;
    const unsigned gx = blocks, gy = blocks;
    cleave_kernel *diffuse;
    cleave_kernel_at(context, (const void *)::diffuse, &diffuse);
    cleave_array_desc square = {.shape = {nx, ny}, .element_size = sizeof(float)};
    cleave_array *in, *out;
    cleave_array_create(context, &square, &in);
#include "api/c.inc"
    cleave_context_wait(context);
}

// These are only compiled, since <<<>>> cannot launch on a CPU device.
namespace with_each
{
#include "porting/3-cleave_each.inc"

void port(cleave_context *context, cleave_array_desc desc, const std::vector<float> &plate)
{
    cleave_array *in, *out;
#include "porting/3-cleave_each.2.inc"
}

#include "tiles/kernels-that-take-views.inc"
#include "tiles/your-own-function-on-each-partition.inc"

void call(cleave_context *context, cleave_array *in, cleave_array *out)
{
#include "tiles/your-own-function-on-each-partition.2.inc"
}
} // namespace with_each

int main()
{
    port_to_launch();
    cleave_context *context;
    cleave_context_create(nullptr, &context);
    find_by_address(context);
    launch_from_cxx(context);
    cleave_context_destroy(context);
}
