/* How arrays are cut, and how many bytes their halos move. */
#include "tiles/fixture.h"

#include <math.h>
#include <stdlib.h>

#define EVERY_AXIS(value)   \
    {                       \
        value, value, value \
    }

static uint64_t moved(const fixture *on)
{
    OK(cleave_context_wait(on->context));
    cleave_stats stats = test_stats(on->context);
    return stats.direct_bytes + stats.staged_bytes;
}

/* A kernel writes it, so that every halo is stale. */
static model painted(const fixture *on, point shape, uint64_t element_size, cleave_tile_desc tiles)
{
    cleave_array_desc desc = {.element_size = element_size, .tiles = &tiles};
    memcpy(desc.shape, shape.on, sizeof desc.shape);
    model array = model_create(on->context, desc, 1);
    model_paint(&array, on->paint, 1);
    return array;
}

static uint64_t exchanged(const fixture *on, cleave_array *const *arrays, size_t count)
{
    uint64_t before = moved(on);
    cleave_ticket *exchange = NULL;
    OK(cleave_exchange_begin(arrays, count, &exchange));
    OK(cleave_exchange_end(exchange));
    return moved(on) - before;
}

static cleave_status do_nothing(const cleave_part *part, void *user)
{
    (void)part;
    (void)user;
    return CLEAVE_OK;
}

static uint64_t moved_for(const fixture *on, cleave_arg arg)
{
    uint64_t before = moved(on);
    OK(cleave_each(on->context, &(cleave_each_desc){.function = do_nothing, CLEAVE_ARGS(arg)}));
    return moved(on) - before;
}

typedef struct traffic {
    uint64_t every_cell; /* if each halo cell that repeats another partition's is sent */
    uint64_t distinct;   /* if a cell that a halo has several times is sent once */
} traffic;

static traffic traffic_of(const model *array, const margins *halo)
{
    traffic bytes = {0};
    for (size_t p = 0; p < array->partitions; p++) {
        cleave_view sent = view_packed(calloc(1, (size_t)box_cells(array->all)), array->all, 1);
        cleave_box padded = box_with_margins(array->tiles[p], halo);
        for (int64_t cell = 0; cell < box_cells(padded); cell++) {
            point at = box_cell(padded, cell);
            if (!box_reaches(array->tiles[p], halo, at) || model_resolve(array, &at) >= 0 ||
                box_axes_outside(array->tiles[p], at) == 0)
                continue;
            bytes.every_cell += array->info.element_size;
            bytes.distinct += *view_cell(&sent, at) ? 0 : array->info.element_size;
            *view_cell(&sent, at) = 1;
        }
        free(sent.data);
    }
    return bytes;
}

static uint64_t exact_traffic(const model *array, const margins *halo)
{
    traffic bytes = traffic_of(array, halo);
    assert_int_equal(bytes.distinct, bytes.every_cell);
    assert_true(bytes.distinct > 0);
    return bytes.distinct;
}

static void an_exchange_moves_the_models_bytes_and_only_once(void **state)
{
    (void)state;
    static const cleave_tile_desc cases[] = {
        {.parts = {2, 2, 2}, .halo = {1, 1, 1}},
        {.parts = {2, 2, 2}, .halo = {1, 2, 1}, .edges = EVERY_AXIS(CLEAVE_EDGE_PERIODIC)},
        {.parts = {1, 4, 2}, .halo = {2, 0, 1}, .halo_before = {0, 3}, .halo_after = {0, 0, 2}},
        {.parts = {8, 1, 1}, .halo = {7, 1, 1}},
        {.parts = {3, 2, 1}, .halo = {2, 2, 2}, .edges = {CLEAVE_EDGE_PERIODIC}},
    };
    for (size_t i = 0; i < 4 * COUNT(cases); i++) {
        const fixture *on = fixture_of(8, i % 2 ? CLEAVE_ROUTE_STAGED : CLEAVE_ROUTE_AUTO);
        cleave_tile_desc tiles = cases[i / 4];
        tiles.star = i / 2 % 2;
        model array = painted(on, (point){{23, 18, 14}}, 12, tiles);
        uint64_t expected = exact_traffic(&array, &array.halo);
        assert_int_equal(exchanged(on, &array.array, 1), expected);
        assert_int_equal(exchanged(on, &array.array, 1), 0);
        assert_int_equal(moved_for(on, CLEAVE_READS(array.array)), 0);

        assert_int_equal(moved_for(on, CLEAVE_WRITES(array.array)), 0);
        assert_int_equal(moved_for(on, CLEAVE_READS(array.array)), expected);
        assert_int_equal(moved_for(on, CLEAVE_READS(array.array)), 0);
        assert_int_equal(moved_for(on, CLEAVE_UPDATES(array.array)), 0);
        assert_int_equal(moved_for(on, CLEAVE_UPDATES(array.array)), expected);
        model_destroy(&array);
    }
}

