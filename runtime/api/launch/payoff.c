#include "api/launch/payoff.h"

#include "api/launch/launch.h"
#include "base/clock.h"
#include "base/numbers.h"
#include "driver/cuda_table.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* With more analyses in a row, the footprint is taken to move on every launch. */
    ANALYSES_OF_A_START = 3,
    /* A look waits until splitting might have saved this many times what the look costs. That
     * doubles with each look that comes to nothing, up to some times. */
    FIRST_PATIENCE = 4,
    MOST_DOUBLINGS = 5,
};

/* Analysing and planning a piece anew takes about this long, in which a link moves this much. */
static const double SECONDS_OF_A_LOOK = 250e-6;
static const uint64_t BYTES_WORTH_A_LOOK = 4 * MIB;
/* Spreading these later takes a few milliseconds at most. */
static const uint64_t BYTES_THAT_START_TOGETHER = 32 * MIB;

static const char NO_GAIN[] = "splitting it would cost more than it saves";

/* Elsewhere no choice depends on a clock, so that every run makes the same ones. */
static bool has_real_times(const launch_job *job)
{
    return device_is_gpu(job->call.context->core.partitions[0].device) && !cuda()->is_simulated;
}

/* Arrays that overfill one partition must be split. */
static bool has_the_choice(const cleave_context *context, uint64_t array_bytes)
{
    return context->splits_only_if_it_pays && context->core.partition_count > 1 &&
           array_bytes <= context->core.partitions[0].capacity_bytes / 10 * 9;
}

bool payoff_starts_on_the_first(const cleave_context *context, uint64_t bytes)
{
    uint64_t all = context->array_bytes + bytes;
    return all <= BYTES_THAT_START_TOGETHER && has_the_choice(context, all);
}

/* NULL if there is nothing to choose. A launch that can't be split may still save its analysis. */
static launch_history *history_of(launch_job *job)
{
    const cleave_context *context = job->call.context;
    if (!has_the_choice(context, context->array_bytes) || job->call.by_boxes ||
        (job->placement != PLACE_SPLIT && !job->ways.count))
        return NULL;
    int size = ilogb(launch_threads(job, job->desc.grid));
    launch_history **history = &job->kernel->histories[min_i64(size, LAUNCH_SIZES - 1)];
    if (!*history)
        *history = calloc(1, sizeof **history);
    return *history;
}

static bool can_gain(const launch_job *job)
{
    return job->placement == PLACE_SPLIT && model_least_share(job) < 1;
}

/* What the best of all cuts would save, if it moved nothing. */
static double utmost_gain(const launch_job *job)
{
    split_offer best = {.whole_seconds = estimate_seconds(&job->history->estimate),
                        .busiest_share = model_least_share(job),
                        .pieces = 2};
    return job->placement == PLACE_SPLIT ? fmax(0, payoff_gain(&best)) : 0;
}

static double usual_look_seconds(const launch_job *job)
{
    return SECONDS_OF_A_LOOK * job->call.context->core.partition_count;
}

static double seconds_of_this_look(const launch_job *job)
{
    return job->look_began ? clock_seconds() - job->look_began : 0;
}

static bool is_worth_a_look(const launch_job *job)
{
    const launch_history *history = job->history;
    double patience = FIRST_PATIENCE << min_u64(history->idle_looks, MOST_DOUBLINGS);
    return history->is_open || history->forgone_seconds >=
                                   patience * fmax(history->look_seconds, usual_look_seconds(job));
}

/* After a look that left the launch whole, the next waits longer, and gathering comes nearer. */
static void pay_for_look(const launch_job *job, launch_history *history)
{
    history->forgone_seconds = 0;
    history->idle_looks += history->idle_looks < MOST_DOUBLINGS;
    if (!job->call.analysis.is_new || job->is_explained)
        return;
    history->look_seconds = fmax(usual_look_seconds(job), seconds_of_this_look(job));
    job->kernel->bytes_worth_gathering +=
        (uint64_t)(history->look_seconds / SECONDS_OF_A_LOOK) * BYTES_WORTH_A_LOOK;
}

