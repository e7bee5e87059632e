/* With declared footprints, ordinary kernels give one partition's bytes however they are split. */
#include "api/harness.h"

#include "blur_ptx.h"
#include "flat3d_ptx.h"
#include "life_ptx.h"
#include "matmul_ptx.h"
#include "smooth1d_ptx.h"
#include "transpose_ptx.h"
#include "wave3d_ptx.h"

#include <math.h>
#include <stdlib.h>

static const unsigned COUNTS[] = {1, 2, 3, 8};

static cleave_context *context_of_round(size_t round)
{
    cleave_route route = round % 2 ? CLEAVE_ROUTE_STAGED : CLEAVE_ROUTE_AUTO;
    return test_context_with(COUNTS[round / 2], (cleave_context_desc){.transfers = route});
}

/* A program splits every launch over all partitions, and returns the array with its result. */
typedef cleave_array *(*program_fn)(cleave_context *context);

static void split_changes_nothing(void **state)
{
    program_fn program = *(program_fn *)*state;
    void *expected = NULL;
    for (size_t round = 1; round < 2 * COUNT(COUNTS); round++) {
        cleave_context *context = context_of_round(round);
        cleave_array *result = program(context);
        if (expected)
            assert_array_holds(result, expected);
        else
            expected = test_download(result);
        cleave_stats stats = test_stats(context);
        assert_int_equal(stats.pieces, stats.launches * COUNTS[round / 2]);
        cleave_context_destroy(context);
    }
    free(expected);
}

static cleave_array *random_floats(cleave_context *context, uint64_t seed, uint64_t nx, uint64_t ny,
                                   uint64_t nz)
{
    float *values = test_new_floats(seed, nx * ny * nz);
    cleave_array *array = test_array(
        context, (cleave_array_desc){.shape = {nx, ny, nz}, .element_size = sizeof(float)}, values);
    free(values);
    return array;
}

static void heat_matches_the_host_and_moves_only_halos(void **state)
{
    (void)state;
    enum {
        NX = 157,
        NY = 256,
        STEPS = 9
    };
    static float model[2][NY * NX];
    float *plate = test_new_floats(1, NX * NY);
    memcpy(model[0], plate, sizeof model[0]);
    memcpy(model[1], plate, sizeof model[1]);
    for (int step = 0; step < STEPS; step++) {
        const float *in = model[step % 2];
        for (int i = NX; i < (NY - 1) * NX; i++)
            if (i % NX != 0 && i % NX != NX - 1)
                model[1 - step % 2][i] =
                    in[i] + 0.2F * (in[i - 1] + in[i + 1] + in[i - NX] + in[i + NX] - 4 * in[i]);
    }
    float *first = NULL;
    for (size_t round = 0; round < 2 * COUNT(COUNTS); round++) {
        cleave_context *context = context_of_round(round);
        float *result = test_diffuse(context, plate, NX, NY, STEPS);
        first = first ? first : result;
        assert_memory_equal(result, first, sizeof model[0]);
        for (int i = 0; i < NX * NY; i++)
            assert_true(fabsf(result[i] - model[STEPS % 2][i]) < 1e-6F);
        uint64_t partitions = COUNTS[round / 2];
        if (NY / 16 % partitions == 0)
            assert_int_equal(
                test_bytes_moved(context, round % 2 ? CLEAVE_ROUTE_STAGED : CLEAVE_ROUTE_AUTO),
                STEPS * 2 * (partitions - 1) * NX * sizeof(float));
        if (result != first)
            free(result);
        cleave_context_destroy(context);
    }
    free(first);
    free(plate);
}

static cleave_array *life_on_a_torus(cleave_context *context)
{
    const int width = 135;
    const int height = 139;
    cleave_kernel *generation = test_kernel(test_module(context, life_ptx), "generation");
    uint8_t *world = test_new_bytes(2, width * height);
    for (int i = 0; i < width * height; i++)
        world[i] = world[i] < 95;
    cleave_array_desc desc = {.shape = {width, height}, .element_size = 1};
    cleave_array *worlds[2] = {test_array(context, desc, world), test_array(context, desc, NULL)};
    free(world);
    for (int step = 0; step < 6; step++)
        OK(cleave_launch(generation, &(cleave_launch_desc){
                                         .grid = {test_blocks(width, 16), test_blocks(height, 16)},
                                         .block = {16, 16},
                                         CLEAVE_ARGS(CLEAVE_READS(worlds[step % 2], .reach = {1, 1},
                                                                  .periodic = {true, true}),
                                                     CLEAVE_WRITES(worlds[1 - step % 2]),
                                                     CLEAVE_VALUE(width), CLEAVE_VALUE(height))}));
    return worlds[0];
}

