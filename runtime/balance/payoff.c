#include "balance/payoff.h"

#include <math.h>

/* What the runtime adds to a split launch, as `cleave-bench heat` and `infer` show it. */
static const double SECONDS_A_SPLIT = 8e-6;
static const double SECONDS_A_PIECE = 3e-6;
static const double SECONDS_OF_PLANNING_A_PIECE = 100e-6;
/* PCIe, so that a faster link only errs toward not splitting. */
static const double LINK_BYTES_A_SECOND = 16e9;
/* Most launches repeat, so a first move this short is not waited for. */
static const double TRUSTED_SECONDS = 2e-3;
static const double MOST_CAUTION = 1024;
static const double CAUTION_KEPT_A_LAUNCH = 0.99;

static double split_seconds(const split_offer *offer, uint64_t bytes)
{
    double each = SECONDS_A_PIECE + (offer->needs_planning ? SECONDS_OF_PLANNING_A_PIECE : 0);
    /* Half of the partitions can receive while the others send. */
    double links = fmax(1, offer->pieces / 2.0);
    return offer->whole_seconds * offer->busiest_share + SECONDS_A_SPLIT + each * offer->pieces +
           (double)bytes / (LINK_BYTES_A_SECOND * links);
}

double payoff_gain(const split_offer *offer)
{
    return offer->whole_seconds - split_seconds(offer, offer->recurring_bytes);
}

bool payoff_favours_splitting(const split_offer *offer)
{
    return payoff_gain(offer) > 0;
}

bool payoff_decide(payoff_ledger *ledger, const split_offer *offer)
{
    double gain_repeated = payoff_gain(offer);
    double gain_now = offer->whole_seconds + (double)offer->whole_bytes / LINK_BYTES_A_SECOND -
                      split_seconds(offer, offer->split_bytes);
    bool is_favoured = gain_repeated > 0;
    if (ledger->caution == 0)
        *ledger = (payoff_ledger){.lost_seconds = TRUSTED_SECONDS, .caution = 1};
    if (is_favoured == (gain_now > 0)) {
        ledger->caution = fmax(1, ledger->caution * CAUTION_KEPT_A_LAUNCH);
        return is_favoured;
    }
    ledger->lost_seconds += fabs(gain_repeated);
    if (ledger->lost_seconds < ledger->caution * fabs(gain_now))
        return !is_favoured;
    *ledger = (payoff_ledger){.caution = fmin(2 * ledger->caution, MOST_CAUTION)};
    return is_favoured;
}
