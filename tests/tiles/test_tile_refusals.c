/* Bad input gets a status and a sentence that names the object, and leaves every array as it was.
 */
#include "tiles/fixture.h"

#include <math.h>
#include <stdatomic.h>

enum {
    PARTITIONS = 4,
    NX = 24,
    NY = 20
};

static cleave_context *context;
static cleave_module *module;
static model plate, twin, slabs, whole, small, foreign;
static model *const ARRAYS[] = {&plate, &twin, &slabs, &whole, &small, &foreign};
static atomic_uint calls;
static uint64_t earlier_launches;

#define REFUSED(words, ...) FAILS(CLEAVE_ERROR_ARGUMENT, words, __VA_ARGS__)

static model labelled(cleave_context *owner, const char *label, uint64_t nx,
                      const cleave_tile_desc *tiles)
{
    return model_create(
        owner,
        (cleave_array_desc){.label = label, .shape = {nx, NY}, .element_size = 4, .tiles = tiles},
        (uint64_t)label[0]);
}

static int set_up(void **state)
{
    (void)state;
    context = fixture_context(PARTITIONS);
    module = fixture_of(PARTITIONS, CLEAVE_ROUTE_AUTO)->module;
    const cleave_tile_desc blocks = {.halo = {1, 1}, .parts = {2, 2}};
    plate = labelled(context, "plate", NX, &blocks);
    twin = labelled(context, "twin", NX, &blocks);
    slabs = labelled(context, "slabs", NX, &(cleave_tile_desc){.halo = {1, 1}, .parts = {1, 4}});
    whole = labelled(context, "whole", NX, NULL);
    small = labelled(context, "small", NX / 2, NULL);
    foreign =
        labelled(fixture_of(PARTITIONS, CLEAVE_ROUTE_STAGED)->context, "foreign", NX, &blocks);
    earlier_launches = test_stats(context).launches;
    atomic_store(&calls, 0);
    return 0;
}

static int check_and_tear_down(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(ARRAYS); i++) {
        assert_model_holds(ARRAYS[i]);
        model_destroy(ARRAYS[i]);
    }
    assert_int_equal(atomic_load(&calls), 0);
    assert_int_equal(test_stats(context).launches, earlier_launches);
    return 0;
}

static cleave_status create_tiled(uint64_t nx, cleave_tile_desc tiles)
{
    cleave_array *array = NULL;
    cleave_status status = cleave_array_create(
        context,
        &(cleave_array_desc){.label = "new", .shape = {nx, NY}, .element_size = 4, .tiles = &tiles},
        &array);
    assert_int_equal(array != NULL, status == CLEAVE_OK);
    return status;
}

#define BAD_TILES(...) REFUSED("`new`", create_tiled(NX, (cleave_tile_desc){__VA_ARGS__}))

static void bad_tiles(void **state)
{
    (void)state;
    BAD_TILES(.edges = {0, (cleave_edge)5});
    BAD_TILES(.parts = {3, 2});
    BAD_TILES(.parts = {5});
    BAD_TILES(.parts = {65536, 65536, 1});
    BAD_TILES(.weights = (double[]){1, -1, 1, 1});
    BAD_TILES(.weights = (double[]){1, NAN, 1, 1});
    BAD_TILES(.weights = (double[]){1, INFINITY, 1, 1});
    BAD_TILES(.weights = (double[]){0, 0, 0, 0});
    BAD_TILES(.sizes = {(uint64_t[]){12, 12, 0, 0}});
    BAD_TILES(.parts = {2}, .sizes = {(uint64_t[]){12, 11}});
    BAD_TILES(.parts = {2}, .sizes = {(uint64_t[]){UINT64_MAX, NX + 1}});
    BAD_TILES(.cut_like = whole.array);
    BAD_TILES(.cut_like = foreign.array);
    BAD_TILES(.cut_like = plate.array, .parts = {4, 1});
    FAILS(CLEAVE_ERROR_LIMIT, "`new`",
          create_tiled(NX, (cleave_tile_desc){.halo = {CLEAVE_MAX_HALO + 1}}));
    FAILS(CLEAVE_ERROR_LIMIT, "`new`",
          create_tiled(NX, (cleave_tile_desc){.halo_after = {0, UINT32_MAX}}));
    FAILS(CLEAVE_ERROR_MEMORY, "`new`", create_tiled(1UL << 39, (cleave_tile_desc){0}));
    for (uint64_t nx = NX - CLEAVE_MAX_STAGGER - 1; nx < 2 * NX; nx += 2 * CLEAVE_MAX_STAGGER + 2) {
        assert_int_not_equal(create_tiled(nx, (cleave_tile_desc){.cut_like = plate.array}),
                             CLEAVE_OK);
        assert_contains(cleave_error_message(), "`new`");
        assert_contains(cleave_error_message(), "`plate`");
    }
}

