/* The stand-ins for cudart, and LD_PRELOAD. */
#ifndef COMMAND_RUN_PRELOAD_H
#define COMMAND_RUN_PRELOAD_H

#include <stdbool.h>

/* Whether there is one for a library of this name, such as "libcudart.so.13". */
bool preload_stands_in_for(const char *library);

/* Takes out any cudart, which would come before ours, and what an outer `cleave run` added. */
bool preload_drop_cudart(void);

/* Adds all of them, since a script may start a program of any version, and run_watch.c. */
bool preload_stand_ins(void);

#endif
