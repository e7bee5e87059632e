#include "balance/rates.h"

#include "balance/shares.h"
#include "base/numbers.h"

#include <cleave/context.h>

#include <math.h>
#include <string.h>

/* Events and launches vary by about this much, so far shorter pieces say little. */
static const double SECONDS_OF_JITTER = 1e-6;
static const double SHORTEST_SECONDS = 50e-6;
/* A timed launch breaks the pipeline, which can cost this and the time of the launch once more. */
static const double SECONDS_OF_A_TIMING = 200e-6;
/* A short kind is timed again when it has had this many times more launches, since its arguments
 * may have made it longer. */
static const uint64_t GROWTH_BETWEEN_LOOKS = 8;
/* A kind gives its place to another only after this many launches of others. */
static const uint64_t LAUNCHES_TO_FORGET = 4096;
/* A timing that is longer than this was disturbed, and says nothing of the usual noise. */
static const double MOST_USUAL_NOISE = 0.1;

void rates_create(rate_table *table, arena *memory, uint32_t partitions)
{
    *table = (rate_table){.partitions = partitions};
    for (size_t k = 0; k < RATED_KINDS; k++)
        for (size_t i = 0; i < TIMINGS_A_ROUND; i++)
            table->kinds[k].rates[i] = ARENA_NEW(memory, double, partitions);
}

void rates_forget(rate_table *table)
{
    table->kind_count = 0;
    rates_begin_round(table);
}

void rates_begin_round(rate_table *table)
{
    table->round++;
    for (launch_kind *kind = table->kinds; kind < table->kinds + table->kind_count; kind++)
        kind->asked = kind->answered = 0;
}

void rates_age(rate_table *table)
{
    table->longest_absence /= 2;
    for (uint32_t k = 0; k < table->kind_count; k++)
        table->kinds[k].frequency /= 2;
}

static launch_kind *find_kind(rate_table *table, uint64_t key)
{
    for (uint32_t k = 0; k < table->kind_count; k++)
        if (table->kinds[k].key == key)
            return &table->kinds[k];
    return NULL;
}

static launch_kind *admit_kind(rate_table *table, uint64_t key)
{
    launch_kind *place =
        table->kind_count < RATED_KINDS ? &table->kinds[table->kind_count++] : NULL;
    for (uint32_t k = 0; !place && k < RATED_KINDS; k++)
        if (table->launches - table->kinds[k].latest_launch > LAUNCHES_TO_FORGET)
            place = &table->kinds[k];
    if (!place)
        return NULL;
    launch_kind fresh = {.key = key};
    memcpy(fresh.rates, place->rates, sizeof fresh.rates);
    *place = fresh;
    return place;
}

static bool is_short(const launch_kind *kind)
{
    return kind->timings && kind->seconds < SHORTEST_SECONDS;
}

bool rates_note_launch(rate_table *table, uint64_t key, timing_order *order)
{
    table->launches++;
    launch_kind *kind = find_kind(table, key);
    kind = kind ? kind : admit_kind(table, key);
    if (!kind)
        return false;
    if (kind->launches)
        table->longest_absence =
            max_u64(table->longest_absence, table->launches - kind->latest_launch);
    kind->latest_launch = table->launches;
    kind->frequency++;
    table->seconds += kind->seconds;
    /* The first launch loads the kernel, and finds nothing in the caches. */
    if (++kind->launches == 1)
        return false;
    if (is_short(kind)) {
        kind->asked = kind->answered = 0;
        if (kind->launches < GROWTH_BETWEEN_LOOKS * kind->launches_when_timed)
            return false;
    }
    if (kind->asked == TIMINGS_A_ROUND)
        return false;
    kind->asked++;
    kind->launches_when_timed = kind->launches;
    kind->latest_timed = table->launches;
    *order = (timing_order){key, table->round};
    return true;
}

