#include "exec/replay/turn.h"

#include "backend/transfer_items.h"
#include "base/numbers.h"
#include "exec/routes.h"

#include <string.h>

static const size_t MOST_KERNELS = 512;
static const uint32_t ONLY_PARAMETER[] = {0};

typedef struct maker {
    turn *self;
    const submission *job;
    arena *scratch;
    uint64_t *packed_at; /* for each source, where its next staged bytes go */
    const plan_step *step;
} maker;

_Static_assert(offsetof(reduction_arguments, partials) == offsetof(reduce_batch, partial),
               "the arguments are added to a reduce_batch");

static bool has_reduced_everywhere(const submission *job)
{
    for (size_t i = 0; i < job->steps->step_count; i++)
        if (!job->core->partitions[job->steps->steps[i].partition].has_reduced)
            return false;
    return true;
}

bool turn_suits(const submission *job)
{
    const exec_call *call = job->call;
    const plan *steps = job->steps;
    const kernel_call *kernel = call->kernel;
    if (steps->crosses_processes || (call->reduction && job->core->ranks))
        return false;
    if (call->reduction)
        return steps->step_count && has_reduced_everywhere(job);
    /* Other tickets may be there to time each piece. */
    if (call->stub || call->watch || call->make_piece || !steps->step_count ||
        call->host.addresses.end > call->host.addresses.start)
        return false;
    if (call->element)
        return fill_element_bytes(call) <= BACKEND_PATTERN_BYTES;
    return !kernel || !(kernel->cooperative || kernel->cluster[0] || kernel->host_buffer_count);
}

static void add_kernel(const maker *work, turn_kernel kernel)
{
    uint32_t place = kernel.packs_for == TURN_NO_SOURCE ? work->step->partition : kernel.packs_for;
    kernel.part = &work->job->core->partitions[place];
    kernel.step = (uint32_t)(work->step - work->self->steps->steps);
    ARENA_PUSH(&work->self->memory, &work->self->kernels, kernel);
}

static void add_own_kernel(const maker *work, uint32_t packs_for, backend_kernel *kernel,
                           uint32_t blocks, const void *parameter, size_t bytes)
{
    backend_launch launch = {.kernel = kernel,
                             .grid = {blocks, 1, 1},
                             .block = {TRANSFER_THREADS, 1, 1},
                             .parameters = arena_copy(&work->self->memory, parameter, bytes, 1),
                             .parameter_bytes = bytes,
                             .parameter_offsets = ONLY_PARAMETER,
                             .parameter_count = 1};
    add_kernel(work, (turn_kernel){.launch = launch, .packs_for = packs_for});
}

uint64_t *turn_arguments(const turn *self, const exec_call *call, arena *memory)
{
    uint64_t *words = ARENA_NEW(memory, uint64_t, self->argument_words);
    if (words && call->kernel)
        memcpy(words, call->kernel->parameters, call->kernel->parameter_bytes);
    return words;
}

static void add_piece(const maker *work)
{
    turn_kernel kernel = {.takes_arguments = true, .packs_for = TURN_NO_SOURCE};
    piece_describe(work->job, work->step->piece, &work->self->memory, &kernel.launch);
    uint64_t *own = ARENA_NEW(&work->self->memory, uint64_t, work->self->argument_words);
    const uint64_t *given = turn_arguments(work->self, work->job->call, work->scratch);
    if (!own || !given || !kernel.launch.parameters)
        return;
    memcpy(own, kernel.launch.parameters, kernel.launch.parameter_bytes);
    for (size_t i = 0; i < work->self->argument_words; i++)
        own[i] -= given[i];
    kernel.launch.parameters = (unsigned char *)own;
    add_kernel(work, kernel);
}

static cleave_status add_reduction_kernel(void *user, const backend_launch *launch)
{
    const maker *work = user;
    reduce_batch *batch = arena_copy(&work->self->memory, launch->parameters, 1, sizeof *batch);
    if (!batch)
        return FAIL_NO_HOST_MEMORY();
    turn_kernel kernel = {
        .launch = *launch, .takes_arguments = batch->partial != 0, .packs_for = TURN_NO_SOURCE};
    if (kernel.takes_arguments)
        batch->partial =
            sizeof(reduce_partial) *
            reduction_parts(work->self->steps, (size_t)(work->step - work->self->steps->steps));
    kernel.launch.parameters = (unsigned char *)batch;
    kernel.launch.parameter_offsets = ONLY_PARAMETER;
    add_kernel(work, kernel);
    return CLEAVE_OK;
}

