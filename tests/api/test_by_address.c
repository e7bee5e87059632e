/* Copies and fills by address, registered memory, recycling, host functions and fences. */
#include "api/harness.h"

#include "by_address_ptx.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PARTITIONS = 3,
    BLOCKS = 12,
    BLOCK = 32,
    N = BLOCKS * BLOCK,
    SPREAD_BYTES = 1200000
};

typedef struct fixture {
    cleave_context *context;
    cleave_module *module;
    cleave_array *values;
    int model[N];
} fixture;

static sem_t gate;

static int set_up(void **state)
{
    static fixture test;
    test.context = test_context(PARTITIONS);
    test.module = test_module(test.context, by_address_ptx);
    for (int i = 0; i < N; i++)
        test.model[i] = 7 * i;
    test.values = test_array(
        test.context, (cleave_array_desc){.label = "values", .shape = {N}, .element_size = 4},
        test.model);
    *state = &test;
    return sem_init(&gate, 0, 0);
}

static int tear_down(void **state)
{
    /* A test that failed may have left it shut. */
    sem_post(&gate);
    cleave_context_destroy(((fixture *)*state)->context);
    return sem_destroy(&gate);
}

static cleave_status copy(cleave_context *context, void *to, const void *from, uint64_t bytes,
                          bool deferred)
{
    return cleave_memory_copy(context, &(cleave_memory_desc){.to.address = to,
                                                             .from.address = from,
                                                             .size = {bytes},
                                                             .deferred = deferred});
}

static cleave_status add(const fixture *test, void *values, int amount)
{
    return cleave_launch(test_kernel(test->module, "add"),
                         &(cleave_launch_desc){.grid = {BLOCKS},
                                               .block = {BLOCK},
                                               .raw_args = (void *[]){&values, &amount}});
}

static void add_to_model(fixture *test, int amount)
{
    for (int i = 0; i < N; i++)
        test->model[i] += amount;
}

typedef struct space {
    unsigned char *address, *model;
} space;

static uint64_t gap(test_rng *rng, int64_t most)
{
    return test_random(rng) % 2 ? 0 : (uint64_t)test_random_between(rng, 1, most);
}

static cleave_place random_place(test_rng *rng, const uint64_t size[3], space in, size_t *offset)
{
    uint64_t row = size[0] + gap(rng, 300);
    uint64_t plane = row * (size[1] + gap(rng, 5)) + gap(rng, 1) * gap(rng, 999);
    *offset = test_random(rng) % (SPREAD_BYTES - plane * size[2]);
    return (cleave_place){in.address + *offset, row, plane};
}

static void move_in_model(const cleave_memory_desc *desc, unsigned char *to,
                          const unsigned char *from)
{
    const uint64_t *size = desc->size;
    unsigned char *packed = malloc(size[0] * size[1] * size[2]);
    for (uint64_t i = 0; i < size[1] * size[2]; i++)
        if (from)
            memcpy(packed + i * size[0],
                   from + i % size[1] * desc->from.row_bytes + i / size[1] * desc->from.plane_bytes,
                   size[0]);
        else
            memset(packed + i * size[0], desc->value, size[0]);
    for (uint64_t i = 0; i < size[1] * size[2]; i++)
        memcpy(to + i % size[1] * desc->to.row_bytes + i / size[1] * desc->to.plane_bytes,
               packed + i * size[0], size[0]);
    free(packed);
}

