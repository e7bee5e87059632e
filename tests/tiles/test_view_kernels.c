/* cleave_launch of kernels that take views. */
#include "tiles/fixture.h"

#include "../bench/stencil27.h"
#include "stencil27_ptx.h"
#include "view_kernels_ptx.h"

#include <stdlib.h>

static const cleave_tile_desc CUTS[] = {
    {.parts = {0}},
    {.parts = {1, 1, 1}},
    {.parts = {1, 1, 0}},
    {.parts = {1, 0, 0}},
    {.parts = {2, 2, 2}},
    {.parts = {7, 1, 1}},
    {.parts = {1, 0, 1}, .weights = (const double[]){1, 0, 5, 2, 0, 0, 1, 9}},
};

static float weight_of(point offset)
{
    static const float by_distance[] = {STENCIL27_CENTRE, STENCIL27_FACE, STENCIL27_EDGE,
                                        STENCIL27_CORNER};
    return by_distance[labs(offset.on[0]) + labs(offset.on[1]) + labs(offset.on[2])];
}

static void smooth_truth(model *out, const model *in)
{
    const cleave_box around = {{-1, -1, -1}, {3, 3, 3}};
    for (int64_t cell = 0; cell < box_cells(in->all); cell++) {
        point at = box_cell(in->all, cell);
        float sum = 0;
        for (int64_t i = 0; i < box_cells(around); i++) {
            point by = box_cell(around, i);
            point there = {{at.on[0] + by.on[0], at.on[1] + by.on[1], at.on[2] + by.on[2]}};
            sum += weight_of(by) * *(const float *)model_cell(in, there);
        }
        *(float *)model_cell(out, at) = sum;
    }
}

/* Values of 3 bits and weights in 128ths stay exact for three steps, in any order of additions. */
static void a_27_point_stencil_gives_the_models_bytes_however_it_is_cut(void **state)
{
    (void)state;
    enum {
        STEPS = 3
    };
    const float outside = 5;
    const point shape = {{21, 19, STENCIL27_PLANES + 3}};
    float *start = malloc(sizeof(float) * (size_t)(shape.on[0] * shape.on[1] * shape.on[2]));
    test_rng rng = {1};
    for (int64_t i = 0; i < shape.on[0] * shape.on[1] * shape.on[2]; i++)
        start[i] = (float)(test_random(&rng) % 8);
    void *expected = NULL;
    for (int staged = 0; staged < 2; staged++) {
        cleave_context *context =
            fixture_of(8, staged ? CLEAVE_ROUTE_STAGED : CLEAVE_ROUTE_AUTO)->context;
        cleave_kernel *stencil = test_kernel(test_module(context, stencil27_ptx), "stencil27");
        for (size_t i = 0; i < COUNT(CUTS); i++) {
            cleave_tile_desc tiles = {
                .halo = {1, 1, 1},
                .edges = {CLEAVE_EDGE_PERIODIC, CLEAVE_EDGE_CONSTANT, CLEAVE_EDGE_REFLECT},
                .constants = {NULL, &outside},
                .weights = CUTS[i].weights};
            memcpy(tiles.parts, CUTS[i].parts, sizeof tiles.parts);
            model fields[2] = {model_of_ints(context, shape, &tiles),
                               model_of_ints(context, shape, &tiles)};
            memcpy(fields[0].truth.data, start, fields[0].info.bytes);
            OK(cleave_array_upload(fields[0].array, start));
            for (int step = 0; step < STEPS; step++) {
                OK(stencil27_launch(stencil, fields[step % 2].array, fields[1 - step % 2].array));
                if (!expected)
                    smooth_truth(&fields[1 - step % 2], &fields[step % 2]);
            }
            if (!expected) {
                expected = fields[STEPS % 2].truth.data;
                fields[STEPS % 2].truth.data = NULL;
            }
            assert_array_holds(fields[STEPS % 2].array, expected);
            model_destroy(&fields[0]);
            model_destroy(&fields[1]);
        }
    }
    free(expected);
    free(start);
}

static cleave_status launch_shift(cleave_module *module, cleave_arg reads, const model *out, int dx,
                                  int dy)
{
    return cleave_launch(test_kernel(module, "shift"),
                         &(cleave_launch_desc){.block = {8, 8},
                                               CLEAVE_ARGS(reads, CLEAVE_WRITES(out->array),
                                                           CLEAVE_VALUE(dx), CLEAVE_VALUE(dy))});
}

static void views_are_of_tiled_and_whole_arrays_alike(void **state)
{
    (void)state;
    const fixture *on = fixture_of(8, CLEAVE_ROUTE_AUTO);
    const point shape = {{37, 29, 9}};
    for (size_t i = 0; i < 4 * COUNT(CUTS); i++) {
        model in = model_of_ints(on->context, shape, i % 2 ? &CUTS[i / 4] : NULL);
        model out = model_of_ints(on->context, shape, i / 2 % 2 ? &CUTS[i / 4] : NULL);
        OK(launch_shift(on->module, CLEAVE_READS(in.array), &out, 0, 0));
        assert_array_holds(out.array, in.truth.data);
        model_destroy(&in);
        model_destroy(&out);
    }
}

