#include "trace/timeline.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/log.h"
#include "base/thread.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <time.h>
#include <unistd.h>

/* Beyond this many new spans, whoever adds one waits for the writer. A lane has few on its device.
 */
static const size_t MOST_NEW_SPANS = 8192;
static const long NANOSECONDS_BETWEEN_WRITES = 5000000;

typedef struct track {
    uint64_t latest_end; /* in nanoseconds */
    uint64_t busy_in_round;
} track;

typedef struct span_list {
    trace_span *first, **end;
} span_list;

struct timeline {
    LIST_ENTRY(timeline) link;
    timeline_desc desc;
    trace_file file;
    uint64_t serial;
    uint64_t host_process; /* its number in the file; the partitions' follow */
    pid_t owner;
    pthread_t writer;
    atomic_bool is_ending;

    pthread_mutex_t new_lock;
    span_list new;
    atomic_size_t new_count;

    pthread_mutex_t lock; /* of the rest */
    span_list unfinished;
    json_text text;
    uint64_t round;
    bool has_told_failure;
    atomic_bool is_broken; /* or ended: spans are only freed, and no device is called */
    track tracks[];
};

static pthread_mutex_t open_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, timeline) open_lines;

static void add_name(json_text *text, const char *kind, uint64_t process, uint64_t thread,
                     const char *name)
{
    json_add_string(text, ",\n{\"ph\":\"M\",\"name\":", kind);
    json_add_number(text, ",\"pid\":", process);
    json_add_number(text, ",\"tid\":", thread);
    json_add_string(text, ",\"args\":{\"name\":", name);
    json_add(text, "}}");
}

static void introduce(void *user, uint64_t first, json_text *text)
{
    timeline *line = user;
    const timeline_desc *desc = &line->desc;
    char name[512];
    line->host_process = first;
    snprintf(name, sizeof name, "%s (process %d) on %s", program_invocation_short_name,
             (int)line->owner, desc->description);
    add_name(text, "process_name", first, 0, name);
    for (uint32_t p = 0; p < desc->partition_count; p++) {
        snprintf(name, sizeof name, "partition %u: %s", p, desc->device_name(desc->user, p));
        add_name(text, "process_name", first + 1 + p, 0, name);
        for (uint32_t lane = 0; lane < desc->lane_count; lane++)
            if (desc->lane_names[lane])
                add_name(text, "thread_name", first + 1 + p, lane + 1, desc->lane_names[lane]);
    }
}

static uint64_t nanoseconds(double seconds)
{
    return (uint64_t)(seconds * 1e9);
}

static track *track_of(timeline *line, const trace_span *span)
{
    return &line->tracks[span->partition * line->desc.lane_count + span->lane];
}

typedef enum span_state {
    SPAN_RUNNING,
    SPAN_ENDED,
    SPAN_LOST, /* to a failure or the exit, so that only its issue is known */
} span_state;

/* Puts the device's times in place of the host's, if it has them. */
static span_state read_times(timeline *line, trace_span *span)
{
    if (!span->clock)
        return SPAN_ENDED;
    if (!span->end || *line->desc.is_wedged)
        return SPAN_LOST;
    const backend *ops = span->clock->ops;
    bool done = false;
    if (track_of(line, span)->busy_in_round != line->round &&
        ops->event_query(span->end, &done) != CLEAVE_OK)
        return SPAN_LOST;
    if (!done) {
        track_of(line, span)->busy_in_round = line->round;
        return SPAN_RUNNING;
    }
    double start = 0;
    double seconds = 0;
    if (device_clock_renew(span->clock) != CLEAVE_OK ||
        device_clock_read(span->clock, span->start, &start) != CLEAVE_OK ||
        ops->event_seconds(span->start, span->end, &seconds) != CLEAVE_OK)
        return SPAN_LOST;
    span->began = fmax(start, span->began);
    span->ended = span->began + fmax(seconds, 0);
    return SPAN_ENDED;
}

static void write_span(timeline *line, const trace_span *span, bool is_lost)
{
    json_text *text = &line->text;
    uint64_t start = nanoseconds(span->began);
    uint64_t length = is_lost ? 0 : nanoseconds(span->ended) - start;
    if (!span->thread) {
        /* Viewers drop spans that overlap, as the clocks' errors might make them. */
        track *own = track_of(line, span);
        start = start > own->latest_end ? start : own->latest_end;
        own->latest_end = start + length;
    }
    json_add_number(text, ",\n{\"ph\":\"X\",\"pid\":",
                    line->host_process + (span->thread ? 0 : 1 + span->partition));
    json_add_number(text, ",\"tid\":", span->thread ? span->thread : span->lane + 1);
    json_add_microseconds(text, ",\"ts\":", start);
    json_add_microseconds(text, ",\"dur\":", length);
    json_add_text(text, &span->name_and_arguments);
    json_add(text, is_lost || span->has_failed ? ",\"unfinished\":true}}" : "}}");
}

void span_free(trace_span *span)
{
    if (span)
        json_release(&span->name_and_arguments);
    free(span);
}

static void release_span(const timeline *line, trace_span *span)
{
    if (span->start)
        line->desc.return_event(line->desc.user, span->partition, span->start);
    if (span->end)
        line->desc.return_event(line->desc.user, span->partition, span->end);
    span_free(span);
}

static void write_failure(timeline *line)
{
    const char *message = line->desc.failure(line->desc.user);
    if (!message || line->has_told_failure)
        return;
    line->has_told_failure = true;
    json_add_number(
        &line->text,
        ",\n{\"ph\":\"i\",\"s\":\"p\",\"name\":\"failure\",\"tid\":0,\"pid\":", line->host_process);
    json_add_microseconds(&line->text, ",\"ts\":", nanoseconds(clock_seconds()));
    json_add_string(&line->text, ",\"args\":{\"message\":", message);
    json_add(&line->text, "}}");
}