static void random_boxes_move_as_in_one_memory(void **state)
{
    cleave_context *context = ((fixture *)*state)->context;
    enum {
        BYTES,
        WIDE_ELEMENTS,
        PAGEABLE,
        PINNED,
        REGISTERED,
        SPACES
    };
    space spaces[SPACES];
    cleave_array *arrays[PAGEABLE];
    for (int i = 0; i < SPACES; i++)
        spaces[i].model = test_new_bytes((uint64_t)i, SPREAD_BYTES);
    for (int i = 0; i < PAGEABLE; i++) {
        uint64_t element = i == BYTES ? 1 : 12;
        arrays[i] = test_array(
            context,
            (cleave_array_desc){.shape = {SPREAD_BYTES / element}, .element_size = element},
            spaces[i].model);
        spaces[i].address = test_address(arrays[i]);
    }
    spaces[PAGEABLE].address = malloc(SPREAD_BYTES);
    spaces[REGISTERED].address = malloc(SPREAD_BYTES);
    OK(cleave_host_allocate(context, SPREAD_BYTES, (void **)&spaces[PINNED].address));
    OK(cleave_host_register(context, spaces[REGISTERED].address, SPREAD_BYTES, false));
    for (int i = PAGEABLE; i < SPACES; i++)
        memcpy(spaces[i].address, spaces[i].model, SPREAD_BYTES);

    test_rng rng = {1};
    for (int round = 0; round < 200; round++) {
        cleave_memory_desc desc = {
            .size = {1 + gap(&rng, 900) + gap(&rng, 9), 1 + gap(&rng, 40), 1 + gap(&rng, 12)},
            .value = (uint8_t)round,
            .deferred = round % 8 != 0};
        int to = (int)(test_random(&rng) % SPACES);
        int from = (int)(test_random(&rng) % SPACES);
        size_t to_offset = 0;
        size_t from_offset = 0;
        desc.to = random_place(&rng, desc.size, spaces[to], &to_offset);
        desc.from = random_place(&rng, desc.size, spaces[from], &from_offset);
        bool fills = round % 5 == 0 || (to == from && to >= PAGEABLE);
        OK((fills ? cleave_memory_fill : cleave_memory_copy)(context, &desc));
        move_in_model(&desc, spaces[to].model + to_offset,
                      fills ? NULL : spaces[from].model + from_offset);
        if (to == PAGEABLE || (to > PAGEABLE && !desc.deferred))
            assert_true(memcmp(spaces[to].address + to_offset, spaces[to].model + to_offset,
                               desc.size[0]) == 0);
    }
    OK(cleave_context_wait(context));
    for (int i = 0; i < SPACES; i++) {
        if (i < PAGEABLE)
            assert_array_holds(arrays[i], spaces[i].model);
        else
            assert_true(memcmp(spaces[i].address, spaces[i].model, SPREAD_BYTES) == 0);
        free(spaces[i].model);
    }
    OK(cleave_host_unregister(context, spaces[REGISTERED].address));
    free(spaces[REGISTERED].address);
    free(spaces[PAGEABLE].address);
}

static void overlapping_ends_act_like_memmove(void **state)
{
    fixture *test = *state;
    int *values = test_address(test->values);
    OK(add(test, values, 1));
    add_to_model(test, 1);
    const size_t bytes = (N - 5) * sizeof(int);
    OK(copy(test->context, values + 5, values, bytes, true));
    memmove(test->model + 5, test->model, bytes);
    OK(copy(test->context, values, values + 2, bytes, true));
    memmove(test->model, test->model + 2, bytes);
    OK(copy(test->context, values, values, bytes, false));
    assert_array_holds(test->values, test->model);
}

static void bytes_that_were_never_written_read_as_zeros(void **state)
{
    cleave_context *context = ((fixture *)*state)->context;
    test_rng rng = {2};
    for (int round = 0; round < 12; round++) {
        cleave_array *array =
            test_array(context, (cleave_array_desc){.shape = {SPREAD_BYTES}}, NULL);
        space fresh = {test_address(array), calloc(SPREAD_BYTES, 1)};
        cleave_memory_desc desc = {.size = {1 + gap(&rng, 900), 40, 12}, .value = 1};
        size_t offset = 0;
        desc.to = random_place(&rng, desc.size, fresh, &offset);
        OK(cleave_memory_fill(context, &desc));
        move_in_model(&desc, fresh.model + offset, NULL);
        unsigned char *found = test_new_bytes(1, SPREAD_BYTES);
        OK(copy(context, found, fresh.address, SPREAD_BYTES, false));
        assert_true(memcmp(found, fresh.model, SPREAD_BYTES) == 0);
        cleave_array_destroy(array);
        free(fresh.model);
        free(found);
    }
}

