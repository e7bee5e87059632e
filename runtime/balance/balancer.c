#include "balance/balancer.h"

#include "balance/shares.h"
#include "base/numbers.h"

#include <cleave/context.h>

#include <math.h>
#include <string.h>

/* The parts of a launch's time that start a search, and that keep one going. */
static const double WASTE_TO_START = 0.03;
static const double WASTE_TO_GO_ON = 0.01;
/* Waste that a search could not remove has to grow by this much before another tries. */
static const double GROWTH_TO_RETRY = 1.25;
/* The most of the idleness that a move leaves if it is worth keeping, and if speeds were to blame.
 */
static const double LEFT_BY_A_HIT = 0.95;
static const double LEFT_BY_TRUE_SPEEDS = 0.25;
static const uint32_t MISSES_TO_FORGET = 2; /* these two in a row */
static const uint32_t MOST_MISSES = 5;
static const uint32_t MOST_MOVES = 16;
/* Of an even share. A partition that got no work would never be timed again. */
static const double LEAST_SHARE = 1.0 / 64;

/* Planning anew, and mapping pages. */
static const double SECONDS_OF_A_CHANGE = 2e-3;
/* A program is expected to go on for as long as it has since the last search, and at least this. */
static const double LEAST_LAUNCHES_TO_COME = 200;

static const uint64_t LEAST_PATIENCE = 32;
static const uint64_t MOST_PATIENCE = 1 << 16;
/* Launches lose half their weight in this many times the patience, or the longest absence of a
 * kind. Otherwise rounds that keep falling in one phase of a program would know only that one. */
static const uint64_t PATIENCES_TO_AGE = 8;

static const double PART_SPENT_ON_TIMING = 0.005;
/* Beyond what that calls for. */
static const double LONGEST_REST_SECONDS = 0.5;

void balancer_create(balancer *control, arena *memory, uint32_t partitions)
{
    *control = (balancer){.origin = ARENA_NEW(memory, double, partitions),
                          .best = ARENA_NEW(memory, double, partitions),
                          .first_opinion = ARENA_NEW(memory, double, partitions),
                          .latest_change = ARENA_NEW(memory, double, partitions),
                          .patience = LEAST_PATIENCE};
    rates_create(&control->rates, memory, partitions);
    profile_create(&control->profile, memory, partitions);
}

static size_t share_bytes(const balancer *control)
{
    return control->rates.partitions * sizeof(double);
}

static void begin_round(balancer *control, balancer_phase phase)
{
    control->phase = phase;
    rates_begin_round(&control->rates);
}

void balancer_interrupt(balancer *control)
{
    control->stubborn_waste = 0;
    control->rest_seconds = 0;
    control->pays_from = 0;
    begin_round(control, BALANCER_LOOKING);
}

void balancer_reset(balancer *control)
{
    memset(control->latest_change, 0, share_bytes(control));
    control->patience = LEAST_PATIENCE;
    control->searched_until = 0;
    rates_forget(&control->rates);
    balancer_interrupt(control);
}

/* Kinds that the last round missed may still be timed during a rest, and they prolong it. */
static bool has_rested(const balancer *control)
{
    double overtime = control->rates.seconds - control->rest_until;
    return control->phase == BALANCER_RESTING && overtime >= 0 &&
           overtime * PART_SPENT_ON_TIMING >= rates_cost_of_round(&control->rates);
}

bool balancer_note_launch(balancer *control, uint64_t key, timing_order *order)
{
    rate_table *rates = &control->rates;
    uint64_t span = max_u64(control->patience, min_u64(rates->longest_absence, MOST_PATIENCE));
    if (rates->launches - control->aged_at >= PATIENCES_TO_AGE * span) {
        control->aged_at = rates->launches;
        rates_age(rates);
    }
    if (control->pays_from && rates->launches >= control->pays_from) {
        control->pays_from = 0;
        begin_round(control, BALANCER_LOOKING);
    } else if (has_rested(control)) {
        begin_round(control, BALANCER_GLANCING);
    }
    return rates_note_launch(rates, key, order);
}

bool balancer_is_waiting(const balancer *control)
{
    return control->phase <= BALANCER_SEARCHING &&
           rates_progress(&control->rates) == ROUND_NEEDS_ANSWERS;
}

static void rest(balancer *control)
{
    const double first_seconds = 0.01;
    control->phase = BALANCER_RESTING;
    control->rest_seconds =
        fmin(fmax(2 * control->rest_seconds, first_seconds), LONGEST_REST_SECONDS);
    control->rest_until = control->rates.seconds + control->rest_seconds;
}

/* The launch from which the move is expected to save more than it costs. */
static uint64_t pays_from(const balancer *control, const balancer_terms *terms,
                          rates_verdict verdict, const double *ideal)
{
    double cost =
        SECONDS_OF_A_CHANGE +
        terms->seconds_to_move_all * shares_moved(control->rates.partitions, terms->shares, ideal);
    double launches = cost / (verdict.seconds * verdict.waste);
    return launches <= LEAST_LAUNCHES_TO_COME
               ? 0
               : control->searched_until + (uint64_t)fmin(launches, 0x1p62);
}

static bool turns_back(const balancer *control)
{
    double agreement = 0;
    double cut_now = 0;
    double cut_then = 0;
    for (uint32_t p = 0; p < control->rates.partitions; p++) {
        cut_now += control->best[p] - control->origin[p];
        cut_then += control->latest_change[p];
        agreement += cut_now * cut_then;
    }
    return agreement < 0;
}

/* A search that undoes the last one, or finds nothing, doubles the wait for the next. So do the
 * phases of a program, until they are weighed together. */
