/* Bad input gets a status and a sentence, and leaves every array as it was. */
#include "api/harness.h"

#include "kernels_ptx.h"

#include <cleave/extension.h>

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    NX = 64,
    NY = 48
};

static cleave_context *context;
static cleave_module *module;
static cleave_array *plate;
static int contents[NX * NY];

#define REFUSED(words, ...) FAILS(CLEAVE_ERROR_ARGUMENT, words, __VA_ARGS__)

static int set_up(void **state)
{
    (void)state;
    context = test_context(3);
    module = test_module(context, kernels_ptx);
    test_random_bytes(&(test_rng){1}, contents, sizeof contents);
    plate = test_array(context,
                       (cleave_array_desc){.label = "plate", .shape = {NX, NY}, .element_size = 4},
                       contents);
    return 0;
}

static int check_and_tear_down(void **state)
{
    (void)state;
    assert_array_holds(plate, contents);
    assert_int_equal(test_stats(context).launches, 0);
    cleave_context_destroy(context);
    return 0;
}

static void bad_arrays(void **state)
{
    (void)state;
    cleave_array *array = NULL;
    REFUSED(
        "`a` has the shape {0, 5, 0}",
        cleave_array_create(context, &(cleave_array_desc){.label = "a", .shape = {0, 5}}, &array));
    REFUSED("{4, 0, 5}",
            cleave_array_create(context, &(cleave_array_desc){.shape = {4, 0, 5}}, &array));
    FAILS(CLEAVE_ERROR_LIMIT, "at most 64 TiB",
          cleave_array_create(
              context, &(cleave_array_desc){.shape = {1UL << 32, 1UL << 32}, .element_size = 1},
              &array));
    FAILS(CLEAVE_ERROR_MEMORY, "needs 32 TiB",
          cleave_array_create(context, &(cleave_array_desc){.shape = {1UL << 45}}, &array));
    REFUSED("desc is NULL", cleave_array_create(context, NULL, &array));
    assert_null(array);

    void *buffer = NULL;
    FAILS(CLEAVE_ERROR_MEMORY, "16 EiB", cleave_host_allocate(context, UINT64_MAX, &buffer));
    FAILS(CLEAVE_ERROR_NOT_FOUND, "not a host buffer", cleave_host_free(context, contents));
    REFUSED("no partition 3", cleave_context_partition(context, 3, &(cleave_partition_info){0}));
}

static cleave_status upload_box(cleave_box box, uint64_t row_bytes)
{
    static const int zeros[NX * NY];
    return cleave_array_upload_with(
        plate, zeros, &(cleave_transfer_desc){.box = &box, .host_row_bytes = row_bytes});
}

static void bad_transfers(void **state)
{
    (void)state;
    REFUSED("from 40 to 49 along y, but `plate` runs from 0 to 48",
            upload_box((cleave_box){{0, 40}, {NX, 9}}, 0));
    REFUSED("from -1 to 4 along x", upload_box((cleave_box){{-1, 0}, {5, 5}}, 0));
    REFUSED("along x", upload_box((cleave_box){{INT64_MAX, 0}, {INT64_MAX, 5}}, 0));
    REFUSED("the size -5 along y", upload_box((cleave_box){{0, 9}, {5, -5}}, 0));
    REFUSED("rows of 19 bytes", upload_box((cleave_box){{0}, {5, 5}}, 19));
    REFUSED("rows of", upload_box((cleave_box){{0}, {5, 5}}, UINT64_MAX / 2));
    void *small = NULL;
    OK(cleave_host_allocate(context, 100, &small));
    REFUSED("needs 12288 bytes, but the buffer given for it has 100",
            cleave_array_download(plate, small));
    REFUSED("host is NULL", cleave_array_upload(plate, NULL));
    REFUSED("is a device address in `plate`", cleave_array_upload(plate, test_address(plate)));

    cleave_array *bytes =
        test_array(context, (cleave_array_desc){.label = "b", .shape = {9}}, NULL);
    cleave_array *wide =
        test_array(context, (cleave_array_desc){.shape = {NX + 1}, .element_size = 4}, NULL);
    REFUSED("`plate` has elements of 4 bytes, but `b` has elements of 1",
            cleave_array_copy(plate, bytes));
    REFUSED("from 0 to 65 along x", cleave_array_copy(plate, wide));
    REFUSED("within `plate` overlap", cleave_array_copy(plate, plate));
}

