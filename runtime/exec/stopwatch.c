#include "exec/stopwatch.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>

/* One command, between two timers. */
typedef struct lap {
    stopwatch *watch;
    partition *part;
    cleave_status (*run)(void *data, lane *queue);
    void (*release)(void *data);
    void *data;
    backend_event *start, *end;
    atomic_bool is_issued;
} lap;

struct stopwatch {
    atomic_size_t references;
    ARENA_LIST(lap *) laps;
    size_t laps_done;
    arena memory;
};

stopwatch *stopwatch_create(void)
{
    stopwatch *watch = calloc(1, sizeof *watch);
    if (watch)
        watch->references = 1;
    return watch;
}

void stopwatch_release(stopwatch *watch)
{
    if (!watch || atomic_fetch_sub(&watch->references, 1) != 1)
        return;
    for (size_t i = 0; i < watch->laps.count; i++) {
        const lap *timed = watch->laps.items[i];
        partition_return_timer(timed->part, timed->start);
        partition_return_timer(timed->part, timed->end);
    }
    arena_release(&watch->memory);
    free(watch);
}

static cleave_status run_lap(void *data, lane *queue)
{
    lap *timed = data;
    TRY(partition_take_timer(timed->part, &timed->start));
    TRY(partition_take_timer(timed->part, &timed->end));
    TRY(queue->ops->event_record(timed->start, queue->stream));
    TRY(timed->run(timed->data, queue));
    TRY(queue->ops->event_record(timed->end, queue->stream));
    timed->is_issued = true;
    return CLEAVE_OK;
}

static void release_lap(void *data)
{
    const lap *timed = data;
    if (timed->release)
        timed->release(timed->data);
    stopwatch_release(timed->watch);
}

void stopwatch_wrap(stopwatch *watch, partition *part, command *work)
{
    if (!work->run)
        return;
    lap *timed = ARENA_NEW(&watch->memory, lap, 1);
    if (timed)
        ARENA_PUSH(&watch->memory, &watch->laps, timed);
    if (!timed || watch->memory.failed) {
        work->memory.failed = true;
        return;
    }
    *timed = (lap){watch, part, work->run, work->release, work->data, NULL, NULL, false};
    watch->references++;
    work->run = run_lap;
    work->release = release_lap;
    work->data = timed;
}

bool stopwatch_is_empty(const stopwatch *watch)
{
    return watch->laps.count == 0;
}

cleave_status stopwatch_query(stopwatch *watch, bool *done)
{
    for (*done = true; *done && watch->laps_done < watch->laps.count; watch->laps_done += *done) {
        const lap *timed = watch->laps.items[watch->laps_done];
        *done = timed->is_issued;
        if (*done)
            TRY(timed->part->ops->event_query(timed->end, done));
    }
    return CLEAVE_OK;
}

typedef struct interval {
    double start, end;
} interval;

static int compare_starts(const void *a, const void *b)
{
    double difference = ((const interval *)a)->start - ((const interval *)b)->start;
    return (difference > 0) - (difference < 0);
}

static cleave_status list_intervals(const stopwatch *watch, const partition *part,
                                    interval *intervals, size_t *count)
{
    backend_event *origin = NULL;
    for (size_t i = 0; i < watch->laps.count; i++) {
        const lap *timed = watch->laps.items[i];
        if (timed->part != part)
            continue;
        interval *found = &intervals[(*count)++];
        origin = origin ? origin : timed->start;
        if (origin != timed->start)
            TRY(part->ops->event_seconds(origin, timed->start, &found->start));
        TRY(part->ops->event_seconds(origin, timed->end, &found->end));
    }
    return CLEAVE_OK;
}

/* Edges may run beside the interior, or long after it. */
cleave_status stopwatch_seconds(const stopwatch *watch, const partition *part, double *seconds)
{
    interval *intervals = calloc(watch->laps.count + 1, sizeof *intervals);
    if (!intervals)
        return FAIL_NO_HOST_MEMORY();
    size_t count = 0;
    cleave_status status = list_intervals(watch, part, intervals, &count);
    qsort(intervals, count, sizeof *intervals, compare_starts);
    double counted_to = -INFINITY;
    *seconds = 0;
    for (size_t i = 0; i < count; i++) {
        *seconds += fmax(intervals[i].end - fmax(intervals[i].start, counted_to), 0);
        counted_to = fmax(counted_to, intervals[i].end);
    }
    free(intervals);
    return status;
}
