/* Decides whether splitting a launch pays, from what each way would cost now and when repeated.
 *
 * Moving data to where the better way needs it may cost more than one launch saves. So a way is
 * taken at once only if it wins both comparisons; else, once the launches so far have lost as much
 * as the move costs. That never costs more than about twice what knowing the future would. */
#ifndef BALANCE_PAYOFF_H
#define BALANCE_PAYOFF_H

#include <stdbool.h>
#include <stdint.h>

typedef struct split_offer {
    double whole_seconds; /* of the kernel on one partition */
    double busiest_share; /* of that time, which the slowest piece would take */
    uint32_t pieces;
    bool needs_planning; /* anew on every launch, which a whole one is spared */
    /* What must move now for either way, and how much of the first would move on every launch. */
    uint64_t split_bytes, whole_bytes, recurring_bytes;
} split_offer;

/* Of like launches. Zero is a fresh one. */
typedef struct payoff_ledger {
    double lost_seconds;
    double caution; /* grows with each move, so that two kernels don't pull the data to and fro */
} payoff_ledger;

/* The seconds that each repeat of the launch saves by being split, or if negative loses. */
double payoff_gain(const split_offer *offer);
bool payoff_favours_splitting(const split_offer *offer);
/* Whether to split this launch. */
bool payoff_decide(payoff_ledger *ledger, const split_offer *offer);

#endif