void rates_add(rate_table *table, timing_order order, const piece_timing *pieces)
{
    launch_kind *kind = find_kind(table, order.key);
    if (!kind)
        return;
    bool is_awaited = order.round == table->round && kind->answered < kind->asked;
    if (!pieces) {
        kind->asked -= is_awaited;
        return;
    }
    kind->answered += is_awaited;
    double *rates = kind->rates[kind->timings++ % TIMINGS_A_ROUND];
    const piece_timing *busiest = pieces;
    for (uint32_t p = 0; p < table->partitions; p++) {
        rates[p] =
            pieces[p].part > 0 ? fmax(pieces[p].seconds, SECONDS_OF_JITTER) / pieces[p].part : 0;
        if (pieces[p].seconds > busiest->seconds)
            busiest = &pieces[p];
    }
    kind->seconds = fmax(busiest->seconds, SECONDS_OF_JITTER);
    /* Time goes up in steps, each a block on every multiprocessor. */
    double steps = busiest->blocks_a_multiprocessor;
    kind->blur = SECONDS_OF_JITTER / kind->seconds + (steps > 0 ? 1 / ceil(steps) : 0);
}

double rates_cost_of_round(const rate_table *table)
{
    double seconds = 0;
    for (const launch_kind *kind = table->kinds; kind < table->kinds + table->kind_count; kind++)
        seconds += kind->asked * (SECONDS_OF_A_TIMING + kind->seconds);
    return seconds;
}

round_progress rates_progress(const rate_table *table)
{
    /* A round waits for all the kinds of the program's step, but not for rare ones. */
    uint64_t longest_step = 6 + 2 * (uint64_t)table->kind_count;
    round_progress progress = ROUND_NEEDS_LAUNCHES;
    for (const launch_kind *kind = table->kinds; kind < table->kinds + table->kind_count; kind++) {
        if (is_short(kind) || table->launches - kind->latest_launch > longest_step)
            continue;
        if (kind->asked < TIMINGS_A_ROUND || table->launches - kind->latest_timed < LAUNCHES_AHEAD)
            return ROUND_NEEDS_LAUNCHES;
        if (progress != ROUND_NEEDS_ANSWERS)
            progress = kind->answered < TIMINGS_A_ROUND ? ROUND_NEEDS_ANSWERS : ROUND_IS_COMPLETE;
    }
    return progress;
}

static bool is_rated(const launch_kind *kind)
{
    return kind->timings >= TIMINGS_A_ROUND && !is_short(kind);
}

typedef struct rate_range {
    double least, middle;
} rate_range;

/* Noise only ever makes a timing longer, so the least is the truest. Zeros if it had no pieces. */
static rate_range range_of(const launch_kind *kind, uint32_t partition)
{
    double least = INFINITY;
    double middle = INFINITY;
    for (size_t i = 0; i < TIMINGS_A_ROUND; i++) {
        double rate = kind->rates[i][partition];
        if (rate > 0) {
            middle = fmin(middle, fmax(least, rate));
            least = fmin(least, rate);
        }
    }
    return isinf(least) ? (rate_range){0, 0} : (rate_range){least, isinf(middle) ? least : middle};
}

/* What slows all partitions alike, such as a change of arguments, is no noise. */
static double noise_of(const rate_table *table, const launch_kind *kind)
{
    double spreads[CLEAVE_MAX_PARTITIONS];
    double common = INFINITY;
    uint32_t count = 0;
    for (uint32_t p = 0; p < table->partitions; p++) {
        rate_range range = range_of(kind, p);
        if (range.least > 0) {
            spreads[count] = range.middle / range.least;
            common = fmin(common, spreads[count++]);
        }
    }
    double mean = 0;
    for (uint32_t i = 0; i < count; i++)
        mean += fmin(spreads[i] / common - 1, MOST_USUAL_NOISE) / count;
    return 2 * mean;
}

