/* Reductions through a back end's table: on a CPU device, or with the argument "gpu" on a GPU. */
#include "support/testing.h"

#include "base/error.h"
#include "base/numbers.h"
#include "reduce/model.h"
#include "reduce/reduce.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_NUMBERS = 1 << 19,
    SPACE_BYTES = 32 << 20,
    MOST_ITEMS = 40
};

static device_info device;
static const backend *ops;
static backend_port *port;
static backend_stream *stream;
static backend_event *event;
static reducer *tested;
static reduce_partial *partial;

/* The two arrays: packed, then scattered on the host, then scattered on the device. */
static uint64_t numbers[2][MOST_NUMBERS];
static void *staged;
static uint64_t on_device;
static uint64_t staged_bytes;

static void check(cleave_status status)
{
    if (status != CLEAVE_OK)
        fail_msg("%s", error_message());
}

static uint64_t between(test_rng *rng, uint64_t low, uint64_t high)
{
    return (uint64_t)test_random_between(rng, (int64_t)low, (int64_t)high);
}

static void assert_result(cleave_result found, cleave_result expected)
{
    bool same = isnan(expected.value) ? isnan(found.value)
                                      : found.value == expected.value &&
                                            !signbit(found.value) == !signbit(expected.value);
    if (!same)
        fail_msg("found %a, expected %a", found.value, expected.value);
    assert_int_equal(found.integer, expected.integer);
}

static cleave_result finished(const reduce_partial *total, cleave_reduction operation,
                              cleave_number type)
{
    cleave_result result;
    reduce_finish(total, operation, type, &result);
    return result;
}

/* Uploads what has been staged, and reduces items of it into `partial`. */
static void run(cleave_reduction operation, cleave_number type, const strided_copy *items,
                size_t count)
{
    strided_copy upload = {.to.start = on_device,
                           .from.start = address_of(staged),
                           .run = staged_bytes,
                           .count = {1, 1, 1}};
    check(ops->copy(port, stream, &upload, staged_bytes > 0, false));
    memset(partial, 0xff, sizeof *partial);
    check(reducer_enqueue(tested, stream, operation, type, items, count, address_of(partial)));
    check(ops->event_record(event, stream));
    for (bool done = false; !done;)
        check(ops->event_query(event, &done));
    staged_bytes = 0;
}

/* Stages packed numbers in an item's shape, with gaps that would spoil any result, and with some
 * levels running backwards. */
static strided_end scatter(test_rng *rng, strided_copy shape, uint64_t size, const void *packed)
{
    uint64_t first = staged_bytes + size * between(rng, 0, 5);
    uint64_t span = shape.run;
    shape.to.start = first;
    for (int level = 0; level < STRIDED_LEVELS; level++) {
        uint64_t stride = span + size * between(rng, 0, 2);
        bool backwards = between(rng, 0, 5) == 0;
        shape.to.stride[level] = backwards ? -(int64_t)stride : (int64_t)stride;
        shape.to.start += backwards ? stride * (shape.count[level] - 1) : 0;
        span += stride * (shape.count[level] - 1);
    }
    assert_true(first + span <= SPACE_BYTES);
    memset((char *)staged + staged_bytes, 0x7f, first + span - staged_bytes);
    staged_bytes = first + span;

    strided_end end = shape.to;
    end.start += on_device;
    shape.to.start += address_of(staged);
    shape.from = strided_packed(&shape, address_of(packed));
    strided_copy_on_host(&shape);
    return end;
}

static strided_copy random_shape(test_rng *rng, uint64_t most, uint64_t size)
{
    uint64_t run = between(rng, 1, min_u64(most, (uint64_t)1 << between(rng, 0, 14)));
    strided_copy shape = {.run = run * size};
    most /= run;
    for (int level = 0; level < STRIDED_LEVELS; level++) {
        shape.count[level] = between(rng, 1, min_u64(most, (uint64_t)1 << between(rng, 0, 5)));
        most /= shape.count[level];
    }
    return shape;
}