static void bad_questions_about_tiles(void **state)
{
    (void)state;
    cleave_box box = {{7}, {7}};
    REFUSED("partition 4", cleave_array_tile(plate.array, PARTITIONS, &box));
    REFUSED("`whole`", cleave_array_tile(whole.array, 0, &box));
    REFUSED("NULL", cleave_array_tile(NULL, 0, &box));
    REFUSED("NULL", cleave_array_tile(plate.array, 0, NULL));
    assert_true(box.origin[0] == 7 && box.size[0] == 7);
}

static void bad_exchanges(void **state)
{
    (void)state;
    cleave_ticket *ticket = NULL;
    REFUSED("`whole`", cleave_exchange_begin(&whole.array, 1, &ticket));
    REFUSED("`slabs`",
            cleave_exchange_begin((cleave_array *[]){plate.array, slabs.array}, 2, &ticket));
    REFUSED("`foreign`",
            cleave_exchange_begin((cleave_array *[]){plate.array, foreign.array}, 2, &ticket));
    REFUSED("entry 2 has no array",
            cleave_exchange_begin((cleave_array *[]){plate.array, NULL}, 2, &ticket));
    REFUSED("NULL", cleave_exchange_begin(NULL, 1, &ticket));
    assert_null(ticket);
}

static cleave_status count_call(const cleave_part *part, void *user)
{
    (void)part;
    (void)user;
    atomic_fetch_add(&calls, 1);
    return CLEAVE_OK;
}

#define EACH(...) cleave_each(context, &(cleave_each_desc){.function = count_call, __VA_ARGS__})
#define EACH_ON(...) EACH(CLEAVE_ARGS(__VA_ARGS__))

static void bad_calls_of_each(void **state)
{
    (void)state;
    REFUSED("NULL", cleave_each(context, NULL));
    REFUSED("NULL", cleave_each(NULL, &(cleave_each_desc){.function = count_call}));
    REFUSED("function", cleave_each(context, &(cleave_each_desc){.label = "step"}));
    REFUSED("user", EACH(.user_size = 8));
    REFUSED("arguments", EACH(.arg_count = 1));
    REFUSED("argument 1", EACH_ON(CLEAVE_READS(NULL)));
    REFUSED("step", EACH(.label = "step", CLEAVE_ARGS(CLEAVE_VALUE(1))));
    REFUSED("`slabs`", EACH_ON(CLEAVE_READS(plate.array), CLEAVE_WRITES(slabs.array)));
    REFUSED("`foreign`", EACH_ON(CLEAVE_WRITES(foreign.array)));
    REFUSED("`plate`", EACH_ON(CLEAVE_READS(plate.array, .reach = {2})));
    REFUSED("`plate`", EACH_ON(CLEAVE_READS(plate.array, .all = true)));
    REFUSED("`plate`", EACH_ON(CLEAVE_READS(plate.array, .byte_offset = 4)));
    REFUSED("`whole`", EACH_ON(CLEAVE_READS(plate.array), CLEAVE_WRITES(whole.array, .all = true)));

    cleave_state *theirs = NULL;
    REFUSED("NULL", cleave_state_create(context, 8, NULL, NULL));
    FAILS(CLEAVE_ERROR_LIMIT, "state", cleave_state_create(context, SIZE_MAX, NULL, &theirs));
    assert_null(theirs);
    OK(cleave_state_create(fixture_of(PARTITIONS, CLEAVE_ROUTE_STAGED)->context, 8, NULL, &theirs));
    REFUSED("state", EACH(.state = theirs));
    cleave_state_destroy(theirs);
}

#define LAUNCH(name, ...) \
    cleave_launch(test_kernel(module, name), &(cleave_launch_desc){.block = {8, 8}, __VA_ARGS__})
#define SHIFT(from, to) LAUNCH("shift", CLEAVE_ARGS(from, to, CLEAVE_VALUE(0), CLEAVE_VALUE(0)))

static void bad_launches_with_views(void **state)
{
    (void)state;
    REFUSED("`slabs`", SHIFT(CLEAVE_READS(plate.array), CLEAVE_WRITES(slabs.array)));
    REFUSED("`foreign`", SHIFT(CLEAVE_READS(foreign.array), CLEAVE_WRITES(plate.array)));
    REFUSED("`plate`",
            SHIFT(CLEAVE_READS(plate.array, .reach = {0, 2}), CLEAVE_WRITES(twin.array)));
    REFUSED("`twin`", SHIFT(CLEAVE_READS(plate.array), CLEAVE_READS(twin.array)));
    REFUSED("shift", SHIFT(CLEAVE_VALUE(1), CLEAVE_WRITES(twin.array)));
    REFUSED("`plate`",
            LAUNCH("plain_pointer", .grid = {1}, CLEAVE_ARGS(CLEAVE_WRITES(plate.array))));
    REFUSED("grid", LAUNCH("plain_pointer", CLEAVE_ARGS(CLEAVE_WRITES(whole.array))));
    REFUSED("`plate`", LAUNCH("plain_pointer", .grid = {1}, CLEAVE_ARGS(CLEAVE_ARRAY(whole.array)),
                              CLEAVE_FOOTPRINTS(CLEAVE_READS(plate.array))));
}

