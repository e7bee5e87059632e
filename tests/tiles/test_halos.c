/* Every halo cell equals a plain model's, for random arrays and whatever was done to them before.
 * TEST_SEED runs one seed alone, and TEST_ROUNDS sets how many each context gets. */
#include "tiles/probe.h"
#include "tiles/random_tiles.h"

#include <stdlib.h>

static const unsigned COUNTS[] = {1, 2, 3, 4, 7, 8, 12, 13};

enum {
    CALLS = 24,
    MOST_BYTES = 96 << 10
};

/* The first two are cut alike, and all but the last are tiled. */
enum {
    CENTRES,
    STAGGERED,
    RECUT,
    WHOLE,
    ARRAYS
};

typedef struct trial {
    test_rng rng;
    cleave_context *context;
    probe *tool;
    model arrays[ARRAYS];
    cleave_array *digests[WHOLE];
} trial;

/* How often the seeds reached the hard cases. */
typedef struct coverage {
    unsigned wider_than_neighbour[CLEAVE_EDGE_REFLECT + 1];
    unsigned wider_than_array[CLEAVE_EDGE_REFLECT + 1];
    unsigned periodic_with_one_tile, periodic_with_two_tiles;
    unsigned empty_partitions, empty_between_tiles;
    unsigned uneven_sides, blocks_with_star, blocks_with_box;
} coverage;

static long running_seed = -1;

static void note_axis(coverage *seen, const model *array, int axis)
{
    int before = array->halo.before[axis];
    int after = array->halo.after[axis];
    unsigned first_tiles = 0;
    unsigned tiles = 0;
    for (size_t p = 0; p < array->partitions; p++) {
        const cleave_box *tile = &array->tiles[p];
        if (box_cells(*tile) == 0)
            continue;
        tiles++;
        first_tiles += tile->origin[axis] == 0;
        seen->wider_than_neighbour[array->edges[axis]] +=
            tile->origin[axis] > 0 && after > tile->size[axis];
    }
    bool periodic = array->edges[axis] == CLEAVE_EDGE_PERIODIC && before > 0 && after > 0;
    seen->periodic_with_one_tile += periodic && tiles == first_tiles;
    seen->periodic_with_two_tiles += periodic && tiles == 2 * first_tiles;
    seen->wider_than_array[array->edges[axis]] += before > array->all.size[axis];
    seen->uneven_sides += before != after;
}

static void note(coverage *seen, const model *array)
{
    int axes_with_neighbours = 0;
    for (int axis = 0; axis < 3; axis++) {
        note_axis(seen, array, axis);
        axes_with_neighbours += array->info.parts[axis] > 1 && array->halo.before[axis] > 0;
    }
    seen->blocks_with_star += axes_with_neighbours > 1 && array->halo.star;
    seen->blocks_with_box += axes_with_neighbours > 1 && !array->halo.star;
    for (size_t p = 0; p < array->partitions; p++) {
        if (box_cells(array->tiles[p]) > 0)
            continue;
        seen->empty_partitions++;
        seen->empty_between_tiles += p > 0 && p + 1 < array->partitions &&
                                     box_cells(array->tiles[p - 1]) > 0 &&
                                     box_cells(array->tiles[p + 1]) > 0;
    }
}

static void assert_hard_cases_were_reached(const coverage *seen)
{
    for (size_t edge = 0; edge < COUNT(seen->wider_than_array); edge++) {
        assert_true(seen->wider_than_neighbour[edge] > 0);
        assert_true(seen->wider_than_array[edge] > 0);
    }
    assert_true(seen->periodic_with_one_tile > 0);
    assert_true(seen->periodic_with_two_tiles > 0);
    assert_true(seen->empty_partitions > 0);
    assert_true(seen->empty_between_tiles > 0);
    assert_true(seen->uneven_sides > 0);
    assert_true(seen->blocks_with_star > 0);
    assert_true(seen->blocks_with_box > 0);
}

static cleave_array_desc random_desc(test_rng *rng)
{
    static const uint64_t element_sizes[] = {1, 2, 3, 4, 4, 7, 8, 12, 16, 129, 300};
    static const int64_t longest[2][3] = {{300, 40, 12}, {40, 9, 4}};
    cleave_array_desc desc = {.element_size =
                                  element_sizes[test_random(rng) % COUNT(element_sizes)]};
    size_t rank = 1 + test_random(rng) % 3;
    for (size_t axis = 0; axis < rank; axis++) {
        int64_t most = test_random(rng) % 4 ? longest[desc.element_size > 16][rank - 1] : 3;
        desc.shape[axis] = (uint64_t)test_random_between(rng, 1, most);
    }
    return desc;
}

