/* Random step loops give one device's bytes, with edges first, as graphs, and with other calls in
 * between. */
#include "api/loop_rig.h"

#include <stdlib.h>

typedef enum action {
    STIR,
    COUNT_DIGITS,
    ADD_BINS,
    CLEAR_BINS,
    COPY_ROWS,
    REDUCE,
    /* No graph holds the rest. */
    UPLOAD_ROW,
    DOWNLOAD,
    MARK,
    TIMED_ADD_BINS,
    ACTIONS,
} action;

enum {
    CALLS = 64,
    MOST_READINGS = 2 * CALLS
};

/* What a program reads while it runs. It looks only at the end, so that nothing drains. */
typedef struct readings {
    unsigned plates[MOST_READINGS][RIG_CELLS];
    cleave_result sums[MOST_READINGS];
    size_t count;
} readings;

static void launch_on_plate(const rig *plate, const char *name, cleave_ticket **ticket)
{
    OK(cleave_launch(
        test_kernel(plate->module, name),
        &(cleave_launch_desc){.grid = {RIG_ROWS},
                              .block = {RIG_WIDTH},
                              .ticket = ticket,
                              CLEAVE_ARGS(CLEAVE_ARRAY(plate->in), CLEAVE_ARRAY(plate->bins))}));
}

static void act(rig *plate, action what, unsigned salt, readings *read)
{
    static const unsigned row[RIG_WIDTH] = {1, 2, 3};
    const unsigned *in = test_address(plate->in);
    const unsigned *out = test_address(plate->out);
    cleave_ticket *ticket = NULL;
    switch (what) {
    case STIR:
        OK(rig_stir(plate, salt));
        break;
    case COUNT_DIGITS:
    case ADD_BINS:
    case TIMED_ADD_BINS:
        launch_on_plate(plate, what == COUNT_DIGITS ? "count_digits" : "add_bins",
                        what == TIMED_ADD_BINS ? &ticket : NULL);
        break;
    case CLEAR_BINS:
        OK(cleave_memory_fill(plate->context,
                              &(cleave_memory_desc){.to.address = test_address(plate->bins),
                                                    .size = {16},
                                                    .value = salt % 2,
                                                    .deferred = true}));
        break;
    case COPY_ROWS:
        OK(cleave_memory_copy(plate->context,
                              &(cleave_memory_desc){.to.address = in + RIG_CELLS / 2,
                                                    .from.address = out + RIG_WIDTH,
                                                    .size = {5 * sizeof row},
                                                    .deferred = true}));
        break;
    case UPLOAD_ROW:
        OK(cleave_array_upload_with(
            plate->in, row,
            &(cleave_transfer_desc){.box = &(cleave_box){{0, salt % RIG_ROWS}, {RIG_WIDTH, 1}},
                                    .ticket = &ticket}));
        break;
    case DOWNLOAD:
        OK(cleave_array_download_with(plate->in, read->plates[read->count++],
                                      &(cleave_transfer_desc){.ticket = &ticket}));
        break;
    case REDUCE:
        OK(cleave_array_reduce(
            plate->in,
            &(cleave_reduce_desc){.operation = salt % 2 ? CLEAVE_REDUCE_SUM : CLEAVE_REDUCE_MAX,
                                  .type = CLEAVE_UINT32,
                                  .ticket = salt % 3 ? &ticket : NULL},
            &read->sums[read->count++]));
        break;
    default:
        OK(cleave_context_mark(plate->context, &ticket));
    }
    cleave_ticket_destroy(ticket);
}

static readings *run_program(rig *plate, uint64_t seed)
{
    test_rng rng = {seed};
    readings *read = calloc(1, sizeof *read);
    assert_non_null(read);
    action body[4] = {STIR};
    size_t length = (size_t)test_random_between(&rng, 1, COUNT(body));
    for (size_t i = 1; i < length; i++)
        body[i] = (action)(test_random(&rng) % UPLOAD_ROW);
    for (size_t i = 0; i < CALLS; i++) {
        act(plate, body[i % length], (unsigned)test_random(&rng), read);
        if (test_random(&rng) % 12 == 0)
            act(plate, (action)test_random_between(&rng, UPLOAD_ROW, ACTIONS - 1),
                (unsigned)test_random(&rng), read);
    }
    OK(cleave_context_wait(plate->context));
    return read;
}

