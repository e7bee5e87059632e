#include "base/error.h"
#include "ranks/journal.h"
#include "support/testing.h"

static journal first, second;

static void add_steps(journal *calls, int count)
{
    for (int i = 0; i < count; i++)
        journal_add(calls, "launch", "step", 1);
}

static bool contradicts(uint64_t last)
{
    const journal_excerpt sent = journal_copy(&second, 5, last);
    return journal_contradicts(&first, 2, &sent);
}

static void only_calls_that_both_have_made_and_kept_are_compared(void **state)
{
    (void)state;
    journal_init(&first);
    journal_init(&second);
    add_steps(&first, 40);
    add_steps(&second, 50);
    journal_add(&second, "download", "u", 1);
    add_steps(&second, 100);
    assert_false(contradicts(51));

    add_steps(&first, 100);
    assert_false(contradicts(50));
    assert_true(contradicts(60));
    assert_string_equal(error_message(), "ranks 2 and 5 made different calls: call 51 is 'launch "
                                         "step' on rank 2, but 'download u' on rank 5");
    assert_true(contradicts(130));
    assert_contains(error_message(), "made different calls, by call 99");

    add_steps(&first, JOURNAL_CALLS);
    assert_false(contradicts(60));
}

static void a_refusal_on_one_rank_explains_the_parting(void **state)
{
    (void)state;
    first.latest = second.latest = (call_stamp){0};
    add_steps(&first, 4);
    add_steps(&second, 3);
    error_record("too intricate");
    journal_note_refusal(&second);
    journal_add(&second, "the end", NULL, 0);
    assert_true(contradicts(4));
    assert_string_equal(
        error_message(),
        "a call failed on rank 5, where rank 2 went on with 'launch step': too intricate");

    first.refused = second.refused;
    assert_true(contradicts(4));
    assert_contains(error_message(), "made different calls");
    second.refused.number--;
    assert_true(contradicts(4));
    assert_contains(error_message(),
                    "a call failed on rank 2, where rank 5 went on with 'the end'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_calls_that_both_have_made_and_kept_are_compared),
        cmocka_unit_test(a_refusal_on_one_rank_explains_the_parting)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