static cleave_status launch(const char *name, cleave_launch_desc desc)
{
    return cleave_launch(test_kernel(module, name), &desc);
}

#define ADD(...) \
    launch("add", (cleave_launch_desc){.grid = {12}, .block = {256}, CLEAVE_ARGS(__VA_ARGS__)})
#define COUNT_AND_AMOUNT CLEAVE_VALUE(NX *NY), CLEAVE_VALUE(1)

static void bad_arguments(void **state)
{
    (void)state;
    REFUSED("kernel add: it takes 3 arguments, but was given 2",
            ADD(CLEAVE_ARRAY(plate), CLEAVE_VALUE(5)));
    REFUSED("argument 2 is an integer of 8 bytes, but the kernel takes an integer of 4 bytes",
            ADD(CLEAVE_ARRAY(plate), CLEAVE_VALUE((size_t)5), CLEAVE_VALUE(1)));
    REFUSED("argument 3 is a floating-point number of 4 bytes",
            ADD(CLEAVE_ARRAY(plate), CLEAVE_VALUE(5), CLEAVE_VALUE(1.0F)));
    REFUSED("argument 2 is an array",
            ADD(CLEAVE_ARRAY(plate), CLEAVE_ARRAY(plate), CLEAVE_VALUE(1)));
    REFUSED("argument 1 has no array", ADD(CLEAVE_ARRAY(NULL), COUNT_AND_AMOUNT));
    REFUSED("argument 1 has the kind 0", ADD((cleave_arg){0}, COUNT_AND_AMOUNT));
    REFUSED("points 99999 bytes into `plate`",
            ADD(CLEAVE_ARRAY(plate, .byte_offset = 99999), COUNT_AND_AMOUNT));
    REFUSED("it uses argument 1 as an address", ADD(CLEAVE_VALUE(&contents[0]), COUNT_AND_AMOUNT));
    REFUSED("raw argument 2 is NULL",
            launch("add", (cleave_launch_desc){.grid = {1},
                                               .block = {1},
                                               .raw_args = (void *[]){&plate, NULL, NULL}}));

    cleave_context *other = test_context(1);
    cleave_array *foreign =
        test_array(other, (cleave_array_desc){.shape = {9}, .element_size = 4}, NULL);
    REFUSED("belongs to another context", ADD(CLEAVE_ARRAY(foreign), COUNT_AND_AMOUNT));
    REFUSED("different contexts", cleave_array_copy(plate, foreign));
    cleave_context_destroy(other);
}

static size_t calls_back(const cleave_piece *piece, void *user, cleave_box *boxes, size_t capacity)
{
    (void)piece;
    (void)boxes;
    (void)capacity;
    *(cleave_status *)user = cleave_context_wait(context);
    return SIZE_MAX;
}

static void bad_footprints(void **state)
{
    (void)state;
    REFUSED("declare .flat = true", ADD(CLEAVE_UPDATES(plate), COUNT_AND_AMOUNT));
    FAILS(CLEAVE_ERROR_LIMIT, "`plate` has a reach of -1",
          ADD(CLEAVE_UPDATES(plate, .reach = {UINT64_MAX}), COUNT_AND_AMOUNT));
    REFUSED("both .all and .boxes",
            ADD(CLEAVE_UPDATES(plate, .all = true, .boxes = calls_back), COUNT_AND_AMOUNT));
    REFUSED("in place of CLEAVE_ARRAY", ADD(CLEAVE_ARRAY(plate, .flat = true), COUNT_AND_AMOUNT));
    REFUSED("give its .origin too",
            ADD(CLEAVE_UPDATES(plate, .flat = true, .byte_offset = 8), COUNT_AND_AMOUNT));
    cleave_array *bytes =
        test_array(context, (cleave_array_desc){.label = "b", .shape = {sizeof contents}}, NULL);
    REFUSED("covers only 3072 of the 12288 elements of `b` along x",
            ADD(CLEAVE_UPDATES(bytes), COUNT_AND_AMOUNT));
    cleave_status inner = CLEAVE_OK;
    FAILS(CLEAVE_ERROR_LIMIT, "may give at most 65536",
          ADD(CLEAVE_UPDATES(plate, .boxes = calls_back, .user = &inner), COUNT_AND_AMOUNT));
    assert_int_equal(inner, CLEAVE_ERROR_ARGUMENT);
}

#define BOUNDED(...) \
    launch("bounded", (cleave_launch_desc){__VA_ARGS__, CLEAVE_ARGS(CLEAVE_ARRAY(plate))})