static void random_loops_give_one_devices_bytes(void **state)
{
    (void)state;
    cleave_stats sum = {0};
    for (unsigned seed = 0; seed < (test_on_gpu() ? 48U : 12U); seed++) {
        cleave_context_desc desc = {.transfers =
                                        seed % 4 < 3 ? CLEAVE_ROUTE_AUTO : CLEAVE_ROUTE_STAGED,
                                    .overlap = seed % 3 ? CLEAVE_WHEN_ALWAYS : CLEAVE_WHEN_NEVER,
                                    .replay = seed % 5 ? CLEAVE_WHEN_ALWAYS : CLEAVE_WHEN_NEVER};
        rig plate;
        rig reference;
        rig_open(&plate, test_context_with(2 + seed % 7 / 2, desc), NULL);
        rig_open_reference(&reference, NULL);
        readings *found = run_program(&plate, seed);
        readings *expected = run_program(&reference, seed);
        assert_memory_equal(found->plates, expected->plates, sizeof found->plates);
        for (size_t i = 0; i < MOST_READINGS; i++)
            assert_int_equal(found->sums[i].integer, expected->sums[i].integer);
        assert_rigs_agree(&plate, &reference);
        cleave_stats stats = test_stats(plate.context);
        assert_int_equal(stats.overlapped_launches > 0, desc.overlap == CLEAVE_WHEN_ALWAYS);
        assert_int_equal(stats.replayed_calls > 0,
                         desc.replay == CLEAVE_WHEN_ALWAYS && test_on_cuda());
        sum.staged_bytes += stats.staged_bytes;
        rig_close(&plate);
        rig_close(&reference);
        free(found);
        free(expected);
    }
    assert_true(sum.staged_bytes > 0);
}

static void check_long_loop(cleave_context_desc desc, const cleave_tile_desc *tiles)
{
    enum {
        WARM_STEPS = 40,
        STEPS = 75
    };
    rig plate;
    rig reference;
    rig_open(&plate, test_context_with(3, desc), tiles);
    rig_open_reference(&reference, tiles);
    rig_stir_often(&plate, WARM_STEPS);
    cleave_stats warm = test_stats(plate.context);
    rig_hold(&plate);
    rig_stir_often(&plate, STEPS);
    rig_release(&plate);
    rig_stir_often(&reference, WARM_STEPS);
    rig_stir_often(&reference, STEPS);
    assert_rigs_agree(&plate, &reference);

    cleave_stats stats = test_stats(plate.context);
    assert_int_equal(stats.replayed_calls - warm.replayed_calls, test_on_cuda() ? STEPS : 0);
    assert_int_equal(stats.pieces, 3 * (WARM_STEPS + STEPS));
    assert_int_equal(stats.plans_built - warm.plans_built, 3);
    /* A row goes either way across each of the two cuts. */
    assert_int_equal(stats.direct_bytes + stats.staged_bytes - warm.direct_bytes -
                         warm.staged_bytes,
                     (uint64_t)STEPS * 4 * RIG_WIDTH * sizeof(unsigned));
    rig_close(&plate);
    rig_close(&reference);
}

static void long_loops_with_a_changing_scalar_are_replayed(void **state)
{
    (void)state;
    check_long_loop((cleave_context_desc){0}, NULL);
    for (cleave_route route = CLEAVE_ROUTE_AUTO; route <= CLEAVE_ROUTE_STAGED; route++) {
        cleave_context_desc desc = {
            .transfers = route, .overlap = CLEAVE_WHEN_ALWAYS, .replay = CLEAVE_WHEN_ALWAYS};
        check_long_loop(desc, NULL);
        check_long_loop(desc, &(cleave_tile_desc){.halo = {0, 1}, .parts = {1, 0}});
    }
}

