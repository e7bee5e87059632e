#include "exec/replay/turn_graph.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

static backend_launch launch_of(const turn_graph *self, const replayed_call *call,
                                const turn_kernel *kernel)
{
    backend_launch launch = kernel->launch;
    if (!kernel->takes_arguments)
        return launch;
    memcpy(self->parameters, launch.parameters, round_up(launch.parameter_bytes, sizeof(uint64_t)));
    for (size_t i = 0; i < call->what->argument_words; i++)
        self->parameters[i] += call->arguments[i];
    launch.parameters = (unsigned char *)self->parameters;
    return launch;
}

/* A halo goes ahead of the pieces that fill its GPU, whichever lane it was planned on. */
static bool is_urgent(const turn *what, const turn_kernel *kernel)
{
    const plan_step *step = &what->steps->steps[kernel->step];
    return step->lane != LANE_COMPUTE || (step->kind == STEP_GATHER && what->steps->cut.pieces);
}

static cleave_status add_kernels(turn_graph *self, const replayed_call *calls, arena *scratch)
{
    const kernel_numbers *waits = turn_order(scratch, calls, self->call_count, self->kernel_count);
    if (scratch->failed)
        return FAIL_NO_HOST_MEMORY();
    TRY(self->ops->create(self->kernel_count, &self->graph));
    for (const replayed_call *call = calls; call < calls + self->call_count; call++) {
        for (size_t i = 0; i < call->what->kernels.count; i++, waits++) {
            const turn_kernel *kernel = &call->what->kernels.items[i];
            backend_launch launch = launch_of(self, call, kernel);
            TRY(self->ops->add(self->graph, kernel->part->port, &launch,
                               is_urgent(call->what, kernel), waits->items, waits->count));
        }
    }
    return self->ops->finish(self->graph);
}

static void note_calls(turn_graph *self, const replayed_call *calls)
{
    size_t most_words = 0;
    self->serials = ARENA_NEW(&self->memory, uint64_t, self->call_count);
    self->arguments = ARENA_NEW(&self->memory, uint64_t *, self->call_count);
    for (size_t c = 0; self->serials && self->arguments && c < self->call_count; c++) {
        const turn *what = calls[c].what;
        self->serials[c] = what->serial;
        self->arguments[c] =
            arena_copy(&self->memory, calls[c].arguments, what->argument_words, sizeof(uint64_t));
        self->kernel_count += what->kernels.count;
        for (size_t i = 0; i < what->kernels.count; i++)
            most_words =
                max_u64(most_words,
                        divide_up(what->kernels.items[i].launch.parameter_bytes, sizeof(uint64_t)));
    }
    self->parameters = ARENA_NEW(&self->memory, uint64_t, most_words);
}

cleave_status turn_graph_build(const graph_ops *ops, const replayed_call *calls, size_t count,
                               turn_graph **built)
{
    turn_graph *self = calloc(1, sizeof *self);
    if (!self)
        return FAIL_NO_HOST_MEMORY();
    self->ops = ops;
    self->call_count = count;
    note_calls(self, calls);
    arena scratch = {0};
    cleave_status status =
        self->memory.failed ? FAIL_NO_HOST_MEMORY() : add_kernels(self, calls, &scratch);
    arena_release(&scratch);
    if (status == CLEAVE_OK)
        *built = self;
    else
        turn_graph_destroy(self);
    return status;
}

void turn_graph_destroy(turn_graph *self)
{
    if (!self)
        return;
    if (self->graph)
        self->ops->destroy(self->graph);
    arena_release(&self->memory);
    free(self);
}

bool turn_graph_matches(const turn_graph *self, const replayed_call *calls, size_t count)
{
    if (self->call_count != count)
        return false;
    for (size_t c = 0; c < count; c++)
        if (self->serials[c] != calls[c].what->serial)
            return false;
    return true;
}

static cleave_status renew_arguments(turn_graph *self, const replayed_call *call, size_t first)
{
    for (size_t i = 0; i < call->what->kernels.count; i++) {
        const turn_kernel *kernel = &call->what->kernels.items[i];
        if (!kernel->takes_arguments)
            continue;
        backend_launch launch = launch_of(self, call, kernel);
        TRY(self->ops->update(self->graph, (uint32_t)(first + i), kernel->part->port, &launch));
    }
    return CLEAVE_OK;
}

cleave_status turn_graph_launch(turn_graph *self, const replayed_call *calls,
                                backend_stream *stream)
{
    size_t first = 0;
    for (size_t c = 0; c < self->call_count; first += calls[c++].what->kernels.count) {
        size_t bytes = calls[c].what->argument_words * sizeof(uint64_t);
        if (memcmp(self->arguments[c], calls[c].arguments, bytes) == 0)
            continue;
        TRY(renew_arguments(self, &calls[c], first));
        memcpy(self->arguments[c], calls[c].arguments, bytes);
    }
    return self->ops->launch(self->graph, stream);
}
