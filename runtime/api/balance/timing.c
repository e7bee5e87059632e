/* Times the launches that the balancer asks for, and puts its decisions in force. */
#include "api/balance/balance.h"
#include "api/boxes.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "exec/fence.h"

#include <math.h>
#include <stdlib.h>

/* With fewer, a multiprocessor's time hardly depends on the share. */
static const double LEAST_BLOCKS_A_MULTIPROCESSOR = 2;
static const double CELLS_OF_A_USUAL_BLOCK = 256;
/* Beyond twice what the work should take. It may be waiting for the program itself, and is likely
 * to be if a host function comes before it. */
static const double LONGEST_HOLD_SECONDS = 2;
static const double LONGEST_HOLD_BEHIND_THE_HOST = 0.02;
/* Enough to keep the devices busy while the ranks compare a timing that is not urgent. */
static const uint64_t LAUNCHES_AHEAD_OF_A_GLANCE = 16;
/* Rough figures, with the mapping of pages. */
static const double BYTES_A_SECOND_IN_A_DEVICE = 200e9;
static const double BYTES_A_SECOND_BETWEEN_DEVICES = 15e9;

static pending_timing *oldest_timing(context_balance *balance)
{
    return balance->timings_read < balance->timings_made
               ? &balance->timings[balance->timings_read % MOST_PENDING_TIMINGS]
               : NULL;
}

static void drop_oldest_timing(context_balance *balance)
{
    pending_timing *timing = oldest_timing(balance);
    stopwatch_release(timing->watch);
    free(timing->pieces);
    balance->timings_read++;
}

void balance_drop_timings(context_balance *balance)
{
    while (oldest_timing(balance))
        drop_oldest_timing(balance);
}

/* Sets `done` if it was. */
static cleave_status read_oldest_timing(cleave_context *context, bool *done)
{
    context_balance *balance = context->balance;
    pending_timing *timing = oldest_timing(balance);
    TRY(stopwatch_query(timing->watch, done));
    if (!*done)
        return CLEAVE_OK;
    engine *core = &context->core;
    for (const partition *part = core->own; part != core->own_end; part++)
        TRY(stopwatch_seconds(timing->watch, part, &timing->pieces[part->index].seconds));
    engine_share_table(core, "compare times", timing->pieces, sizeof *timing->pieces);
    const bool was_refused = !core->ranks && stopwatch_is_empty(timing->watch);
    rates_add(&balance->control.rates, timing->order, was_refused ? NULL : timing->pieces);
    balance->seconds_seen_done = timing->seconds_before;
    drop_oldest_timing(balance);
    return CLEAVE_OK;
}

/* Left alone, the host would enqueue thousands of launches with shares that it is about to change.
 */
static bool should_hold_for(const context_balance *balance, const pending_timing *timing)
{
    const rate_table *rates = &balance->control.rates;
    return rates->round != balance->round_given_up &&
           rates->launches - timing->launch >= LAUNCHES_AHEAD &&
           balancer_is_waiting(&balance->control);
}

static double longest_hold(cleave_context *context)
{
    const context_balance *balance = context->balance;
    return 2 * (balance->control.rates.seconds - balance->seconds_seen_done) +
           (engine_may_await_host(&context->core) ? LONGEST_HOLD_BEHIND_THE_HOST
                                                  : LONGEST_HOLD_SECONDS);
}

static cleave_status read_timings(cleave_context *context)
{
    context_balance *balance = context->balance;
    for (double held_since = 0; oldest_timing(balance);) {
        bool done = false;
        failure_note(&context->core.trouble, read_oldest_timing(context, &done));
        TRY(failure_status(&context->core.trouble));
        if (done) {
            held_since = 0;
            continue;
        }
        if (!should_hold_for(balance, oldest_timing(balance)))
            break;
        held_since = held_since ? held_since : clock_seconds();
        if (clock_seconds() - held_since > longest_hold(context))
            balance->round_given_up = balance->control.rates.round;
        clock_pause_since(held_since);
    }
    return CLEAVE_OK;
}

/* Ranks read a timing before the same launch, so the count of launches decides, and no clock. */
static cleave_status read_timings_together(cleave_context *context)
{
    context_balance *balance = context->balance;
    for (const pending_timing *timing; (timing = oldest_timing(balance));) {
        const uint64_t since = balance->control.rates.launches - timing->launch;
        if (since <
            (balancer_is_waiting(&balance->control) ? LAUNCHES_AHEAD : LAUNCHES_AHEAD_OF_A_GLANCE))
            break;
        bool done = false;
        for (double start = clock_seconds(); !done; clock_pause_since(start)) {
            failure_note(&context->core.trouble, read_oldest_timing(context, &done));
            TRY(failure_status(&context->core.trouble));
        }
    }
    return CLEAVE_OK;
}

