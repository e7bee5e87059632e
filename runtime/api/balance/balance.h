/* A context's shares. Everything here is called under its lock. */
#ifndef API_BALANCE_BALANCE_H
#define API_BALANCE_BALANCE_H

#include "api/uses.h"
#include "balance/balancer.h"

enum {
    MOST_PENDING_TIMINGS = 2 * RATED_KINDS * TIMINGS_A_ROUND
};

typedef struct pending_timing {
    stopwatch *watch;
    piece_timing *pieces; /* for each partition */
    timing_order order;
    /* Where the balancer's count of launches stood, and its estimate of their time. */
    uint64_t launch;
    double seconds_before;
} pending_timing;

/* Its lists have an entry for each partition. */
typedef struct context_balance {
    double *speeds;     /* as guessed */
    double *wanted;     /* by speed, by the caller or by measurement */
    double *given_caps; /* 0 where the caller gave no share */
    double *caps;       /* those, lowered by memory */
    double *shares;     /* in force */

    double *rooms;         /* the bytes that arrays may take */
    uint64_t allowed_for;  /* the bytes of arrays that the caps leave room for */
    uint64_t recent_bytes; /* the most that there were of late */
    uint64_t recent_from;  /* the call from which that counts */
    bool is_cramped;       /* a launch has not fitted, so shares go by room alone */
    bool retreat_was_vain; /* it did not fit by room either */

    /* Tiled arrays that are alive together must agree, though the shares change in between. */
    uint64_t *grid_weights;     /* chose the grids of those that follow the shares */
    uint64_t *tile_weights;     /* cut them */
    bool tiles_lag;             /* behind the shares */
    atomic_bool tiles_are_seen; /* by the program, so that only it may have them cut anew */
    bool all_keep_tiles;        /* as the ranks have agreed */

    bool follows_times;
    double multiprocessors; /* of all partitions */
    balancer control;
    pending_timing timings[MOST_PENDING_TIMINGS]; /* a ring */
    uint64_t timings_made, timings_read;
    double seconds_seen_done;
    uint64_t round_given_up; /* the host waits no more for its timings */

    arena memory;
} context_balance;

cleave_status balance_start(cleave_context *context);
/* Accepts a context whose balance has not started. */
void balance_stop(cleave_context *context);

/* Puts the wanted shares in force, as far as the caps allow. */
cleave_status balance_apply(cleave_context *context);

/* timing.c: following measured times. */

/* Before a launch or a cleave_each looks at its arrays. It may wait, and change the shares. */
cleave_status balance_before_launch(cleave_context *context);
/* Once it is planned: a stopwatch for its call, which stays ours; or NULL. `code` tells its kernel
 * or function from others. */
stopwatch *balance_time_launch(const array_call *call, uintptr_t code, const plan *steps);
void balance_drop_timings(context_balance *balance);

/* room.c: keeping the shares within memory. */

/* Before an array of this size is made. */
cleave_status balance_expect_array(cleave_context *context, uint64_t bytes);
/* Sets the caps from the memory that is free now. */
cleave_status balance_measure_room(cleave_context *context);
/* Raises the caps again, after a vain retreat or once arrays have been gone for a while. */
cleave_status balance_review_room(cleave_context *context);
/* After a split launch found no memory: shares go by room alone, for another try. That
 * lasts beyond the next launch only if balance_keep_retreat follows. */
cleave_status balance_retreat(cleave_context *context);
void balance_keep_retreat(cleave_context *context);

/* arrays.c: what a change of shares means for arrays in the whole layout. */

void balance_unsettle_arrays(cleave_context *context);
/* Whether the call must be cut by the shares alone, and not where its data lies. */
bool balance_cuts_afresh(const array_call *call);
void balance_note_call(const exec_call *call);
/* Moves each array, as far as memory allows, to where an upload would put it. */
cleave_status balance_send_arrays_home(cleave_context *context);

/* tiles.c: and for tiled ones. */

/* Before a tiled array is cut by the shares. */
void balance_expect_tiles(cleave_context *context);
/* The program has learnt the cuts of this array, if it has any. From any thread. */
void balance_note_tiles_seen(const cleave_array *array);
/* Cuts tiled arrays anew, if they lag behind the shares and that is safe. */
cleave_status balance_follow_with_tiles(cleave_context *context);

#endif