static void gaps_between_scattered_copies_read_as_zeros(void **state)
{
    cleave_context *context = ((fixture *)*state)->context;
    test_rng rng = {3};
    cleave_array *array = test_array(context, (cleave_array_desc){.shape = {SPREAD_BYTES}}, NULL);
    unsigned char *address = test_address(array);
    unsigned char *model = calloc(SPREAD_BYTES, 1);
    for (int i = 0; i < 200; i++) {
        size_t bytes = 1 + test_random(&rng) % 50;
        size_t offset = test_random(&rng) % (SPREAD_BYTES - bytes);
        test_random_bytes(&rng, model + offset, bytes);
        OK(copy(context, address + offset, model + offset, bytes, true));
    }
    unsigned char *found = test_new_bytes(1, SPREAD_BYTES);
    OK(copy(context, found, address, SPREAD_BYTES, false));
    assert_true(memcmp(found, model, SPREAD_BYTES) == 0);
    free(model);
    free(found);
}

static void bad_boxes_are_refused(void **state)
{
    fixture *test = *state;
    cleave_context *context = test->context;
    int *values = test_address(test->values);
    void *pinned = NULL;
    OK(cleave_host_allocate(context, 8, &pinned));
    FAILS(CLEAVE_ERROR_ARGUMENT, "needs 1536 bytes, but `values` has 1532",
          copy(context, values + 1, test->model, sizeof test->model, false));
    FAILS(CLEAVE_ERROR_ARGUMENT, "source needs 9 bytes", copy(context, values, pinned, 9, false));
    FAILS(CLEAVE_ERROR_ARGUMENT, "source is NULL", copy(context, values, NULL, 1, false));
    const cleave_place places[] = {{values, 7, 0}, {values, 8, 15}, {values, UINT64_MAX, 0}};
    for (size_t i = 0; i < COUNT(places); i++)
        FAILS(
            CLEAVE_ERROR_ARGUMENT, "cannot hold a box of 8 x 2 x 2",
            cleave_memory_fill(context, &(cleave_memory_desc){.to = places[i], .size = {8, 2, 2}}));
    OK(copy(context, NULL, NULL, 0, false));
    assert_array_holds(test->values, test->model);
}

static void assert_rows_are_split(fixture *test, int width)
{
    cleave_launch_report report;
    OK(cleave_launch(test_kernel(test->module, "number_rows"),
                     &(cleave_launch_desc){.grid = {BLOCKS},
                                           .block = {BLOCK},
                                           CLEAVE_ARGS(CLEAVE_ARRAY(test->values)),
                                           .report = &report}));
    assert_int_equal(report.pieces, PARTITIONS);
    for (int i = 0; i < BLOCKS * width; i++)
        test->model[i] = i / width;
    assert_array_holds(test->values, test->model);
}

static void write_17(void *number)
{
    *(int *)number = 17;
}

static void a_constant_is_followed_however_it_is_written(void **state)
{
    fixture *test = *state;
    cleave_context *context = test->context;
    cleave_array *variable = NULL;
    OK(cleave_module_variable(test->module, "widths", &variable));
    int *widths = test_address(variable);
    OK(copy(context, widths + 2, &(int){30}, sizeof(int), true));
    assert_rows_are_split(test, 30);

    OK(copy(context, widths + 2, (int *)test_address(test->values) + N - BLOCK, sizeof(int), true));
    assert_rows_are_split(test, 11);

    OK(cleave_memory_copy(context, &(cleave_memory_desc){.to = {widths, 2 * sizeof(int)},
                                                         .from.address = (int[]){1, 23},
                                                         .size = {sizeof(int), 2}}));
    assert_rows_are_split(test, 23);

    int *pinned = NULL;
    OK(cleave_host_allocate(context, sizeof *pinned, (void **)&pinned));
    *pinned = 1;
    OK(cleave_context_call(context, write_17, pinned));
    OK(copy(context, widths + 2, pinned, sizeof(int), true));
    assert_rows_are_split(test, 17);
}