static cleave_array *flat_index(cleave_context *context)
{
    const int nx = 23, ny = 17, nz = 19;
    cleave_kernel *spread = test_kernel(test_module(context, flat3d_ptx), "spread");
    cleave_array *fields[2] = {random_floats(context, 3, nx, ny, nz),
                               random_floats(context, 4, nx, ny, nz)};
    for (int step = 0; step < 4; step++)
        OK(cleave_launch(
            spread,
            &(cleave_launch_desc){
                .grid = {test_blocks(nx * ny * nz, 128)},
                .block = {128},
                CLEAVE_ARGS(CLEAVE_READS(fields[step % 2], .reach = {1, 1, 1}, .flat = true),
                            CLEAVE_WRITES(fields[1 - step % 2], .flat = true), CLEAVE_VALUE(nx),
                            CLEAVE_VALUE(ny), CLEAVE_VALUE(nz))}));
    return fields[0];
}

static cleave_array *marching_along_z(cleave_context *context)
{
    const int nx = 30, ny = 41, nz = 14;
    cleave_kernel *propagate = test_kernel(test_module(context, wave3d_ptx), "propagate");
    cleave_array *fields[4];
    for (uint64_t i = 0; i < COUNT(fields); i++)
        fields[i] = random_floats(context, i, nx, ny, nz);
    for (int step = 0; step < 5; step++)
        OK(cleave_launch(propagate,
                         &(cleave_launch_desc){
                             .grid = {test_blocks(nx, 16), test_blocks(ny, 4)},
                             .block = {16, 4},
                             CLEAVE_ARGS(CLEAVE_WRITES(fields[(step + 2) % 3]),
                                         CLEAVE_READS(fields[(step + 1) % 3], .reach = {4, 4}),
                                         CLEAVE_READS(fields[step % 3]), CLEAVE_READS(fields[3]),
                                         CLEAVE_VALUE(nx), CLEAVE_VALUE(ny), CLEAVE_VALUE(nz))}));
    return fields[0];
}

static cleave_array *constant_weights(cleave_context *context)
{
    const int n = 5003;
    cleave_module *module = test_module(context, smooth1d_ptx);
    cleave_array *weights = NULL;
    OK(cleave_module_variable(module, "c_weights", &weights));
    cleave_array *lines[2] = {random_floats(context, 5, n, 1, 1),
                              random_floats(context, 6, n, 1, 1)};
    for (int step = 0; step < 4; step++) {
        float *values = test_new_floats((uint64_t)step, 7);
        OK(cleave_array_upload(weights, values));
        free(values);
        OK(cleave_launch(test_kernel(module, "smooth"),
                         &(cleave_launch_desc){
                             .grid = {test_blocks(n, 256)},
                             .block = {256},
                             CLEAVE_ARGS(CLEAVE_READS(lines[step % 2], .reach = {3}),
                                         CLEAVE_WRITES(lines[1 - step % 2]), CLEAVE_VALUE(n))}));
    }
    return lines[0];
}

static size_t rows_of_a(const cleave_piece *piece, void *user, cleave_box *boxes, size_t capacity)
{
    (void)user;
    (void)capacity;
    boxes[0] =
        (cleave_box){{0, 16L * piece->first_block[1]}, {INT64_MAX, 16L * piece->block_count[1]}};
    return 1;
}

static cleave_array *templated_product(cleave_context *context)
{
    const int m = 131, n = 45, k = 37;
    cleave_kernel *multiply =
        test_kernel(test_module(context, matmul_ptx), "multiplyAdd<float, 16>");
    cleave_array *c = random_floats(context, 9, n, m, 1);
    cleave_array *a = random_floats(context, 7, k, m, 1);
    cleave_array *b = random_floats(context, 8, n, k, 1);
    OK(cleave_launch(multiply, &(cleave_launch_desc){
                                   .grid = {test_blocks(n, 16), test_blocks(m, 16)},
                                   .block = {16, 16},
                                   CLEAVE_ARGS(CLEAVE_READS(a, .boxes = rows_of_a), CLEAVE_ARRAY(b),
                                               CLEAVE_UPDATES(c), CLEAVE_VALUE(m), CLEAVE_VALUE(n),
                                               CLEAVE_VALUE(k))}));
    return c;
}

