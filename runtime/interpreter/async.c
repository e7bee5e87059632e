/* Asynchronous copies, and the barrier objects in shared memory that track them. A copy happens at
 * once, which is one of the times that a GPU may choose. */
#include "base/error.h"
#include "interpreter/decoder.h"

/* The contents of an mbarrier are opaque to the kernel. */
typedef struct barrier_object {
    __extension__ uint64_t phase : 1, members : 20, awaited : 20, bytes_in_flight : 23;
} barrier_object;

#define COUNT_MASK ((1U << 20) - 1)
#define BYTES_MASK ((1U << 23) - 1)

typedef enum barrier_action {
    ACTION_INIT,
    ACTION_ARRIVE,
    ACTION_ARRIVE_AND_DROP,
    ACTION_EXPECT_BYTES,
    ACTION_COMPLETE_BYTES,
    ACTION_TEST,
    ACTION_TRY,
    ACTION_INVALIDATE,
} barrier_action;

static cleave_status update_barrier(warp *w, const op *o, unsigned lane, memory_access at,
                                    barrier_action action, uint32_t count, uint32_t bytes,
                                    uint64_t *result)
{
    if (at.space == PTX_SPACE_GENERIC && space_of_generic(at.address) != PTX_SPACE_SHARED)
        return FAULT(w, o, lane, "used a barrier object outside shared memory");
    uint8_t *host;
    TRY(locate_access(w, o, lane, at, NULL, &host));
    barrier_object b;
    memcpy(&b, host, sizeof b);
    *result = b.phase;
    if (action == ACTION_TEST || action == ACTION_TRY) {
        *result = b.phase != (count & 1);
        return CLEAVE_OK;
    }
    if (action == ACTION_INIT) {
        b = (barrier_object){.members = count & COUNT_MASK, .awaited = count & COUNT_MASK};
    } else {
        if (count > b.awaited)
            return FAULT(w, o, lane, "arrived at a barrier object that awaits no more threads");
        b.bytes_in_flight =
            (b.bytes_in_flight + (action == ACTION_COMPLETE_BYTES ? -bytes : bytes)) & BYTES_MASK;
        b.members = (b.members - (action == ACTION_ARRIVE_AND_DROP ? count : 0)) & COUNT_MASK;
        b.awaited = (b.awaited - count) & COUNT_MASK;
        if (!b.awaited && !b.bytes_in_flight)
            b = (barrier_object){.phase = !b.phase, .members = b.members, .awaited = b.members};
    }
    memcpy(host, &b, sizeof b);
    return CLEAVE_OK;
}

static memory_access barrier_at(ptx_space space, uint64_t address)
{
    return (memory_access){space, address, sizeof(barrier_object), INTERPRETER_ATOMIC};
}

enum {
    BARRIER_COUNT_OPERAND, /* or the phase that is tested */
    BARRIER_BYTES_OPERAND
};

static cleave_status run_barrier_action(warp *w, const op *o, lane_mask active)
{
    w->time += o->polls ? POLL_TIME : 0;
    FOR_LANES (lane, active)
        TRY(update_barrier(w, o, lane, barrier_at(o->space, row_of(w, o->base)[lane] + o->offset),
                           (barrier_action)o->mode,
                           (uint32_t)row_of(w, o->from[BARRIER_COUNT_OPERAND])[lane],
                           (uint32_t)row_of(w, o->from[BARRIER_BYTES_OPERAND])[lane],
                           &w->rows[o->to[0]].lane[lane]));
    return CLEAVE_OK;
}

static void take_barrier_address(decoder *d, op *o, unsigned position)
{
    take_address(d, o, position, take_space(d));
    if (o->space != PTX_SPACE_SHARED && o->space != PTX_SPACE_GENERIC)
        decoder_refuse(d, "the state space of");
    o->from[BARRIER_COUNT_OPERAND] = o->from[BARRIER_BYTES_OPERAND] = ROW_ZERO;
    o->run = run_barrier_action;
}

