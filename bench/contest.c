#include "contest.h"

#include "common/wall_clock.h"
#include "company.h"

#include <math.h>

enum {
    USUAL_ROUNDS = 7,
    MOST_STEPS = 1 << 24
};

/* Long enough that filling and draining the queues, once a round, hardly counts. */
static const double LEAST_ROUND_SECONDS = 0.05, AIMED_ROUND_SECONDS = 0.06;
/* Where a step is long, so is the wait for the first ones of a round to be issued. */
static const double FINE_ROUND_STEPS = 200, LONGEST_FINE_ROUND_SECONDS = 0.25;

static bool stand_by(void *work, int steps)
{
    (void)work;
    (void)steps;
    return true;
}

const contestant ELSEWHERE = {stand_by, NULL};

bool time_steps(contestant side, int steps, double *seconds_a_step)
{
    if (!company_succeeds(true))
        return false;
    double start = wall_seconds();
    bool finished = side.run(side.work, steps);
    *seconds_a_step = (wall_seconds() - start) / steps;
    return company_succeeds(finished) && ranks_greatest(company_meeting(), seconds_a_step);
}

/* It warms the side up too. */
static bool find_steps(contestant side, bool is_fine, int *steps)
{
    double seconds = 0;
    for (*steps = 1; *steps < MOST_STEPS;) {
        if (!time_steps(side, *steps, &seconds))
            return false;
        if (seconds * *steps >= LEAST_ROUND_SECONDS)
            break;
        *steps = (int)ceil(fmin(AIMED_ROUND_SECONDS / seconds, 32.0 * *steps));
    }
    if (is_fine)
        *steps = (int)fmax(*steps, fmin(FINE_ROUND_STEPS, LONGEST_FINE_ROUND_SECONDS / seconds));
    return true;
}

contest_times contest_sum_up(double *reference, double *candidate, size_t rounds)
{
    double ratios[MOST_ROUNDS], excesses[MOST_ROUNDS];
    for (size_t round = 0; round < rounds; round++) {
        ratios[round] = candidate[round] / reference[round];
        excesses[round] = candidate[round] - reference[round];
    }
    return (contest_times){summary_of(reference, rounds), summary_of(candidate, rounds),
                           summary_of(ratios, rounds), summary_of(excesses, rounds)};
}

/* They take turns, so that both see the same clocks and temperature. */
bool contest_time(contestant reference, contestant candidate, contest_rules rules,
                  contest_times *times)
{
    const contestant sides[] = {candidate, reference};
    int side_count = reference.run ? 2 : 1;
    int steps[] = {rules.steps, rules.steps};
    size_t rounds = rules.rounds ? (size_t)rules.rounds : USUAL_ROUNDS;
    double seconds[2][MOST_ROUNDS];
    for (int i = 0; i < side_count; i++)
        if (!steps[i] && !find_steps(sides[i], rules.is_fine, &steps[i]))
            return false;
    for (size_t round = 0; round < rounds; round++)
        for (int i = 0; i < side_count; i++)
            if (!time_steps(sides[i], steps[i], &seconds[i][round]))
                return false;
    *times = reference.run ? contest_sum_up(seconds[1], seconds[0], rounds)
                           : (contest_times){.candidate = summary_of(seconds[0], rounds)};
    return true;
}
