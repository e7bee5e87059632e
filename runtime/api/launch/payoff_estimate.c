/* Corrects the guess at a launch's time by timing a few launches. */
#include "api/launch/payoff.h"

#include "base/clock.h"

#include <math.h>

/* Two events with nothing between them are about this far apart. */
static const double SECONDS_OF_AN_EMPTY_TIMING = 5e-6;
/* Until it has a timing, the host waits this long for one rather than run far ahead on a guess. */
static const double LONGEST_WAIT_FOR_A_TIMING = 1e-3;
/* A timing interrupts a replayed loop, so the pause between rounds of them grows. */
static const double SHORTEST_PAUSE_SECONDS = 4e-3;
static const double LONGEST_PAUSE_SECONDS = 0.128;
static const double GROWTH_OF_A_PAUSE = 4;

/* Noise only ever makes a timing longer. */
double estimate_seconds(const launch_estimate *estimate)
{
    double least = estimate->corrections[0] ? estimate->corrections[0] : 1;
    for (int i = 1; i < TIMINGS_IN_A_ROW && estimate->corrections[i]; i++)
        least = fmin(least, estimate->corrections[i]);
    return estimate->guessed_seconds * least;
}

/* Timings of a rough guess have made up for its errors already, so they keep their meaning. */
void estimate_revise(launch_estimate *estimate, double guessed_seconds)
{
    if (estimate->is_rough) {
        double scale = estimate->guessed_seconds / guessed_seconds;
        for (int i = 0; i < TIMINGS_IN_A_ROW; i++)
            estimate->corrections[i] *= scale;
        estimate->timed_guess /= scale;
    }
    estimate->guessed_seconds = guessed_seconds;
}

static void note_timing(launch_estimate *estimate, double seconds)
{
    for (int i = TIMINGS_IN_A_ROW - 1; i > 0; i--)
        estimate->corrections[i] = estimate->corrections[i - 1];
    double work = seconds - SECONDS_OF_AN_EMPTY_TIMING * estimate->timed_pieces;
    estimate->corrections[0] = fmax(work, 1e-6) / estimate->timed_guess;
}

void estimate_collect(launch_estimate *estimate)
{
    estimate->launches_untimed++;
    if (!estimate->timing)
        return;
    bool done = false;
    double start = clock_seconds();
    while (ticket_query(estimate->timing, &done) == CLEAVE_OK && !done &&
           !estimate->corrections[0] && clock_seconds() - start < LONGEST_WAIT_FOR_A_TIMING)
        clock_pause_since(start);
    if (!done)
        return;
    double seconds = 0;
    if (ticket_seconds(NULL, estimate->timing, &seconds) == CLEAVE_OK)
        note_timing(estimate, seconds);
    ticket_release(estimate->timing);
    estimate->timing = NULL;
}

/* The pause ends by the clock, or by what the launches in it are thought to have taken: the host
 * may be far ahead of the device, and the estimate may be far off. */
bool estimate_wants_timing(const launch_estimate *estimate)
{
    if (estimate->timing)
        return false;
    if (estimate->timings == 0 || estimate->timings % TIMINGS_IN_A_ROW)
        return true;
    return estimate->launches_untimed % LEAST_LAUNCHES_APART == 0 &&
           fmax(clock_seconds() - estimate->timed_at,
                (double)estimate->launches_untimed * estimate_seconds(estimate)) >=
               estimate->pause_seconds;
}

exec_ticket *estimate_begin_timing(launch_estimate *estimate, engine *core, double share,
                                   uint32_t pieces)
{
    if (++estimate->timings % TIMINGS_IN_A_ROW == 0)
        estimate->pause_seconds =
            fmin(fmax(GROWTH_OF_A_PAUSE * estimate->pause_seconds, SHORTEST_PAUSE_SECONDS),
                 LONGEST_PAUSE_SECONDS);
    estimate->launches_untimed = 0;
    estimate->timed_at = clock_seconds();
    estimate->timed_guess = estimate->guessed_seconds * share;
    estimate->timed_pieces = pieces;
    estimate->timing = ticket_create(core, true);
    return estimate->timing;
}
