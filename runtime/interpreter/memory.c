/* Loads, stores and conversions of addresses. */
#include "base/error.h"
#include "base/numbers.h"
#include "interpreter/decoder.h"
#include "interpreter/host_atomics.h"

static inline uint64_t load_element(const uint8_t *from, unsigned bits, bool is_signed)
{
    uint64_t value = 0;
    memcpy(&value, from, bits / 8);
    return is_signed ? extend(value, bits, true) : value;
}

/* Inlined for each width, which turns the copies into single moves. */
static inline __attribute__((always_inline)) void
load_elements(warp *w, const op *o, lane_mask active, uint8_t *const *host, unsigned bits)
{
    for (unsigned i = 0; i < o->count; i++) {
        uint64_t *restrict to = w->rows[o->to[i]].lane;
        unsigned offset = i * bits / 8;
        if (active == ALL_LANES && !o->is_signed) {
#pragma GCC unroll 4
            for (unsigned lane = 0; lane < WARP_LANES; lane++)
                to[lane] = load_element(host[lane] + offset, bits, false);
        } else {
            FOR_LANES (lane, active)
                to[lane] = load_element(host[lane] + offset, bits, o->is_signed);
        }
    }
}

static inline __attribute__((always_inline)) void
store_elements(const warp *w, const op *o, lane_mask active, uint8_t *const *host, unsigned bits)
{
    for (unsigned i = 0; i < o->count; i++) {
        const uint64_t *from = row_of(w, o->from[i]);
        FOR_LANES (lane, active)
            memcpy(host[lane] + i * bits / 8, &from[lane], bits / 8);
    }
}

static cleave_status run_load(warp *w, const op *o, lane_mask active)
{
    uint8_t *host[WARP_LANES];
    TRY(locate_lanes(w, o, active, INTERPRETER_READ, host));
    if (o->bits == 32)
        load_elements(w, o, active, host, 32);
    else if (o->bits == 64)
        load_elements(w, o, active, host, 64);
    else if (o->bits == 16)
        load_elements(w, o, active, host, 16);
    else
        load_elements(w, o, active, host, 8);
    return CLEAVE_OK;
}

static cleave_status run_store(warp *w, const op *o, lane_mask active)
{
    uint8_t *host[WARP_LANES];
    TRY(locate_lanes(w, o, active, INTERPRETER_WRITE, host));
    if (o->bits == 32)
        store_elements(w, o, active, host, 32);
    else if (o->bits == 64)
        store_elements(w, o, active, host, 64);
    else if (o->bits == 16)
        store_elements(w, o, active, host, 16);
    else
        store_elements(w, o, active, host, 8);
    return CLEAVE_OK;
}

/* For an address that is the same in every lane, such as a parameter's. */
static cleave_status run_load_once(warp *w, const op *o, lane_mask active)
{
    lane_mask first = active & -active;
    TRY(run_load(w, o, first));
    for (unsigned i = 0; i < o->count; i++)
        fill_lanes(&w->rows[o->to[i]], active, w->rows[o->to[i]].lane[first_lane(first)]);
    return CLEAVE_OK;
}

/* Volatile and atomic accesses may meet those of launches on other host threads. */
static cleave_status run_ordered_load(warp *w, const op *o, lane_mask active)
{
    uint8_t *host[WARP_LANES];
    TRY(locate_lanes(w, o, active, INTERPRETER_READ, host));
    w->time += POLL_TIME;
    FOR_LANES (lane, active)
        for (unsigned i = 0; i < o->count; i++)
            w->rows[o->to[i]].lane[lane] = extend(
                host_atomic_load(host[lane] + i * o->bits / 8, o->bits), o->bits, o->is_signed);
    return CLEAVE_OK;
}

static cleave_status run_ordered_store(warp *w, const op *o, lane_mask active)
{
    uint8_t *host[WARP_LANES];
    TRY(locate_lanes(w, o, active, INTERPRETER_WRITE, host));
    FOR_LANES (lane, active)
        for (unsigned i = 0; i < o->count; i++)
            host_atomic_store(host[lane] + i * o->bits / 8, o->bits, row_of(w, o->from[i])[lane]);
    return CLEAVE_OK;
}

void take_cache_hints(decoder *d)
{
    take_choice(d, "ca cg cs lu cv wb wt");
    take_choice(d, "L1::evict_normal L1::evict_unchanged L1::evict_first L1::evict_last "
                   "L1::no_allocate");
    take_choice(d, "L2::evict_normal L2::evict_first L2::evict_last");
    take_choice(d, "L2::64B L2::128B L2::256B");
    if (take_modifier(d, "L2::cache_hint"))
        take_source(d, d->instruction->operand_count - 1U, PTX_TYPE_B64);
}

/* Takes all but the operands, and returns whether the access is ordered. */
static bool take_access(decoder *d, op *o)
{
    take_cache_hints(d);
    take_modifier(d, "weak");
    take_modifier(d, "mmio");
    take_choice(d, "cta gpu sys");
    o->count = (uint8_t)take_vector_width(d);
    if (o->count * o->bits > 256)
        decoder_refuse(d, "the vector width of");
    return take_choice(d, "volatile relaxed acquire release") >= 0;
}

