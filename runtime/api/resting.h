/* A kernel that follows pointers counts as using every array. Among thousands, most are still as
 * the last such launch left them: whole on the first partition, and used last by its compute lane.
 * These rest. The next such launch runs on that lane too, so it can leave them out of its plan, and
 * their marks are brought up to date only when some other call needs them. */
#ifndef API_RESTING_H
#define API_RESTING_H

#include "api/entry.h"

/* For each new array that such a kernel could reach. */
void resting_add(cleave_array *array);
/* Before an array's marks are read or replaced. */
void resting_wake(cleave_array *array);
/* Before an array is closed. */
void resting_remove(cleave_array *array);

/* Whether a launch that may touch everything need only list the context's `awake` arrays. */
bool resting_is_of_use(const cleave_context *context);
/* Submits such a launch, and lets its arrays rest. */
cleave_status resting_submit(cleave_context *context, exec_call *call, call_ticket *stub);

#endif
