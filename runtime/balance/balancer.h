/* Decides from timings when shares are to change. Its only clock is the launches themselves.
 *
 * Two rounds of timings that agree on a waste start a search. That first blames the devices'
 * speeds, and if that is not the cause, work that is uneven across the grid. It makes few moves,
 * and ends at the best shares that it has seen. Between searches the balancer rests. */
#ifndef BALANCE_BALANCER_H
#define BALANCE_BALANCER_H

#include "balance/profile.h"
#include "balance/rates.h"

typedef enum balancer_phase {
    BALANCER_LOOKING,    /* at a round that the host should not run far ahead of */
    BALANCER_CONFIRMING, /* likewise */
    BALANCER_SEARCHING,  /* likewise */
    BALANCER_RESTING,
    BALANCER_GLANCING, /* at a round that may take its time */
} balancer_phase;

typedef struct balancer {
    rate_table rates;
    balancer_phase phase;

    double *first_opinion; /* the ideal shares, by the round that is being confirmed */

    /* The search. */
    double *origin, *best;
    double best_idleness, best_waste;
    uint32_t misses, moves;
    uint32_t kinds; /* as in its verdicts */
    bool blames_work;
    work_profile profile;

    double *latest_change; /* that a whole search made */
    double stubborn_waste; /* that the last search left */
    uint64_t patience;     /* the launches to sit out after a search */
    uint64_t searched_until, aged_at;

    double rest_seconds, rest_until;
    uint64_t pays_from; /* the launch from which a known waste is worth a move, or 0 */
} balancer;

typedef struct balancer_terms {
    const double *shares; /* in force */
    const double *caps;
    const double *speeds;       /* as first guessed */
    double seconds_to_move_all; /* the data */
} balancer_terms;

/* Check the arena afterwards. */
void balancer_create(balancer *control, arena *memory, uint32_t partitions);
/* Forgets all that it has learnt. */
void balancer_reset(balancer *control);
/* The shares have changed for another reason. */
void balancer_interrupt(balancer *control);

/* Counts a launch. Returns whether to time it; the answer goes to rates_add. */
bool balancer_note_launch(balancer *control, uint64_t key, timing_order *order);

/* Whether the host should wait for the timings of all but the last LAUNCHES_AHEAD launches. */
bool balancer_is_waiting(const balancer *control);

/* Call between launches. Returns whether it has set new shares, which must then be put in force. */
bool balancer_decide(balancer *control, const balancer_terms *terms, double *shares);

#endif