/* A box for each block, which is more than the first call has room for. */
static size_t mirrored_tiles(const cleave_piece *piece, void *user, cleave_box *boxes,
                             size_t capacity)
{
    (void)user;
    size_t count = 0;
    for (int64_t y = 0; y < piece->block_count[1]; y++)
        for (int64_t x = 0; x < piece->block_count[0]; x++, count++)
            if (count < capacity)
                boxes[count] = (cleave_box){
                    {32 * (piece->first_block[1] + y), 32 * (piece->first_block[0] + x)}, {32, 32}};
    return count;
}

static cleave_array *transposes(cleave_context *context)
{
    const int sides[2] = {270, 301};
    cleave_kernel *transpose = test_kernel(test_module(context, transpose_ptx), "transposeAdd");
    cleave_array *matrices[2] = {random_floats(context, 1, 301, 270, 1),
                                 random_floats(context, 2, 270, 301, 1)};
    for (int step = 0; step < 4; step++) {
        int rows = sides[step % 2];
        int columns = sides[1 - step % 2];
        OK(cleave_launch(
            transpose,
            &(cleave_launch_desc){
                .grid = {test_blocks(columns, 32), test_blocks(rows, 32)},
                .block = {32, 8},
                CLEAVE_ARGS(CLEAVE_READS(matrices[step % 2], .cells_per_block = {32, 32}),
                            CLEAVE_WRITES(matrices[1 - step % 2], .boxes = mirrored_tiles),
                            CLEAVE_VALUE(rows), CLEAVE_VALUE(columns), CLEAVE_VALUE(step))}));
    }
    return matrices[0];
}

static cleave_array *pointers_in_a_struct(cleave_context *context)
{
    enum {
        WIDTH = 121,
        HEIGHT = 91,
        PITCH = 128
    };
    cleave_kernel *blur = test_kernel(test_module(context, blur_ptx), "boxBlur");
    void *pixels = test_new_bytes(3, PITCH * HEIGHT * 2);
    cleave_array_desc desc = {.shape = {PITCH, HEIGHT}, .element_size = 2};
    cleave_array *images[2] = {test_array(context, desc, pixels),
                               test_array(context, desc, pixels)};
    free(pixels);
    for (int step = 0; step < 4; step++) {
        cleave_array *from = images[step % 2];
        cleave_array *to = images[1 - step % 2];
        struct {
            void *from, *to;
            size_t pitches[2];
            int width, height, radius;
        } job = {test_address(from), test_address(to), {2 * PITCH, 2 * PITCH}, WIDTH, HEIGHT, 2};
        cleave_launch_desc launch = {
            .grid = {test_blocks(WIDTH, 32), test_blocks(HEIGHT, 8)},
            .block = {32, 8},
            .shared_bytes = 36 * 12 * 2,
            CLEAVE_ARGS(CLEAVE_VALUE(job)),
            CLEAVE_FOOTPRINTS(CLEAVE_READS(from, .reach = {2, 2}), CLEAVE_WRITES(to))};
        void *raw[] = {&job};
        if (step >= 2) {
            launch.arg_count = 0;
            launch.raw_args = raw;
        }
        OK(cleave_launch(blur, &launch));
    }
    return images[0];
}

#define PROGRAM(function)                                                                     \
    {                                                                                         \
        .name = #function, .test_func = split_changes_nothing, .initial_state = &(program_fn) \
        {                                                                                     \
            function                                                                          \
        }                                                                                     \
    }

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(heat_matches_the_host_and_moves_only_halos),
        PROGRAM(life_on_a_torus),
        PROGRAM(flat_index),
        PROGRAM(marching_along_z),
        PROGRAM(constant_weights),
        PROGRAM(templated_product),
        PROGRAM(transposes),
        PROGRAM(pointers_in_a_struct),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
