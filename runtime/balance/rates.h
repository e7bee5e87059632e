/* How long each partition takes over each kind of launch, and the shares that would suit them all.
 *
 * Timings come in rounds, each of which asks for a few of every kind. */
#ifndef BALANCE_RATES_H
#define BALANCE_RATES_H

#include "base/arena.h"

#include <stdint.h>

enum {
    RATED_KINDS = 32,
    TIMINGS_A_ROUND = 3,
    /* So many launches follow a timed one before it is waited for, to keep the devices busy. */
    LAUNCHES_AHEAD = 2,
};

typedef struct launch_kind {
    uint64_t key;
    uint64_t launches, launches_when_timed;
    uint64_t latest_launch, latest_timed; /* counted among the launches of all kinds */
    double frequency;                     /* its launches, of which the older count less */
    uint32_t asked, answered;             /* in this round */

    uint64_t timings;
    double seconds; /* of the busiest partition, in the latest timing */
    double blur;    /* the part of that which a finer share might not change */
    /* For the latest timings and each partition: seconds for the whole launch, or 0. */
    double *rates[TIMINGS_A_ROUND];
} launch_kind;

typedef struct rate_table {
    uint32_t partitions;
    launch_kind kinds[RATED_KINDS];
    uint32_t kind_count;
    uint64_t launches;
    double seconds; /* that those launches are thought to take */
    uint64_t round;
    uint64_t longest_absence; /* the most launches after which a kind has come back, of late */
} rate_table;

/* Names a launch that is to be timed. */
typedef struct timing_order {
    uint64_t key, round;
} timing_order;

/* What one partition did in such a launch. Zeros if it had no piece. */
typedef struct piece_timing {
    double part; /* of the launch */
    double seconds;
    double blocks_a_multiprocessor; /* or 0 if they are not known */
} piece_timing;

/* Check the arena afterwards. */
void rates_create(rate_table *table, arena *memory, uint32_t partitions);
void rates_forget(rate_table *table);
void rates_begin_round(rate_table *table);
/* Halves the weight of the launches so far. */
void rates_age(rate_table *table);

/* Counts a launch. Returns whether to time it. */
bool rates_note_launch(rate_table *table, uint64_t key, timing_order *order);
/* Answers an order, with an entry for each partition; or with NULL, if the launch was refused. */
void rates_add(rate_table *table, timing_order order, const piece_timing *pieces);

/* The most seconds that its timings so far may have cost the program. */
double rates_cost_of_round(const rate_table *table);

typedef enum round_progress {
    ROUND_NEEDS_LAUNCHES,
    ROUND_NEEDS_ANSWERS,
    ROUND_IS_COMPLETE,
} round_progress;

round_progress rates_progress(const rate_table *table);

typedef struct rates_verdict {
    double seconds; /* of an average launch */
    double waste;   /* the part of that which the ideal shares would save */
    double doubt;   /* and how much of that may be noise */
    uint32_t kinds; /* a bit for each that it rests on */
} rates_verdict;

/* Judges the shares in force, and finds the best that the caps allow. */
rates_verdict rates_judge(const rate_table *table, const double *shares, const double *caps,
                          double *ideal);

#endif