static void the_bytes_of_a_cube_are_those_counted_by_hand(void **state)
{
    (void)state;
    const fixture *on = fixture_of(8, CLEAVE_ROUTE_AUTO);
    for (int star = 0; star < 2; star++) {
        model cube = painted(on, (point){{20, 20, 20}}, 4,
                             (cleave_tile_desc){.halo = {1, 1, 1}, .star = star});
        assert_int_equal(exchanged(on, &cube.array, 1),
                         8 * 4 * (star ? 3 * 100 : 3 * 100 + 3 * 10 + 1));
        model_destroy(&cube);
    }
}

static void ghosts_move_no_more_than_their_sources(void **state)
{
    (void)state;
    const fixture *on = fixture_of(8, CLEAVE_ROUTE_AUTO);
    for (cleave_edge edge = CLEAVE_EDGE_PERIODIC; edge <= CLEAVE_EDGE_REFLECT; edge++) {
        model array = painted(
            on, (point){{12, 9, 8}}, 4,
            (cleave_tile_desc){.parts = {4, 2, 1}, .halo = {5, 1, 2}, .edges = EVERY_AXIS(edge)});
        traffic bytes = traffic_of(&array, &array.halo);
        assert_in_range(exchanged(on, &array.array, 1), bytes.distinct, bytes.every_cell);
        assert_int_equal(exchanged(on, &array.array, 1), 0);
        model_destroy(&array);
    }
}

static void only_what_is_read_and_stale_moves(void **state)
{
    (void)state;
    const fixture *on = fixture_of(8, CLEAVE_ROUTE_AUTO);
    model array =
        painted(on, (point){{40, 20}}, 4, (cleave_tile_desc){.parts = {4, 2}, .halo = {3, 3}});
    uint64_t narrow = exact_traffic(&array, &(margins){.before = {1}, .after = {1}});
    assert_int_equal(moved_for(on, CLEAVE_READS(array.array, .no_halo = true)), 0);
    assert_int_equal(moved_for(on, CLEAVE_READS(array.array, .reach = {1})), narrow);
    assert_int_equal(moved_for(on, CLEAVE_READS(array.array)),
                     exact_traffic(&array, &array.halo) - narrow);

    static const struct {
        cleave_box written;
        uint64_t halos;
    } cases[] = {{{{15, 5}, {1, 1}}, 0}, {{{19, 5}, {1, 1}}, 1}, {{{19, 9}, {1, 1}}, 3}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        OK(cleave_array_fill_with(array.array, &(int){7},
                                  &(cleave_transfer_desc){.box = &cases[i].written}));
        assert_int_equal(exchanged(on, &array.array, 1), cases[i].halos * sizeof(int));
    }
    model_destroy(&array);
}

static void an_exchange_that_is_under_way_is_not_repeated(void **state)
{
    (void)state;
    const fixture *on = fixture_of(8, CLEAVE_ROUTE_STAGED);
    model array = painted(on, (point){{40, 20}}, 4, (cleave_tile_desc){.halo = {2, 2}});
    uint64_t before = moved(on);
    delay_array(on->context, array.array);
    OK(cleave_exchange_begin(&array.array, 1, NULL));
    OK(cleave_each(on->context, &(cleave_each_desc){.function = do_nothing,
                                                    CLEAVE_ARGS(CLEAVE_READS(array.array))}));
    assert_int_equal(moved(on) - before, exact_traffic(&array, &array.halo));
    model_destroy(&array);
}

static void staggered_arrays_are_exchanged_in_one_batch(void **state)
{
    (void)state;
    const fixture *on = fixture_of(8, CLEAVE_ROUTE_AUTO);
    model fields[3] = {
        painted(on, (point){{17, 15, 13}}, 8, (cleave_tile_desc){.halo = {1, 1, 1}})};
    fields[1] = painted(on, (point){{18, 15, 13}}, 4,
                        (cleave_tile_desc){.halo = {2, 1, 1}, .cut_like = fields[0].array});
    fields[2] =
        painted(on, (point){{17, 14, 17}}, 3,
                (cleave_tile_desc){.halo = {1, 1, 1}, .star = true, .cut_like = fields[0].array});
    cleave_array *batch[COUNT(fields)];
    uint64_t expected = 0;
    for (size_t i = 0; i < COUNT(fields); i++) {
        batch[i] = fields[i].array;
        expected += exact_traffic(&fields[i], &fields[i].halo);
    }
    uint64_t plans = test_stats(on->context).plans_built;
    assert_int_equal(exchanged(on, batch, COUNT(batch)), expected);
    assert_int_equal(test_stats(on->context).plans_built, plans + 1);
    for (size_t i = 0; i < COUNT(fields); i++) {
        assert_int_equal(moved_for(on, CLEAVE_READS(batch[i])), 0);
        model_destroy(&fields[i]);
    }
}

