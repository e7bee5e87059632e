#include "exec/failure.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

void failure_note(failure *first, cleave_status status)
{
    if (status == CLEAVE_OK)
        return;
    if (!atomic_exchange(&first->claimed, true)) {
        if (first->ranks)
            team_abort(first->ranks, EXIT_FAILURE);
        first->status = status;
        snprintf(first->message, sizeof first->message, "%s", error_message());
        first->happened = true;
    }
    /* Whoever learns that this thread's work has ended must find the failure too. */
    while (!first->happened)
        sched_yield();
}

cleave_status failure_status(const failure *first)
{
    return first->happened ? FAIL(first->status, "%s", first->message) : CLEAVE_OK;
}
