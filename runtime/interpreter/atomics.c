/* atom and red. Each lane function maps the old value `a` and the operands to the new value. */
#include "base/error.h"
#include "interpreter/arithmetic.h"
#include "interpreter/host_atomics.h"

#include <math.h>

static cleave_status run_atomic(warp *w, const op *o, lane_mask active)
{
    uint8_t *host[WARP_LANES];
    TRY(locate_lanes(w, o, active, INTERPRETER_ATOMIC, host));
    w->time += o->polls ? POLL_TIME : 0;
    const view *shared = &w->machine->shared;
    const uint64_t *compared = row_of(w, o->from[OP_ROWS - 1]);
    FOR_LANES (lane, active) {
        bool is_shared = (uintptr_t)host[lane] - shared->shift - shared->low < shared->bytes;
        for (unsigned i = 0; i < o->count; i++) {
            uint8_t *at = host[lane] + i * o->bits / 8;
            uint64_t operand = row_of(w, o->from[i])[lane], old, updated;
            do {
                old = host_atomic_load(at, o->bits);
                updated = o->compute(o, old, operand, compared[lane], is_shared);
            } while (!host_atomic_replace(at, o->bits, old, updated));
            w->rows[o->to[i]].lane[lane] = old;
        }
    }
    return CLEAVE_OK;
}

static uint64_t exchange(LANE_OPERANDS)
{
    return b;
}

static uint64_t compare_and_swap(LANE_OPERANDS)
{
    return a == low_bits(c, o->bits) ? b : a;
}

static uint64_t increment(LANE_OPERANDS)
{
    return a >= (uint32_t)b ? 0 : a + 1;
}

static uint64_t decrement(LANE_OPERANDS)
{
    return a == 0 || a > (uint32_t)b ? b : a - 1;
}

/* The adder beside global memory flushes subnormal floats; `d` says that this is shared memory. */
static uint64_t add_single(LANE_OPERANDS)
{
    op adder = {.type = PTX_TYPE_F32, .ftz = !d};
    return float_add(&adder, a, b, 0, 0);
}

/* That adder also passes a NaN on as it is, and prefers the operand's to the one in memory. */
static uint64_t add_double(LANE_OPERANDS)
{
    if (d)
        return float_add(o, b, a, 0, 0);
    return isnan(as_f64(b)) ? b : isnan(as_f64(a)) ? a : float_add(o, a, b, 0, 0);
}

static lane_function *take_operation(decoder *d, const op *o)
{
    static lane_function *const on_bits[] = {bits_and, bits_or, bits_xor, exchange,
                                             compare_and_swap};
    static lane_function *const on_integers[] = {integer_add, integer_min, integer_max, increment,
                                                 decrement};
    static lane_function *const on_halves[] = {float_add, float_min, float_max};
    if (type_in(o->type, TYPES_B))
        return on_bits[need_choice(d, "and or xor exch cas")];
    if (type_in(o->type, TYPES_INTEGER))
        return on_integers[need_choice(d, o->type == PTX_TYPE_U32 ? "add min max inc dec"
                                                                  : "add min max")];
    if (type_in(o->type, TYPES_HALF)) {
        need_choice(d, "noftz");
        return on_halves[need_choice(d, "add min max")];
    }
    need_choice(d, "add");
    return o->type == PTX_TYPE_F32 ? add_single : add_double;
}

static void decode_atomic(decoder *d, op *o)
{
    take_choice(d, "relaxed acquire release acq_rel");
    take_choice(d, "cta gpu sys");
    take_cache_hints(d);
    o->run = run_atomic;
    o->compute = take_operation(d, o);
    o->count = (uint8_t)take_vector_width(d);
    if (o->count * o->bits > 128 || (o->count > 1 && !ptx_type_is_float(o->type)))
        decoder_refuse(d, "the vector width of");

    unsigned next = 0;
    o->polls = d->instruction->opcode == PTX_OP_ATOM;
    if (o->polls) {
        const ptx_operand *results = take_elements(d, next++, o->count);
        for (unsigned i = 0; i < o->count; i++)
            o->to[i] = result_row(d, &results[i]);
    }
    take_address(d, o, next++, take_space(d));
    if (o->space != PTX_SPACE_GENERIC && o->space != PTX_SPACE_GLOBAL &&
        o->space != PTX_SPACE_SHARED)
        decoder_refuse(d, "the state space of");
    if (o->compute == compare_and_swap)
        o->from[OP_ROWS - 1] = take_source(d, next++, o->type);
    const ptx_operand *operands = take_elements(d, next, o->count);
    for (unsigned i = 0; i < o->count; i++)
        o->from[i] = source_row(d, &operands[i], o->type);
}

#define TYPES_ATOMIC (TYPES_B | TYPES_INTEGER_32 | TYPES_INTEGER_64 | TYPES_FLOAT | TYPES_HALF)

const rule atomic_rules[] = {
    {PTX_OP_ATOM, TYPES_ATOMIC, .decode = decode_atomic},
    {PTX_OP_RED, TYPES_ATOMIC, .decode = decode_atomic},
    {0},
};
