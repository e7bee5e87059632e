/* The choice between splitting and not, played out on a model of where the data is. */
#include "balance/payoff.h"
#include "base/numbers.h"
#include "support/testing.h"

typedef struct loop_model {
    payoff_ledger ledger;
    split_offer offer;
    uint64_t array_bytes;
    bool is_spread;
} loop_model;

static loop_model stencil(double seconds, uint64_t array_bytes, uint64_t halo_bytes, bool is_spread)
{
    return (loop_model){.offer = {.whole_seconds = seconds,
                                  .busiest_share = 0.5,
                                  .pieces = 2,
                                  .recurring_bytes = halo_bytes},
                        .array_bytes = array_bytes,
                        .is_spread = is_spread};
}

static bool launch(loop_model *model)
{
    model->offer.split_bytes =
        model->offer.recurring_bytes + (model->is_spread ? 0 : model->array_bytes / 2);
    model->offer.whole_bytes = model->is_spread ? model->array_bytes / 2 : 0;
    model->is_spread = payoff_decide(&model->ledger, &model->offer);
    return model->is_spread;
}

static int splits_in(loop_model *model, int launches)
{
    int count = 0;
    for (int i = 0; i < launches; i++)
        count += launch(model);
    return count;
}

static void a_long_launch_is_split_and_a_short_one_is_not(void **state)
{
    (void)state;
    loop_model large = stencil(1e-3, 2 * GIB, 1 << 17, true);
    assert_int_equal(splits_in(&large, 100), 100);
    loop_model small = stencil(5e-6, 8 << 20, 1 << 13, true);
    assert_int_equal(splits_in(&small, 100), 0);
}

static void a_launch_that_would_move_more_than_it_saves_ends_up_whole(void **state)
{
    (void)state;
    loop_model gathers_all = stencil(1e-3, GIB, GIB / 8, true);
    assert_in_range(splits_in(&gathers_all, 20), 0, 10);
    assert_int_equal(splits_in(&gathers_all, 100), 0);
}

static void gathered_data_is_spread_once_waiting_has_cost_as_much(void **state)
{
    (void)state;
    /* Spreading takes 67 ms, and each whole launch loses half of one. */
    loop_model model = stencil(1e-3, 2 * GIB, 1 << 17, false);
    assert_int_equal(splits_in(&model, 100), 0);
    assert_in_range(splits_in(&model, 100), 50, 80);
    assert_int_equal(splits_in(&model, 100), 100);
}

static void data_that_another_kernel_keeps_gathering_is_soon_left_there(void **state)
{
    (void)state;
    loop_model model = stencil(1e-3, GIB / 4, 1 << 17, false);
    int splits = 0;
    for (int step = 0; step < 10000; step++) {
        model.is_spread = false;
        splits += launch(&model);
    }
    assert_in_range(splits, 1, 12);
}

static void planning_every_launch_anew_raises_the_bar(void **state)
{
    (void)state;
    split_offer offer = stencil(200e-6, 0, 0, true).offer;
    assert_true(payoff_favours_splitting(&offer));
    offer.needs_planning = true;
    assert_false(payoff_favours_splitting(&offer));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_launch_is_split_and_a_short_one_is_not),
        cmocka_unit_test(a_launch_that_would_move_more_than_it_saves_ends_up_whole),
        cmocka_unit_test(gathered_data_is_spread_once_waiting_has_cost_as_much),
        cmocka_unit_test(data_that_another_kernel_keeps_gathering_is_soon_left_there),
        cmocka_unit_test(planning_every_launch_anew_raises_the_bar),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