static void create_arrays(trial *test)
{
    static const char *const labels[] = {"centres", "staggered", "recut", "whole"};
    const cleave_array_desc common = random_desc(&test->rng);
    for (int i = 0; i < ARRAYS; i++) {
        cleave_array_desc desc = common;
        desc.label = labels[i];
        for (int axis = 0; i == STAGGERED && axis < 3 && desc.shape[axis]; axis++) {
            int64_t size = (int64_t)desc.shape[axis] +
                           test_random_between(&test->rng, -CLEAVE_MAX_STAGGER, CLEAVE_MAX_STAGGER);
            if (size > 0 && test_random(&test->rng) % 2)
                desc.shape[axis] = (uint64_t)size;
        }
        if (i == WHOLE) {
            test->arrays[i] = model_create(test->context, desc, test_random(&test->rng));
            continue;
        }
        const model *like = i == STAGGERED ? &test->arrays[CENTRES] : NULL;
        test->arrays[i] = random_tiled_model(test->context, &test->rng, desc, like, MOST_BYTES);
        desc.label = "digests";
        desc.element_size = sizeof(uint32_t);
        desc.tiles = &(cleave_tile_desc){.cut_like = test->arrays[i].array};
        test->digests[i] = test_array(test->context, desc, NULL);
    }
}

static void read_halos(trial *test, size_t which)
{
    const model *array = &test->arrays[which];
    cleave_arg reads = CLEAVE_READS(array->array, .no_halo = test_random(&test->rng) % 8 == 0);
    if (!reads.no_halo && test_random(&test->rng) % 3 == 0)
        for (int axis = 0; axis < 3; axis++) {
            int before = array->halo.before[axis];
            int after = array->halo.after[axis];
            reads.reach[axis] =
                (uint64_t)test_random_between(&test->rng, 0, before > after ? before : after);
        }
    if (test_random(&test->rng) % 3)
        probe_read_with_each(test->tool, array, reads);
    else
        probe_read_with_kernel(test->tool, array, reads, test->digests[which]);
}

static void upload_box(trial *test, model *array, const cleave_transfer_desc *desc)
{
    size_t bytes = (size_t)box_cells(*desc->box) * array->info.element_size;
    cleave_view host =
        view_packed(probe_buffer(test->tool, bytes), *desc->box, array->info.element_size);
    test_random_bytes(&test->rng, host.data, bytes);
    OK(cleave_array_upload_with(array->array, host.data, desc));
    OK(view_copy(NULL, &array->truth, &host, *desc->box));
}

static void fill_box(trial *test, model *array, const cleave_transfer_desc *desc)
{
    void *element = test_new_bytes(test_random(&test->rng), array->info.element_size);
    OK(cleave_array_fill_with(array->array, element, desc));
    for (int64_t cell = 0; cell < box_cells(*desc->box); cell++)
        memcpy(model_cell(array, box_cell(*desc->box, cell)), element, array->info.element_size);
    free(element);
}

static void copy_box(trial *test, model *to, const model *from, cleave_ticket **ticket)
{
    int64_t common[3];
    for (int axis = 0; axis < 3; axis++)
        common[axis] =
            to->all.size[axis] < from->all.size[axis] ? to->all.size[axis] : from->all.size[axis];
    cleave_box box = box_random(&test->rng, common);
    cleave_transfer_desc desc = {.box = &box, .ticket = ticket};
    point offset;
    bool overlaps = to == from;
    for (int axis = 0; axis < 3; axis++) {
        desc.destination_origin[axis] =
            test_random_between(&test->rng, 0, to->all.size[axis] - box.size[axis]);
        offset.on[axis] = desc.destination_origin[axis] - box.origin[axis];
        overlaps = overlaps && labs(offset.on[axis]) < box.size[axis];
    }
    if (overlaps)
        return;
    OK(cleave_array_copy_with(to->array, from->array, &desc));
    cleave_view landing = view_shifted(to->truth, offset);
    OK(view_copy(NULL, &landing, &from->truth, box));
}

static void transfer(trial *test, model *array)
{
    cleave_ticket *ticket = NULL;
    cleave_box box = box_random(&test->rng, array->all.size);
    cleave_transfer_desc desc = {.box = &box,
                                 .ticket = test_random(&test->rng) % 8 ? &ticket : NULL};
    uint64_t kind = test_random(&test->rng) % 4;
    if (kind == 0)
        upload_box(test, array, &desc);
    else if (kind == 1)
        fill_box(test, array, &desc);
    else
        copy_box(test, array, &test->arrays[test_random(&test->rng) % ARRAYS], desc.ticket);
    cleave_ticket_destroy(ticket);
}

static void exchange(trial *test, size_t which)
{
    cleave_array *batch[] = {test->arrays[which].array, test->arrays[STAGGERED].array};
    cleave_ticket *ticket = NULL;
    bool waits = test_random(&test->rng) % 4 == 0;
    OK(cleave_exchange_begin(batch, which == CENTRES ? 2 : 1, waits ? &ticket : NULL));
    if (waits)
        OK(cleave_exchange_end(ticket));
}