static void a_kernel_can_use_registered_memory(void **state)
{
    fixture *test = *state;
    cleave_context *context = test->context;
    static int own[N];
    memcpy(own, test->model, sizeof own);
    OK(cleave_host_register(context, own, sizeof own, false));
    FAILS(CLEAVE_ERROR_ARGUMENT, "pinned already",
          cleave_host_register(context, own + 1, 4, false));
    FAILS(CLEAVE_ERROR_ARGUMENT, "device address in `values`",
          cleave_host_register(context, test_address(test->values), 4, false));
    FAILS(CLEAVE_ERROR_ARGUMENT, "cannot be pinned", cleave_host_register(context, &own, 0, false));
    FAILS(CLEAVE_ERROR_NOT_FOUND, "not a host buffer", cleave_host_free(context, own));
    OK(add(test, own, 3));
    OK(cleave_host_unregister(context, own));
    add_to_model(test, 3);
    assert_memory_equal(own, test->model, sizeof own);
    FAILS(CLEAVE_ERROR_NOT_FOUND, "not registered", cleave_host_unregister(context, own));
    FAILS(CLEAVE_ERROR_ARGUMENT, "no pinned host buffer", add(test, own, 3));
    /* Left for the context to undo. */
    OK(cleave_host_register(context, own, sizeof own, false));
}

typedef struct doubling {
    cleave_context *context;
    int *numbers;
    pthread_t thread;
    cleave_status reentry;
} doubling;

static void double_behind_the_gate(void *user)
{
    doubling *job = user;
    sem_wait(&gate);
    for (int i = 0; i < N; i++)
        job->numbers[i] *= 2;
    job->thread = pthread_self();
    job->reentry = cleave_context_wait(job->context);
}

static bool is_done(cleave_ticket *ticket)
{
    bool done = false;
    OK(cleave_ticket_query(ticket, &done));
    return done;
}

static void a_host_function_takes_its_turn_while_the_caller_goes_on(void **state)
{
    fixture *test = *state;
    cleave_context *context = test->context;
    void *values = test_address(test->values);
    static doubling job;
    job = (doubling){.context = context};
    OK(cleave_host_allocate(context, sizeof test->model, (void **)&job.numbers));
    OK(add(test, values, 1));
    OK(copy(context, job.numbers, values, sizeof test->model, true));
    OK(cleave_context_call(context, double_behind_the_gate, &job));
    OK(copy(context, values, job.numbers, sizeof test->model, true));
    OK(add(test, values, 5));
    cleave_ticket *end = NULL;
    OK(cleave_context_mark_untimed(context, &end));
    assert_false(is_done(end));
    sem_post(&gate);
    OK(cleave_ticket_wait(end));
    for (int i = 0; i < N; i++)
        test->model[i] = 2 * (test->model[i] + 1) + 5;
    assert_array_holds(test->values, test->model);
    assert_false(pthread_equal(job.thread, pthread_self()));
    assert_int_equal(job.reentry, CLEAVE_ERROR_ARGUMENT);
}

static atomic_bool gate_was_passed;
static atomic_int early_parts;

static cleave_status hold_the_last_partition(const cleave_part *part, void *unused)
{
    (void)unused;
    if (part->partition == PARTITIONS - 1) {
        sem_wait(&gate);
        gate_was_passed = true;
    }
    return CLEAVE_OK;
}

static cleave_status count_if_early(const cleave_part *part, void *unused)
{
    (void)part;
    (void)unused;
    early_parts += !gate_was_passed;
    return CLEAVE_OK;
}

static void on_each_part(const fixture *test, cleave_each_fn function, cleave_array *array)
{
    OK(cleave_each(test->context,
                   &(cleave_each_desc){.function = function, CLEAVE_ARGS(CLEAVE_UPDATES(array))}));
}

/* It has memory on every partition, so that using it takes no errand on one that is held. */
static cleave_array *new_tiled(const fixture *test)
{
    return test_array(
        test->context,
        (cleave_array_desc){.shape = {N}, .tiles = &(cleave_tile_desc){.parts = {PARTITIONS}}},
        NULL);
}

static void no_work_crosses_a_fence(void **state)
{
    fixture *test = *state;
    cleave_array *before = new_tiled(test);
    cleave_array *after = new_tiled(test);
    cleave_ticket *start = NULL;
    cleave_ticket *middle = NULL;
    gate_was_passed = false;
    early_parts = 0;
    OK(cleave_context_fence(test->context, &start));
    OK(cleave_ticket_wait(start));
    on_each_part(test, hold_the_last_partition, before);
    OK(cleave_context_fence(test->context, &middle));
    on_each_part(test, count_if_early, after);
    /* A chance for the other partitions to run ahead. */
    usleep(20000);
    assert_false(is_done(middle));
    sem_post(&gate);
    OK(cleave_context_wait(test->context));
    assert_int_equal(early_parts, 0);
    double seconds = 0;
    OK(cleave_ticket_seconds_between(start, middle, &seconds));
    /* It includes the pause, except on the simulator, whose clock counts only work. */
    assert_true(seconds > 0.01 || test_simulated_cuda());
}