static cleave_status follow_timings(cleave_context *context)
{
    context_balance *balance = context->balance;
    TRY(context->core.ranks ? read_timings_together(context) : read_timings(context));
    double speed = context->core.chosen.device_count == 1 && !context->core.ranks
                       ? BYTES_A_SECOND_IN_A_DEVICE
                       : BYTES_A_SECOND_BETWEEN_DEVICES;
    balancer_terms terms = {.shares = balance->shares,
                            .caps = balance->caps,
                            .speeds = balance->speeds,
                            .seconds_to_move_all = (double)context->array_bytes / speed};
    if (!balancer_decide(&balance->control, &terms, balance->wanted))
        return CLEAVE_OK;
    context->core.stats.rebalances++;
    return balance_apply(context);
}

cleave_status balance_before_launch(cleave_context *context)
{
    if (context->core.partition_count == 1)
        return CLEAVE_OK;
    TRY(balance_review_room(context));
    TRY(balance_follow_with_tiles(context));
    return context->balance->follows_times ? follow_timings(context) : CLEAVE_OK;
}

/* In blocks, or as many as its cells would usually make. */
static double size_of(const array_call *call, const plan_piece *piece)
{
    const uint32_t *count = piece->blocks.count;
    if (!call->by_boxes)
        return (double)count[0] * count[1] * count[2];
    cell_box boxes[MOST_BOXES_OF_A_PIECE];
    cleave_phase phase = CLEAVE_PHASE_ALL;
    double cells = 0;
    for (size_t i = boxes_of_piece(call, &piece->blocks, boxes, &phase); i-- > 0;) {
        const cell_box *box = &boxes[i];
        cells += (double)(box->high[0] - box->low[0]) * (double)(box->high[1] - box->low[1]) *
                 (double)(box->high[2] - box->low[2]);
    }
    return cells / CELLS_OF_A_USUAL_BLOCK;
}

/* 0 unless the shares decide how it is cut. */
static double size_of_launch(const array_call *call, const plan_cut *cut)
{
    const cleave_array *lead = call->by_boxes && call->arrays.count
                                   ? (cleave_array *)call->arrays.items[call->lead]
                                   : NULL;
    if (cut->piece_count < 2 || (cut->axis < 0 && !(lead && lead->tiles_follow_shares)))
        return 0;
    if (!lead)
        return (double)call->grid[0] * call->grid[1] * call->grid[2];
    const uint64_t *shape = lead->base.layout.shape;
    return (double)(shape[0] * shape[1] * shape[2]) / CELLS_OF_A_USUAL_BLOCK;
}

static void describe_pieces(const array_call *call, const plan_cut *cut, double size,
                            piece_timing *pieces)
{
    for (uint32_t i = 0; i < cut->piece_count; i++) {
        const partition *part = &call->context->core.partitions[cut->pieces[i].partition];
        double blocks = size_of(call, &cut->pieces[i]);
        pieces[part->index].part += blocks / size;
        if (!call->by_boxes)
            pieces[part->index].blocks_a_multiprocessor = blocks / part->slice->multiprocessors;
    }
}

stopwatch *balance_time_launch(const array_call *call, uintptr_t code, const plan *steps)
{
    context_balance *balance = call->context->balance;
    rate_table *rates = &balance->control.rates;
    double size = balance->follows_times ? size_of_launch(call, &steps->cut) : 0;
    if (size < LEAST_BLOCKS_A_MULTIPROCESSOR * balance->multiprocessors)
        return NULL;
    uint64_t key = hash_word(hash_word(code, (uint64_t)ilogb(size)), (uint64_t)steps->cut.axis);
    pending_timing timing = {.seconds_before = rates->seconds};
    if (!balancer_note_launch(&balance->control, key, &timing.order))
        return NULL;
    timing.launch = rates->launches;
    if (balance->timings_made - balance->timings_read < MOST_PENDING_TIMINGS)
        timing.pieces = calloc(rates->partitions, sizeof *timing.pieces);
    timing.watch = timing.pieces ? stopwatch_create() : NULL;
    if (!timing.watch) {
        free(timing.pieces);
        rates_add(rates, timing.order, NULL);
        return NULL;
    }
    describe_pieces(call, &steps->cut, size, timing.pieces);
    balance->timings[balance->timings_made++ % MOST_PENDING_TIMINGS] = timing;
    call->context->core.stats.timed_launches++;
    return timing.watch;
}
