/* The one measurement of a link: it decides the route, and gives the figures that users see. It
 * uses the kinds of memory and the copy that real transfers use. */
#ifndef EXEC_LINK_H
#define EXEC_LINK_H

#include "exec/engine.h"

/* Times are the least of the rounds. This many get past a chance delay. */
enum {
    LINK_CAREFUL_ROUNDS = 3
};

typedef struct link_timing {
    double seconds;         /* for all the bytes */
    double latency_seconds; /* for a few */
} link_timing;

typedef struct link_figures {
    bool delivers; /* directly. If not, this thread's message says what went wrong */
    link_timing direct;
    link_timing staged; /* out to the host, and then in */
} link_figures;

/* Moves fresh bytes from the owner's device to the reader's, which must have reached it if
 * `direct`. No work may be in flight. A copy that never ends wedges the engine. */
cleave_status link_measure(engine *core, uint32_t reader, uint32_t owner, uint64_t bytes,
                           int rounds, bool direct, link_figures *figures);

#endif
