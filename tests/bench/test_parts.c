/* The arithmetic of cleave-bench against worked values, and its checks of results. */
#include "support/testing.h"

#include "inputs.h"
#include "link_model.h"
#include "results/chart.h"
#include "solver.h"

#include <math.h>
#include <stdlib.h>

#define assert_close(found, wanted) assert_true(fabs((found) - (wanted)) <= 1e-12 * fabs(wanted))

static void assert_summary(summary found, summary wanted)
{
    assert_close(found.median, wanted.median);
    assert_close(found.least, wanted.least);
    assert_close(found.most, wanted.most);
    assert_int_equal(found.count, wanted.count);
}

static void summaries_have_the_median_and_the_range(void **state)
{
    (void)state;
    summary odd = summary_of((double[]){8, 1, 100, 2, 4}, 5);
    assert_summary(odd, (summary){4, 1, 100, 5});
    assert_summary(summary_of((double[]){10, 1, 4, 2}, 4), (summary){3, 1, 10, 4});
    assert_summary(summary_scaled(odd, 3), (summary){12, 3, 300, 5});
    assert_summary(summary_inverse(odd, 200), (summary){50, 2, 200, 5});
    assert_int_equal(summary_of(NULL, 0).count, 0);
    assert_int_equal(summary_inverse(summary_single(0), 1).count, 0);
}

static void ratios_are_taken_round_by_round(void **state)
{
    (void)state;
    contest_times times = contest_sum_up((double[]){1, 2, 10}, (double[]){5, 3, 20}, 3);
    assert_summary(times.reference, (summary){2, 1, 10, 3});
    assert_summary(times.candidate, (summary){5, 3, 20, 3});
    assert_summary(times.ratio, (summary){2, 1.5, 5, 3});
    assert_summary(times.excess, (summary){4, 1, 10, 3});
}

static void a_target_is_judged_by_the_median(void **state)
{
    (void)state;
    const table_form form = {.headline = 1};
    const struct {
        target goal;
        verdict wanted;
    } cases[] = {{{AT_MOST, 2}, VERDICT_MET},
                 {{AT_MOST, 1.99}, VERDICT_MISSED},
                 {{AT_LEAST, 2}, VERDICT_MET},
                 {{AT_LEAST, 2.01}, VERDICT_MISSED},
                 {{NO_TARGET, 0}, VERDICT_NONE}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        row line = {.figures = {[1] = {2, 1, 3, 3}}, .goal = cases[i].goal};
        assert_int_equal(row_verdict(&form, &line), cases[i].wanted);
    }
    assert_int_equal(row_verdict(&form, &(row){.goal = {AT_MOST, 2}}), VERDICT_SKIPPED);
}

static void the_model_waits_for_the_slowest_gpu(void **state)
{
    (void)state;
    /* They compute for 100, 200 and 100 us, and exchange for 5 + 300, 10 + 20 and 0. */
    const cleave_explain_load loads[] = {
        {.blocks = 1, .received_bytes = 100000, .sent_bytes = 3000000, .sources = 1},
        {.blocks = 2, .received_bytes = 200000, .sources = 2},
        {.blocks = 1}};
    modelled_step step = model_step(loads, 3, 400e-6, (link_figures){10e9, 5e-6});
    assert_close(step.exchange, 305e-6);
    assert_close(step.exposed, 408.8e-6);
    assert_close(step.hidden, 308.8e-6);
    step = model_step(loads, 3, 400e-6, (link_figures){1000e9, 1e-6});
    assert_close(step.exposed, 206.0e-6);
    assert_close(step.hidden, 203.8e-6);
}

static void axes_end_at_round_numbers(void **state)
{
    (void)state;
    const double cases[][3] = {{8, 1, 8}, {16, 2, 8}, {1.03, 0.2, 6}, {100, 20, 5}, {0, 1, 1}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        axis ticks = axis_covering(cases[i][0]);
        assert_close(ticks.step, cases[i][1]);
        assert_int_equal(ticks.steps, (int)cases[i][2]);
    }
}

