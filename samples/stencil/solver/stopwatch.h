/* The devices' time for some work that can be repeated. */
#ifndef STENCIL_SOLVER_STOPWATCH_H
#define STENCIL_SOLVER_STOPWATCH_H

#include <cleave/cleave.h>

/* Does the work once to warm up, and then for about `least_seconds`. Gives the time of one, which
 * is the slowest rank's, so that all ranks decide alike. */
bool stopwatch_time(cleave_context *context, bool (*work)(const void *user), const void *user,
                    double least_seconds, double *seconds);

#endif
