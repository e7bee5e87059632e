/* The ways in which a loop may exchange a launch's arrays between launches. */
#ifndef API_EXPLAIN_LOOPS_H
#define API_EXPLAIN_LOOPS_H

#include "api/explain/rehearsal.h"

typedef struct launch_loop {
    uint32_t *successors; /* for each array, the one that takes its place */
    const char *words;    /* such as "`in` and `out` swapped"; "" if none is exchanged */
} launch_loop;

typedef ARENA_LIST(launch_loop) loop_list;

/* The plain repeat, then the caller's loop or those that the footprints suggest. */
cleave_status loops_find(rehearsal *run, const cleave_explain_desc *desc, loop_list *loops);

#endif
