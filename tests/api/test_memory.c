/* What each partition holds, and what happens when it runs out. Sizes are counted in pages, which
 * differ between CPU devices and GPUs. */
#include "api/harness.h"

#include "kernels_ptx.h"

#include <stdlib.h>

static void an_array_larger_than_any_partition_takes_its_share_of_each(void **state)
{
    (void)state;
    const uint64_t page = test_page_bytes();
    const int nx = 1000;
    const int ny = (int)(40 * page / ((size_t)nx * sizeof(float)));
    float *plate = test_new_floats(1, (size_t)nx * (size_t)ny);
    cleave_context *alone = test_context(1);
    float *expected = test_diffuse(alone, plate, nx, ny, 2);
    cleave_context_destroy(alone);

    cleave_context *context =
        test_context_with(4, (cleave_context_desc){.memory_limit = 28 * page});
    float *found = test_diffuse(context, plate, nx, ny, 2);
    assert_true(memcmp((void *)found, (void *)expected, (size_t)nx * (size_t)ny * sizeof(float)) ==
                0);
    for (size_t p = 0; p < 4; p++) {
        assert_in_range(test_partition(context, p).peak_bytes, 19 * page, 2 * (10 + 3) * page);
        assert_int_equal(test_partition(context, p).used_bytes, 0);
    }
    cleave_context_destroy(context);
    free(found);
    free(expected);
    free(plate);
}

static cleave_status add_one(cleave_kernel *add, cleave_arg values, int count)
{
    return cleave_launch(
        add, &(cleave_launch_desc){.grid = {test_blocks(count, 256)},
                                   .block = {256},
                                   CLEAVE_ARGS(values, CLEAVE_VALUE(count), CLEAVE_VALUE(1))});
}

static void assert_all_equal(cleave_array *array, int count, int value)
{
    int *found = test_download(array);
    int equal = 0;
    while (equal < count && found[equal] == value)
        equal++;
    assert_int_equal(equal, count);
    free(found);
}

static void stale_pages_are_freed_under_pressure_and_a_misfit_is_refused(void **state)
{
    (void)state;
    const uint64_t page = test_page_bytes();
    const int count = (int)(40 * page / sizeof(int));
    cleave_context *context =
        test_context_with(4, (cleave_context_desc){.memory_limit = 60 * page});
    cleave_kernel *add = test_kernel(test_module(context, kernels_ptx), "add");
    cleave_array *arrays[3];
    for (int i = 0; i < 3; i++)
        arrays[i] = test_array(
            context,
            (cleave_array_desc){.label = "big", .shape = {(uint64_t)count}, .element_size = 4},
            NULL);
    /* Each in turn is gathered on the first partition, which has room for one and a half. */
    for (int i = 0; i < 2; i++) {
        OK(cleave_array_fill(arrays[i], &i));
        OK(add_one(add, CLEAVE_UPDATES(arrays[i], .all = true), count));
        OK(add_one(add, CLEAVE_UPDATES(arrays[i]), count));
    }
    OK(cleave_array_fill(arrays[2], &(int){2}));
    FAILS(CLEAVE_ERROR_MEMORY,
          "kernel add: it runs on one partition because its pieces' writes to `big` may meet, and "
          "there is no room for",
          add_one(add, CLEAVE_UPDATES(arrays[2], .all = true), count));
    assert_contains(cleave_error_message(), "of `big` on partition 0");
    OK(add_one(add, CLEAVE_UPDATES(arrays[2]), count));
    assert_all_equal(arrays[0], count, 2);
    assert_all_equal(arrays[1], count, 3);
    assert_all_equal(arrays[2], count, 3);
    assert_in_range(test_partition(context, 0).peak_bytes, 40 * page, 60 * page);

    cleave_array *refused = NULL;
    FAILS(CLEAVE_ERROR_MEMORY, "`huge` needs",
          cleave_array_create(context, &(cleave_array_desc){.label = "huge", .shape = {241 * page}},
                              &refused));
    cleave_context_destroy(context);
}

static void a_gathered_array_is_spread_to_make_room_for_a_transfer(void **state)
{
    (void)state;
    const uint64_t page = test_page_bytes();
    const int count = (int)(40 * page / sizeof(int));
    cleave_context *context =
        test_context_with(2, (cleave_context_desc){.memory_limit = 50 * page});
    cleave_kernel *add = test_kernel(test_module(context, kernels_ptx), "add");
    const cleave_array_desc desc = {.shape = {(uint64_t)count}, .element_size = sizeof(int)};
    cleave_array *gathered = test_array(context, desc, NULL);
    cleave_array *later = test_array(context, desc, NULL);
    OK(cleave_array_fill(gathered, &(int){1}));
    OK(add_one(add, CLEAVE_UPDATES(gathered, .all = true), count));
    assert_true(test_partition(context, 0).used_bytes >= 40 * page);

    OK(cleave_array_fill(later, &(int){7}));
    assert_all_equal(gathered, count, 2);
    assert_all_equal(later, count, 7);
    cleave_context_destroy(context);
}