static void random_call(trial *test)
{
    test_rng *rng = &test->rng;
    size_t which = test_random(rng) % 2 ? CENTRES : test_random(rng) % WHOLE;
    model *array = &test->arrays[which];
    uint64_t kind = test_random(rng) % 12;
    bool scribble = test_random(rng) % 2;
    if (kind == 0)
        probe_write_with_each(test->tool, array, rng, scribble);
    else if (kind == 1)
        probe_write_with_kernel(test->tool, array, rng, scribble);
    else if (kind == 2)
        exchange(test, which);
    else if (kind == 3)
        transfer(test, &test->arrays[WHOLE]);
    else if (kind < 8)
        transfer(test, array);
    else
        read_halos(test, which);
}

static void run_seed(trial *test, long seed, coverage *seen)
{
    running_seed = seed;
    test->rng = (test_rng){(uint64_t)seed};
    create_arrays(test);
    for (int call = 0; call < CALLS; call++)
        random_call(test);
    for (int i = 0; i < WHOLE; i++) {
        note(seen, &test->arrays[i]);
        probe_read_with_each(test->tool, &test->arrays[i], CLEAVE_READS(test->arrays[i].array));
    }
    probe_settle(test->tool);
    for (int i = 0; i < ARRAYS; i++) {
        assert_model_holds(&test->arrays[i]);
        model_destroy(&test->arrays[i]);
        if (i != WHOLE)
            cleave_array_destroy(test->digests[i]);
    }
    running_seed = -1;
}

static long setting(const char *name, long fallback)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : fallback;
}

/* A seed also picks its context, so that it fails in the same way when it is run alone. */
static void halos_match_the_model(cleave_route route)
{
    const long contexts = COUNT(COUNTS);
    const long only = setting("TEST_SEED", -1);
    const long rounds = setting("TEST_ROUNDS", test_on_gpu() ? 12 : test_on_cuda() ? 2 : 30);
    const long first = route == CLEAVE_ROUTE_STAGED ? 1000000 * contexts : 0;
    coverage seen = {0};
    for (long i = 0; i < contexts; i++) {
        if (only >= 0 && only % contexts != i)
            continue;
        trial test = {.context =
                          test_context_with(COUNTS[i], (cleave_context_desc){.transfers = route})};
        test.tool = probe_create(test.context);
        for (long round = 0; round < (only < 0 ? rounds : 1); round++)
            run_seed(&test, only < 0 ? first + round * contexts + i : only, &seen);
        uint64_t moved = test_bytes_moved(test.context, route);
        if (only < 0)
            assert_int_equal(moved > 0, COUNTS[i] > 1);
        probe_destroy(test.tool);
        cleave_context_destroy(test.context);
    }
    if (only < 0 && !test_simulated_cuda())
        assert_hard_cases_were_reached(&seen);
}

static void direct_halos_match_the_model(void **state)
{
    (void)state;
    halos_match_the_model(CLEAVE_ROUTE_AUTO);
}

static void staged_halos_match_the_model(void **state)
{
    (void)state;
    halos_match_the_model(CLEAVE_ROUTE_STAGED);
}

/* Holds the model itself to the pictures in tile_desc.h. */
static void the_edge_rules_are_those_of_the_header(void **state)
{
    (void)state;
    static const char *const pictures[] = {[CLEAVE_EDGE_CONSTANT] = "kkkkkkabcdkkkkkk",
                                           [CLEAVE_EDGE_PERIODIC] = "cdabcdabcdabcdab",
                                           [CLEAVE_EDGE_CLAMP] = "aaaaaaabcddddddd",
                                           [CLEAVE_EDGE_MIRROR] = "cddcbaabcddcbaab",
                                           [CLEAVE_EDGE_REFLECT] = "abcdcbabcdcbabcd"};
    uint8_t cells[] = "abcd";
    uint8_t constant[] = "k";
    model line = {.all = {.size = {4, 1, 1}}, .constants = constant};
    line.truth = view_packed(cells, line.all, 1);
    for (cleave_edge edge = 0; edge < COUNT(pictures); edge++) {
        line.edges[0] = edge;
        for (int64_t x = -6; x < 10; x++)
            assert_int_equal(*model_cell(&line, (point){{x}}), pictures[edge][x + 6]);
    }
}

static int name_the_failed_seed(void **state)
{
    (void)state;
    if (running_seed >= 0)
        print_error("to repeat it, set TEST_SEED=%ld\n", running_seed);
    running_seed = -1;
    return 0;
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_edge_rules_are_those_of_the_header),
        cmocka_unit_test_teardown(direct_halos_match_the_model, name_the_failed_seed),
        cmocka_unit_test_teardown(staged_halos_match_the_model, name_the_failed_seed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
