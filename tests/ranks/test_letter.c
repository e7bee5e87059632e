#include "base/clock.h"
#include "ranks/letter.h"
#include "support/testing.h"

static cleave_status never_done(void *state, uint64_t *request, bool *done)
{
    (void)state;
    ++*request;
    *done = false;
    return CLEAVE_OK;
}

static cleave_status take_nothing(void *state, uint32_t tag, void *bytes, size_t count, bool *found)
{
    (void)state, (void)tag, (void)bytes, (void)count;
    *found = false;
    return CLEAVE_OK;
}

/* A rank that gave up would end this process. */
static void the_time_that_a_job_is_suspended_is_no_wait(void **state)
{
    (void)state;
    static const cleave_transport silent = {.test = never_done, .take = take_nothing};
    static team ranks = {.transport = &silent, .session.timeout_seconds = 2};
    letter awaited = {.ranks = &ranks, .latest_test = clock_seconds() - 3};
    assert_false(letter_is_done(&awaited));
    assert_true(awaited.request == 1 && awaited.waited > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_time_that_a_job_is_suspended_is_no_wait)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
