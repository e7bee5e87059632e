/* A ticket stands for the work of one call. */
#ifndef CLEAVE_TICKET_H
#define CLEAVE_TICKET_H

#include <cleave/context.h>

typedef struct cleave_ticket cleave_ticket;

/* A ticket for everything that was asked of the context so far. */
CLEAVE_API cleave_status cleave_context_mark(cleave_context *context, cleave_ticket **ticket);

/* Like cleave_context_mark, but no later work starts on a device before it. So the time between two
 * fences covers all of the work between them. */
CLEAVE_API cleave_status cleave_context_fence(cleave_context *context, cleave_ticket **ticket);

/* Like cleave_context_mark, but it has no time, and costs the devices nothing. */
CLEAVE_API cleave_status cleave_context_mark_untimed(cleave_context *context,
                                                     cleave_ticket **ticket);

CLEAVE_API cleave_status cleave_ticket_wait(cleave_ticket *ticket);

/* Never blocks. */
CLEAVE_API cleave_status cleave_ticket_query(cleave_ticket *ticket, bool *done);

/* Waits, then gives the time from the work's start to its end on the device that took longest. */
CLEAVE_API cleave_status cleave_ticket_seconds(cleave_ticket *ticket, double *seconds);

/* Waits for both, then gives the time from the end of `from` to the end of `to`: the longest over
 * the devices that worked on both. Tickets of cleave_context_mark cover every device. */
CLEAVE_API cleave_status cleave_ticket_seconds_between(cleave_ticket *from, cleave_ticket *to,
                                                       double *seconds);

/* Neither waits for the work nor cancels it. Accepts NULL. */
CLEAVE_API void cleave_ticket_destroy(cleave_ticket *ticket);

#endif