/* A .b128 moves as its two halves. */
static void split_wide_access(decoder *d, op *o, row_index *rows, const ptx_operand *operand)
{
    if (o->count != 1)
        decoder_refuse(d, "the vector width of");
    wide_register_rows(d, operand, rows);
    o->count = 2;
    o->bits = 64;
}

static void decode_load(decoder *d, op *o)
{
    bool ordered = take_access(d, o);
    take_modifier(d, "nc");
    take_address(d, o, 1, take_space(d));
    const ptx_operand *elements = take_elements(d, 0, o->count);
    if (o->type == PTX_TYPE_B128)
        split_wide_access(d, o, o->to, elements);
    else
        for (unsigned i = 0; i < o->count; i++)
            o->to[i] = result_row(d, &elements[i]);
    bool is_uniform = o->base < 0 && o->space != PTX_SPACE_LOCAL && o->space != PTX_SPACE_GENERIC;
    o->run = ordered ? run_ordered_load : is_uniform ? run_load_once : run_load;
}

static void decode_store(decoder *d, op *o)
{
    bool ordered = take_access(d, o);
    take_address(d, o, 0, take_space(d));
    if (o->space == PTX_SPACE_CONST)
        decoder_refuse(d, "the state space of");
    const ptx_operand *elements = take_elements(d, 1, o->count);
    if (o->type == PTX_TYPE_B128)
        split_wide_access(d, o, o->from, elements);
    else
        for (unsigned i = 0; i < o->count; i++)
            o->from[i] = source_row(d, &elements[i], o->type);
    o->run = ordered ? run_ordered_store : run_store;
}

static void decode_prefetch(decoder *d, op *o)
{
    need_choice(d, "L1 L2 L2::evict_last L2::evict_normal");
    take_address(d, o, 0, take_space(d));
    o->run = NULL;
}

/* There is no cache for a policy to steer, so its value is of no consequence. */
static void decode_policy(decoder *d, op *o)
{
    need_choice(d, "fractional");
    need_choice(d, "L2::evict_last L2::evict_normal L2::evict_first L2::evict_unchanged");
    take_modifier(d, "L2::evict_first");
    take_modifier(d, "L2::evict_unchanged");
    take_operands(d, o, d->instruction->operand_count > 1, PTX_TYPE_F32);
    o->run = NULL;
}

static uint64_t move_address(LANE_OPERANDS)
{
    return (a & b) | c;
}

static ptx_space take_address_space(decoder *d)
{
    ptx_space space = take_space(d);
    if (space == PTX_SPACE_GENERIC || space == PTX_SPACE_SHARED_CLUSTER || space > PTX_SPACE_PARAM)
        decoder_refuse(d, "the state space of");
    return space;
}

static void decode_convert_address(decoder *d, op *o)
{
    uint64_t start = generic_start(take_address_space(d));
    o->from[1] = constant_row(d, start ? GENERIC_OFFSET : UINT64_MAX);
    o->from[2] = constant_row(d, take_modifier(d, "to") ? 0 : start);
}

static cleave_status run_is_in_space(warp *w, const op *o, lane_mask active)
{
    const interpreter_module *module = w->machine->kernel->module;
    FOR_LANES (lane, active) {
        uint64_t address = row_of(w, o->from[0])[lane];
        ptx_space space = space_of_generic(address);
        if (address - address_of(module->storage) < module->constant_bytes)
            space = PTX_SPACE_CONST;
        /* On a GPU the window of parameters lies inside that of global memory. */
        bool is_global = space == PTX_SPACE_GLOBAL || space == PTX_SPACE_PARAM;
        w->rows[o->to[0]].lane[lane] = o->space == PTX_SPACE_GLOBAL ? is_global : space == o->space;
    }
    return CLEAVE_OK;
}

static void decode_is_in_space(decoder *d, op *o)
{
    o->space = take_address_space(d);
    take_operands(d, o, 1, PTX_TYPE_U64);
    o->run = run_is_in_space;
}

#define TYPES_IN_MEMORY (TYPES_SCALAR | TYPES_BYTE | TYPE(B128))

const rule memory_rules[] = {
    {PTX_OP_LD, TYPES_IN_MEMORY, .decode = decode_load},
    {PTX_OP_LDU, TYPES_IN_MEMORY, .decode = decode_load},
    {PTX_OP_ST, TYPES_IN_MEMORY, .decode = decode_store},
    {PTX_OP_PREFETCH, NO_TYPE, .decode = decode_prefetch},
    {PTX_OP_PREFETCHU, NO_TYPE, .decode = decode_prefetch},
    {PTX_OP_CREATEPOLICY, TYPE(B64), .decode = decode_policy},
    {PTX_OP_CVTA, TYPE(U64), 1, move_address, decode_convert_address},
    {PTX_OP_ISSPACEP, NO_TYPE, .decode = decode_is_in_space},
    {0},
};
