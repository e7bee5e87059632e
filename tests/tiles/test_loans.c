/* Arrays that are lent to code which knows nothing of cleave. On the GPU both sides are held up by
 * a slow kernel, so that a missing wait gives wrong bytes. */
#include "tiles/fixture.h"
#include "tiles/plain_kernels.h"
#include "tiles/probe.h"

#include <cleave/cuda.h>

enum {
    PARTITIONS = 4
};

static const cleave_tile_desc BLOCKS = {
    .halo = {1, 2, 1}, .parts = {2, 1, 2}, .edges = {CLEAVE_EDGE_PERIODIC, CLEAVE_EDGE_CLAMP}};

static void add_on_host(void *to, const void *from, size_t count, unsigned amount)
{
    for (size_t i = 0; i < count; i++)
        ((uint8_t *)to)[i] = (uint8_t)(((const uint8_t *)from)[i] + amount);
}

static void add_slowly(cudaStream_t stream, void *to, const void *from, size_t count,
                       unsigned amount)
{
    if (!test_on_gpu()) {
        add_on_host(to, from, count, amount);
        return;
    }
    delay_stream(stream);
    plain_add(stream, to, from, count, amount);
    assert_int_equal(cudaGetLastError(), cudaSuccess);
}

static void finish(cudaStream_t stream)
{
    if (test_on_gpu())
        assert_int_equal(cudaStreamSynchronize(stream), cudaSuccess);
}

typedef struct lending {
    const fixture *on;
    probe *tool;
    model array;
    cudaStream_t stream;
} lending;

/* Some partitions are held up for longer than the borrower is. The truth is always worked out
 * first, or the delays would pass while it was. */
static void paint_slowly(const lending *test, uint32_t key)
{
    delay_array(test->on->context, test->array.array);
    model_paint_array(&test->array, test->on->paint, key);
}

static void assert_cells_and_halos(lending *test)
{
    assert_model_holds(&test->array);
    if (test->array.partitions)
        probe_read_with_each(test->tool, &test->array, CLEAVE_READS(test->array.array));
    probe_settle(test->tool);
}

static void a_reader_sees_earlier_writes_and_not_later_ones(lending *test)
{
    model *array = &test->array;
    void *expected = probe_buffer(test->tool, array->info.bytes);
    void *found = probe_buffer(test->tool, array->info.bytes);
    model_paint_truth(array, 1, 0);
    memcpy(expected, array->truth.data, array->info.bytes);
    model_paint_truth(array, 2, 0);

    void *pointer = NULL;
    paint_slowly(test, 1);
    OK(cleave_array_lend(array->array, CLEAVE_ACCESS_READ, test->stream, &pointer));
    add_slowly(test->stream, found, pointer, array->info.bytes, 0);
    OK(cleave_array_return(array->array));
    model_paint_array(array, test->on->paint, 2);
    finish(test->stream);
    assert_true(memcmp(found, expected, array->info.bytes) == 0);
    assert_cells_and_halos(test);
}

static void later_calls_see_a_writers_values(lending *test, cleave_access access)
{
    model *array = &test->array;
    model_paint_truth(array, 3, 0);
    add_on_host(array->truth.data, array->truth.data, array->info.bytes, 1 + 2);

    paint_slowly(test, 3);
    if (array->partitions)
        OK(cleave_exchange_begin(&array->array, 1, NULL));
    for (unsigned amount = 1; amount <= 2; amount++) {
        void *pointer = NULL;
        OK(cleave_array_lend(array->array, access, test->stream, &pointer));
        add_slowly(test->stream, pointer, pointer, array->info.bytes, amount);
        OK(cleave_array_return(array->array));
    }
    assert_cells_and_halos(test);
}

static void lend_on_stream(cudaStream_t stream)
{
    for (int staged = 0; staged < 2; staged++) {
        lending test = {
            .on = fixture_of(PARTITIONS, staged ? CLEAVE_ROUTE_STAGED : CLEAVE_ROUTE_AUTO),
            .stream = stream};
        test.tool = probe_create(test.on->context);
        for (int tiled = 0; tiled < 2; tiled++) {
            /* On a GPU it spans several pages. */
            point shape = {{test_on_gpu() ? 1531 : 31, 25, test_on_gpu() ? 36 : 10}};
            test.array = model_of_ints(test.on->context, shape, tiled ? &BLOCKS : NULL);
            a_reader_sees_earlier_writes_and_not_later_ones(&test);
            later_calls_see_a_writers_values(&test,
                                             staged ? CLEAVE_ACCESS_WRITE : CLEAVE_ACCESS_UPDATE);
            model_destroy(&test.array);
        }
        probe_destroy(test.tool);
    }
}

static void loans_are_ordered_with_the_default_stream(void **state)
{
    (void)state;
    lend_on_stream(NULL);
}