static void end_search(balancer *control, double stubborn_waste)
{
    bool has_moved = memcmp(control->origin, control->best, share_bytes(control)) != 0;
    control->patience = has_moved && !turns_back(control)
                            ? max_u64(control->patience / 4 * 3, LEAST_PATIENCE)
                            : min_u64(control->patience * 2, MOST_PATIENCE);
    for (uint32_t p = 0; has_moved && p < control->rates.partitions; p++)
        control->latest_change[p] = control->best[p] - control->origin[p];
    control->stubborn_waste = stubborn_waste;
    control->searched_until = control->rates.launches;
    control->rest_seconds = 0;
    rest(control);
}

/* Adds the round to the profile. Returns the part of the devices' time that goes unused, which
 * unlike a time can be compared between rounds, whatever the clocks and the arguments do. */
static double note_round(balancer *control, const double *shares, const double *parts,
                         const double *ideal)
{
    double work[CLEAVE_MAX_PARTITIONS];
    double busiest = 0;
    double total = 0;
    for (uint32_t p = 0; p < control->rates.partitions; p++) {
        double time = ideal[p] > 0 ? shares[p] / ideal[p] : 0;
        work[p] = time * parts[p];
        busiest = fmax(busiest, time);
        total += work[p];
    }
    profile_add(&control->profile, shares, work);
    return 1 - total / busiest;
}

static void move(balancer *control, const balancer_terms *terms, const double *parts,
                 const double *ideal, double *shares)
{
    uint32_t count = control->rates.partitions;
    if (control->blames_work)
        profile_divide(&control->profile, parts, shares);
    else
        memcpy(shares, ideal, share_bytes(control));
    for (uint32_t p = 0; p < count; p++)
        shares[p] = fmax(shares[p], LEAST_SHARE / count);
    shares_fit(count, shares, terms->caps, shares);
    control->moves++;
    begin_round(control, BALANCER_SEARCHING);
}

static bool search(balancer *control, const balancer_terms *terms, rates_verdict verdict,
                   const double *ideal, double *shares)
{
    double parts[CLEAVE_MAX_PARTITIONS];
    shares_fit(control->rates.partitions, terms->speeds, terms->caps, parts);
    /* Verdicts on other kinds of launch cannot be compared. */
    if (control->moves == 0 || verdict.kinds != control->kinds) {
        control->kinds = verdict.kinds;
        control->best_idleness = INFINITY;
        control->blames_work = false;
        control->profile.rounds = 0;
    }
    /* Where speeds were guessed wrongly too, older rounds mislead. */
    if (control->misses >= MISSES_TO_FORGET)
        control->profile.rounds = 0;
    double idleness = note_round(control, terms->shares, parts, ideal);
    bool is_done = verdict.waste - verdict.doubt < WASTE_TO_GO_ON;
    control->blames_work |= idleness > LEFT_BY_TRUE_SPEEDS * control->best_idleness;
    bool is_hit = idleness < LEFT_BY_A_HIT * control->best_idleness ||
                  (is_done && verdict.waste < control->best_waste);
    control->misses = is_hit ? 0 : control->misses + 1;
    if (is_hit) {
        memcpy(control->best, terms->shares, share_bytes(control));
        control->best_idleness = idleness;
        control->best_waste = verdict.waste;
    }
    if (is_hit &&
        (is_done || pays_from(control, terms, verdict, ideal) > control->rates.launches)) {
        end_search(control, 0);
        return false;
    }
    if (control->misses < MOST_MISSES && control->moves < MOST_MOVES) {
        move(control, terms, parts, ideal, shares);
        return true;
    }
    memcpy(shares, control->best, share_bytes(control));
    end_search(control, control->best_waste);
    return !is_hit;
}

/* If not, it has chosen what to do next. */
static bool calls_for_a_search(balancer *control, const balancer_terms *terms,
                               rates_verdict verdict, const double *ideal)
{
    control->pays_from = 0;
    if (verdict.waste < WASTE_TO_START)
        control->stubborn_waste = 0;
    if (verdict.waste - verdict.doubt < WASTE_TO_START ||
        verdict.waste < GROWTH_TO_RETRY * control->stubborn_waste) {
        rest(control);
        return false;
    }
    uint64_t from = pays_from(control, terms, verdict, ideal);
    if (control->searched_until)
        from = max_u64(from, control->searched_until + control->patience);
    if (from > control->rates.launches) {
        control->pays_from = from;
        rest(control);
        return false;
    }
    if (control->phase != BALANCER_CONFIRMING) {
        memcpy(control->first_opinion, ideal, share_bytes(control));
        begin_round(control, BALANCER_CONFIRMING);
        return false;
    }
    /* Noise may seem to show a waste once, but hardly the same one twice. */
    uint32_t count = control->rates.partitions;
    if (shares_moved(count, control->first_opinion, ideal) <
        shares_moved(count, terms->shares, ideal))
        return true;
    rest(control);
    return false;
}

bool balancer_decide(balancer *control, const balancer_terms *terms, double *shares)
{
    if (control->phase == BALANCER_RESTING || rates_progress(&control->rates) != ROUND_IS_COMPLETE)
        return false;
    double ideal[CLEAVE_MAX_PARTITIONS];
    rates_verdict verdict = rates_judge(&control->rates, terms->shares, terms->caps, ideal);
    if (control->phase != BALANCER_SEARCHING) {
        if (!calls_for_a_search(control, terms, verdict, ideal))
            return false;
        memcpy(control->origin, terms->shares, share_bytes(control));
        control->moves = 0;
    }
    return search(control, terms, verdict, ideal, shares);
}
