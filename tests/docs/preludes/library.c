/* The manual's C examples, each with the variables that it supposes. It needs two partitions. */
#include "heat_ptx.h"

#include <cleave/cleave.h>
#ifdef HAS_MPI
#include <cleave/mpi.h>
#endif

#include "checks.h"

#include <err.h>
#include <unistd.h>

enum {
    nx = 32,
    ny = 16,
    nz = 4,
    cells = nx * ny * nz
};

static cleave_context *context;

static cleave_array *block_of(float value)
{
    cleave_array *array;
    cleave_array_desc desc = {.shape = {nx, ny, nz}, .element_size = sizeof value};
    cleave_array_create(context, &desc, &array);
    cleave_array_fill(array, &value);
    return array;
}

static double mean_of(cleave_array *array)
{
    float values[cells];
    cleave_array_download(array, values);
    double sum = 0;
    for (int i = 0; i < cells; i++)
        sum += values[i];
    return sum / cells;
}

static void download_a_plane(void)
{
    cleave_array *field = block_of(3);
    float image[nx * ny] = {0};
    int z = 2;
#include "arrays/copies.inc"
    EXPECT(image[nx * ny - 1] == 3);
}

static void copy_by_address(void)
{
    cleave_array *array = block_of(0);
    cleave_array_info info;
    cleave_array_describe(array, &info);
    float image[2][4] = {{cells}, {cells}};
    void *device = info.address;
    size_t device_pitch = nx * sizeof(float), row_bytes = sizeof *image, rows = 2;
#include "arrays/by-address.inc"
    EXPECT(mean_of(array) == 2);
}

static void reduce(void)
{
    cleave_array *r = block_of(2);
#include "arrays/reductions.inc"
    EXPECT(norm.value == 4 * cells);
}

static void read_a_step_late(void)
{
    float level = 3;
    double tolerance = cells;
    cleave_array *r = block_of(level);
#define launch_next_step() cleave_array_fill(r, &(float){--level})
#include "loops/reading-a-result-a-step-late.inc"
    EXPECT(norm.value == cells && level == 0);
}

static void scale_on_host(int count, const float *factor, float *x, size_t stride)
{
    for (size_t i = 0; i < (size_t)count; i++)
        x[i * stride] *= *factor;
}

static void lend(void)
{
    cleave_array *array = block_of(2);
    void *stream = NULL;
    int handle = 0, n = cells;
    float factor = 3;
    /* The toolkit may lack cuBLAS, and on CPU devices the pointer is the host's. */
#define cublasSetStream(handle, stream) (void)(handle)
#define cublasSscal(handle, ...) scale_on_host(__VA_ARGS__)
#include "interop/porting-a-step-at-a-time.inc"
    EXPECT(mean_of(array) == 6);
}

static void take_a_snapshot(void)
{
    cleave_array *field = block_of(5);
    float frame[cells / 16] = {0};
    cleave_ticket *ticket;
#include "interop/rendering-while-computing.inc"
    cleave_ticket_wait(ticket);
    EXPECT(frame[cells / 16 - 1] == 5);
}

static void embed_and_explain(void)
{
    cleave_module *module;
#include "modules/embedding-at-build-time.2.inc"
    cleave_kernel *diffuse;
    cleave_module_kernel(module, "diffuse", &diffuse);
    cleave_array *in = block_of(0), *out = block_of(0);
    cleave_launch_desc launch = {
        .grid = {nx / 16, ny / 16},
        .block = {16, 16},
        CLEAVE_ARGS(CLEAVE_ARRAY(in), CLEAVE_ARRAY(out), CLEAVE_VALUE(nx), CLEAVE_VALUE(ny))};
#include "explain/from-a-program.inc"
}

static void compile_at_run_time(void)
{
    cleave_module *module;
    cleave_kernel *kernel;
    EXPECT(chdir(PRELUDES) == 0);
#include "modules/compiling-at-run-time.inc"
    cleave_module_kernel(module, "scale<float, 4>", &kernel);
}

static cleave_array *tiled(float value)
{
    cleave_array *u;
#include "tiles/tiles-and-halos.inc"
    cleave_array_fill(u, &value);
    return u;
}

static void launch_on_views(void)
{
    cleave_module *module;
    cleave_kernel *smooth;
    cleave_module_load(context, "smooth.cu", &module);
    cleave_module_kernel(module, "smooth", &smooth);
    cleave_array *in = tiled(1), *out = tiled(0);
#include "tiles/kernels-that-take-views.2.inc"
    /* It writes one plane, whose first and last row each have a neighbour of zero. */
    EXPECT(mean_of(out) == (1 - 0.5 / ny) / nz);
}

static void balance(void)
{
    double shares[2];
    bool has_rebuilt = false;
    cleave_box first;
    cleave_array_tile(tiled(0), 0, &first);
#include "balance/balance.2.inc"
    EXPECT(shares[0] == 0.25);
#define rebuild_plans() (has_rebuilt = true)
#include "balance/tiles.inc"
    EXPECT(has_rebuilt);
}

static void upload_a_ranks_part(void)
{
    static float zeros[cells];
    cleave_array *u = block_of(1);
#define read_from_file(box) zeros
#include "ranks/what-a-program-must-do.inc"
    EXPECT(mean_of(u) == 0);
}

static void run_dry(void)
{
    setenv("CLEAVE_DEVICES", "cpu:1", 1);
#include "ranks/a-dry-run.inc"
    EXPECT(cleave_context_rank(context) > 0);
    cleave_context_destroy(context);
}

/* The first output of SplitMix64 from a seed of 0. */
static void sum_a_checkpoint(void)
{
    uint64_t z, b = 0, i = 0, sum = 0;
#include "stencil-files/checkpoints.inc"
    EXPECT(sum == 0xE220A8397B1DCDAF);
}

/* These need a GPU, and a launcher. */
void only_compiled(void);
void only_compiled(void)
{
#include "devices/one-gpu-from-c.inc"
#ifdef HAS_MPI
#include "ranks/several-machines-with-mpi.inc"
#endif
}

int main(void)
{
    cleave_context_create(NULL, &context);
    download_a_plane();
    copy_by_address();
    reduce();
    read_a_step_late();
    lend();
    take_a_snapshot();
    embed_and_explain();
    launch_on_views();
    balance();
    upload_a_ranks_part();
    compile_at_run_time();
    cleave_context_destroy(context);
    run_dry();
    sum_a_checkpoint();
    return 0;
}