/* Reduces the first `count` numbers, divided at random into partials and items. */
static reduce_partial reduce_divided(test_rng *rng, cleave_reduction operation, cleave_number type,
                                     size_t count)
{
    uint64_t size = reduce_number_bytes(type);
    reduce_partial total = {0};
    uint64_t done = 0;
    do {
        strided_copy items[MOST_ITEMS];
        size_t used = 0;
        for (size_t most = between(rng, 0, MOST_ITEMS); used < most && done < count; used++) {
            strided_copy item = random_shape(rng, count - done, size);
            item.to = scatter(rng, item, size, (char *)numbers[0] + done * size);
            if (operation == CLEAVE_REDUCE_DOT)
                item.from = scatter(rng, item, size, (char *)numbers[1] + done * size);
            done += strided_bytes(&item) / size;
            items[used] = item;
        }
        run(operation, type, items, used);
        reduce_merge(&total, partial);
    } while (done < count);
    return total;
}

static void compare_with_model(test_rng *rng, cleave_number type, size_t count)
{
    for (cleave_reduction operation = CLEAVE_REDUCE_SUM; operation <= CLEAVE_REDUCE_DOT;
         operation++) {
        reduce_partial total = reduce_divided(rng, operation, type, count);
        assert_result(finished(&total, operation, type),
                      model_reduce(operation, type, numbers[0], numbers[1], count, 1));
    }
}

static void set_bits(int array, cleave_number type, size_t index, uint64_t bits)
{
    uint32_t narrow = (uint32_t)bits;
    size_t size = reduce_number_bytes(type);
    memcpy((char *)numbers[array] + index * size, size == sizeof narrow ? (void *)&narrow : &bits,
           size);
}

static void set_float(int array, cleave_number type, size_t index, double value)
{
    size_t size = reduce_number_bytes(type);
    void *place = (char *)numbers[array] + index * size;
    if (type == CLEAVE_FLOAT32)
        memcpy(place, &(float){(float)value}, size);
    else
        memcpy(place, &value, size);
}

/* Long runs of ones and zeros are what set off carries. */
static uint64_t awkward_bits(test_rng *rng)
{
    uint64_t bits = between(rng, 0, 1) ? test_random(rng) : UINT64_MAX << between(rng, 0, 63);
    return between(rng, 0, 1) ? bits : ~bits;
}

/* Floats are finite, within a random range of exponents that is often at an end, or all of them. */
static void fill_at_random(test_rng *rng, int array, cleave_number type, size_t count)
{
    int fraction_bits = type == CLEAVE_FLOAT32 ? 23 : 52;
    uint64_t last = type == CLEAVE_FLOAT32 ? 254 : 2046;
    uint64_t spread = between(rng, 0, 3) ? between(rng, 0, 60) : last;
    uint64_t lows[] = {0, last - spread, between(rng, 0, last - spread), (last - spread) / 2};
    uint64_t low = lows[between(rng, 0, COUNT_OF(lows) - 1)];
    uint64_t signs = between(rng, 0, 2);
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = awkward_bits(rng);
        if (reduce_is_float(type))
            bits = between(rng, signs / 2, signs > 0) << (8 * reduce_number_bytes(type) - 1) |
                   between(rng, low, low + spread) << fraction_bits | bits >> (64 - fraction_bits);
        set_bits(array, type, i, bits);
    }
}

static void random_numbers_match_the_model_however_they_are_divided(void **state)
{
    (void)state;
    test_rng rng = {1};
    for (int round = 0; round < 30; round++) {
        for (cleave_number type = CLEAVE_FLOAT32; type <= CLEAVE_UINT64; type++) {
            size_t count = between(&rng, 1, (uint64_t)1 << between(&rng, 0, 15));
            fill_at_random(&rng, 0, type, count);
            fill_at_random(&rng, 1, type, count);
            compare_with_model(&rng, type, count);
        }
    }
}

