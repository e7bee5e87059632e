#include "exec/observer.h"

#include "base/clock.h"
#include "exec/observer_words.h"
#include "trace/ranges.h"
#include "trace/timeline.h"

#include <stdlib.h>
#include <string.h>

typedef struct observer {
    timeline *trace; /* or NULL */
    bool has_tool;
    _Atomic uint64_t calls;
    const char *lane_names[PARTITION_LANES]; /* NULL for those that are not used */
    device_clock clocks[];                   /* for each device, if it is a GPU that is traced */
} observer;

static _Thread_local const observed_call *current_call;

static const char *device_name(void *user, uint32_t index)
{
    return ((const engine *)user)->partitions[index].device->name;
}

static void return_event(void *user, uint32_t index, backend_event *event)
{
    partition_return_timer(&((engine *)user)->partitions[index], event);
}

static const char *failure_so_far(void *user)
{
    const failure *trouble = &((const engine *)user)->trouble;
    return trouble->happened ? trouble->message : NULL;
}

static bool is_first_on_a_gpu(const partition *part)
{
    return device_is_gpu(part->device) && (part->index == 0 || part[-1].device != part->device);
}

static cleave_status open_clock(partition *part, void *user)
{
    device_clock *clock = &((observer *)user)->clocks[part->device_index];
    if (!is_first_on_a_gpu(part))
        return CLEAVE_OK;
    *clock = (device_clock){.ops = part->ops, .port = part->port};
    return device_clock_open(clock);
}

static cleave_status close_clock(partition *part, void *user)
{
    if (is_first_on_a_gpu(part))
        device_clock_close(&((observer *)user)->clocks[part->device_index]);
    return CLEAVE_OK;
}

cleave_status observer_start(engine *core, const char *trace, bool keeps_contents)
{
    if (!trace && !ranges_are_wanted())
        return CLEAVE_OK;
    observer *self = core->observer =
        calloc(1, sizeof *self + core->chosen.device_count * sizeof(device_clock));
    if (!self)
        return FAIL_NO_HOST_MEMORY();
    self->has_tool = ranges_are_wanted();
    if (!trace)
        return CLEAVE_OK;
    TRY(engine_on_all(core, open_clock, self));
    for (int i = 0; i < PARTITION_LANES; i++)
        self->lane_names[i] =
            core->ranks || i < DEVICE_LANES || i >= ISSUER_LANES ? LANE_NAMES[i] : NULL;
    return timeline_open(&(timeline_desc){.path = trace,
                                          .keeps_contents = keeps_contents,
                                          .description = core->chosen.description,
                                          .partition_count = core->partition_count,
                                          .lane_count = PARTITION_LANES,
                                          .lane_names = self->lane_names,
                                          .is_on_gpus = device_is_gpu(core->partitions[0].device),
                                          .is_wedged = &core->wedged,
                                          .device_name = device_name,
                                          .return_event = return_event,
                                          .failure = failure_so_far,
                                          .user = core},
                         &self->trace);
}

void observer_stop(engine *core)
{
    observer *self = core->observer;
    if (!self)
        return;
    timeline_close(self->trace);
    engine_on_all(core, close_clock, self);
    core->observer = NULL;
    free(self);
}

typedef struct wrapped_command {
    cleave_status (*run)(void *data, lane *queue);
    void (*release)(void *data);
    void *data;
    observer *self;
    partition *part;
    const char *name;  /* for the tool, or NULL */
    trace_span *entry; /* until it is handed in; or NULL */
} wrapped_command;

/* A device that fails here fails the command too, which then reports it. */
static backend_event *stamp(partition *part, const lane *queue)
{
    backend_event *event = NULL;
    if (partition_take_timer(part, &event) != CLEAVE_OK)
        return NULL;
    if (queue->ops->event_record(event, queue->stream) == CLEAVE_OK)
        return event;
    partition_return_timer(part, event);
    return NULL;
}

static cleave_status run_traced(wrapped_command *work, lane *queue)
{
    trace_span *entry = work->entry;
    work->entry = NULL;
    entry->began = clock_seconds();
    if (!queue->on_host && device_is_gpu(work->part->device)) {
        entry->clock = &work->self->clocks[work->part->device_index];
        entry->start = stamp(work->part, queue);
    }
    cleave_status status = work->run(work->data, queue);
    if (entry->start && status == CLEAVE_OK)
        entry->end = stamp(work->part, queue);
    entry->ended = clock_seconds();
    entry->has_failed = status != CLEAVE_OK;
    timeline_add(work->self->trace, entry);
    return status;
}

static cleave_status run_wrapped(void *data, lane *queue)
{
    wrapped_command *work = data;
    if (work->name) {
        ranges_name_thread();
        range_begin(work->name);
    }
    cleave_status status = work->entry ? run_traced(work, queue) : work->run(work->data, queue);
    if (work->name)
        range_end();
    return status;
}

static void release_wrapped(void *data)
{
    wrapped_command *work = data;
    if (work->release)
        work->release(work->data);
    span_free(work->entry);
}

static trace_span *if_complete(trace_span *entry)
{
    if (!entry->name_and_arguments.failed)
        return entry;
    span_free(entry);
    return NULL;
}

void observe_command(engine *core, const submission *job, partition *part, int lane_index,
                     command *work)
{
    observer *self = core->observer;
    wrapped_command *wrapped = work->run ? ARENA_NEW(&work->memory, wrapped_command, 1) : NULL;
    if (!wrapped)
        return;
    *wrapped = (wrapped_command){
        .run = work->run, .release = work->release, .data = work->data, .self = self, .part = part};
    if (self->has_tool) {
        const char *name = name_command(job, lane_index, current_call);
        wrapped->name = arena_text(&work->memory, name, strlen(name));
    }
    trace_span *entry = self->trace ? calloc(1, sizeof *entry) : NULL;
    if (entry) {
        entry->partition = part->index;
        entry->lane = (uint32_t)lane_index;
        describe_command(job, lane_index, work, current_call, &entry->name_and_arguments);
        wrapped->entry = if_complete(entry);
    }
    work->run = run_wrapped;
    work->release = release_wrapped;
    work->data = wrapped;
}

void observe_call_begin(observed_call *call)
{
    observer *self = call->core->observer;
    call->number = ++self->calls;
    call->outer = current_call;
    current_call = call;
    if (self->has_tool) {
        char name[OBSERVED_NAME_BYTES];
        name_call(call, name);
        range_begin(name);
    }
    call->began = clock_seconds();
}

void observe_call_end(observed_call *call)
{
    observer *self = call->core->observer;
    double ended = clock_seconds();
    current_call = call->outer;
    if (self->has_tool)
        range_end();
    trace_span *entry = self->trace ? calloc(1, sizeof *entry) : NULL;
    if (!entry)
        return;
    entry->began = call->began;
    entry->ended = ended;
    describe_call(call, &entry->name_and_arguments);
    if (if_complete(entry))
        timeline_add_call(self->trace, entry);
}