static void any_bytes_stay_text(void **state)
{
    (void)state;
    static const struct {
        text_format format;
        const char *given, *wanted;
    } cases[] = {
        {TEXT_XML, "<a b='&'>", "&#60;a b=&#39;&#38;&#39;&#62;"},
        {TEXT_XML, "\xef\xbf\xbf", "\\xef\\xbf\\xbf"},
        {TEXT_MARKDOWN, "a|<b>\n", "a\\|\\<b\\>\\x0a"},
        {TEXT_TERMINAL, "\x1b[2J\xc2\x9b", "\\x1b[2J\\xc2\\x9b"},
        {TEXT_UTF8, "\t\xc3\xa9\xf0\x9f\x99\x82", "\t\xc3\xa9\xf0\x9f\x99\x82"},
        /* Too long a form, a surrogate, past the last code, and cut short. */
        {TEXT_UTF8, "\xc0\xaf \xed\xa0\x80", "\\xc0\\xaf \\xed\\xa0\\x80"},
        {TEXT_UTF8, "\xf4\x90\x80\x80 \xe2\x82", "\\xf4\\x90\\x80\\x80 \\xe2\\x82"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char written[64];
        FILE *out = fmemopen(written, sizeof written, "w");
        text_write(out, cases[i].given, cases[i].format);
        fclose(out);
        assert_string_equal(written, cases[i].wanted);
    }
}

static void any_few_of_the_devices_have_a_selector(void **state)
{
    (void)state;
    const fleet gpus = {.kind = DEVICES_GPUS, .count = 3, .members = {{5}, {0}, {2}}};
    fleet slices = fleet_slicing(&gpus, (int[]){16, 96, 8}, 3);
    const struct {
        fleet devices;
        const char *selector;
        size_t physical_gpus;
    } cases[] = {{fleet_part(&gpus, 0, 2), "5,0", 2},
                 {fleet_sharing(&gpus, 8), "5,share:8", 1},
                 {fleet_part(&slices, 0, 2), "5,slices:16+96", 1},
                 {fleet_part(&slices, 1, 1), "5,slices:1x96", 1}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        devices_label label = fleet_label(&cases[i].devices);
        assert_string_equal(fleet_selector(&cases[i].devices).text, cases[i].selector);
        assert_int_equal(devices_physical_gpus(&label), cases[i].physical_gpus);
    }
}

static bool loops_agree(plate_loop on_one, plate_loop on_two, float nudge)
{
    field plate;
    solver one, two;
    assert_true(plate_create(20, 40, &plate));
    assert_true(solver_on_cleave(&plate, &(fleet){.kind = DEVICES_CPU, .count = 1},
                                 (solver_desc){.loop = on_one}, &one));
    plate.values[field_count(&plate) - 1] += nudge;
    assert_true(solver_on_cleave(&plate, &(fleet){.kind = DEVICES_CPU, .count = 2},
                                 (solver_desc){.loop = on_two}, &two));
    bool agree = solvers_agree(&one, &two, &plate, 3);
    solver_destroy(&one);
    solver_destroy(&two);
    field_destroy(&plate);
    return agree;
}

static void a_wrong_result_is_refused(void **state)
{
    (void)state;
    assert_true(loops_agree(LOOP_PLAIN, LOOP_WAITING, 0));
    assert_false(loops_agree(LOOP_PLAIN, LOOP_PLAIN, 0x1p-23F));
    assert_contains(failure_message(), "the result on 2 CPU devices is wrong");
    assert_false(loops_agree(LOOP_PLAIN, LOOP_SCALAR, 0));
    assert_false(loops_agree(LOOP_PLAIN, LOOP_UNSWAPPED, 0));
    assert_false(loops_agree(LOOP_SUM, LOOP_PLAIN, 0));
    assert_contains(failure_message(), "add up to 0, not");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(summaries_have_the_median_and_the_range),
        cmocka_unit_test(ratios_are_taken_round_by_round),
        cmocka_unit_test(a_target_is_judged_by_the_median),
        cmocka_unit_test(the_model_waits_for_the_slowest_gpu),
        cmocka_unit_test(axes_end_at_round_numbers),
        cmocka_unit_test(any_bytes_stay_text),
        cmocka_unit_test(any_few_of_the_devices_have_a_selector),
        cmocka_unit_test(a_wrong_result_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
