/* The first failure of asynchronous work, which every later call reports. */
#ifndef EXEC_FAILURE_H
#define EXEC_FAILURE_H

#include "ranks/team.h"

#include <stdatomic.h>

typedef struct failure {
    atomic_bool claimed;
    atomic_bool happened; /* set once the rest can be read */
    team *ranks;          /* if there are any, they cannot go on, so a failure ends the job */
    cleave_status status;
    char message[ERROR_MESSAGE_BYTES];
} failure;

/* Keeps a status other than CLEAVE_OK, and this thread's message, unless a failure came earlier. */
void failure_note(failure *first, cleave_status status);

/* The failure as this thread's own, or CLEAVE_OK. */
cleave_status failure_status(const failure *first);

#endif