static uint64_t overlapped_shifts(cleave_context *context, point shape, cleave_tile_desc tiles,
                                  bool no_halo, void **result)
{
    cleave_kernel *shift = test_kernel(test_module(context, view_kernels_ptx), "shift");
    model fields[2] = {model_of_ints(context, shape, &tiles),
                       model_of_ints(context, shape, &tiles)};
    void *start = test_new_bytes(7, fields[0].info.bytes);
    OK(cleave_array_upload(fields[0].array, start));
    uint64_t before = test_stats(context).overlapped_launches;
    for (int step = 0; step < 40; step++)
        OK(cleave_launch(
            shift, &(cleave_launch_desc){
                       .block = {8, 8},
                       .hides_exchange = true,
                       CLEAVE_ARGS(CLEAVE_READS(fields[step % 2].array),
                                   CLEAVE_WRITES(fields[1 - step % 2].array, .no_halo = no_halo),
                                   CLEAVE_VALUE(0), CLEAVE_VALUE(step % 3 ? 2 : -3))}));
    *result = test_download(fields[0].array);
    free(start);
    model_destroy(&fields[0]);
    model_destroy(&fields[1]);
    return test_stats(context).overlapped_launches - before;
}

static void slabs_run_their_ends_apart_where_that_is_safe(void **state)
{
    (void)state;
    const point shape = {{12, 130}};
    const cleave_tile_desc slabs = {
        .halo = {0, 3}, .parts = {1, 0}, .edges = {0, CLEAVE_EDGE_PERIODIC}};
    const cleave_tile_desc blocks = {
        .halo = {1, 3}, .parts = {2, 2}, .edges = {0, CLEAVE_EDGE_PERIODIC}};
    const struct {
        cleave_tile_desc tiles;
        bool no_halo;
        uint64_t overlapped;
    } trials[] = {{slabs, true, 40}, {slabs, false, 0}, {blocks, true, 0}};
    void *expected = NULL;
    assert_int_equal(
        overlapped_shifts(fixture_of(1, CLEAVE_ROUTE_AUTO)->context, shape, slabs, true, &expected),
        0);
    cleave_context *context =
        test_context_with(4, (cleave_context_desc){.overlap = CLEAVE_WHEN_ALWAYS});
    for (size_t i = 0; i < COUNT(trials); i++) {
        void *found = NULL;
        assert_int_equal(
            overlapped_shifts(context, shape, trials[i].tiles, trials[i].no_halo, &found),
            trials[i].overlapped);
        assert_memory_equal(found, expected, 12 * 130 * sizeof(int));
        free(found);
    }
    cleave_context_destroy(context);
    free(expected);
}

static void staggered_arrays_work_in_one_launch(void **state)
{
    (void)state;
    const fixture *on = fixture_of(8, CLEAVE_ROUTE_AUTO);
    model out = model_of_ints(on->context, (point){{30, 17}}, &(cleave_tile_desc){.parts = {4, 2}});
    model u = model_of_ints(on->context, (point){{31, 17}},
                            &(cleave_tile_desc){.halo_after = {1, 0}, .cut_like = out.array});
    model v = model_of_ints(on->context, (point){{30, 18}},
                            &(cleave_tile_desc){.halo_after = {0, 1}, .cut_like = out.array});
    cleave_launch_report report;
    OK(cleave_launch(test_kernel(on->module, "divergence"),
                     &(cleave_launch_desc){.block = {4, 4},
                                           CLEAVE_ARGS(CLEAVE_READS(u.array), CLEAVE_READS(v.array),
                                                       CLEAVE_WRITES(out.array)),
                                           .report = &report}));
    assert_int_equal(report.pieces, 8);
    assert_int_equal(report.bytes_moved, (3 * 17 + 30) * sizeof(int));
    assert_string_equal(report.why_not_split, "");
    const uint32_t *us = u.truth.data;
    const uint32_t *vs = v.truth.data;
    uint32_t *outs = out.truth.data;
    for (int y = 0; y < 17; y++)
        for (int x = 0; x < 30; x++)
            outs[30 * y + x] =
                us[31 * y + x + 1] - us[31 * y + x] + vs[30 * (y + 1) + x] - vs[30 * y + x];
    assert_model_holds(&out);
    model_destroy(&out);
    model_destroy(&u);
    model_destroy(&v);
}

