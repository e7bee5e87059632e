/* One message to or from another rank. Any thread may see to it. A failure ends the job. */
#ifndef RANKS_LETTER_H
#define RANKS_LETTER_H

#include "ranks/team.h"

typedef struct letter {
    team *ranks;
    call_stamp stamp;
    uint32_t peer, channel;
    void *bytes;
    size_t count;
    bool is_outgoing;

    uint64_t request;
    double latest_test;          /* by the clock, or 0 */
    double waited, next_enquiry; /* in seconds of waiting */
    bool was_warned_of;
} letter;

void letter_post(letter *one);

/* Never blocks. The wait counts from the first of these. */
bool letter_is_done(letter *one);

/* When no more are sent: takes enquiries until that many have come in all. */
void enquiries_finish(team *ranks, uint32_t received);

#endif