static void spare_copies_of_tables_are_dropped_under_pressure(void **state)
{
    (void)state;
    const uint64_t page = test_page_bytes();
    const int count = (int)(16 * page / sizeof(int));
    cleave_context *context =
        test_context_with(4, (cleave_context_desc){.memory_limit = 50 * page});
    cleave_kernel *copy = test_kernel(test_module(context, kernels_ptx), "copy_if_given");
    cleave_array *out =
        test_array(context, (cleave_array_desc){.shape = {1024}, .element_size = 4}, NULL);
    cleave_array *tables[4];
    for (int i = 0; i < 4; i++) {
        tables[i] = test_array(
            context, (cleave_array_desc){.shape = {(uint64_t)count}, .element_size = 4}, NULL);
        OK(cleave_array_fill(tables[i], &i));
    }
    for (int i = 0; i < 8; i++) {
        OK(cleave_launch(
            copy, &(cleave_launch_desc){
                      .grid = {4},
                      .block = {256},
                      CLEAVE_ARGS(CLEAVE_WRITES(out), CLEAVE_READS(tables[i % 4], .all = true))}));
        assert_all_equal(out, 1024, i % 4);
    }
    for (int i = 0; i < 4; i++)
        assert_all_equal(tables[i], count, i);
    cleave_context_destroy(context);
}

static void assert_bytes_at(cleave_array *array, uint64_t first)
{
    uint8_t found[3000];
    cleave_box box = {{(int64_t)first}, {sizeof found}};
    OK(cleave_array_download_with(array, found, &(cleave_transfer_desc){.box = &box}));
    for (uint64_t i = first; i < first + sizeof found; i++)
        assert_int_equal(found[i - first], i % 251);
}

static void stamp(cleave_module *module, cleave_array *array, uint64_t first, uint64_t end)
{
    OK(cleave_launch(
        test_kernel(module, "stamp_bytes"),
        &(cleave_launch_desc){.grid = {test_blocks((int64_t)(end - first), 256)},
                              .block = {256},
                              CLEAVE_ARGS(CLEAVE_WRITES(array, .origin = {(int64_t)first}),
                                          CLEAVE_VALUE(first), CLEAVE_VALUE(end))}));
}

/* The interpreter would take minutes over all of it, so CPU devices touch only the part that
 * counts. */
static void an_array_may_have_more_than_2_to_the_32_elements(void **state)
{
    (void)state;
    const uint64_t wrap = (uint64_t)1 << 32;
    const uint64_t count = wrap + (test_on_gpu() ? wrap / 2 : 0) + 12345;
    cleave_context *context = test_context(3);
    if (test_partition(context, 0).capacity_bytes < (test_on_gpu() ? 3 * count : count / 2)) {
        cleave_context_destroy(context);
        skip();
    }
    cleave_module *module = test_module(context, kernels_ptx);
    cleave_array *in = test_array(context, (cleave_array_desc){.shape = {count}}, NULL);
    stamp(module, in, test_on_gpu() ? 0 : wrap - 5000, count);
    assert_bytes_at(in, wrap - 1500);
    assert_bytes_at(in, count - 3000);
    if (test_on_gpu()) {
        cleave_array *out = test_array(context, (cleave_array_desc){.shape = {count}}, NULL);
        OK(cleave_launch(
            test_kernel(module, "add_neighbours"),
            &(cleave_launch_desc){.grid = {test_blocks((int64_t)count, 256)},
                                  .block = {256},
                                  CLEAVE_ARGS(CLEAVE_READS(in, .reach = {1}), CLEAVE_WRITES(out),
                                              CLEAVE_VALUE(count))}));
        uint8_t *all = test_download(out);
        uint64_t at = 1;
        while (at < count - 1 && all[at] == (uint8_t)((at - 1) % 251 + (at + 1) % 251))
            at++;
        assert_int_equal(at, count - 1);
        free(all);
        assert_int_equal(test_stats(context).direct_bytes, 4);
    } else {
        assert_in_range(test_partition(context, 0).peak_bytes, 1, 4 * test_page_bytes());
    }
    cleave_context_destroy(context);
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_array_larger_than_any_partition_takes_its_share_of_each),
        cmocka_unit_test(stale_pages_are_freed_under_pressure_and_a_misfit_is_refused),
        cmocka_unit_test(a_gathered_array_is_spread_to_make_room_for_a_transfer),
        cmocka_unit_test(spare_copies_of_tables_are_dropped_under_pressure),
        cmocka_unit_test(an_array_may_have_more_than_2_to_the_32_elements),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
