/* Turns strided items into launches of the reduction kernels. */
#include "reduce/reduce.h"

#include "base/error.h"
#include "base/numbers.h"
#include "reduce_ptx.h"

#include <stdlib.h>

/* The kernels count an item's numbers in 32 bits. Larger items are cut. */
static const uint64_t MOST_ITEM_NUMBERS = (uint64_t)1 << 30;

/* More blocks than fit at once even out the multiprocessors' speeds, provided that each warp has
 * enough turns to pay for its block's start and end. */
static const uint64_t MOST_WAVES = 4;
static const uint64_t TURNS_IN_A_WAVE = 24;

typedef enum kernel_kind {
    SUM_FLOAT,
    SUM_INTEGER,
    DOT_FLOAT,
    DOT_INTEGER,
    EXTREMES,
    KERNEL_KINDS
} kernel_kind;

static const char *const KERNEL_NAMES[KERNEL_KINDS][2] = {
    [SUM_FLOAT] = {"cleave_sum_float32", "cleave_sum_float64"},
    [SUM_INTEGER] = {"cleave_sum_integer32", "cleave_sum_integer64"},
    [DOT_FLOAT] = {"cleave_dot_float32", "cleave_dot_float64"},
    [DOT_INTEGER] = {"cleave_dot_integer32", "cleave_dot_integer64"},
    [EXTREMES] = {"cleave_extremes32", "cleave_extremes64"}};

typedef struct reduce_kernel {
    backend_kernel *handle;
    uint64_t resident_blocks; /* 0 until its first use */
} reduce_kernel;

struct reducer {
    const backend *ops;
    backend_port *port;
    backend_module *module;
    reduce_kernel kernels[KERNEL_KINDS][2];
    uint64_t accumulator;
    bool accumulator_is_zero; /* not at first, nor after a reduction that failed part way */
};

/* A launch in the making. */
typedef struct gathering {
    const reduce_kernel *kernel;
    uint32_t arrays, number_bytes;
    reduce_batch batch;
    reduce_launch_fn launch;
    void *user;
} gathering;

cleave_status reducer_open(const backend *ops, backend_port *port, reducer **opened)
{
    reducer *self = calloc(1, sizeof *self);
    if (!self)
        return FAIL_NO_HOST_MEMORY();
    self->ops = ops;
    self->port = port;
    module_source source = {.ptx = reduce_ptx,
                            .label = "loading cleave's reductions",
                            .any_kernel = KERNEL_NAMES[0][0]};
    cleave_status status = ops->module_load(port, &source, &self->module);
    if (status == CLEAVE_OK)
        status = ops->allocate(port, sizeof(reduce_accumulator), &self->accumulator);
    if (status == CLEAVE_OK)
        *opened = self;
    else
        reducer_close(self);
    return status;
}

void reducer_close(reducer *self)
{
    if (!self)
        return;
    if (self->accumulator)
        self->ops->free(self->port, self->accumulator, sizeof(reduce_accumulator));
    if (self->module)
        self->ops->module_unload(self->module);
    free(self);
}

static cleave_status find_kernel(reducer *self, cleave_reduction operation, cleave_number type,
                                 const reduce_kernel **found)
{
    kernel_kind kind = EXTREMES;
    if (operation == CLEAVE_REDUCE_SUM)
        kind = reduce_is_float(type) ? SUM_FLOAT : SUM_INTEGER;
    else if (operation == CLEAVE_REDUCE_DOT)
        kind = reduce_is_float(type) ? DOT_FLOAT : DOT_INTEGER;
    bool wide = reduce_number_bytes(type) == sizeof(uint64_t);

    reduce_kernel *kernel = &self->kernels[kind][wide];
    *found = kernel;
    if (kernel->resident_blocks)
        return CLEAVE_OK;
    kernel_limits limits;
    TRY(self->ops->module_kernel(self->port, self->module, KERNEL_NAMES[kind][wide],
                                 &kernel->handle, &limits));
    return self->ops->resident_blocks(self->port, kernel->handle, REDUCE_MOST_WARPS * REDUCE_LANES,
                                      0, &kernel->resident_blocks);
}

static reduce_divisor divisor_of(uint64_t value)
{
    return (reduce_divisor){.reciprocal = UINT64_MAX / value, .value = (uint32_t)value};
}

static reduce_item item_for(const gathering *next, const strided_copy *part)
{
    uint64_t numbers = part->run / next->number_bytes;
    uint64_t longest = (uint64_t)REDUCE_LANES * REDUCE_LOADS(next->arrays * next->number_bytes);
    /* A run's segments are of about one length, so that the warps have equal work. */
    uint64_t in_run = divide_up(numbers, longest);
    uint64_t segments = in_run * part->count[0] * part->count[1] * part->count[2];
    uint32_t lane_bits = 0;
    while ((1U << lane_bits) < min_u64(numbers, REDUCE_LANES))
        lane_bits++;

    reduce_item item = {.start = {part->to.start, part->from.start},
                        .segments_in_run = divisor_of(in_run),
                        .count = {divisor_of(part->count[0]), divisor_of(part->count[1])},
                        .run_numbers = (uint32_t)numbers,
                        .segment_numbers =
                            (uint32_t)round_up(divide_up(numbers, in_run), REDUCE_LANES),
                        .segments = (uint32_t)segments,
                        .turns = (uint32_t)divide_up(segments << lane_bits, REDUCE_LANES),
                        .lane_bits = lane_bits};
    for (int level = 0; level < STRIDED_LEVELS; level++) {
        item.stride[0][level] = part->to.stride[level];
        item.stride[1][level] = part->from.stride[level];
    }
    return item;
}