static cleave_status add_reduction(partition *part, void *user)
{
    const maker *work = user;
    const reduction_call *call = work->job->call->reduction;
    copy_list items = reduction_items(work->job, work->step, work->scratch);
    /* Any address but 0 marks the kernel that writes the result. */
    return reducer_list_launches(part->reductions, call->operation, call->type, items.items,
                                 items.count, UINT64_MAX, add_reduction_kernel, user);
}

static void add_fills(const maker *work)
{
    const partition *part = &work->job->core->partitions[work->step->partition];
    fill_data fill = fill_describe(work->job, work->step, work->scratch);
    for (size_t i = 0; fill.element && i < fill.places.count; i++) {
        transfer_fill parameter =
            transfer_fill_for(&fill.places.items[i], fill.element, fill.element_size);
        add_own_kernel(work, TURN_NO_SOURCE, part->traits.fill_kernel, parameter.item.end_block,
                       &parameter, sizeof parameter);
    }
}

static void add_copies(const maker *work, uint32_t packs_for, copy_list copies)
{
    bool packs = packs_for != TURN_NO_SOURCE;
    const partition *part = &work->job->core->partitions[packs ? packs_for : work->step->partition];
    for (size_t first = 0; first < copies.count; first += TRANSFER_BATCH_ITEMS) {
        size_t count = min_u64(copies.count - first, TRANSFER_BATCH_ITEMS);
        if (work->step->kind == STEP_FOLD && !packs) {
            fold_batch batch = fold_batch_for(work->step->atomic, copies.items + first, count);
            add_own_kernel(work, packs_for, part->folds.kernel,
                           batch.copies.items[count - 1].end_block, &batch, sizeof batch);
            continue;
        }
        transfer_batch batch = {0};
        uint32_t blocks = 0;
        for (size_t i = 0; i < count; i++)
            blocks = transfer_batch_put(&batch, i, &copies.items[first + i]);
        add_own_kernel(work, packs_for, part->traits.copy_kernel, blocks, &batch, sizeof batch);
    }
}

static cleave_status is_staged(const maker *work, const plan_move *move, bool *staged)
{
    route way = ROUTE_UNKNOWN;
    TRY(route_find(work->job->core, work->step->partition, move->source, &way));
    *staged = way != ROUTE_DIRECT;
    return CLEAVE_OK;
}

static cleave_status add_moves(const maker *work)
{
    arena *scratch = work->scratch;
    copy_list arrivals = {0};
    for (size_t m = 0; m < work->step->moves.count; m++) {
        const plan_move *move = &work->step->moves.items[m];
        bool staged = false;
        TRY(is_staged(work, move, &staged));
        copy_list packings = {0};
        for (size_t i = 0; i < move->copies.count; i++) {
            strided_copy arrival = move_copy(work->job, work->step, move, i);
            if (staged) {
                strided_copy packing = arrival;
                packing.to = arrival.from = strided_packed(&arrival, work->packed_at[move->source]);
                work->packed_at[move->source] +=
                    round_up(strided_bytes(&arrival), STAGING_ALIGNMENT);
                ARENA_PUSH(scratch, &packings, strided_simplify(packing));
            }
            ARENA_PUSH(scratch, &arrivals, strided_simplify(arrival));
        }
        add_copies(work, move->source, packings);
    }
    add_copies(work, TURN_NO_SOURCE, arrivals);
    return CLEAVE_OK;
}

/* Leaves in `packed_at` how many bytes each source stages. */
static cleave_status count_bytes(maker *work)
{
    const plan *steps = work->self->steps;
    for (work->step = steps->steps; work->step < steps->steps + steps->step_count; work->step++) {
        for (size_t m = 0; step_is_between_partitions(work->step) && m < work->step->moves.count;
             m++) {
            const plan_move *move = &work->step->moves.items[m];
            bool staged = false;
            TRY(is_staged(work, move, &staged));
            if (move->source != work->step->partition)
                *(staged ? &work->self->staged_bytes : &work->self->direct_bytes) += move->bytes;
            if (staged)
                work->packed_at[move->source] +=
                    move->bytes + move->copies.count * STAGING_ALIGNMENT;
        }
    }
    return CLEAVE_OK;
}

