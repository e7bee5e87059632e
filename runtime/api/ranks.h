/* A context's part in a job of several ranks. */
#ifndef API_RANKS_H
#define API_RANKS_H

#include "api/entry.h"

/* Leaves the engine's team NULL for a process that is alone. */
cleave_status ranks_join(cleave_context *context, cleave_ranks ranks);

/* Once the devices have started: has the context part from the others if the process exits. */
void ranks_watch_exit(cleave_context *context);
void ranks_forget_exit(cleave_context *context);

/* For what needs all of an array, or the program's memory, in one process. */
cleave_status ranks_refuse(const cleave_context *context, const char *why);

#endif
