#include "api/payoff.h"

#include "api/launch.h"
#include "base/clock.h"
#include "base/numbers.h"
#include "driver/cuda_table.h"
#include "plan/footprint.h"

#include <math.h>
#include <stdlib.h>

enum {
    FIRST_TIMINGS = 3,
    LAUNCHES_BETWEEN_LOOKS = 64,
    /* A loop whose turns the analysis didn't count. */
    USUAL_TURNS = 8,
    /* Fewer leave a multiprocessor waiting, so that halving them saves no time. */
    BUSY_THREADS_A_MULTIPROCESSOR = 512,
};

/* Rough figures for one multiprocessor. Timings correct them. */
static const double INSTRUCTIONS_A_CYCLE = 64;
static const double BYTES_A_SECOND = 15e9;
/* CPU devices stand in for GPUs, so they decide as such a GPU would. */
static const device_info USUAL_GPU = {.multiprocessors = 100, .kilohertz = 1500000};

/* Two events with nothing between them are about this far apart. */
static const double SECONDS_OF_AN_EMPTY_TIMING = 5e-6;
/* Until it has a timing, the host waits this long for one rather than run far ahead on a guess. */
static const double LONGEST_WAIT_FOR_A_TIMING = 1e-3;

/* Analysing and planning a launch anew takes about as long as moving this much. */
static const uint64_t BYTES_WORTH_AN_ANALYSIS = 4 * MIB;

static const char NO_GAIN[] = "splitting it would cost more than it saves";

static const device_info *gpu_of(const engine *core, uint32_t index)
{
    const device_info *slice = core->partitions[index].slice;
    return device_is_gpu(slice) && slice->kilohertz ? slice : &USUAL_GPU;
}

static double cycles_a_second(const device_info *gpu)
{
    return 1e3 * gpu->kilohertz * gpu->multiprocessors;
}

static double volume(const uint32_t size[3])
{
    return (double)size[0] * size[1] * size[2];
}

static double threads_of(const launch_job *job)
{
    return volume(job->desc.grid) * volume(job->desc.block);
}

/* NULL if the launch is not up to this choice. Arrays that overfill one partition must be split. */
static launch_history *history_of(launch_job *job)
{
    const cleave_context *context = job->call.context;
    if (!context->splits_only_if_it_pays || context->core.partition_count == 1 ||
        job->call.by_boxes || job->placement != PLACE_SPLIT ||
        context->array_bytes > context->core.partitions[0].capacity_bytes / 10 * 9)
        return NULL;
    launch_history **history =
        &job->kernel->histories[min_i64(ilogb(threads_of(job)), LAUNCH_SIZES - 1)];
    if (!*history)
        *history = calloc(1, sizeof **history);
    return *history;
}

static void collect_timing(launch_history *history)
{
    bool done = false;
    double seconds = 0;
    for (double start = clock_seconds(); history->timing; clock_pause_since(start))
        if (ticket_query(history->timing, &done) != CLEAVE_OK || done || history->corrections[0] ||
            clock_seconds() - start > LONGEST_WAIT_FOR_A_TIMING)
            break;
    if (!done)
        return;
    if (ticket_seconds(NULL, history->timing, &seconds) == CLEAVE_OK) {
        history->corrections[1] = history->corrections[0];
        history->corrections[0] =
            fmax(seconds - SECONDS_OF_AN_EMPTY_TIMING, 1e-6) / history->timed_guess;
    }
    ticket_release(history->timing);
    history->timing = NULL;
}

/* Noise only ever makes a timing longer. */
static double correction_of(const launch_history *history)
{
    const double *latest = history->corrections;
    return latest[1] ? fmin(latest[0], latest[1]) : latest[0] ? latest[0] : 1;
}