/* On the source's issuer, whose memory policy puts the pages on its GPU's NUMA node. */
static cleave_status pin_buffer(partition *part, void *user)
{
    const maker *work = user;
    turn *self = work->self;
    ARENA_PUSH(&self->memory, &self->pinned_buffers, NULL);
    if (self->memory.failed)
        return FAIL_NO_HOST_MEMORY();
    void **buffer = &self->pinned_buffers.items[self->pinned_buffers.count - 1];
    TRY(part->ops->allocate_host(work->packed_at[part->index], buffer));
    work->packed_at[part->index] = address_of(*buffer);
    return CLEAVE_OK;
}

static void note_order(const maker *work)
{
    turn *self = work->self;
    const plan_step *step = work->step;
    lane *queue = &work->job->core->partitions[step->partition].lanes[step->lane];
    size_t known = 0;
    while (known < self->lanes.count && self->lanes.items[known] != queue)
        known++;
    if (known == self->lanes.count)
        ARENA_PUSH(&self->memory, &self->lanes, queue);
    for (size_t i = 0; i < step->edges.count; i++)
        if (step->edges.items[i].after.array != PLAN_NO_ARRAY)
            ARENA_PUSH(&self->memory, &self->earlier, step->edges.items[i].after);
}

static cleave_status add_step(maker *work)
{
    uint32_t here = work->step->partition;
    size_t before = work->self->kernels.count;
    if (work->step->kind == STEP_PIECE)
        add_piece(work);
    else if (work->step->kind == STEP_REDUCE)
        TRY(engine_on_one(work->job->core, here, add_reduction, work));
    else if (step_is_between_partitions(work->step))
        TRY(add_moves(work));
    else
        add_fills(work);
    note_order(work);
    if (work->self->memory.failed || work->scratch->failed)
        return FAIL_NO_HOST_MEMORY();
    if (work->self->kernels.count > MOST_KERNELS)
        return FAIL(CLEAVE_ERROR_LIMIT, "it takes more than %zu kernels", MOST_KERNELS);
    /* Later steps may rely on this one for what it follows. */
    return work->self->kernels.count > before
               ? CLEAVE_OK
               : FAIL(CLEAVE_ERROR_UNSUPPORTED, "one of its steps only orders others");
}

cleave_status turn_make(turn *self, const submission *job, arena *scratch,
                        uint64_t most_staged_bytes)
{
    engine *core = job->core;
    const exec_call *call = job->call;
    const plan *steps = self->steps = plan_retain(job->steps);
    self->argument_words = divide_up(call->kernel      ? call->kernel->parameter_bytes
                                     : call->reduction ? sizeof(reduction_arguments)
                                                       : 0,
                                     sizeof(uint64_t));
    self->starts_together = pieces_start_together(job);
    self->arrays = ARENA_NEW(&self->memory, turn_array, steps->array_count);
    maker work = {self, job, scratch, ARENA_NEW(scratch, uint64_t, core->partition_count), NULL};
    if (!self->arrays || !work.packed_at)
        return FAIL_NO_HOST_MEMORY();
    for (uint32_t i = 0; i < steps->array_count; i++)
        self->arrays[i] = (turn_array){call->arrays[i]->storage_serial,
                                       call->decided.after[i]->contents.record_count};
    TRY(count_bytes(&work));
    if (self->staged_bytes > most_staged_bytes)
        return FAIL(CLEAVE_ERROR_LIMIT, "it stages %s", bytes_in_words(self->staged_bytes).text);
    for (uint32_t p = 0; p < core->partition_count; p++)
        if (work.packed_at[p])
            TRY(engine_on_one(core, p, pin_buffer, &work));
    for (work.step = steps->steps; work.step < steps->steps + steps->step_count; work.step++)
        TRY(add_step(&work));
    return CLEAVE_OK;
}

void turn_release(turn *self, const backend *ops)
{
    for (size_t i = 0; i < self->pinned_buffers.count; i++)
        if (self->pinned_buffers.items[i])
            ops->free_host(self->pinned_buffers.items[i]);
    plan_release(self->steps);
    arena_release(&self->memory);
    *self = (turn){0};
}
