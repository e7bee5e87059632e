#include "ranks/trial.h"

#include <stdlib.h>

enum {
    SIDE = 45
};

static void set_weights(trial *run)
{
    cleave_array *weights = NULL;
    const uint64_t values[2] = {test_random(&run->rng), test_random(&run->rng)};
    DO(cleave_module_variable(run->module, "weights", &weights));
    DO(cleave_array_upload(weights, values));
}

static cleave_array *new_plate(trial *run, const cleave_tile_desc *tiles)
{
    return trial_array(run, (cleave_array_desc){.shape = {SIDE, SIDE}, .tiles = tiles});
}

static void finish(trial *run, cleave_array **arrays, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        trial_note_array(run, arrays[i]);
        cleave_array_destroy(arrays[i]);
    }
}

void inferred_launches(trial *run)
{
    cleave_array *pair[2] = {new_plate(run, NULL), NULL};
    pair[1] = new_plate(run, NULL);
    cleave_stats before, after;
    set_weights(run);
    trial_launch_flat(run, "mix_cross", pair);
    trial_launch_flat(run, "mix_cross", pair);
    DO(cleave_context_stats(run->context, &before));
    for (int step = 0; step < 20; step++)
        trial_launch_flat(run, "mix_cross", pair);
    DO(cleave_context_stats(run->context, &after));
    const uint64_t received = after.received_bytes - before.received_bytes;
    CHECK(run->is_alone || (received > 0 && received <= 20 * 2 * (SIDE + 2) * sizeof(uint32_t)));

    const char *const kernels[] = {"transpose", "tally", "mix_cross", "take_numbers", "transpose"};
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        trial_launch_flat(run, kernels[i], pair);
        trial_note_array(run, pair[0]);
    }
    finish(run, pair, 2);
}

static uint64_t below(trial *run, uint64_t bound)
{
    return test_random(&run->rng) % bound;
}

static cleave_box random_box(trial *run)
{
    cleave_box box = {.size = {0, 0, 1}};
    for (int axis = 0; axis < 2; axis++) {
        box.origin[axis] = (int64_t)below(run, SIDE);
        box.size[axis] = 1 + (int64_t)below(run, SIDE - (uint64_t)box.origin[axis]);
    }
    return box;
}

static void random_call(trial *run, cleave_array *arrays[4])
{
    static const char *const kernels[] = {"mix_cross", "mix_cross", "transpose", "tally"};
    const uint64_t kind = below(run, 8), first = below(run, 4),
                   second = (first + 1 + below(run, 3)) % 4;
    const cleave_box box = random_box(run);
    cleave_transfer_desc part = {.box = &box};
    uint32_t values[SIDE * SIDE] = {0};
    if (kind == 0) {
        DO(cleave_array_fill_with(arrays[first], &(uint32_t){(uint32_t)below(run, 1000)}, &part));
    } else if (kind == 1) {
        for (size_t i = 0; i < SIDE * SIDE; i++)
            values[i] = (uint32_t)test_random(&run->rng);
        DO(cleave_array_upload_with(arrays[first], values, &part));
    } else if (kind == 2) {
        DO(cleave_array_download_with(arrays[first], values, &part));
        trial_note(run, values, sizeof values);
    } else if (kind == 3) {
        DO(cleave_array_copy_with(arrays[first], arrays[second], &part));
    } else if (kind == 4) {
        trial_mix_tiles(run, arrays + 2, 1 + (int)below(run, 2));
    } else if (kind == 5) {
        DO(cleave_array_snapshot(
            arrays[first],
            &(cleave_snapshot_desc){.destination = values, .box = &box, .step = {2, 3}}));
        trial_note(run, values, sizeof values);
    } else {
        trial_launch_flat(run, kernels[below(run, 4)], arrays);
    }
}

void random_calls(trial *run)
{
    const cleave_tile_desc tiles = {
        .halo = {2, 2, 2}, .edges = {CLEAVE_EDGE_PERIODIC, CLEAVE_EDGE_MIRROR, CLEAVE_EDGE_CLAMP}};
    cleave_array *arrays[4];
    for (int i = 0; i < 4; i++)
        arrays[i] = new_plate(run, i < 2 ? NULL : &tiles);
    set_weights(run);
    for (int call = 0; call < 120; call++)
        random_call(run, arrays);
    finish(run, arrays, 4);
}

/* A piece's cells, and a margin round them. */
static size_t cells_with_margins(const cleave_piece *piece, void *user, cleave_box *boxes,
                                 size_t capacity)
{
    (void)capacity;
    const int64_t *margins = user;
    *boxes = (cleave_box){.size = {0, 0, 1}};
    for (int axis = 0; axis < 2; axis++) {
        /* So the margins of one cut can change while those of the other stay. */
        const int64_t margin = piece->block_count[axis] < piece->grid[axis] ? margins[axis] : 1;
        boxes->origin[axis] = (int64_t)piece->first_block[axis] * piece->block[axis] - margin;
        boxes->size[axis] = (int64_t)piece->block_count[axis] * piece->block[axis] + 2 * margin;
    }
    return 1;
}

void moving_footprints(trial *run)
{
    cleave_array *pair[2] = {new_plate(run, NULL), NULL};
    pair[1] = new_plate(run, NULL);
    set_weights(run);
    int64_t margins[2] = {1, 1};
    for (int step = 0; step < 24; step++) {
        if (step % 8 == 7)
            margins[step / 8 % 2] = 1 + (int64_t)below(run, SIDE);
        DO(cleave_launch(
            trial_kernel(run, "mix_cross"),
            &(cleave_launch_desc){
                .grid = {(SIDE + 3) / 4, (SIDE + 3) / 4},
                .block = {4, 4},
                CLEAVE_ARGS(
                    CLEAVE_READS(pair[step % 2], .boxes = cells_with_margins, .user = margins),
                    CLEAVE_WRITES(pair[1 - step % 2]), CLEAVE_VALUE(SIDE), CLEAVE_VALUE(SIDE))}));
    }
    finish(run, pair, 2);
}