/* Rounding would hide a bit lost from any but the largest terms. Here no bit can hide. */
static void all_but_one_term_cancel(void **state)
{
    (void)state;
    test_rng rng = {2};
    for (int round = 0; round < 40; round++) {
        cleave_number type = round % 2 ? CLEAVE_FLOAT32 : CLEAVE_FLOAT64;
        size_t size = reduce_number_bytes(type);
        size_t half = between(&rng, 1, 5000);
        for (int array = 0; array < 2; array++) {
            unsigned char *bytes = (unsigned char *)numbers[array];
            fill_at_random(&rng, array, type, half);
            memcpy(bytes + half * size, bytes, half * size);
            for (size_t i = 1; array == 0 && i <= half; i++)
                bytes[i * size - 1] ^= 0x80;
        }
        double least = type == CLEAVE_FLOAT32 ? FLT_TRUE_MIN : DBL_TRUE_MIN;
        set_float(0, type, 2 * half, least);
        set_float(1, type, 2 * half, 1);
        reduce_partial sum = reduce_divided(&rng, CLEAVE_REDUCE_SUM, type, 2 * half + 1);
        assert_result(finished(&sum, CLEAVE_REDUCE_SUM, type), (cleave_result){.value = least, 0});
        reduce_partial dot = reduce_divided(&rng, CLEAVE_REDUCE_DOT, type, 2 * half + 1);
        assert_result(finished(&dot, CLEAVE_REDUCE_DOT, type), (cleave_result){.value = least, 0});
    }
}

typedef struct known_case {
    cleave_reduction operation;
    double expected;
    size_t count;
    double first[4], second[4];
} known_case;

static const known_case CASES_OF_BOTH_WIDTHS[] = {
    {CLEAVE_REDUCE_SUM, 1, 2, {1, 0x1p-53}, {0}},
    {CLEAVE_REDUCE_SUM, 1 + 0x1p-52, 3, {1, 0x1p-53, 0x1p-149}, {0}},
    {CLEAVE_REDUCE_SUM, 1 + 0x1p-51, 3, {1, 0x1p-52, 0x1p-53}, {0}},
    {CLEAVE_REDUCE_SUM, -1 - 0x1p-52, 4, {-1, -0x1p-52, -0x1p-53, 0x1p-149}, {0}},
    {CLEAVE_REDUCE_SUM, 2, 2, {2, -0x1p-53}, {0}},
    {CLEAVE_REDUCE_SUM, 2.0 * FLT_MAX, 2, {FLT_MAX, FLT_MAX}, {0}},
    {CLEAVE_REDUCE_SUM, 0.0, 2, {-0.0, -0.0}, {0}},
    {CLEAVE_REDUCE_SUM, 0.0, 2, {-3, 3}, {0}},
    {CLEAVE_REDUCE_SUM, INFINITY, 3, {-FLT_MAX, INFINITY, -FLT_MAX}, {0}},
    {CLEAVE_REDUCE_SUM, -INFINITY, 3, {-INFINITY, 1, -INFINITY}, {0}},
    {CLEAVE_REDUCE_SUM, NAN, 3, {INFINITY, 1, -INFINITY}, {0}},
    {CLEAVE_REDUCE_SUM, NAN, 2, {INFINITY, NAN}, {0}},
    {CLEAVE_REDUCE_MIN, -0.0, 3, {0.0, -0.0, 0.0}, {0}},
    {CLEAVE_REDUCE_MAX, 0.0, 3, {-0.0, 0.0, -0.0}, {0}},
    {CLEAVE_REDUCE_MIN, 0x1p-149, 2, {0x1p-148, 0x1p-149}, {0}},
    {CLEAVE_REDUCE_MIN, -INFINITY, 2, {INFINITY, -INFINITY}, {0}},
    {CLEAVE_REDUCE_MAX, INFINITY, 2, {INFINITY, -INFINITY}, {0}},
    {CLEAVE_REDUCE_MIN, NAN, 2, {-INFINITY, NAN}, {0}},
    {CLEAVE_REDUCE_MIN, NAN, 2, {-INFINITY, -NAN}, {0}},
    {CLEAVE_REDUCE_MAX, NAN, 2, {INFINITY, NAN}, {0}},
    {CLEAVE_REDUCE_MAX, NAN, 2, {INFINITY, -NAN}, {0}},
    {CLEAVE_REDUCE_DOT, 0.0, 1, {-0.0}, {5}},
    {CLEAVE_REDUCE_DOT, 0x1p-298, 1, {0x1p-149}, {0x1p-149}},
    {CLEAVE_REDUCE_DOT, NAN, 2, {1, INFINITY}, {1, 0}},
    {CLEAVE_REDUCE_DOT, NAN, 2, {1, 0}, {1, NAN}},
    {CLEAVE_REDUCE_DOT, -INFINITY, 2, {FLT_MAX, -0x1p-149}, {FLT_MAX, INFINITY}},
    {CLEAVE_REDUCE_DOT, NAN, 2, {INFINITY, INFINITY}, {1, -1}},
};