/* The arguments may make a loop longer, which only an analysis or a timing can tell. */
static bool must_count_turns(const launch_job *job)
{
    uint64_t count = job->history->launches;
    bool is_due =
        count >= LEAST_LAUNCHES_APART && (count & (count - 1)) == 0 && !has_real_times(job);
    return (count == 1 || is_due) && job->kernel->weight.in_loops && can_gain(job);
}

/* A launch with no analysis takes all of its arrays to one partition, and makes all other copies of
 * those that it writes stale. */
static uint64_t bytes_elsewhere(const launch_job *job)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < job->call.uses.count; i++) {
        const array_use *use = &job->call.uses.items[i];
        const exec_array *array = job->call.arrays.items[use->array];
        const region *held = array->state->contents.held;
        uint64_t stale = 0;
        for (uint32_t p = 1;
             use->access & CLEAVE_ACCESS_WRITE && p < job->call.context->core.partition_count; p++)
            stale += region_bytes(held[p]);
        bytes += max_u64(stale, layout_bytes(&array->layout) - region_bytes(held[0]));
    }
    return bytes;
}

static cleave_status plan_whole(launch_job *job, planned *decided)
{
    return call_plan(&job->call, job->placement == PLACE_SPLIT ? PLACE_ANYWHERE : job->placement,
                     decided);
}

static void keep_whole(launch_job *job, const launch_history *history)
{
    const char *clash = job->kernel->latest_clash.text;
    job->is_whole_by_choice = true;
    if (job->placement != PLACE_SPLIT)
        return;
    job->why_not_split = history->has_clashed && clash[0] ? clash : NO_GAIN;
    if (launch_volume(job->desc.grid) == 1)
        job->why_not_split = TOO_FEW_BLOCKS;
}

/* Declarations are held against a launch's pieces, and an explanation shows what they would be. */
static bool must_be_weighed(const launch_job *job)
{
    return job->is_explained || job->history->is_open || launch_has_declarations(job);
}

cleave_status payoff_plan_unanalysed(launch_job *job, planned *decided)
{
    launch_history *history = job->history = history_of(job);
    *decided = (planned){0};
    if (!history || job->is_explained)
        return CLEAVE_OK;
    history->launches++;
    estimate_collect(&history->estimate);
    if (!must_be_weighed(job)) {
        if (!history->estimate.guessed_seconds)
            estimate_revise(&history->estimate, model_seconds(job, &history->bytes));
        job->utmost_gain = utmost_gain(job);
        history->forgone_seconds += job->utmost_gain;
        job->bytes_elsewhere = bytes_elsewhere(job);
        uint64_t *allowance = &job->kernel->bytes_worth_gathering;
        if (job->bytes_elsewhere <= *allowance && !is_worth_a_look(job) && !must_count_turns(job)) {
            *allowance -= job->bytes_elsewhere;
            history->estimate.is_rough = true;
            keep_whole(job, history);
            return plan_whole(job, decided);
        }
    }
    job->look_began = has_real_times(job) ? clock_seconds() : 0;
    return CLEAVE_OK;
}

cleave_status payoff_plan_uncut(launch_job *job, planned *decided)
{
    launch_history *history = job->history;
    if (!history || must_be_weighed(job) || job->placement != PLACE_SPLIT)
        return CLEAVE_OK;
    estimate_revise(&history->estimate, model_seconds(job, &history->bytes));
    double gain = utmost_gain(job);
    history->forgone_seconds += gain - job->utmost_gain;
    /* Where the arrays are spread, a cut may spare a move, and plans that repeat cost nothing. */
    if (job->bytes_elsewhere ? gain > 0 || !job->call.analysis.is_new : is_worth_a_look(job))
        return CLEAVE_OK;
    /* Where they are not, the footprints are of no use, and later launches can share this plan. */
    if (!job->bytes_elsewhere)
        job->call.analysis = (remembered){0};
    TRY(plan_whole(job, decided));
    if (decided->steps->moved_bytes > BYTES_WORTH_A_LOOK) {
        *decided = (planned){0};
        return CLEAVE_OK;
    }
    if (job->bytes_elsewhere)
        pay_for_look(job, history);
    history->estimate.is_rough = true;
    keep_whole(job, history);
    return CLEAVE_OK;
}

