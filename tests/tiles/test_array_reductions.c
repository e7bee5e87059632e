/* cleave_array_reduce over any partitioning and layout. */
#include "tiles/fixture.h"
#include "tiles/random_tiles.h"

#include <math.h>

static const unsigned COUNTS[] = {1, 3, 8};

static const fixture *fixture_for(uint64_t seed)
{
    unsigned partitions = COUNTS[seed % COUNT(COUNTS)];
    return fixture_of(partitions, partitions == 3 ? CLEAVE_ROUTE_STAGED : CLEAVE_ROUTE_AUTO);
}

static cleave_result reduce(cleave_array *array, cleave_reduce_desc desc)
{
    cleave_result result = {.value = NAN, -1};
    OK(cleave_array_reduce(array, &desc, &result));
    return result;
}

static size_t size_of(cleave_number type)
{
    return type == CLEAVE_FLOAT32 || type == CLEAVE_INT32 || type == CLEAVE_UINT32 ? 4 : 8;
}

static void store_number(cleave_number type, uint8_t *bytes, int64_t value)
{
    if (type == CLEAVE_FLOAT32)
        memcpy(bytes, &(float){(float)value}, 4);
    else if (type == CLEAVE_FLOAT64)
        memcpy(bytes, &(double){(double)value}, 8);
    else if (size_of(type) == 4)
        memcpy(bytes, &(int32_t){(int32_t)value}, 4);
    else
        memcpy(bytes, &value, 8);
}

/* Small enough for every type to hold, and for every sum of products to be exact in a double. */
static int64_t number_at(cleave_number type, uint64_t seed, point at, size_t lane)
{
    test_rng rng = {seed << 40 | (uint64_t)(at.on[0] | at.on[1] << 10 | at.on[2] << 20) << 4 |
                    lane};
    return test_random_between(&rng, type >= CLEAVE_UINT32 ? 1 : -100000, 100000);
}

static void upload_numbers(model *array, cleave_number type, uint64_t seed)
{
    for (int64_t cell = 0; cell < box_cells(array->all); cell++) {
        point at = box_cell(array->all, cell);
        for (size_t lane = 0; lane < array->info.element_size / size_of(type); lane++)
            store_number(type, model_cell(array, at) + lane * size_of(type),
                         number_at(type, seed, at, lane));
    }
    OK(cleave_array_upload(array->array, array->truth.data));
    if (array->partitions)
        OK(cleave_exchange_begin(&array->array, 1, NULL));
}

static void assert_reductions_of_box(const model arrays[2], cleave_number type,
                                     const cleave_box *box)
{
    int64_t expected[] = {[CLEAVE_REDUCE_SUM] = 0,
                          [CLEAVE_REDUCE_MIN] = INT64_MAX,
                          [CLEAVE_REDUCE_MAX] = INT64_MIN,
                          [CLEAVE_REDUCE_DOT] = 0};
    cleave_box cells = box ? *box : arrays[0].all;
    for (int64_t cell = 0; cell < box_cells(cells); cell++)
        for (size_t lane = 0; lane < arrays[0].info.element_size / size_of(type); lane++) {
            int64_t value = number_at(type, 0, box_cell(cells, cell), lane);
            expected[CLEAVE_REDUCE_SUM] += value;
            expected[CLEAVE_REDUCE_MIN] =
                value < expected[CLEAVE_REDUCE_MIN] ? value : expected[CLEAVE_REDUCE_MIN];
            expected[CLEAVE_REDUCE_MAX] =
                value > expected[CLEAVE_REDUCE_MAX] ? value : expected[CLEAVE_REDUCE_MAX];
            expected[CLEAVE_REDUCE_DOT] += value * number_at(type, 1, box_cell(cells, cell), lane);
        }
    for (cleave_reduction operation = CLEAVE_REDUCE_SUM; operation <= CLEAVE_REDUCE_DOT;
         operation++) {
        cleave_result result = reduce(
            arrays[0].array,
            (cleave_reduce_desc){.operation = operation,
                                 .type = type,
                                 .other = operation == CLEAVE_REDUCE_DOT ? arrays[1].array : NULL,
                                 .box = box});
        assert_true(result.value == (double)expected[operation]);
        assert_int_equal(result.integer, type >= CLEAVE_INT32 ? expected[operation] : 0);
    }
}

/* The halos are current and hold other numbers, so counting one would show. */
static void every_layout_gives_the_exact_value(void **state)
{
    (void)state;
    static const uint64_t shapes[][3] = {{700}, {37, 21}, {11, 7, 9}, {2, 1, 3}, {1}};
    for (uint64_t seed = 0; seed < 72; seed++) {
        test_rng rng = {seed};
        cleave_context *context = fixture_for(seed)->context;
        cleave_number type = CLEAVE_FLOAT32 + seed / 3 % 6;
        bool first_tiled = seed / 18 % 2;
        bool second_tiled = seed / 36 % 2;
        cleave_array_desc desc = {.element_size = size_of(type) * (seed % 4 ? 1 : 3)};
        memcpy(desc.shape, shapes[seed % COUNT(shapes)], sizeof desc.shape);
        model arrays[2];
        for (uint64_t i = 0; i < 2; i++) {
            const model *like = i == 1 && first_tiled ? &arrays[0] : NULL;
            arrays[i] = (i == 0 ? first_tiled : second_tiled)
                            ? random_tiled_model(context, &rng, desc, like, 1 << 16)
                            : model_create(context, desc, seed);
            upload_numbers(&arrays[i], type, i);
        }
        cleave_box box = box_random(&rng, arrays[0].all.size);
        assert_reductions_of_box(arrays, type, NULL);
        assert_reductions_of_box(arrays, type, &box);
        for (int i = 0; i < 2; i++) {
            assert_model_holds(&arrays[i]);
            model_destroy(&arrays[i]);
        }
    }
}