static void bad_shapes(void **state)
{
    (void)state;
    REFUSED("its grid is 0 along x", BOUNDED(.block = {1}));
    REFUSED("its grid is 65536 along y", BOUNDED(.grid = {1, 65536}, .block = {1}));
    REFUSED("its block is 65 along z", BOUNDED(.grid = {1}, .block = {1, 1, 65}));
    REFUSED("128 threads, but it can run with at most 64", BOUNDED(.grid = {1}, .block = {16, 8}));
    REFUSED("4294967296 bytes of shared memory",
            BOUNDED(.grid = {1}, .block = {1}, .shared_bytes = 1UL << 32));
}

static void structs_of_other_sizes(void **state)
{
    (void)state;
    struct {
        cleave_array_desc known;
        uint64_t later;
    } longer = {.known = {.shape = {5}, .element_size = 8}};
    cleave_array *array = NULL;
    cleave_array_info info;
    OK(cleave_array_create_sized(context, &longer.known, sizeof longer, 0, &array));
    OK(cleave_array_describe(array, &info));
    assert_int_equal(info.bytes, 40);
    OK(cleave_array_create_sized(context, &longer.known, offsetof(cleave_array_desc, element_size),
                                 0, &array));
    OK(cleave_array_describe(array, &info));
    assert_int_equal(info.bytes, 5);
    longer.later = 1;
    FAILS(CLEAVE_ERROR_UNSUPPORTED, "update the library",
          cleave_array_create_sized(context, &longer.known, sizeof longer, 0, &array));
}

#define TOO_NEW(type, ...) \
    FAILS(CLEAVE_ERROR_UNSUPPORTED, "the " #type " sets a field", __VA_ARGS__)

static void calls_from_the_child_of_a_fork(void **state)
{
    (void)state;
    cleave_ticket *ticket = NULL;
    OK(cleave_context_mark(context, &ticket));
    pid_t child = fork();
    if (child == 0) {
        alarm(20);
        _exit(cleave_context_wait(context) != CLEAVE_ERROR_UNSUPPORTED ||
              cleave_ticket_wait(ticket) != CLEAVE_ERROR_UNSUPPORTED);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    OK(cleave_ticket_wait(ticket));
    cleave_ticket_destroy(ticket);
}

static void reserved_fields(void **state)
{
    (void)state;
    static const cleave_extension extension = {.reserved[3] = 1};
    TOO_NEW(cleave_context_desc,
            cleave_context_create(&(cleave_context_desc){.reserved = 1}, &(cleave_context *){0}));
    TOO_NEW(cleave_devices_desc, cleave_devices_create(&(cleave_devices_desc){.reserved[2] = 1},
                                                       &(cleave_devices *){0}));
    TOO_NEW(cleave_shares_desc,
            cleave_context_set_shares(context, &(cleave_shares_desc){.reserved = 1}));
    TOO_NEW(cleave_module_desc, cleave_module_create(context, &(cleave_module_desc){.reserved = 1},
                                                     &(cleave_module *){0}));
    TOO_NEW(cleave_tile_desc,
            cleave_array_create(
                context,
                &(cleave_array_desc){.shape = {9}, .tiles = &(cleave_tile_desc){.reserved[2] = 1}},
                &(cleave_array *){0}));
    TOO_NEW(cleave_transfer_desc,
            cleave_array_fill_with(plate, &(int){0}, &(cleave_transfer_desc){.reserved[6] = 1}));
    TOO_NEW(cleave_memory_desc,
            cleave_memory_fill(context, &(cleave_memory_desc){.reserved[5] = 1}));
    TOO_NEW(cleave_each_desc, cleave_each(context, &(cleave_each_desc){.reserved[6] = 1}));
    TOO_NEW(cleave_launch_desc, BOUNDED(.reserved = 1));
    TOO_NEW(cleave_arg, ADD(CLEAVE_ARRAY(plate, .reserved[1] = 1), COUNT_AND_AMOUNT));
    TOO_NEW(cleave_extension, cleave_context_extension(context, &extension, &(void *){0}));
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, check_and_tear_down)

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        TEST(bad_arrays),      TEST(bad_transfers),
        TEST(bad_arguments),   TEST(bad_footprints),
        TEST(bad_shapes),      TEST(structs_of_other_sizes),
        TEST(reserved_fields), TEST(calls_from_the_child_of_a_fork),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
