/* One process for each GPU, watched until all have ended. */
#ifndef COMMAND_RANKS_H
#define COMMAND_RANKS_H

#include "seats.h"

/* Returns 0, or the exit status of the first that failed: 128 and the number for a signal. */
int ranks_run(const seating *found, char *const *program);

#endif