/* A partition that had no piece is taken to have just the share that suits it. */
static double rate_of(const launch_kind *kind, uint32_t partition, const double *shares)
{
    double rate = range_of(kind, partition).least;
    return rate > 0 || shares[partition] == 0 ? rate : kind->seconds / shares[partition];
}

/* Neighbours wait for each other, so a launch takes as long as its busiest partition. */
static double seconds_with(const rate_table *table, const launch_kind *kind, const double *shares,
                           const double *trial)
{
    double seconds = 0;
    for (uint32_t p = 0; p < table->partitions; p++)
        seconds = fmax(seconds, rate_of(kind, p, shares) * trial[p]);
    return seconds;
}

/* Some shares, and what each kind of launch would take with them. */
typedef struct prospect {
    double shares[CLEAVE_MAX_PARTITIONS];
    double seconds[RATED_KINDS];
    double total;
} prospect;

static void appraise(const rate_table *table, const double *shares, prospect *trial)
{
    trial->total = 0;
    for (uint32_t k = 0; k < table->kind_count; k++) {
        const launch_kind *kind = &table->kinds[k];
        trial->seconds[k] = is_rated(kind) ? seconds_with(table, kind, shares, trial->shares) : 0;
        trial->total += kind->frequency * trial->seconds[k];
    }
}

/* Gives one kind a shorter or longer time, and each partition as much as it can do in the times of
 * all kinds. Returns whether that was better. */
static bool try_allowing(const rate_table *table, const double *shares, const double *caps,
                         uint32_t chosen, double factor, prospect *best)
{
    const double least_gain = 1e-4;
    prospect trial;
    for (uint32_t p = 0; p < table->partitions; p++) {
        double most = shares[p] > 0 ? INFINITY : 0;
        for (uint32_t k = 0; most > 0 && k < table->kind_count; k++)
            if (is_rated(&table->kinds[k]))
                most = fmin(most, (k == chosen ? factor : 1) * best->seconds[k] /
                                      rate_of(&table->kinds[k], p, shares));
        trial.shares[p] = most;
    }
    shares_fit(table->partitions, trial.shares, caps, trial.shares);
    appraise(table, shares, &trial);
    if (trial.total > (1 - least_gain) * best->total)
        return false;
    *best = trial;
    return true;
}

/* One set of shares serves all kinds, so that no data moves between them. */
static void improve(const rate_table *table, const double *shares, const double *caps,
                    prospect *best)
{
    static const double factors[] = {16, 4, 2, 1.4, 1.2, 1.1, 1.05, 1.02, 1.01};
    for (size_t i = 0; i < COUNT_OF(factors); i++)
        for (uint32_t k = 0; k < table->kind_count; k++)
            while (is_rated(&table->kinds[k]) &&
                   (try_allowing(table, shares, caps, k, 1 / factors[i], best) ||
                    try_allowing(table, shares, caps, k, factors[i], best)))
                continue;
}

rates_verdict rates_judge(const rate_table *table, const double *shares, const double *caps,
                          double *ideal)
{
    size_t bytes = table->partitions * sizeof *ideal;
    prospect best;
    memcpy(best.shares, shares, bytes);
    appraise(table, shares, &best);
    double total = best.total;
    double launches = 0;
    rates_verdict verdict = {0};
    if (total == 0) {
        memcpy(ideal, shares, bytes);
        return verdict;
    }
    for (uint32_t k = 0; k < table->kind_count; k++) {
        const launch_kind *kind = &table->kinds[k];
        launches += kind->frequency;
        if (!is_rated(kind))
            continue;
        verdict.kinds |= 1U << k;
        verdict.doubt +=
            kind->frequency * best.seconds[k] / total * (noise_of(table, kind) + kind->blur);
    }
    improve(table, shares, caps, &best);
    memcpy(ideal, best.shares, bytes);
    verdict.seconds = total / launches;
    verdict.waste = 1 - best.total / total;
    return verdict;
}