static const known_case CASES_OF_DOUBLES[] = {
    {CLEAVE_REDUCE_SUM, DBL_MAX, 3, {DBL_MAX, DBL_MAX, -DBL_MAX}, {0}},
    {CLEAVE_REDUCE_SUM, INFINITY, 2, {DBL_MAX, 0x1p970}, {0}},
    {CLEAVE_REDUCE_SUM, DBL_MAX, 3, {DBL_MAX, 0x1p970, -DBL_TRUE_MIN}, {0}},
    {CLEAVE_REDUCE_SUM, -INFINITY, 2, {-DBL_MAX, -DBL_MAX}, {0}},
    {CLEAVE_REDUCE_SUM, -INFINITY, 3, {DBL_MAX, DBL_MAX, -INFINITY}, {0}},
    {CLEAVE_REDUCE_SUM, DBL_MIN - DBL_TRUE_MIN, 2, {DBL_MIN, -DBL_TRUE_MIN}, {0}},
    {CLEAVE_REDUCE_DOT, 0x1p-104, 2, {1 + 0x1p-52, -1}, {1 + 0x1p-52, 1 + 0x1p-51}},
    {CLEAVE_REDUCE_DOT, 3, 3, {DBL_MAX, 3, DBL_MAX}, {DBL_MAX, 1, -DBL_MAX}},
    {CLEAVE_REDUCE_DOT, INFINITY, 1, {DBL_MAX}, {DBL_MAX}},
    {CLEAVE_REDUCE_DOT, 0.0, 1, {DBL_TRUE_MIN}, {0.5}},
    {CLEAVE_REDUCE_DOT, -0.0, 1, {DBL_TRUE_MIN}, {-DBL_TRUE_MIN}},
    {CLEAVE_REDUCE_DOT, 2 * DBL_TRUE_MIN, 1, {DBL_TRUE_MIN}, {1.5}},
    {CLEAVE_REDUCE_DOT, DBL_TRUE_MIN, 2, {DBL_TRUE_MIN, DBL_TRUE_MIN}, {0.5, DBL_TRUE_MIN}},
    {CLEAVE_REDUCE_DOT, DBL_MIN, 2, {DBL_MIN, DBL_TRUE_MIN}, {1, -0.5}},
};

static void check_case(test_rng *rng, const known_case *known, cleave_number type)
{
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    for (size_t i = 0; i < known->count; i++) {
        set_float(0, type, i, known->first[i]);
        set_float(1, type, i, known->second[i]);
    }
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        reduce_partial total = reduce_divided(rng, known->operation, type, known->count);
        fesetround(modes[i]);
        cleave_result found = finished(&total, known->operation, type);
        fesetround(FE_TONEAREST);
        assert_result(found, (cleave_result){.value = known->expected, 0});
    }
    compare_with_model(rng, type, known->count);
}

static void ties_limits_and_specials_are_right_in_every_rounding_mode(void **state)
{
    (void)state;
    test_rng rng = {3};
    for (size_t i = 0; i < COUNT_OF(CASES_OF_BOTH_WIDTHS); i++) {
        check_case(&rng, &CASES_OF_BOTH_WIDTHS[i], CLEAVE_FLOAT32);
        check_case(&rng, &CASES_OF_BOTH_WIDTHS[i], CLEAVE_FLOAT64);
    }
    for (size_t i = 0; i < COUNT_OF(CASES_OF_DOUBLES); i++)
        check_case(&rng, &CASES_OF_DOUBLES[i], CLEAVE_FLOAT64);
}