static void step_loop(const fixture *on, const model fields[2], int style)
{
    cleave_kernel *shift = test_kernel(on->module, "shift");
    for (int step = 0; step < 12; step++) {
        cleave_array *in = fields[step % 2].array;
        cleave_array *out = fields[1 - step % 2].array;
        if (style == 0)
            OK(cleave_exchange_begin(&in, 1, NULL));
        if (style < 2)
            OK(cleave_launch(
                shift, &(cleave_launch_desc){.block = {8, 4},
                                             CLEAVE_ARGS(CLEAVE_READS(in), CLEAVE_WRITES(out),
                                                         CLEAVE_VALUE(1), CLEAVE_VALUE(-1))}));
        else
            OK(cleave_each(on->context,
                           &(cleave_each_desc){.function = do_nothing,
                                               CLEAVE_ARGS(CLEAVE_READS(in), CLEAVE_WRITES(out)),
                                               .hides_exchange = style == 3}));
    }
}

static void a_step_loop_stops_planning(void **state)
{
    (void)state;
    const fixture *on = fixture_of(8, CLEAVE_ROUTE_AUTO);
    cleave_tile_desc tiles = {
        .parts = {2, 2, 2}, .halo = {1, 1, 1}, .edges = {CLEAVE_EDGE_PERIODIC}};
    for (int style = 0; style < 4; style++) {
        model fields[2];
        for (int i = 0; i < 2; i++)
            fields[i] = painted(on, (point){{16, 12, 10}}, 4, tiles);
        step_loop(on, fields, style);
        uint64_t plans = test_stats(on->context).plans_built;
        uint64_t before = moved(on);
        step_loop(on, fields, style);
        assert_int_equal(test_stats(on->context).plans_built, plans);
        assert_int_equal(moved(on) - before, 12 * exact_traffic(&fields[0], &fields[0].halo));
        for (int i = 0; i < 2; i++)
            model_destroy(&fields[i]);
    }
}

static uint64_t bytes_when_cut(const fixture *on, point shape, cleave_tile_desc tiles)
{
    cleave_array_desc desc = {.element_size = 1, .tiles = &tiles};
    memcpy(desc.shape, shape.on, sizeof desc.shape);
    model array = model_create(on->context, desc, 1);
    for (size_t p = 0; p < array.partitions; p++)
        assert_int_equal(box_cells(array.tiles[p]) * 12, box_cells(array.all));
    moved_for(on, CLEAVE_WRITES(array.array));
    uint64_t bytes = exchanged(on, &array.array, 1);
    model_destroy(&array);
    return bytes;
}

/* Twelve divides every side, so all the grids of tiles are perfectly balanced. */
static void the_chosen_decomposition_moves_the_fewest_bytes(void **state)
{
    (void)state;
    static const struct {
        point shape;
        cleave_tile_desc tiles;
    } cases[] = {
        {{{24, 24, 24}}, {.halo = {1, 1, 1}}},
        {{{240, 12, 12}}, {.halo = {1, 1, 1}, .star = true}},
        {{{12, 96, 36}}, {.halo = {1, 1, 1}}},
        {{{48, 24, 24}}, {.halo = {4, 1, 1}, .star = true}},
        {{{12, 48, 48}}, {.halo = {0, 1, 1}}},
        {{{36, 36, 36}}, {.halo = {1, 1, 1}, .halo_after = {0, 0, 3}}},
        {{{36, 24, 24}}, {.halo = {1, 1, 1}, .edges = {CLEAVE_EDGE_PERIODIC}, .star = true}},
        {{{24, 24, 36}}, {.halo = {1, 1, 1}, .edges = EVERY_AXIS(CLEAVE_EDGE_PERIODIC)}},
        {{{96, 24, 48}}, {.halo = {1, 1, 1}, .parts = {1}}},
    };
    const fixture *on = fixture_of(12, CLEAVE_ROUTE_AUTO);
    for (size_t i = 0; i < COUNT(cases); i++) {
        cleave_tile_desc tiles = cases[i].tiles;
        uint64_t chosen = bytes_when_cut(on, cases[i].shape, tiles);
        for (uint32_t x = 1; x <= (cases[i].tiles.parts[0] ? 1 : 12); x++)
            for (uint32_t y = 1; y <= 12; y++) {
                if (12 % (x * y) != 0)
                    continue;
                memcpy(tiles.parts, (uint32_t[]){x, y, 12 / (x * y)}, sizeof tiles.parts);
                uint64_t other = bytes_when_cut(on, cases[i].shape, tiles);
                if (other < chosen)
                    fail_msg("case %zu moves %lu bytes, but %lu as %ux%ux%u", i, chosen, other, x,
                             y, tiles.parts[2]);
            }
    }
}