/* What pieces share of an array that nothing has written since the last launch moves only once. */
static uint64_t recurring_bytes(const launch_job *job, const launch_history *history,
                                const plan *steps)
{
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < job->call.arrays.count && i < WEIGHED_ARRAYS; i++)
        if (((const cleave_array *)job->call.arrays.items[i])->written_in_call >=
                history->latest_call ||
            i == WEIGHED_ARRAYS - 1)
            bytes += history->bytes.shared[i];
    return min_u64(bytes, steps->moved_bytes);
}

static split_offer make_offer(launch_job *job, launch_history *history, const plan *split)
{
    model_count_bytes(job, &split->cut, &history->bytes);
    estimate_revise(&history->estimate, model_seconds(job, &history->bytes));
    history->estimate.is_rough = false;
    history->analyses_in_a_row = job->call.analysis.is_new ? history->analyses_in_a_row + 1 : 0;
    split_offer offer = {.whole_seconds = estimate_seconds(&history->estimate),
                         .busiest_share = model_busiest_share(job, &split->cut),
                         .pieces = split->cut.piece_count,
                         .needs_planning = history->analyses_in_a_row > ANALYSES_OF_A_START,
                         .split_bytes = split->moved_bytes,
                         .recurring_bytes = recurring_bytes(job, history, split)};
    history->latest_call = job->call.context->calls + 1;
    if (job->call.analysis.is_new) {
        /* The devices can go no faster than the host plans. One slow look may be noise. */
        double planning = fmin(history->look_seconds, seconds_of_this_look(job));
        history->look_seconds = seconds_of_this_look(job);
        if (offer.needs_planning)
            offer.busiest_share = fmax(offer.busiest_share, planning / offer.whole_seconds);
    }
    return offer;
}

cleave_status payoff_weigh(launch_job *job, planned *decided)
{
    const plan *split = decided->steps;
    if (!job->history)
        return CLEAVE_OK;
    launch_history rehearsed;
    launch_history *history =
        job->is_explained ? (rehearsed = *job->history, &rehearsed) : job->history;
    history->has_clashed =
        split->cut.obstacle == SPLIT_WRITES_MEET || split->cut.obstacle == SPLIT_ATOMICS_MIXED;
    if (split->cut.piece_count < 2) {
        history->is_open = history->is_open && !job->call.analysis.is_new;
        pay_for_look(job, history);
        return CLEAVE_OK;
    }
    split_offer offer = make_offer(job, history, split);
    /* If splitting wins even with nothing to gather, the other plan isn't needed. */
    bool is_clear = payoff_favours_splitting(&offer) && offer.split_bytes == offer.recurring_bytes;
    if (!is_clear) {
        TRY(plan_whole(job, decided));
        offer.whole_bytes = decided->steps->moved_bytes;
    }
    if (!payoff_decide(&history->ledger, &offer)) {
        /* A near thing is watched for as long as looks are free. */
        offer.whole_seconds *= offer.needs_planning ? 1 : 2;
        history->is_open = payoff_favours_splitting(&offer);
        pay_for_look(job, history);
        keep_whole(job, history);
        return CLEAVE_OK;
    }
    history->is_open = true;
    job->recurring_bytes = offer.recurring_bytes;
    return is_clear ? CLEAVE_OK : call_plan(&job->call, PLACE_SPLIT, decided);
}

exec_ticket *payoff_timing(launch_job *job, const plan *steps)
{
    launch_estimate *estimate = job->history ? &job->history->estimate : NULL;
    if (!estimate || !estimate->guessed_seconds || steps->moved_bytes > job->recurring_bytes ||
        !has_real_times(job) || !estimate_wants_timing(estimate) || !can_gain(job))
        return NULL;
    /* Pieces that take turns on one GPU are timed together. */
    engine *core = &job->call.context->core;
    uint32_t together = core->chosen.slices ? 1
                                            : (uint32_t)min_u64(core->chosen.partitions_each,
                                                                steps->cut.piece_count);
    return estimate_begin_timing(
        estimate, core, fmin(1, model_busiest_share(job, &steps->cut) * together), together);
}

void payoff_release(launch_history *history)
{
    if (history)
        ticket_release(history->estimate.timing);
    free(history);
}