static void one_special_among_many_numbers_is_found(void **state)
{
    (void)state;
    static const double specials[] = {INFINITY, -INFINITY, NAN, -NAN};
    test_rng rng = {4};
    for (size_t round = 0; round < 16; round++) {
        cleave_number type = round < 8 ? CLEAVE_FLOAT32 : CLEAVE_FLOAT64;
        size_t count = between(&rng, 1, 5000);
        fill_at_random(&rng, 0, type, count);
        fill_at_random(&rng, 1, type, count);
        set_float((int)(round / 4 % 2), type, between(&rng, 0, count - 1), specials[round % 4]);
        compare_with_model(&rng, type, count);
    }
}

static void no_numbers_give_the_identity(void **state)
{
    (void)state;
    const strided_copy empty[] = {{.run = 0, .count = {1, 1, 1}}, {.run = 8, .count = {1, 0, 1}}};
    for (cleave_number type = CLEAVE_FLOAT32; type <= CLEAVE_UINT64; type++) {
        for (cleave_reduction operation = CLEAVE_REDUCE_SUM; operation <= CLEAVE_REDUCE_DOT;
             operation++) {
            run(operation, type, empty, operation % 2 ? COUNT_OF(empty) : 0);
            assert_memory_equal(partial, &(reduce_partial){0}, sizeof *partial);
            assert_result(finished(partial, operation, type),
                          model_reduce(operation, type, NULL, NULL, 0, 1));
        }
    }
}

static strided_copy stage_one_run(test_rng *rng, cleave_number type, size_t count)
{
    uint64_t size = reduce_number_bytes(type);
    strided_copy item = {.run = count * size, .count = {1, 1, 1}};
    item.to = scatter(rng, item, size, numbers[0]);
    item.from = scatter(rng, item, size, numbers[1]);
    return item;
}

/* A stride of zero repeats a run: on a GPU, for more than 2^32 terms. */
static void many_large_terms_lose_no_carry(void **state)
{
    (void)state;
    test_rng rng = {5};
    size_t count = device_is_gpu(&device) ? MOST_NUMBERS - 1 : 30011;
    uint32_t repeats = device_is_gpu(&device) ? 20011 : 5;
    for (cleave_number type = CLEAVE_FLOAT32; type <= CLEAVE_UINT64; type++) {
        for (size_t i = 0; i < count; i++) {
            set_bits(0, type, i, UINT64_MAX - i % 3);
            set_bits(1, type, i, UINT64_MAX);
            if (reduce_is_float(type)) {
                set_float(0, type, i, type == CLEAVE_FLOAT32 ? -FLT_MAX : -0x1.fffffffffffffp+960);
                set_float(1, type, i, type == CLEAVE_FLOAT32 ? FLT_MAX : 0x1.fffffffffffffp+1);
            }
        }
        for (cleave_reduction operation = CLEAVE_REDUCE_SUM; operation <= CLEAVE_REDUCE_DOT;
             operation++) {
            strided_copy item = stage_one_run(&rng, type, count);
            item.count[1] = repeats;
            item.to.stride[1] = item.from.stride[1] = 0;
            run(operation, type, &item, 1);
            assert_result(finished(partial, operation, type),
                          model_reduce(operation, type, numbers[0], numbers[1], count, repeats));
        }
    }
}

static void merging_has_room_for_2_to_the_63_of_the_largest_products(void **state)
{
    (void)state;
    test_rng rng = {6};
    reduce_partial totals[2];
    for (int sign = 0; sign < 2; sign++) {
        set_float(0, CLEAVE_FLOAT64, 0, DBL_MAX);
        set_float(1, CLEAVE_FLOAT64, 0, sign ? -DBL_MAX : DBL_MAX);
        totals[sign] = reduce_divided(&rng, CLEAVE_REDUCE_DOT, CLEAVE_FLOAT64, 1);
        for (int doubling = 0; doubling < 63; doubling++) {
            reduce_partial copy = totals[sign];
            reduce_merge(&totals[sign], &copy);
        }
        assert_result(finished(&totals[sign], CLEAVE_REDUCE_DOT, CLEAVE_FLOAT64),
                      (cleave_result){.value = sign ? -INFINITY : INFINITY, 0});
    }
    reduce_merge(&totals[0], &totals[1]);
    assert_result(finished(&totals[0], CLEAVE_REDUCE_DOT, CLEAVE_FLOAT64), (cleave_result){0});
}