/* Each value has its negative far away, so a sum that rounds on any partition loses the rest. */
static void cancelling_values_give_the_same_bits_everywhere(void **state)
{
    (void)state;
    enum {
        NX = 41,
        NY = 31,
        CELLS = NX * NY
    };
    static double values[CELLS];
    test_rng rng = {1};
    for (int i = 0; i < CELLS / 2; i++) {
        values[i] = ldexp((double)(test_random(&rng) >> 11), (int)(test_random(&rng) % 400) - 200);
        values[CELLS - 1 - i] = -values[i];
    }
    values[CELLS / 2] = 0x1.23456789abcdep-300;
    double first_square = 0;
    for (uint64_t seed = 0; seed < 12; seed++) {
        cleave_context *context = fixture_for(seed)->context;
        cleave_array_desc desc = {.shape = {NX, NY}, .element_size = sizeof(double)};
        model array = seed < COUNT(COUNTS) ? model_create(context, desc, seed)
                                           : random_tiled_model(context, &rng, desc, NULL, 1 << 16);
        OK(cleave_array_upload(array.array, values));
        cleave_reduce_desc sum = {.operation = CLEAVE_REDUCE_SUM, .type = CLEAVE_FLOAT64};
        cleave_reduce_desc dot = {CLEAVE_REDUCE_DOT, CLEAVE_FLOAT64, .other = array.array};
        assert_true(reduce(array.array, sum).value == values[CELLS / 2]);
        double square = reduce(array.array, dot).value;
        first_square = seed == 0 ? square : first_square;
        assert_true(square > 0 && square == first_square);
        model_destroy(&array);
    }
}

static void a_ticket_gives_the_value_at_its_place_in_the_order(void **state)
{
    (void)state;
    enum {
        STEPS = 20
    };
    for (uint64_t i = 0; i < 2 * COUNT(COUNTS); i++) {
        const fixture *on = fixture_for(i);
        model array = model_of_ints(on->context, (point){{33, 20}},
                                    i % 2 ? &(cleave_tile_desc){.halo = {1, 1}} : NULL);
        cleave_ticket *tickets[STEPS];
        cleave_result results[STEPS];
        int64_t expected[STEPS] = {0};
        delay_array(on->context, array.array);
        for (uint32_t step = 0; step < STEPS; step++) {
            model_paint(&array, on->paint, step);
            OK(cleave_array_reduce(
                array.array,
                &(cleave_reduce_desc){CLEAVE_REDUCE_SUM, CLEAVE_INT32, .ticket = &tickets[step]},
                &results[step]));
            for (int64_t cell = 0; cell < box_cells(array.all); cell++)
                expected[step] += ((const int32_t *)array.truth.data)[cell];
        }
        for (int step = STEPS - 1; step >= 0; step--) {
            OK(cleave_ticket_wait(tickets[step]));
            assert_int_equal(results[step].integer, expected[step]);
            cleave_ticket_destroy(tickets[step]);
        }
        model_destroy(&array);
    }
}

static void no_cells_and_a_nan_in_one_tile_give_what_the_header_says(void **state)
{
    (void)state;
    model array = model_of_ints(fixture_context(8), (point){{16, 16}}, &(cleave_tile_desc){0});
    const cleave_box nothing = {{3, 3}, {0, 5}};
    static const struct {
        cleave_reduction operation;
        cleave_number type;
        double value;
    } cases[] = {{CLEAVE_REDUCE_SUM, CLEAVE_FLOAT32, 0},
                 {CLEAVE_REDUCE_MIN, CLEAVE_FLOAT32, INFINITY},
                 {CLEAVE_REDUCE_MAX, CLEAVE_FLOAT32, -INFINITY},
                 {CLEAVE_REDUCE_MIN, CLEAVE_INT32, INT32_MAX},
                 {CLEAVE_REDUCE_MAX, CLEAVE_INT32, INT32_MIN},
                 {CLEAVE_REDUCE_MIN, CLEAVE_UINT32, UINT32_MAX}};
    OK(cleave_array_fill(array.array, &(float){1}));
    OK(cleave_array_fill_with(array.array, &(float){NAN},
                              &(cleave_transfer_desc){.box = &(cleave_box){{9, 9}, {1, 1}}}));
    for (size_t i = 0; i < COUNT(cases); i++) {
        cleave_reduce_desc desc = {.operation = cases[i].operation, .type = cases[i].type};
        assert_int_equal(isnan(reduce(array.array, desc).value) != 0, desc.type == CLEAVE_FLOAT32);
        desc.box = &nothing;
        assert_true(reduce(array.array, desc).value == cases[i].value);
    }
    model_destroy(&array);
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_gives_the_exact_value),
        cmocka_unit_test(cancelling_values_give_the_same_bits_everywhere),
        cmocka_unit_test(a_ticket_gives_the_value_at_its_place_in_the_order),
        cmocka_unit_test(no_cells_and_a_nan_in_one_tile_give_what_the_header_says),
    };
    return cmocka_run_group_tests(tests, NULL, fixtures_destroy);
}
