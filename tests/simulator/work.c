#include "simulator/work.h"

#include "base/numbers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    KEPT_END_TIMES = 256,
    MOST_PENDING = 4096, /* as a driver's queues fill */
    POLLS_TO_FINISH = 4,
};

typedef struct work_queue {
    work *first, *last;
    uint64_t issued, done;
    bool is_open, is_hung;
    double end_times[KEPT_END_TIMES]; /* by tick */
} work_queue;

static work_queue *queues;
static size_t queue_count, pending;
static uint64_t serials;
static vector_clock seen_by_host, queued_on[MACHINE_GPUS];

void *work_create(size_t bytes, work_result (*run)(const work *self), const char *label)
{
    work *item = new_zeroed(1, bytes);
    item->bytes = bytes;
    item->run = run;
    snprintf(item->label, sizeof item->label, "%s", label);
    return item;
}

void work_destroy(work *item)
{
    order_clear(&item->after);
    free(item);
}

/* A queue is used again only once its new work would follow its old work anyway. */
size_t queue_open(void)
{
    size_t queue = 0;
    while (queue < queue_count &&
           (queues[queue].is_open || order_tick(&seen_by_host, queue) < queues[queue].issued))
        queue++;
    if (queue == queue_count) {
        queues = resized(queues, ++queue_count, sizeof *queues);
        queues[queue] = (work_queue){0};
    }
    queues[queue].is_open = true;
    return queue;
}

void queue_close(size_t queue)
{
    queues[queue].is_open = false;
}

void work_enqueue(work *item, size_t queue, vector_clock *clock)
{
    work_queue *into = &queues[queue];
    order_join(clock, &seen_by_host);
    order_advance(clock, queue, into->issued);
    order_join(&item->after, clock);
    item->queue = queue;
    item->tick = ++into->issued;
    item->serial = ++serials;
    item->start = this_thread()->time;
    order_advance(clock, queue, item->tick);
    order_join(&queued_on[item->gpu], clock);
    *(into->first ? &into->last->next : &into->first) = item;
    into->last = item;
    pending++;
}

static bool is_done(const vector_clock *clock)
{
    for (size_t queue = 0; queue < clock->count; queue++)
        if (clock->ticks[queue] > queues[queue].done)
            return false;
    return true;
}

/* Work that ended too long ago to be remembered delays nothing. */
static double end_time(const vector_clock *clock)
{
    double end = 0;
    for (size_t queue = 0; queue < clock->count; queue++) {
        uint64_t tick = clock->ticks[queue];
        if (tick && queues[queue].done - tick < KEPT_END_TIMES)
            end = fmax(end, queues[queue].end_times[tick % KEPT_END_TIMES]);
    }
    return end;
}

static void retire_first(work_queue *queue)
{
    work *item = queue->first;
    queue->first = item->next;
    queue->done = item->tick;
    pending--;
    work_destroy(item);
}

static void run_first(work_queue *queue)
{
    work *item = queue->first;
    item->start = fmax(item->start, end_time(&item->after));
    work_result result = item->run(item);
    queue->end_times[item->tick % KEPT_END_TIMES] = item->start + result.seconds;
    if (result.hangs)
        queue->is_hung = true;
    else if (result.fault)
        raise_sticky(result.fault);
    else
        retire_first(queue);
}

/* Runs one piece of work that comes before `wanted`, or any if that is NULL. Seed 0 takes the
 * newest, which is the furthest from the order of the calls. */
static bool run_one(const vector_clock *wanted)
{
    work_queue *chosen = NULL;
    uint64_t candidates = 0;
    for (size_t i = 0; i < queue_count; i++) {
        work_queue *queue = &queues[i];
        if (!queue->first || queue->is_hung || (wanted && order_tick(wanted, i) <= queue->done) ||
            !is_done(&queue->first->after))
            continue;
        candidates++;
        if (!chosen || (world.seed ? random_below(candidates) == 0
                                   : queue->first->serial > chosen->first->serial))
            chosen = queue;
    }
    if (chosen)
        run_first(chosen);
    return chosen;
}

void work_maybe_run(void)
{
    static const uint64_t CHANCES_IN_16[] = {1, 4, 12};
    while (pending > MOST_PENDING && run_one(NULL))
        continue;
    while (world.seed && random_below(16) < CHANCES_IN_16[world.seed % 3] && run_one(NULL))
        continue;
}

static void run_up_to(const vector_clock *clock)
{
    while (run_one(clock))
        work_maybe_run();
}

void work_run_all(void)
{
    while (run_one(NULL))
        continue;
}

outcome work_finish(const vector_clock *clock)
{
    run_up_to(clock);
    PASS(sticky_outcome());
    if (is_done(clock))
        return 0;
    violation(CLEAVE_SIM_BLOCKS_FOR_EVER, "%s would wait for ever, for work on a link that hangs",
              this_thread()->call);
    return refuse(cudaErrorUnknown);
}

outcome work_await(const vector_clock *clock)
{
    PASS(work_finish(clock));
    order_join(&seen_by_host, clock);
    this_thread()->time = fmax(this_thread()->time, end_time(clock));
    return 0;
}

outcome work_poll(const vector_clock *clock, unsigned *polls)
{
    if (*polls == 0)
        PASS(call_count(EARLIER_FAULT));
    *polls += *polls < POLLS_TO_FINISH;
    work_maybe_run();
    if (*polls == POLLS_TO_FINISH || (world.seed && random_below(POLLS_TO_FINISH) == 0))
        run_up_to(clock);
    return is_done(clock) ? work_await(clock) : cudaErrorNotReady;
}

const vector_clock *work_seen_by_host(void)
{
    return &seen_by_host;
}

void work_join_gpus(vector_clock *clock, gpu_set gpus)
{
    for (int gpu = 0; gpu < MACHINE_GPUS; gpu++)
        if (gpus & only_gpu(gpu))
            order_join(clock, &queued_on[gpu]);
}

void work_abandon(void)
{
    for (size_t i = 0; i < queue_count; i++) {
        while (queues[i].first)
            retire_first(&queues[i]);
        queues[i].is_hung = false;
        order_advance(&seen_by_host, i, queues[i].done);
    }
}

void work_reset(void)
{
    free(queues);
    queues = NULL;
    queue_count = 0;
    order_clear(&seen_by_host);
    for (int gpu = 0; gpu < MACHINE_GPUS; gpu++)
        order_clear(&queued_on[gpu]);
}