static void take_new_spans(timeline *line)
{
    pthread_mutex_lock(&line->new_lock);
    *line->unfinished.end = line->new.first;
    line->new = (span_list){.end = &line->new.first};
    line->new_count = 0;
    pthread_mutex_unlock(&line->new_lock);
}

/* At the end, spans that are still running are written too. */
static void write_finished(timeline *line, bool is_the_end)
{
    pthread_mutex_lock(&line->lock);
    take_new_spans(line);
    line->round++;
    trace_span **link = &line->unfinished.first;
    while (*link) {
        trace_span *span = *link;
        span_state state = line->is_broken ? SPAN_LOST : read_times(line, span);
        if (state == SPAN_RUNNING && !is_the_end) {
            link = &span->next;
            continue;
        }
        write_span(line, span, state != SPAN_ENDED);
        *link = span->next;
        release_span(line, span);
    }
    line->unfinished.end = link;
    write_failure(line);
    const char *why =
        line->text.length && !line->is_broken ? trace_file_add(&line->file, &line->text) : NULL;
    if (why)
        log_line(LOG_WARNING, TRACE_FAILURE "; the rest of it is left out", line->file.path, why);
    line->text.length = 0;
    line->is_broken = line->is_broken || why || is_the_end;
    pthread_mutex_unlock(&line->lock);
}

static void *keep_writing(void *user)
{
    timeline *line = user;
    while (!line->is_ending) {
        nanosleep(&(struct timespec){.tv_nsec = NANOSECONDS_BETWEEN_WRITES}, NULL);
        write_finished(line, false);
    }
    write_finished(line, true);
    return NULL;
}

static void end_writing(timeline *line)
{
    if (!atomic_exchange(&line->is_ending, true))
        pthread_join(line->writer, NULL);
}

/* A forked child has none of the writers, and its copies of the locks may be held. */
static _Atomic pid_t process_with_writers;

static void end_all(void)
{
    if (process_with_writers != getpid())
        return;
    pthread_mutex_lock(&open_lock);
    for (timeline *line = LIST_FIRST(&open_lines); line; line = LIST_NEXT(line, link))
        if (line->owner == getpid())
            end_writing(line);
    pthread_mutex_unlock(&open_lock);
}

/* Exit handlers run last first. So one that is added once CUDA has started comes before CUDA's
 * end, and after the handlers of a program that waits for its work in one. */
static void enlist(timeline *line)
{
    static bool has_handler[2];
    static uint64_t serials;
    pthread_mutex_lock(&open_lock);
    process_with_writers = line->owner;
    if (!has_handler[line->desc.is_on_gpus])
        has_handler[line->desc.is_on_gpus] = atexit(end_all) == 0;
    line->serial = ++serials;
    LIST_INSERT_HEAD(&open_lines, line, link);
    pthread_mutex_unlock(&open_lock);
}

static void destroy(timeline *line)
{
    trace_file_close(&line->file);
    json_release(&line->text);
    pthread_mutex_destroy(&line->lock);
    pthread_mutex_destroy(&line->new_lock);
    free(line);
}

cleave_status timeline_open(const timeline_desc *desc, timeline **opened)
{
    timeline *line =
        calloc(1, sizeof *line + (size_t)desc->partition_count * desc->lane_count * sizeof(track));
    if (!line)
        return FAIL_NO_HOST_MEMORY();
    const char *why = trace_file_open(&line->file, desc->path, desc->keeps_contents);
    if (why) {
        free(line);
        return FAIL(CLEAVE_ERROR_SYSTEM, TRACE_FAILURE, desc->path, why);
    }
    line->desc = *desc;
    line->owner = getpid();
    line->new.end = &line->new.first;
    line->unfinished.end = &line->unfinished.first;
    pthread_mutex_init(&line->lock, NULL);
    pthread_mutex_init(&line->new_lock, NULL);
    why = trace_file_introduce(&line->file, introduce, line);
    cleave_status status = why ? FAIL(CLEAVE_ERROR_SYSTEM, TRACE_FAILURE, desc->path, why)
                               : thread_start(&line->writer, keep_writing, line, "trace", 0);
    if (status != CLEAVE_OK) {
        destroy(line);
        return status;
    }
    enlist(line);
    *opened = line;
    return CLEAVE_OK;
}

void timeline_close(timeline *line)
{
    if (!line)
        return;
    pthread_mutex_lock(&open_lock);
    LIST_REMOVE(line, link);
    pthread_mutex_unlock(&open_lock);
    end_writing(line);
    /* An exit handler may have ended it earlier, and then this only frees what came since. */
    write_finished(line, true);
    destroy(line);
}

void timeline_add(timeline *line, trace_span *span)
{
    pthread_mutex_lock(&line->new_lock);
    *line->new.end = span;
    line->new.end = &span->next;
    line->new_count++;
    pthread_mutex_unlock(&line->new_lock);
    for (double start = clock_seconds(); line->new_count >= MOST_NEW_SPANS;
         clock_pause_since(start))
        if (line->is_broken)
            write_finished(line, true);
}

void timeline_add_call(timeline *line, trace_span *span)
{
    static _Thread_local uint64_t named_in;
    span->thread = (uint32_t)gettid();
    if (named_in != line->serial) {
        named_in = line->serial;
        pthread_mutex_lock(&line->lock);
        add_name(&line->text, "thread_name", line->host_process, span->thread, "calls");
        pthread_mutex_unlock(&line->lock);
    }
    timeline_add(line, span);
}
