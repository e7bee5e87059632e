#include "stencil/solver/stopwatch.h"

#include "common/launcher.h"

#include <math.h>

enum {
    MOST_REPEATS = 200
};

static bool time_repeats(cleave_context *context, bool (*work)(const void *user), const void *user,
                         int repeats, double *seconds)
{
    cleave_ticket *start = NULL, *end = NULL;
    bool done = SUCCEEDS(cleave_context_fence(context, &start));
    for (int i = 0; done && i < repeats; i++)
        done = work(user);
    done = done && SUCCEEDS(cleave_context_fence(context, &end)) &&
           SUCCEEDS(cleave_ticket_seconds_between(start, end, seconds)) &&
           ranks_greatest(context, seconds);
    cleave_ticket_destroy(start);
    cleave_ticket_destroy(end);
    *seconds /= repeats;
    return done;
}

bool stopwatch_time(cleave_context *context, bool (*work)(const void *user), const void *user,
                    double least_seconds, double *seconds)
{
    *seconds = 0;
    if (!work(user) || !time_repeats(context, work, user, 1, seconds))
        return false;
    return *seconds >= least_seconds ||
           time_repeats(context, work, user,
                        (int)fmin(ceil(least_seconds / *seconds), MOST_REPEATS), seconds);
}