static void a_given_grid_and_a_plain_table_work_beside_a_view(void **state)
{
    (void)state;
    const fixture *on = fixture_of(8, CLEAVE_ROUTE_AUTO);
    model values =
        model_of_ints(on->context, (point){{150, 11}}, &(cleave_tile_desc){.parts = {2, 4}});
    model table = model_of_ints(on->context, (point){{256}}, NULL);
    for (uint32_t blocks = 0; blocks < 3; blocks++) {
        OK(cleave_launch(
            test_kernel(on->module, "look_up"),
            &(cleave_launch_desc){.grid = {blocks},
                                  .block = {16, 2},
                                  CLEAVE_ARGS(CLEAVE_UPDATES(values.array),
                                              CLEAVE_READS(table.array, .all = true))}));
        int *truth = values.truth.data;
        for (int64_t cell = 0; cell < box_cells(values.all); cell++)
            truth[cell] = ((const int *)table.truth.data)[truth[cell] & 255];
        assert_model_holds(&values);
    }
    model_destroy(&values);
    model_destroy(&table);
}

/* A fault ends the context, so each case has one of its own. */
typedef struct stray {
    cleave_tile_desc tiles;
    cleave_arg reads;
    int dx, dy;
    bool stores;
} stray;

static cleave_status run_stray(stray access)
{
    cleave_context *context = test_context(4);
    cleave_module *module = test_module(context, view_kernels_ptx);
    access.tiles.parts[0] = access.tiles.parts[1] = 2;
    cleave_array_desc desc = {
        .label = "source", .shape = {20, 12}, .element_size = sizeof(int), .tiles = &access.tiles};
    model in = model_create(context, desc, 1);
    desc.label = "target";
    model out = model_create(context, desc, 2);
    access.reads.kind = CLEAVE_ARG_ARRAY;
    access.reads.access = CLEAVE_ACCESS_READ;
    access.reads.array = in.array;
    cleave_status status =
        access.stores ? cleave_launch(test_kernel(module, "store_beside"),
                                      &(cleave_launch_desc){.block = {8, 8},
                                                            CLEAVE_ARGS(CLEAVE_WRITES(in.array),
                                                                        CLEAVE_VALUE(access.dx))})
                      : launch_shift(module, access.reads, &out, access.dx, access.dy);
    if (status == CLEAVE_OK)
        status = cleave_context_wait(context);
    if (status == CLEAVE_OK) {
        model_shift_truth(&out, &in, (point){{access.dx, access.dy}});
        assert_model_holds(&out);
    } else {
        assert_contains(cleave_error_message(), "`source`");
        assert_contains(cleave_error_message(), access.stores ? "store_beside" : "shift");
    }
    model_destroy(&in);
    model_destroy(&out);
    cleave_context_destroy(context);
    return status;
}

static void cpu_devices_catch_accesses_outside_the_halo(void **state)
{
    (void)state;
    if (test_on_cuda())
        skip();
    static const stray allowed[] = {
        {.tiles = {.halo = {1, 1}}, .dx = 1, .dy = -1},
        {.tiles = {.halo = {1, 1}, .star = true}, .dx = -1},
        {.tiles = {.halo_after = {0, 2}}, .dy = 2},
        {.tiles = {.halo = {2, 2}}, .reads = {.reach = {1, 1}}, .dx = 1, .dy = 1},
    };
    static const stray caught[] = {
        {.tiles = {.halo = {1, 1}, .star = true}, .dx = 1, .dy = -1},
        {.tiles = {.halo = {1, 1}}, .dx = 2},
        {.tiles = {.halo = {1, 1}}, .dx = -2},
        {.tiles = {.halo = {1, 1}}, .dy = 2},
        {.tiles = {.halo = {1, 1}}, .dy = -2},
        {.tiles = {.halo_after = {0, 2}}, .dy = -1},
        {.tiles = {.halo = {2, 2}}, .reads = {.reach = {1, 1}}, .dx = 2},
        {.tiles = {.halo = {1, 1}}, .reads = {.no_halo = true}, .dy = 1},
        {.tiles = {.halo = {1, 1}}, .dx = 2, .stores = true},
    };
    for (size_t i = 0; i < COUNT(allowed); i++)
        assert_int_equal(run_stray(allowed[i]), CLEAVE_OK);
    for (size_t i = 0; i < COUNT(caught); i++)
        if (run_stray(caught[i]) != CLEAVE_ERROR_KERNEL)
            fail_msg("case %zu is not a kernel's fault", i);
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_27_point_stencil_gives_the_models_bytes_however_it_is_cut),
        cmocka_unit_test(views_are_of_tiled_and_whole_arrays_alike),
        cmocka_unit_test(slabs_run_their_ends_apart_where_that_is_safe),
        cmocka_unit_test(staggered_arrays_work_in_one_launch),
        cmocka_unit_test(a_given_grid_and_a_plain_table_work_beside_a_view),
        cmocka_unit_test(cpu_devices_catch_accesses_outside_the_halo),
    };
    return cmocka_run_group_tests(tests, NULL, fixtures_destroy);
}