/* The reducer is opened on a copy of the table that has the next two functions. */
static int launches, refused_launch;

static cleave_status counted_launch(backend_port *on, backend_stream *in,
                                    const backend_launch *what)
{
    if (++launches == refused_launch)
        return FAIL(CLEAVE_ERROR_KERNEL, "the test refused a launch");
    return ops->launch(on, in, what);
}

/* More blocks than a CPU device would ask for, so that their hand-over is tested there too. */
static cleave_status several_blocks(backend_port *on, backend_kernel *kernel, uint32_t threads,
                                    uint32_t shared_bytes, uint64_t *blocks)
{
    TRY(ops->resident_blocks(on, kernel, threads, shared_bytes, blocks));
    *blocks = max_u64(*blocks, 3);
    return CLEAVE_OK;
}

static void a_reduction_that_fails_part_way_does_not_spoil_the_next(void **state)
{
    (void)state;
    test_rng rng = {7};
    set_bits(0, CLEAVE_INT32, 0, 7);
    strided_copy items[REDUCE_BATCH_ITEMS + 1];
    for (size_t i = 0; i < COUNT_OF(items); i++)
        items[i] = stage_one_run(&rng, CLEAVE_INT32, 1);
    launches = 0;
    run(CLEAVE_REDUCE_SUM, CLEAVE_INT32, items, REDUCE_BATCH_ITEMS);
    assert_int_equal(launches, 1);

    refused_launch = launches + 2;
    assert_int_equal(reducer_enqueue(tested, stream, CLEAVE_REDUCE_SUM, CLEAVE_INT32, items,
                                     COUNT_OF(items), address_of(partial)),
                     CLEAVE_ERROR_KERNEL);
    refused_launch = 0;
    run(CLEAVE_REDUCE_SUM, CLEAVE_INT32, items, 2);
    assert_result(finished(partial, CLEAVE_REDUCE_SUM, CLEAVE_INT32),
                  (cleave_result){.value = 14, 14});
}

static int open_device(void **state)
{
    (void)state;
    static backend watched;
    watched = *ops;
    watched.launch = counted_launch;
    watched.resident_blocks = several_blocks;
    port_traits traits;
    void *pinned = NULL;
    check(ops->open(&device, &port, &traits));
    check(ops->stream_create(port, false, &stream));
    check(ops->event_create(false, &event));
    check(ops->allocate(port, SPACE_BYTES, &on_device));
    check(ops->allocate_host(SPACE_BYTES, &staged));
    check(ops->allocate_host(sizeof *partial, &pinned));
    partial = pinned;
    check(reducer_open(&watched, port, &tested));
    return 0;
}

static int close_device(void **state)
{
    (void)state;
    ops->stream_destroy(stream);
    reducer_close(tested);
    ops->free_host(partial);
    ops->free_host(staged);
    ops->free(port, on_device, SPACE_BYTES);
    ops->event_destroy(event);
    ops->close(port);
    return 0;
}

int main(int argc, char **argv)
{
    ops = &CPU_BACKEND;
    device = cpu_device(1);
    if (argc > 1 && strcmp(argv[1], "gpu") == 0) {
        static gpu_list list;
        gpus_list(&list);
        if (list.count == 0) {
            printf("skipped: %s\n", list.why_none);
            return TEST_SKIPPED;
        }
        ops = &CUDA_BACKEND;
        device = list.gpus[0];
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_numbers_match_the_model_however_they_are_divided),
        cmocka_unit_test(all_but_one_term_cancel),
        cmocka_unit_test(ties_limits_and_specials_are_right_in_every_rounding_mode),
        cmocka_unit_test(one_special_among_many_numbers_is_found),
        cmocka_unit_test(no_numbers_give_the_identity),
        cmocka_unit_test(many_large_terms_lose_no_carry),
        cmocka_unit_test(merging_has_room_for_2_to_the_63_of_the_largest_products),
        cmocka_unit_test(a_reduction_that_fails_part_way_does_not_spoil_the_next),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