/* Nothing flows back, so only the graph keeps a sender from refilling a buffer that is being read.
 */
static void staged_copies_in_one_direction_wait_for_their_buffer(void **state)
{
    (void)state;
    rig plates[2];
    rig_open(&plates[0],
             test_context_with(4, (cleave_context_desc){.transfers = CLEAVE_ROUTE_STAGED,
                                                        .replay = CLEAVE_WHEN_ALWAYS}),
             NULL);
    rig_open_reference(&plates[1], NULL);
    for (rig *plate = plates; plate < plates + 2; plate++) {
        rig_stir_often(plate, 2);
        rig_hold(plate);
        for (int i = 0; i < 20; i++)
            act(plate, COPY_ROWS, 0, NULL);
        rig_release(plate);
    }
    assert_rigs_agree(&plates[0], &plates[1]);
    assert_true(test_stats(plates[0].context).staged_bytes > 20 * sizeof(unsigned[5][RIG_WIDTH]));
    rig_close(&plates[0]);
    rig_close(&plates[1]);
}

/* The devices are held behind the next step, so a wait that drained them would never end. */
static void a_reduction_is_read_a_step_late_with_work_in_flight(void **state)
{
    (void)state;
    rig plate;
    rig reference;
    rig_open(&plate, test_context_with(3, (cleave_context_desc){.replay = CLEAVE_WHEN_ALWAYS}),
             NULL);
    rig_open_reference(&reference, NULL);
    rig_stir_often(&plate, 4);
    rig_stir_often(&reference, 4);
    for (unsigned step = 0; step < 6; step++) {
        cleave_ticket *ticket = NULL;
        cleave_result sum;
        cleave_result expected;
        cleave_reduce_desc desc = {.operation = CLEAVE_REDUCE_SUM, .type = CLEAVE_UINT32};
        OK(cleave_array_reduce(reference.in, &desc, &expected));
        desc.ticket = &ticket;
        OK(cleave_array_reduce(plate.in, &desc, &sum));
        rig_hold(&plate);
        OK(rig_stir(&plate, step));
        OK(cleave_ticket_wait(ticket));
        assert_int_equal(sum.integer, expected.integer);
        rig_release(&plate);
        double seconds = -1;
        OK(cleave_ticket_seconds(ticket, &seconds));
        assert_true(seconds >= 0);
        cleave_ticket_destroy(ticket);
        OK(rig_stir(&reference, step));
    }
    /* All but the first reduction. */
    assert_int_equal(test_stats(plate.context).replayed_calls, test_on_cuda() ? 4 + 6 + 5 : 0);
    assert_rigs_agree(&plate, &reference);
    rig_close(&plate);
    rig_close(&reference);
}

static void settings_that_make_no_sense_are_refused(void **state)
{
    (void)state;
    cleave_context *context = NULL;
    FAILS(CLEAVE_ERROR_ARGUMENT, "`overlap` is 4",
          cleave_context_create(&(cleave_context_desc){.overlap = (cleave_when)4}, &context));
    FAILS(CLEAVE_ERROR_ARGUMENT, "`replay` is 9",
          cleave_context_create(&(cleave_context_desc){.replay = (cleave_when)9}, &context));
    setenv("CLEAVE_REPLAY", "off", 1);
    FAILS(CLEAVE_ERROR_ARGUMENT, "auto, always, never", cleave_context_create(NULL, &context));
    unsetenv("CLEAVE_REPLAY");
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    /* A launch that is timed is not replayed. */
    setenv("CLEAVE_BALANCE", "fixed", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_loops_give_one_devices_bytes),
        cmocka_unit_test(long_loops_with_a_changing_scalar_are_replayed),
        cmocka_unit_test(staged_copies_in_one_direction_wait_for_their_buffer),
        cmocka_unit_test(a_reduction_is_read_a_step_late_with_work_in_flight),
        cmocka_unit_test(settings_that_make_no_sense_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