static interpreter_window hull_of(const reduce_item *item, uint32_t array, uint32_t number_bytes)
{
    uint32_t runs = item->segments / item->segments_in_run.value;
    uint32_t counts[STRIDED_LEVELS] = {item->count[0].value, item->count[1].value,
                                       runs / item->count[0].value / item->count[1].value};
    uint64_t start = item->start[array];
    interpreter_window hull = {start, start + (uint64_t)item->run_numbers * number_bytes};
    for (int level = 0; level < STRIDED_LEVELS; level++) {
        int64_t span = item->stride[array][level] * (counts[level] - 1);
        *(span < 0 ? &hull.low : &hull.high) += (uint64_t)span;
    }
    return hull;
}

static bool holds(interpreter_window window, const interpreter_access *access)
{
    return access->address >= window.low && access->address + access->bytes <= window.high;
}

static cleave_status allow(void *user, const interpreter_access *access, interpreter_window *window)
{
    const gathering *next = user;
    const reduce_batch *batch = &next->batch;
    if (access->kind == INTERPRETER_READ) {
        for (uint32_t i = 0; i < batch->item_count * next->arrays; i++) {
            *window =
                hull_of(&batch->items[i / next->arrays], i % next->arrays, next->number_bytes);
            if (holds(*window, access))
                return CLEAVE_OK;
        }
    } else {
        bool writes = access->kind == INTERPRETER_WRITE;
        window->low = writes ? batch->partial : batch->accumulator;
        window->high = window->low + (writes ? sizeof(reduce_partial) : sizeof(reduce_accumulator));
        if (holds(*window, access))
            return CLEAVE_OK;
    }
    return FAIL(CLEAVE_ERROR_KERNEL, "a reduction reached outside its memory");
}

static cleave_status launch_batch(gathering *next)
{
    uint64_t turns = 0;
    for (uint32_t i = 0; i < next->batch.item_count; i++)
        turns += next->batch.items[i].turns;
    /* The interpreter pays for every thread, idle or not. */
    uint64_t warps = min_u64(max_u64(turns, REDUCE_FEWEST_WARPS), REDUCE_MOST_WARPS);
    uint64_t resident = next->kernel->resident_blocks;
    uint64_t waves = min_u64(divide_up(turns, resident * warps * TURNS_IN_A_WAVE), MOST_WAVES);
    uint64_t blocks = min_u64(divide_up(turns, warps), waves * resident);
    backend_launch launch = {.kernel = next->kernel->handle,
                             .grid = {(uint32_t)max_u64(blocks, 1), 1, 1},
                             .block = {(uint32_t)warps * REDUCE_LANES, 1, 1},
                             .parameters = (unsigned char *)&next->batch,
                             .parameter_bytes = sizeof next->batch,
                             .parameter_offsets = (const uint32_t[]){0},
                             .parameter_count = 1,
                             .guard = {allow, next}};
    return next->launch(next->user, &launch);
}

static cleave_status gather(gathering *next, strided_copy whole)
{
    uint64_t bytes = strided_bytes(&whole);
    if (next->arrays == 1)
        whole.from = whole.to;
    whole = strided_simplify(whole);
    for (uint64_t done = 0; done < bytes;) {
        if (next->batch.item_count == REDUCE_BATCH_ITEMS) {
            TRY(launch_batch(next));
            next->batch.item_count = 0;
        }
        strided_copy part = strided_part(&whole, done, MOST_ITEM_NUMBERS * next->number_bytes);
        next->batch.items[next->batch.item_count++] = item_for(next, &part);
        done += strided_bytes(&part);
    }
    return CLEAVE_OK;
}

static cleave_status clear_accumulator(reducer *self, backend_stream *stream)
{
    const uint64_t zero = 0;
    strided_copy where = {
        .to.start = self->accumulator, .run = sizeof(reduce_accumulator), .count = {1, 1, 1}};
    return self->ops->fill(self->port, stream, &where, &zero, sizeof zero);
}

cleave_status reducer_list_launches(reducer *self, cleave_reduction operation, cleave_number type,
                                    const strided_copy *items, size_t count,
                                    uint64_t partial_address, reduce_launch_fn launch, void *user)
{
    gathering next = {.arrays = operation == CLEAVE_REDUCE_DOT ? 2 : 1,
                      .number_bytes = reduce_number_bytes(type),
                      .batch = {.accumulator = self->accumulator,
                                .is_signed = reduce_is_signed(type),
                                .is_float = reduce_is_float(type)},
                      .launch = launch,
                      .user = user};
    TRY(find_kernel(self, operation, type, &next.kernel));
    for (size_t i = 0; i < count; i++)
        TRY(gather(&next, items[i]));
    next.batch.partial = partial_address;
    return launch_batch(&next);
}

typedef struct on_stream {
    const reducer *self;
    backend_stream *stream;
} on_stream;

static cleave_status launch_on_stream(void *user, const backend_launch *launch)
{
    const on_stream *where = user;
    return where->self->ops->launch(where->self->port, where->stream, launch);
}

cleave_status reducer_enqueue(reducer *self, backend_stream *stream, cleave_reduction operation,
                              cleave_number type, const strided_copy *items, size_t count,
                              uint64_t partial_address)
{
    if (!self->accumulator_is_zero)
        TRY(clear_accumulator(self, stream));
    self->accumulator_is_zero = false;
    TRY(reducer_list_launches(self, operation, type, items, count, partial_address,
                              launch_on_stream, &(on_stream){self, stream}));
    self->accumulator_is_zero = true;
    return CLEAVE_OK;
}