static void tiles_follow_the_weights(void **state)
{
    (void)state;
    const fixture *on = fixture_of(8, CLEAVE_ROUTE_AUTO);
    /* They add up to 24, and as 4x2 they are the products of 1, 0, 2, 3 and 1, 3. */
    const double weights[] = {1, 0, 2, 3, 3, 0, 6, 9};
    static const uint32_t grids[][3] = {{8, 1}, {1, 8}, {4, 2}, {0, 0}};
    for (size_t i = 0; i < COUNT(grids); i++) {
        cleave_tile_desc tiles = {
            .halo = {1, 1}, .parts = {grids[i][0], grids[i][1]}, .weights = weights};
        model array = painted(on, (point){{120, 96}}, 1, tiles);
        for (size_t p = 0; p < COUNT(weights); p++) {
            double share = 24 * (double)box_cells(array.tiles[p]) / (120 * 96);
            assert_true(fabs(share - weights[p]) <= (grids[i][0] ? 0 : weights[p] / 4));
        }
        model_destroy(&array);
    }
}

static cleave_status check_alignment(const cleave_part *part, void *user)
{
    (void)user;
    for (int64_t cell = 0; cell < box_cells(part->box); cell += part->box.size[0])
        if ((uintptr_t)view_cell(&part->views[0], box_cell(part->box, cell)) % 128 != 0)
            return cleave_fail("a row of %lld-byte elements is not aligned",
                               part->views[0].element_size);
    return CLEAVE_OK;
}

static void rows_are_aligned(void **state)
{
    (void)state;
    const fixture *on = fixture_of(8, CLEAVE_ROUTE_AUTO);
    static const uint64_t element_sizes[] = {1, 3, 4, 12, 24, 129, 256};
    static const point shapes[] = {{{77}}, {{37, 9}}, {{13, 7, 5}}};
    for (uint32_t i = 0; i < COUNT(shapes) * COUNT(element_sizes); i++) {
        uint32_t rank = 1 + i % 3;
        model array = painted(on, shapes[rank - 1], element_sizes[i / 3],
                              (cleave_tile_desc){.halo = {i % 5, rank > 1, rank > 2}});
        OK(cleave_each(on->context, &(cleave_each_desc){.function = check_alignment,
                                                        CLEAVE_ARGS(CLEAVE_READS(array.array))}));
        OK(cleave_context_wait(on->context));
        model_destroy(&array);
    }
}

static void a_partition_holds_only_its_tile(void **state)
{
    (void)state;
    const uint64_t limit = 24 << 20;
    cleave_context *context = test_context_with(4, (cleave_context_desc){.memory_limit = limit});
    cleave_array_desc desc = {.label = "large",
                              .shape = {4096, 4096},
                              .element_size = 4,
                              .tiles = &(cleave_tile_desc){.parts = {2, 2}, .halo = {1, 1}}};
    for (int round = 0; round < 2; round++) {
        cleave_array *large = test_array(context, desc, NULL);
        cleave_each_desc write = {.function = do_nothing, CLEAVE_ARGS(CLEAVE_WRITES(large))};
        OK(cleave_each(context, &write));
        for (size_t p = 0; p < 4; p++)
            assert_in_range(test_partition(context, p).used_bytes, 16 << 20, 20 << 20);
        cleave_array_destroy(large);
    }
    desc.element_size = 8;
    FAILS(CLEAVE_ERROR_MEMORY, "`large`",
          cleave_array_create(context, &desc, &(cleave_array *){0}));
    cleave_context_destroy(context);
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_exchange_moves_the_models_bytes_and_only_once),
        cmocka_unit_test(the_bytes_of_a_cube_are_those_counted_by_hand),
        cmocka_unit_test(ghosts_move_no_more_than_their_sources),
        cmocka_unit_test(only_what_is_read_and_stale_moves),
        cmocka_unit_test(an_exchange_that_is_under_way_is_not_repeated),
        cmocka_unit_test(staggered_arrays_are_exchanged_in_one_batch),
        cmocka_unit_test(a_step_loop_stops_planning),
        cmocka_unit_test(the_chosen_decomposition_moves_the_fewest_bytes),
        cmocka_unit_test(tiles_follow_the_weights),
        cmocka_unit_test(rows_are_aligned),
        cmocka_unit_test(a_partition_holds_only_its_tile),
    };
    return cmocka_run_group_tests(tests, NULL, fixtures_destroy);
}
