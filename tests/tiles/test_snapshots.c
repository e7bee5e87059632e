/* Snapshots, and copies to and from GPU memory that isn't cleave's. */
#include "tiles/fixture.h"
#include "tiles/random_tiles.h"

#include <cleave/cuda.h>

#include <stdlib.h>

typedef enum memory_kind {
    PAGEABLE,
    PINNED,
    ON_GPU
} memory_kind;

enum {
    MEMORY_BYTES = 16 << 20,
    STEPS = 6
};

/* Memory that snapshots are laid in, one after another, and what it should come to hold. */
typedef struct canvas {
    cleave_context *context;
    memory_kind kind;
    uint8_t *memory, *expected;
    size_t used;
} canvas;

static void copy_and_wait(void *to, const void *from, size_t bytes)
{
    assert_int_equal(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), cudaSuccess);
    assert_int_equal(cudaStreamSynchronize(NULL), cudaSuccess);
}

static canvas canvas_create(cleave_context *context, memory_kind kind)
{
    canvas sheet = {context, kind, .expected = test_new_bytes(kind, MEMORY_BYTES)};
    if (kind == ON_GPU) {
        assert_int_equal(cudaMalloc((void **)&sheet.memory, MEMORY_BYTES), cudaSuccess);
        copy_and_wait(sheet.memory, sheet.expected, MEMORY_BYTES);
    } else if (kind == PINNED) {
        OK(cleave_host_allocate(context, MEMORY_BYTES, (void **)&sheet.memory));
        memcpy(sheet.memory, sheet.expected, MEMORY_BYTES);
    } else {
        sheet.memory = test_new_bytes(kind, MEMORY_BYTES);
    }
    return sheet;
}

static size_t canvas_take(canvas *sheet, size_t bytes)
{
    sheet->used += bytes;
    assert_true(sheet->used <= MEMORY_BYTES);
    return sheet->used - bytes;
}

/* It doesn't wait for cleave: a blocking call or a ticket must have done that. */
static void assert_canvas_is_right(const canvas *sheet, size_t from, size_t to)
{
    uint8_t *found = malloc(to - from);
    if (sheet->kind == ON_GPU)
        copy_and_wait(found, sheet->memory + from, to - from);
    else
        memcpy(found, sheet->memory + from, to - from);
    assert_true(memcmp(found, sheet->expected + from, to - from) == 0);
    free(found);
}

static void canvas_check_and_destroy(canvas *sheet)
{
    assert_canvas_is_right(sheet, 0, MEMORY_BYTES);
    if (sheet->kind == ON_GPU)
        assert_int_equal(cudaFree(sheet->memory), cudaSuccess);
    else if (sheet->kind == PINNED)
        OK(cleave_host_free(sheet->context, sheet->memory));
    else
        free(sheet->memory);
    free(sheet->expected);
}

static void take_snapshot(canvas *sheet, const model *array, cleave_snapshot_desc desc,
                          size_t row_gap, size_t plane_gap)
{
    size_t element_size = array->info.element_size;
    cleave_box box = desc.box ? *desc.box : array->all;
    cleave_box thinned = {0};
    int64_t steps[3];
    for (int axis = 0; axis < 3; axis++) {
        steps[axis] = desc.step[axis] ? (int64_t)desc.step[axis] : 1;
        thinned.size[axis] = test_blocks(box.size[axis], steps[axis]);
    }
    size_t row = (size_t)thinned.size[0] * element_size + row_gap;
    size_t plane = (size_t)thinned.size[1] * row + plane_gap;
    size_t start = canvas_take(sheet, (size_t)thinned.size[2] * plane);
    for (int64_t cell = 0; cell < box_cells(thinned); cell++) {
        point at = box_cell(thinned, cell);
        uint8_t *target = sheet->expected + start + (size_t)at.on[0] * element_size +
                          (size_t)at.on[1] * row + (size_t)at.on[2] * plane;
        for (int axis = 0; axis < 3; axis++)
            at.on[axis] = box.origin[axis] + at.on[axis] * steps[axis];
        memcpy(target, model_cell(array, at), element_size);
    }
    desc.destination = sheet->memory + start;
    desc.row_bytes = row_gap ? row : 0;
    desc.plane_bytes = plane_gap ? plane : 0;
    OK(cleave_array_snapshot(array->array, &desc));
    if (!desc.ticket)
        assert_canvas_is_right(sheet, start, sheet->used);
}

static void take_random_snapshot(canvas *sheet, const model *array, test_rng *rng,
                                 cleave_ticket **ticket)
{
    static const uint64_t steps[] = {0, 0, 1, 2, 3, 7, 1000};
    cleave_box box = box_random(rng, array->all.size);
    cleave_snapshot_desc desc = {.box = test_random(rng) % 4 ? &box : NULL, .ticket = ticket};
    for (int axis = 0; axis < 3; axis++)
        desc.step[axis] = steps[test_random(rng) % COUNT(steps)];
    size_t row_gap = test_random(rng) % 3 * 5;
    take_snapshot(sheet, array, desc, row_gap, test_random(rng) % 2 * 24);
}