static void decode_barrier_action(decoder *d, op *o)
{
    take_choice(d, "relaxed acquire release");
    take_modifier(d, "cta");
    o->mode =
        need_choice(d, "init arrive arrive_drop expect_tx complete_tx test_wait try_wait inval");
    bool arrives = o->mode == ACTION_ARRIVE || o->mode == ACTION_ARRIVE_AND_DROP;
    o->polls = o->mode == ACTION_TEST || o->mode == ACTION_TRY;
    unsigned next = 0;
    if (arrives || o->polls)
        o->to[0] = result_row(d, take_operand(d, next++));
    take_barrier_address(d, o, next++);
    if (o->mode == ACTION_INVALIDATE) {
        o->run = NULL;
        return;
    }
    if (arrives)
        o->from[BARRIER_COUNT_OPERAND] = constant_row(d, 1);
    /* The state that an arrival returns is the phase's parity. */
    take_modifier(d, o->polls ? "parity" : "noComplete");
    bool counts_bytes = o->mode == ACTION_COMPLETE_BYTES || take_modifier(d, "expect_tx");
    if (!arrives || next < d->instruction->operand_count)
        o->from[counts_bytes ? BARRIER_BYTES_OPERAND : BARRIER_COUNT_OPERAND] =
            take_source(d, next++, PTX_TYPE_U32);
    if (o->mode == ACTION_TRY && next < d->instruction->operand_count)
        take_source(d, next, PTX_TYPE_U32);
}

/* An address takes two rows: its base, then its offset. */
enum {
    COPY_TARGET = 0,
    COPY_SOURCE = 2,
    COPY_BARRIER = 4,
    COPY_LENGTH = 6,
    BULK_STEP_BYTES = 16,
};

static uint64_t address_in(const warp *w, const op *o, unsigned which, unsigned lane)
{
    return row_of(w, o->from[which])[lane] + row_of(w, o->from[which + 1])[lane];
}

static void take_copy_address(decoder *d, op *o, unsigned which, unsigned position, ptx_space space)
{
    op found = {0};
    take_address(d, &found, position, space);
    o->from[which] = found.base;
    o->from[which + 1] = constant_row(d, found.offset);
}

/* `space` is the target's, and the source is in the other of global and shared memory. */
static cleave_status copy_in_steps(warp *w, const op *o, unsigned lane, uint32_t length,
                                   uint32_t step)
{
    ptx_space source_space = o->space == PTX_SPACE_SHARED ? PTX_SPACE_GLOBAL : PTX_SPACE_SHARED;
    memory_access read = {source_space, address_in(w, o, COPY_SOURCE, lane), step,
                          INTERPRETER_READ};
    memory_access write = {o->space, address_in(w, o, COPY_TARGET, lane), step, INTERPRETER_WRITE};
    for (uint32_t left = length / step; left; left--, read.address += step, write.address += step) {
        uint8_t *from, *to;
        TRY(locate_access(w, o, lane, read, NULL, &from));
        TRY(locate_access(w, o, lane, write, NULL, &to));
        memmove(to, from, step);
    }
    return CLEAVE_OK;
}

/* Bytes past the length are not read, and may not exist. The target gets zeros for them. */
static cleave_status run_small_copy(warp *w, const op *o, lane_mask active)
{
    uint32_t bytes = o->bits / 8U;
    FOR_LANES (lane, active) {
        uint32_t length = (uint32_t)row_of(w, o->from[COPY_LENGTH])[lane];
        if (o->source_type == PTX_TYPE_PRED)
            length = length & 1 ? 0 : bytes;
        if (length > bytes)
            return FAULT(w, o, lane, "copied %u bytes into %u", length, bytes);
        memory_access whole = {o->space, address_in(w, o, COPY_TARGET, lane), bytes,
                               INTERPRETER_WRITE};
        uint8_t *target;
        TRY(locate_access(w, o, lane, whole, NULL, &target));
        memset(target, 0, bytes);
        TRY(copy_in_steps(w, o, lane, length, length == bytes ? bytes : 1));
    }
    return CLEAVE_OK;
}

