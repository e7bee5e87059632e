/* The ranks that share a context.
 *
 * A message's tag holds its call's digest, so ranks that make different calls never take each
 * other's bytes: they wait. A rank that has waited for a while sends its latest calls to the rank
 * that it waits for, which compares them with its own and ends the job if they differ. */
#ifndef RANKS_TEAM_H
#define RANKS_TEAM_H

#include "base/error.h"
#include "ranks/journal.h"

#include <cleave/transport.h>

#include <stdatomic.h>

/* Messages on one channel between two ranks are sent and awaited in the same order. */
enum {
    CHANNEL_OF_CALLS,
    CHANNEL_OF_REDUCTIONS,
    FIRST_CHANNEL_OF_PARTITIONS,
};

typedef struct team {
    const cleave_transport *transport; /* NULL in a dry run */
    cleave_transport_session session;
    uint32_t rank, count;
    uint32_t channels;
    bool has_parted;

    pthread_mutex_t enquiry_lock;
    struct enquiry *enquiries; /* that are being sent */
    uint32_t *enquiries_sent;  /* to each rank */
    uint32_t enquiries_read;
    double next_look; /* for enquiries */
    atomic_bool may_enquire;

    journal calls;
} team;

/* Gives NULL for a process that is alone. `on_end` is as in cleave_transport_session. */
cleave_status team_open(cleave_ranks ranks, void (*on_end)(void *user), void *user, team **opened);

/* All ranks call this with the same number, while no message is on its way. */
cleave_status team_add_channels(team *ranks, uint32_t count);

/* Once this rank's messages have ended: waits for the others to part too. */
void team_part(team *ranks);

/* Parts if it has not. Accepts NULL. */
void team_close(team *ranks);

/* Prints this thread's message, and ends every rank. */
_Noreturn void team_abort(team *ranks, int exit_status);

/* Ends the job unless the transport succeeded. */
void team_check(team *ranks, cleave_status status);

#endif