static model random_array(cleave_context *context, test_rng *rng, bool tiled)
{
    static const uint64_t shapes[][3] = {{900}, {61, 37}, {17, 12, 15}, {3, 2}};
    static const uint64_t element_sizes[] = {1, 3, 4, 8, 20};
    cleave_array_desc desc = {.element_size =
                                  element_sizes[test_random(rng) % COUNT(element_sizes)]};
    memcpy(desc.shape, shapes[test_random(rng) % COUNT(shapes)], sizeof desc.shape);
    return tiled ? random_tiled_model(context, rng, desc, NULL, 1 << 17)
                 : model_create(context, desc, test_random(rng));
}

/* Every step overwrites the array straight after its snapshot, behind a delay that lets them all
 * queue up. */
static void snapshot_between_steps(const fixture *on, canvas *sheet, model *array, test_rng *rng)
{
    cleave_ticket *tickets[STEPS];
    size_t starts[STEPS + 1] = {sheet->used};
    delay_array(on->context, array->array);
    for (int step = 0; step < STEPS; step++) {
        take_random_snapshot(sheet, array, rng, &tickets[step]);
        starts[step + 1] = sheet->used;
        model_paint(array, on->paint, (uint32_t)test_random(rng));
    }
    for (int step = 0; step < STEPS; step++) {
        OK(cleave_ticket_wait(tickets[step]));
        cleave_ticket_destroy(tickets[step]);
        assert_canvas_is_right(sheet, starts[step], starts[step + 1]);
    }
    take_random_snapshot(sheet, array, rng, NULL);
    assert_model_holds(array);
}

/* It is larger than a staging buffer and than a page. */
static void snapshot_a_large_array(const fixture *on, canvas *sheet, bool tiled)
{
    model array =
        model_of_ints(on->context, (point){{1201, 1100}},
                      tiled ? &(cleave_tile_desc){.parts = {3, 2}, .halo = {1, 1}} : NULL);
    cleave_ticket *ticket = NULL;
    take_snapshot(sheet, &array, (cleave_snapshot_desc){.ticket = &ticket}, 0, 0);
    OK(cleave_array_fill(array.array, &(int){0}));
    model_destroy(&array);
    OK(cleave_ticket_wait(ticket));
    cleave_ticket_destroy(ticket);
}

static void snapshots_match_the_model(memory_kind kind)
{
    test_rng rng = {kind};
    for (int staged = 0; staged < 2; staged++) {
        const fixture *on = fixture_of(6, staged ? CLEAVE_ROUTE_STAGED : CLEAVE_ROUTE_AUTO);
        canvas sheet = canvas_create(on->context, kind);
        for (int round = 0; round < 10; round++) {
            model array = random_array(on->context, &rng, round % 3);
            snapshot_between_steps(on, &sheet, &array, &rng);
            model_destroy(&array);
        }
        snapshot_a_large_array(on, &sheet, false);
        snapshot_a_large_array(on, &sheet, true);
        canvas_check_and_destroy(&sheet);
    }
}

static void snapshots_reach_pageable_memory(void **state)
{
    (void)state;
    snapshots_match_the_model(PAGEABLE);
}

static void snapshots_reach_pinned_memory(void **state)
{
    (void)state;
    snapshots_match_the_model(PINNED);
}

static void snapshots_reach_gpu_memory(void **state)
{
    (void)state;
    if (!test_on_gpu())
        skip();
    snapshots_match_the_model(ON_GPU);
}

static void move_box(canvas *sheet, model *array, test_rng *rng, bool upload)
{
    cleave_box box = box_random(rng, array->all.size);
    cleave_view outside = view_packed(NULL, box, array->info.element_size);
    outside.row += test_random_between(rng, 0, 1);
    outside.plane = outside.row * box.size[1] + test_random_between(rng, 0, 1);
    cleave_transfer_desc desc = {.box = &box,
                                 .host_row_bytes = (uint64_t)(outside.row * outside.element_size),
                                 .host_plane_bytes =
                                     (uint64_t)(outside.plane * outside.element_size)};
    size_t start = canvas_take(sheet, (size_t)box.size[2] * desc.host_plane_bytes);
    outside.data = sheet->expected + start;
    if (upload) {
        OK(cleave_array_upload_with(array->array, sheet->memory + start, &desc));
        OK(view_copy(NULL, &array->truth, &outside, box));
    } else {
        OK(cleave_array_download_with(array->array, sheet->memory + start, &desc));
        OK(view_copy(NULL, &outside, &array->truth, box));
    }
}

static void pitched_uploads_and_downloads_take_any_memory(void **state)
{
    (void)state;
    test_rng rng = {7};
    for (unsigned i = 0; i < (test_on_gpu() ? 6 : 4); i++) {
        const fixture *on = fixture_of(6, i % 2 ? CLEAVE_ROUTE_STAGED : CLEAVE_ROUTE_AUTO);
        canvas sheet = canvas_create(on->context, i / 2);
        for (int round = 0; round < 8; round++) {
            model array = random_array(on->context, &rng, round % 2);
            for (int call = 0; call < 6; call++)
                move_box(&sheet, &array, &rng, call % 2 == 0);
            assert_model_holds(&array);
            model_destroy(&array);
        }
        canvas_check_and_destroy(&sheet);
    }
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(snapshots_reach_pageable_memory),
        cmocka_unit_test(snapshots_reach_pinned_memory),
        cmocka_unit_test(snapshots_reach_gpu_memory),
        cmocka_unit_test(pitched_uploads_and_downloads_take_any_memory),
    };
    return cmocka_run_group_tests(tests, NULL, fixtures_destroy);
}