static cleave_status reduce(const model *array, cleave_reduce_desc desc)
{
    cleave_result result = {.value = 7, 7};
    cleave_status status = cleave_array_reduce(array->array, &desc, &result);
    assert_true(status == CLEAVE_OK || (result.value == 7 && result.integer == 7));
    return status;
}

#define REDUCE(array, what, ...) \
    reduce(&(array), (cleave_reduce_desc){.operation = (what), __VA_ARGS__})

static void bad_reductions(void **state)
{
    (void)state;
    REFUSED("`plate`", REDUCE(plate, 0, .type = CLEAVE_INT32));
    REFUSED("`plate`", REDUCE(plate, 5, .type = CLEAVE_INT32));
    REFUSED("`plate`", REDUCE(plate, CLEAVE_REDUCE_SUM, .type = 0));
    REFUSED("`plate`", REDUCE(plate, CLEAVE_REDUCE_SUM, .type = 7));
    REFUSED("`plate`", REDUCE(plate, CLEAVE_REDUCE_SUM, .type = CLEAVE_FLOAT64));
    REFUSED("`plate`", REDUCE(plate, CLEAVE_REDUCE_DOT, .type = CLEAVE_INT32));
    REFUSED("`slabs`",
            REDUCE(plate, CLEAVE_REDUCE_DOT, .type = CLEAVE_INT32, .other = slabs.array));
    REFUSED("`small`",
            REDUCE(whole, CLEAVE_REDUCE_DOT, .type = CLEAVE_INT32, .other = small.array));
    REFUSED("`foreign`",
            REDUCE(plate, CLEAVE_REDUCE_DOT, .type = CLEAVE_INT32, .other = foreign.array));
    REFUSED("`plate`", REDUCE(plate, CLEAVE_REDUCE_MIN, .type = CLEAVE_INT32,
                              .box = &(cleave_box){{-1, 0}, {2, 2}}));
    REFUSED("NULL", cleave_array_reduce(plate.array, NULL, &(cleave_result){0}));
    REFUSED("NULL", cleave_array_reduce(
                        plate.array,
                        &(cleave_reduce_desc){.operation = CLEAVE_REDUCE_SUM, CLEAVE_INT32}, NULL));
}

#define SNAPSHOT(...) cleave_array_snapshot(plate.array, &(cleave_snapshot_desc){__VA_ARGS__})

static void bad_loans_and_snapshots(void **state)
{
    (void)state;
    void *pointer = NULL;
    REFUSED("`plate`", cleave_array_lend(plate.array, (cleave_access)4, NULL, &pointer));
    REFUSED("NULL", cleave_array_lend(plate.array, CLEAVE_ACCESS_READ, NULL, NULL));
    REFUSED("NULL", cleave_array_lend(NULL, CLEAVE_ACCESS_READ, NULL, &pointer));
    REFUSED("NULL", cleave_array_return(NULL));
    assert_null(pointer);

    static int picture[NX * NY];
    static const int blank[NX * NY];
    REFUSED("NULL", cleave_array_snapshot(plate.array, NULL));
    REFUSED("NULL", SNAPSHOT(.step = {2}));
    REFUSED("`plate`", SNAPSHOT(picture, .box = &(cleave_box){{0, 1}, {NX, NY}}));
    REFUSED("`plate`", SNAPSHOT(picture, .box = &(cleave_box){{0, 0}, {-1, 1}}));
    REFUSED("`plate`", SNAPSHOT(picture, .row_bytes = 4 * NX - 1));
    REFUSED("`plate`", SNAPSHOT(picture, .row_bytes = 4 * NX / 2 - 1, .step = {2}));
    REFUSED("`plate`", SNAPSHOT(picture, .row_bytes = UINT64_MAX / 2));
    assert_memory_equal(picture, blank, sizeof picture);
}

#define CHECKED(test) cmocka_unit_test_setup_teardown(test, set_up, check_and_tear_down)

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        CHECKED(bad_tiles),
        CHECKED(bad_questions_about_tiles),
        CHECKED(bad_exchanges),
        CHECKED(bad_calls_of_each),
        CHECKED(bad_launches_with_views),
        CHECKED(bad_reductions),
        CHECKED(bad_loans_and_snapshots),
    };
    return cmocka_run_group_tests(tests, NULL, fixtures_destroy);
}