static cleave_status run_bulk_copy(warp *w, const op *o, lane_mask active)
{
    FOR_LANES (lane, active) {
        uint32_t length = (uint32_t)row_of(w, o->from[COPY_LENGTH])[lane];
        if (length % BULK_STEP_BYTES)
            return FAULT(w, o, lane, "copied %u bytes in bulk, which is no multiple of %d", length,
                         BULK_STEP_BYTES);
        TRY(copy_in_steps(w, o, lane, length, BULK_STEP_BYTES));
        uint64_t phase;
        if (o->space == PTX_SPACE_SHARED)
            TRY(update_barrier(w, o, lane,
                               barrier_at(o->space, address_in(w, o, COPY_BARRIER, lane)),
                               ACTION_COMPLETE_BYTES, 0, length, &phase));
    }
    return CLEAVE_OK;
}

static void take_copy_ends(decoder *d, op *o)
{
    take_cache_hints(d);
    /* A launch without clusters has clusters of one block. */
    o->space = take_space(d) == PTX_SPACE_SHARED_CLUSTER ? PTX_SPACE_SHARED : take_space(d);
    ptx_space source_space = d->instruction->source_space;
    d->took_source_space = true;
    if (!(o->space == PTX_SPACE_SHARED && source_space == PTX_SPACE_GLOBAL) &&
        !(o->space == PTX_SPACE_GLOBAL && source_space == PTX_SPACE_SHARED))
        decoder_refuse(d, "the state space of");
    take_copy_address(d, o, COPY_TARGET, 0, o->space);
    take_copy_address(d, o, COPY_SOURCE, 1, source_space);
}

static void decode_small_copy(decoder *d, op *o)
{
    need_choice(d, "ca cg");
    take_copy_ends(d, o);
    const ptx_operand *size = take_operand(d, 2), *length = size;
    if (size->kind != PTX_OPERAND_INTEGER ||
        (size->value != 4 && size->value != 8 && size->value != 16))
        decoder_refuse(d, "that size in");
    if (d->instruction->operand_count > 3 && !(d->taken_operands >> 3 & 1))
        length = take_operand(d, 3);
    bool is_predicate = length->kind == PTX_OPERAND_REGISTER &&
                        d->code->source->register_types[length->index] == PTX_TYPE_PRED;
    o->source_type = is_predicate ? PTX_TYPE_PRED : PTX_TYPE_U32;
    o->from[COPY_LENGTH] = source_row(d, length, o->source_type);
    o->bits = (uint8_t)(8 * size->value);
    o->run = run_small_copy;
}

static void decode_bulk_copy(decoder *d, op *o)
{
    take_copy_ends(d, o);
    o->from[COPY_LENGTH] = take_source(d, 2, PTX_TYPE_U32);
    need_choice(d, o->space == PTX_SPACE_SHARED ? "mbarrier::complete_tx::bytes" : "bulk_group");
    if (o->space == PTX_SPACE_SHARED)
        take_copy_address(d, o, COPY_BARRIER, 3, PTX_SPACE_SHARED);
    o->run = run_bulk_copy;
}

static void decode_copy(decoder *d, op *o)
{
    need_choice(d, "async");
    bool is_bulk = take_modifier(d, "bulk");
    if (take_choice(d, "commit_group wait_all wait_group") >= 0) {
        take_modifier(d, "read");
        if (d->instruction->operand_count)
            take_source(d, 0, PTX_TYPE_U32);
        o->run = NULL;
    } else {
        (is_bulk ? decode_bulk_copy : decode_small_copy)(d, o);
    }
}

/* Unless told .noinc, it adds to the count the arrival that it then makes. */
static void decode_arrival_after_copies(decoder *d, op *o)
{
    need_choice(d, "async");
    need_choice(d, "mbarrier");
    need_choice(d, "arrive");
    take_barrier_address(d, o, 0);
    o->mode = ACTION_ARRIVE;
    o->from[BARRIER_COUNT_OPERAND] = constant_row(d, take_modifier(d, "noinc"));
}

const rule async_rules[] = {
    {PTX_OP_CP, NO_TYPE, .decode = decode_copy},
    {PTX_OP_CP, TYPE(B64), .decode = decode_arrival_after_copies},
    {PTX_OP_MBARRIER, TYPE(B64), .decode = decode_barrier_action},
    {0},
};