static uint32_t value_of(int64_t x, int64_t y)
{
    return (uint32_t)(x * 2654435761U + y * 40503);
}

/* With room after each row, which must stay as it is. */
static void move_own_box(cleave_array *array, cleave_box box, bool is_upload)
{
    const int64_t pitch = box.size[0] + 3, count = pitch * box.size[1];
    uint32_t *values = count ? calloc((size_t)count, sizeof *values) : NULL;
    for (int64_t i = 0; values && is_upload && i < count; i++)
        values[i] = value_of(box.origin[0] + i % pitch, box.origin[1] + i / pitch);
    cleave_transfer_desc desc = {
        .box = &box, .own_part = true, .host_row_bytes = (uint64_t)pitch * sizeof *values};
    DO(is_upload ? cleave_array_upload_with(array, values, &desc)
                 : cleave_array_download_with(array, values, &desc));
    for (int64_t i = 0; values && !is_upload && i < count; i++)
        CHECK(values[i] == (i % pitch < box.size[0]
                                ? value_of(box.origin[0] + i % pitch, box.origin[1] + i / pitch)
                                : 0));
    free(values);
}

static void gather_into_pinned_memory(trial *run, uint32_t rank, uint32_t count)
{
    uint32_t *all = NULL;
    DO(cleave_host_allocate(run->context, count * sizeof *all, (void **)&all));
    DO(cleave_context_gather(run->context, &(uint32_t){7 * rank + 1}, sizeof *all, all));
    for (uint32_t i = 0; i < count; i++)
        CHECK(all[i] == 7 * i + 1);
    DO(cleave_host_free(run->context, all));
}

/* The columns are so long that they travel in several chunks. */
void own_parts(trial *run)
{
    const uint32_t rank = cleave_context_rank(run->context),
                   count = cleave_context_rank_count(run->context);
    const int64_t nx = 600, ny = 700;
    for (int is_tiled = 0; is_tiled < 2; is_tiled++) {
        cleave_array *array = NULL;
        cleave_array_desc desc = {.shape = {(uint64_t)nx, (uint64_t)ny},
                                  .element_size = sizeof(uint32_t),
                                  .tiles = is_tiled ? &(cleave_tile_desc){.parts = {1}} : NULL};
        cleave_box own;
        cleave_stats before, after;
        DO(cleave_array_create(run->context, &desc, &array));
        DO(cleave_array_rank_part(array, rank, &own));
        DO(cleave_context_stats(run->context, &before));
        move_own_box(array, own, true);
        move_own_box(array, own, false);
        DO(cleave_context_stats(run->context, &after));
        CHECK(after.sent_bytes == before.sent_bytes &&
              after.received_bytes == before.received_bytes);

        const int64_t left = nx * rank / count;
        const cleave_box column = {{left, 0, 0}, {nx * (rank + 1) / count - left, ny, 1}};
        move_own_box(array,
                     rank == count - 1 ? (cleave_box){{5, 1, 0}, {nx - 5, ny - 1, 1}}
                                       : (cleave_box){0},
                     false);
        DO(cleave_array_fill(array, &(uint32_t){9}));
        move_own_box(array, column, true);
        finish(run, &array, 1);
    }
    gather_into_pinned_memory(run, rank, count);
}

static bool fails_with(cleave_status status, const char *words)
{
    return status != CLEAVE_OK && strstr(cleave_error_message(), words);
}

/* All ranks learn of them, and can go on. */
void refusals(trial *run)
{
    cleave_array *array = new_plate(run, NULL), *unused = NULL;
    cleave_module *module = NULL;
    const bool is_second = cleave_context_rank(run->context) == 1;
    if (!run->is_alone) {
        void *pointer = NULL;
        CHECK(fails_with(
            cleave_launch(
                trial_kernel(run, "follow"),
                &(cleave_launch_desc){.grid = {1}, .block = {1}, CLEAVE_ARGS(CLEAVE_ARRAY(array))}),
            "cannot be done across ranks"));
        CHECK(fails_with(cleave_array_lend(array, CLEAVE_ACCESS_READ, NULL, &pointer),
                         "cannot be done across ranks"));
        CHECK(fails_with(
            cleave_array_create(run->context, &(cleave_array_desc){.shape = {1ULL << 45}}, &unused),
            "can hold"));
        cleave_module_desc code = {
            .path = is_second ? "/nowhere.ptx" : NULL,
            .ptx = is_second ? NULL : ".version 7.0\n.target sm_75\n.address_size 64\n"};
        CHECK(fails_with(cleave_module_create(run->context, &code, &module), "on rank 1, "));
        cleave_transfer_desc outside = {.box = &(cleave_box){{is_second ? SIDE : 0}, {1, 1, 1}},
                                        .own_part = true};
        CHECK(fails_with(cleave_array_download_with(array, &pointer, &outside),
                         "on rank 1, the box runs"));
        const cleave_transfer_desc cell = {.box = &(cleave_box){.size = {1, 1}}, .own_part = true};
        CHECK(fails_with(cleave_array_download_with(array, is_second ? NULL : &pointer, &cell),
                         "on rank 1, host is NULL"));
    }
    finish(run, &array, 1);
}