static void loans_are_ordered_with_the_callers_stream(void **state)
{
    (void)state;
    if (!test_on_gpu())
        skip();
    cudaStream_t stream = NULL;
    assert_int_equal(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    lend_on_stream(stream);
    assert_int_equal(cudaStreamDestroy(stream), cudaSuccess);
}

static void loans_are_ordered_with_the_per_thread_stream(void **state)
{
    (void)state;
    if (!test_on_gpu())
        skip();
    lend_on_stream(cudaStreamPerThread);
}

#define REFUSED(...) FAILS(CLEAVE_ERROR_ARGUMENT, "`lent`", __VA_ARGS__)

static void assert_writes_are_refused(const fixture *on, const model *lent, const model *other)
{
    cleave_array *array = lent->array;
    REFUSED(cleave_array_fill(array, &(int){0}));
    REFUSED(cleave_array_upload(array, other->truth.data));
    REFUSED(cleave_array_copy(array, other->array));
    REFUSED(cleave_array_lend(array, CLEAVE_ACCESS_UPDATE, NULL, &(void *){0}));
    REFUSED(
        cleave_launch(test_kernel(on->module, "store_beside"),
                      &(cleave_launch_desc){.block = {8, 8},
                                            CLEAVE_ARGS(CLEAVE_WRITES(array), CLEAVE_VALUE(0))}));
}

static cleave_status read_nothing(const cleave_part *part, void *user)
{
    (void)part;
    (void)user;
    return CLEAVE_OK;
}

static void assert_reads_give(cleave_status status, const fixture *on, const model *lent,
                              model *other)
{
    const char *words = status == CLEAVE_OK ? NULL : "`lent`";
    cleave_array *array = lent->array;
    FAILS(status, words, cleave_array_copy(other->array, array));
    FAILS(status, words, cleave_array_download(array, other->truth.data));
    FAILS(status, words,
          cleave_array_snapshot(array, &(cleave_snapshot_desc){.destination = other->truth.data}));
    FAILS(status, words,
          cleave_each(on->context, &(cleave_each_desc){.function = read_nothing,
                                                       CLEAVE_ARGS(CLEAVE_READS(array))}));
    FAILS(status, words,
          cleave_array_reduce(array,
                              &(cleave_reduce_desc){.operation = CLEAVE_REDUCE_MAX, CLEAVE_INT32},
                              &(cleave_result){0}));
    assert_model_holds(other);
}

static void a_lent_array_refuses_what_would_race(void **state)
{
    (void)state;
    const fixture *on = fixture_of(PARTITIONS, CLEAVE_ROUTE_AUTO);
    for (int i = 0; i < 4; i++) {
        cleave_array_desc desc = {.label = "lent",
                                  .shape = {12, 9, 8},
                                  .element_size = 4,
                                  .tiles = i % 2 ? &BLOCKS : NULL};
        model lent = model_create(on->context, desc, 1);
        model other = model_of_ints(on->context, (point){{12, 9, 8}}, NULL);
        bool only_read = i < 2;
        void *pointer = NULL;
        REFUSED(cleave_array_return(lent.array));
        OK(cleave_array_lend(lent.array, only_read ? CLEAVE_ACCESS_READ : CLEAVE_ACCESS_UPDATE,
                             NULL, &pointer));
        assert_writes_are_refused(on, &lent, &other);
        assert_reads_give(only_read ? CLEAVE_OK : CLEAVE_ERROR_ARGUMENT, on, &lent, &other);
        OK(cleave_array_return(lent.array));
        REFUSED(cleave_array_return(lent.array));
        assert_model_holds(&lent);
        model_destroy(&lent);
        model_destroy(&other);
    }
}

/* As on a program's way out after an error. */
static void a_loan_ends_with_its_array_or_context(void **state)
{
    (void)state;
    cleave_context *context = test_context(PARTITIONS);
    for (int i = 0; i < 4; i++) {
        cleave_array_desc desc = {
            .shape = {12, 9, 8}, .element_size = 1, .tiles = i % 2 ? &BLOCKS : NULL};
        cleave_array *array = test_array(context, desc, NULL);
        OK(cleave_array_fill(array, "x"));
        OK(cleave_array_lend(array, CLEAVE_ACCESS_UPDATE, NULL, &(void *){0}));
        if (i < 2)
            cleave_array_destroy(array);
        OK(cleave_context_wait(context));
    }
    cleave_context_destroy(context);
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loans_are_ordered_with_the_default_stream),
        cmocka_unit_test(loans_are_ordered_with_the_callers_stream),
        cmocka_unit_test(loans_are_ordered_with_the_per_thread_stream),
        cmocka_unit_test(a_lent_array_refuses_what_would_race),
        cmocka_unit_test(a_loan_ends_with_its_array_or_context),
    };
    return cmocka_run_group_tests(tests, NULL, fixtures_destroy);
}
