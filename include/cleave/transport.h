/* How the processes of a job reach each other. Programs need only cleave/mpi.h, which fills this
 * in. Another library of messages could take MPI's place. */
#ifndef CLEAVE_TRANSPORT_H
#define CLEAVE_TRANSPORT_H

#include <cleave/status.h>

typedef struct cleave_transport_session {
    /* Set before `open`. */
    double timeout_seconds; /* to wait for the other ranks, or 0 for ever */
    /* To call if the library is shut down with the session open. It closes the session. */
    void (*on_end)(void *user);
    void *user;

    /* Set by `open`. */
    void *state;
    uint32_t rank, rank_count;
    uint32_t node;            /* the lowest rank on this machine */
    uint32_t largest_tag;     /* at least 32767 */
    bool takes_device_memory; /* whether messages may lie in a GPU's memory */
    uint8_t reserved[7];
} cleave_transport_session;

/* The calls come from several threads at once, and only `open` and `close` may wait. A failure's
 * sentence is set with cleave_fail. Messages of one tag between two ranks keep their order. */
typedef struct cleave_transport {
    /* All ranks call these two. No other session's messages may reach this one. */
    cleave_status (*open)(uint64_t handle, cleave_transport_session *session);
    void (*close)(void *state);

    cleave_status (*send)(void *state, uint32_t rank, uint32_t tag, const void *bytes, size_t count,
                          uint64_t *request);
    cleave_status (*receive)(void *state, uint32_t rank, uint32_t tag, void *bytes, size_t count,
                             uint64_t *request);
    /* A request that is done is not tested again. */
    cleave_status (*test)(void *state, uint64_t *request, bool *done);
    /* Takes a short message from any rank, if one has come. */
    cleave_status (*take)(void *state, uint32_t tag, void *bytes, size_t count, bool *found);

    /* Ends every rank. If it returns, this one exits. */
    void (*abort)(void *state, int exit_status);

    void (*reserved[8])(void);
} cleave_transport;

/* The processes that share a context. Zeros are this process alone, and a handle with no transport
 * is a dry run. */
typedef struct cleave_ranks {
    const cleave_transport *transport;
    uint64_t handle;
} cleave_ranks;

#endif