static void a_deferred_upload_takes_its_bytes_and_waits_for_no_device(void **state)
{
    fixture *test = *state;
    void *values = test_address(test->values);
    int sent[N] = {0};
    /* Once beforehand, so that every partition has its memory. */
    OK(add(test, values, 1));
    OK(copy(test->context, values, sent, sizeof sent, false));
    cleave_ticket *fence = NULL;
    on_each_part(test, hold_the_last_partition, new_tiled(test));
    OK(cleave_context_fence(test->context, &fence));
    memcpy(sent, test->model, sizeof sent);
    OK(copy(test->context, values, sent, sizeof sent, true));
    memset(sent, 0, sizeof sent);
    assert_false(is_done(fence));
    sem_post(&gate);
    assert_array_holds(test->values, test->model);
}

static void wait_at_the_gate(void *unused)
{
    (void)unused;
    sem_wait(&gate);
}

static void recycled_memory_serves_the_next_array_after_the_last(void **state)
{
    fixture *test = *state;
    cleave_context *context = test->context;
    void *address = test_address(test->values);
    int *pinned = NULL;
    OK(cleave_host_allocate(context, sizeof test->model, (void **)&pinned));
    OK(add(test, address, 1));
    OK(cleave_context_call(context, wait_at_the_gate, NULL));
    OK(add(test, address, 1));
    OK(copy(context, pinned, address, sizeof test->model, true));
    cleave_array_recycle(test->values);
    cleave_array *heir = NULL;
    FAILS(CLEAVE_ERROR_NOT_FOUND, "no array", cleave_array_find(context, address, &heir, NULL));
    heir = test_array(context, (cleave_array_desc){.shape = {sizeof test->model}}, NULL);
    assert_ptr_equal(test_address(heir), address);
    OK(cleave_memory_fill(context, &(cleave_memory_desc){.to.address = address,
                                                         .size = {sizeof test->model},
                                                         .deferred = true}));
    sem_post(&gate);
    assert_array_holds(heir, (int[N]){0});
    add_to_model(test, 2);
    assert_memory_equal(pinned, test->model, sizeof test->model);
}

static void recycled_memory_is_bounded_and_gives_way(void **state)
{
    (void)state;
    const uint64_t limit = 96000;
    cleave_context *context = test_context_with(1, (cleave_context_desc){.memory_limit = limit});
    assert_int_equal(cleave_context_capacity(context), limit);
    for (uint64_t bytes = 4000; bytes < 4020; bytes++)
        cleave_array_recycle(test_array(context, (cleave_array_desc){.shape = {bytes}}, NULL));
    /* Two fit in an eighth of the limit, and each has as much slack again on either side. */
    assert_in_range(test_partition(context, 0).used_bytes, 2 * 3 * 4000, 2 * 3 * 4400);
    cleave_array_recycle(
        test_array(context, (cleave_array_desc){.shape = {limit / 3 - 999}}, NULL));
    assert_int_equal(test_partition(context, 0).used_bytes, 0);
    cleave_context_destroy(context);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        TEST(random_boxes_move_as_in_one_memory),
        TEST(overlapping_ends_act_like_memmove),
        TEST(bytes_that_were_never_written_read_as_zeros),
        TEST(gaps_between_scattered_copies_read_as_zeros),
        TEST(bad_boxes_are_refused),
        TEST(a_constant_is_followed_however_it_is_written),
        TEST(a_kernel_can_use_registered_memory),
        TEST(a_host_function_takes_its_turn_while_the_caller_goes_on),
        TEST(no_work_crosses_a_fence),
        TEST(a_deferred_upload_takes_its_bytes_and_waits_for_no_device),
        TEST(recycled_memory_serves_the_next_array_after_the_last),
        cmocka_unit_test(recycled_memory_is_bounded_and_gives_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