static void count_bytes(launch_job *job, const plan_cut *cut, cut_bytes *bytes)
{
    if (bytes->pieces == cut->piece_count && bytes->analysis == job->call.analysis.serial)
        return;
    *bytes = (cut_bytes){.analysis = job->call.analysis.serial, .pieces = cut->piece_count};
    for (uint32_t array = 0; array < job->call.arrays.count; array++) {
        arena scratch = {.limit = 16 * MIB};
        region all = {0};
        uint64_t apart = 0;
        for (uint32_t i = 0; i < cut->piece_count; i++) {
            region own = footprint_touches(&scratch, &cut->pieces[i].footprints[array]);
            apart += region_bytes(own);
            all = region_union(&scratch, all, own);
        }
        uint64_t together = scratch.failed ? apart : region_bytes(all);
        bytes->touched += together;
        bytes->shared[min_u64(array, WEIGHED_ARRAYS - 1)] += apart - together;
        arena_release(&scratch);
    }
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

static double guess_seconds(const launch_job *job, uint64_t touched_bytes)
{
    const device_info *gpu = gpu_of(&job->call.context->core, 0);
    const infer_summary *summary = job->call.analysis.summary;
    ptx_weight weight = job->kernel->weight;
    double turns = fmax(USUAL_TURNS, summary ? infer_most_turns(summary) : 0);
    double threads =
        fmax(threads_of(job), (double)gpu->multiprocessors * BUSY_THREADS_A_MULTIPROCESSOR);
    double cycles =
        threads * (1 + weight.straight + turns * weight.in_loops) / INSTRUCTIONS_A_CYCLE;
    return fmax(cycles / cycles_a_second(gpu),
                (double)touched_bytes / (BYTES_A_SECOND * gpu->multiprocessors));
}

static double busiest_share(const launch_job *job, const plan_cut *cut)
{
    const engine *core = &job->call.context->core;
    const device_info *first = gpu_of(core, 0);
    double whole = fmax(threads_of(job) / first->multiprocessors, BUSY_THREADS_A_MULTIPROCESSOR) /
                   first->kilohertz;
    double busiest = 0;
    for (uint32_t i = 0; i < cut->piece_count; i++) {
        const device_info *gpu = gpu_of(core, cut->pieces[i].partition);
        double threads = volume(cut->pieces[i].blocks.count) * volume(job->desc.block);
        busiest =
            fmax(busiest, fmax(threads / gpu->multiprocessors, BUSY_THREADS_A_MULTIPROCESSOR) /
                              gpu->kilohertz);
    }
    return busiest / whole;
}

static void keep_whole(launch_job *job)
{
    job->placement = PLACE_ANYWHERE;
    job->why_not_split = NO_GAIN;
    job->is_whole_by_choice = true;
}

/* A launch that is timed too needs few: its arguments can't make it longer unnoticed. */
static bool is_due_a_look(const launch_history *history)
{
    uint64_t count = history->launches;
    return count >= LAUNCHES_BETWEEN_LOOKS &&
           (history->corrections[0] ? (count & (count - 1)) == 0
                                    : count % LAUNCHES_BETWEEN_LOOKS == 0);
}

cleave_status payoff_plan_small(launch_job *job, planned *decided)
{
    launch_history *history = job->history = history_of(job);
    *decided = (planned){0};
    if (!history || job->is_explained)
        return CLEAVE_OK;
    history->launches++;
    double before = correction_of(history);
    collect_timing(history);
    if (!history->stays_whole || is_due_a_look(history) || correction_of(history) > 2 * before ||
        launch_has_declarations(job))
        return CLEAVE_OK;
    TRY(call_plan(&job->call, PLACE_ANYWHERE, decided));
    uint64_t *allowance = &job->kernel->bytes_worth_gathering;
    if (decided->steps->moved_bytes > *allowance) {
        *decided = (planned){0};
        return CLEAVE_OK;
    }
    *allowance -= decided->steps->moved_bytes;
    keep_whole(job);
    return CLEAVE_OK;
}

cleave_status payoff_weigh(launch_job *job, planned *decided)
{
    const plan *split = decided->steps;
    if (!job->history || split->cut.piece_count < 2)
        return CLEAVE_OK;
    launch_history rehearsed;
    launch_history *history =
        job->is_explained ? (rehearsed = *job->history, &rehearsed) : job->history;
    count_bytes(job, &split->cut, &history->bytes);
    history->guessed_seconds = guess_seconds(job, history->bytes.touched);
    history->analyses_in_a_row = job->call.analysis.is_new ? history->analyses_in_a_row + 1 : 0;
    split_offer offer = {.whole_seconds = history->guessed_seconds * correction_of(history),
                         .busiest_share = busiest_share(job, &split->cut),
                         .pieces = split->cut.piece_count,
                         .needs_planning = history->analyses_in_a_row > FIRST_TIMINGS,
                         .split_bytes = split->moved_bytes,
                         .recurring_bytes = recurring_bytes(job, history, split)};
    history->latest_call = job->call.context->calls + 1;
    split_offer doubled = offer;
    doubled.whole_seconds *= 2;
    history->stays_whole = !payoff_favours_splitting(&doubled);
    /* If splitting wins even with nothing to gather, the other plan isn't needed. */
    bool is_clear = payoff_favours_splitting(&offer) && offer.split_bytes == offer.recurring_bytes;
    if (!is_clear) {
        TRY(call_plan(&job->call, PLACE_ANYWHERE, decided));
        offer.whole_bytes = decided->steps->moved_bytes;
    }
    if (!payoff_decide(&history->ledger, &offer)) {
        if (job->call.analysis.is_new)
            job->kernel->bytes_worth_gathering += BYTES_WORTH_AN_ANALYSIS * offer.pieces;
        keep_whole(job);
        return CLEAVE_OK;
    }
    history->stays_whole = false;
    job->recurring_bytes = offer.recurring_bytes;
    return is_clear ? CLEAVE_OK : call_plan(&job->call, PLACE_SPLIT, decided);
}

exec_ticket *payoff_timing(launch_job *job, const plan *steps)
{
    launch_history *history = job->history;
    engine *core = &job->call.context->core;
    if (!history || history->timing || !history->guessed_seconds ||
        steps->moved_bytes > job->recurring_bytes || !device_is_gpu(core->partitions[0].device) ||
        cuda()->is_simulated ||
        (history->corrections[1] && history->launches > FIRST_TIMINGS &&
         history->launches % LAUNCHES_BETWEEN_LOOKS))
        return NULL;
    history->timed_guess = history->guessed_seconds * busiest_share(job, &steps->cut);
    history->timing = ticket_create(core, true);
    return history->timing;
}

void payoff_release(launch_history *history)
{
    if (history)
        ticket_release(history->timing);
    free(history);
}
