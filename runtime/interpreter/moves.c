/* mov, which also packs and unpacks vectors. */
#include "interpreter/decoder.h"

static uint64_t same(LANE_OPERANDS)
{
    return a;
}

/* In these three, `bits` is the width of an element. */
static cleave_status run_pack(warp *w, const op *o, lane_mask active)
{
    FOR_LANES (lane, active) {
        uint64_t packed = 0;
        for (unsigned i = 0; i < o->count; i++)
            packed |= low_bits(row_of(w, o->from[i])[lane], o->bits) << i * o->bits;
        w->rows[o->to[0]].lane[lane] = packed;
    }
    return CLEAVE_OK;
}

static cleave_status run_unpack(warp *w, const op *o, lane_mask active)
{
    FOR_LANES (lane, active) {
        uint64_t packed = row_of(w, o->from[0])[lane];
        for (unsigned i = 0; i < o->count; i++)
            w->rows[o->to[i]].lane[lane] = packed >> i * o->bits;
    }
    return CLEAVE_OK;
}

static cleave_status run_move_elements(warp *w, const op *o, lane_mask active)
{
    FOR_LANES (lane, active) {
        uint64_t values[OP_ROWS];
        for (unsigned i = 0; i < o->count; i++)
            values[i] = row_of(w, o->from[i])[lane];
        for (unsigned i = 0; i < o->count; i++)
            w->rows[o->to[i]].lane[lane] = values[i];
    }
    return CLEAVE_OK;
}

static void take_results(decoder *d, op *o)
{
    const ptx_operand *elements = take_elements(d, 0, o->count);
    for (unsigned i = 0; i < o->count; i++)
        o->to[i] = result_row(d, &elements[i]);
}

static void take_sources(decoder *d, op *o, ptx_type type)
{
    const ptx_operand *elements = take_elements(d, 1, o->count);
    for (unsigned i = 0; i < o->count; i++)
        o->from[i] = source_row(d, &elements[i], type);
}

static bool is_vector(const ptx_operand *operand)
{
    return operand->kind == PTX_OPERAND_VECTOR;
}

static void decode_wide_move(decoder *d, op *o)
{
    const ptx_operand *to = take_operand(d, 0), *from = take_operand(d, 1);
    o->run = run_move_elements;
    o->count = 2;
    if (is_vector(to))
        take_results(d, o);
    else
        wide_register_rows(d, to, o->to);
    if (is_vector(from))
        take_sources(d, o, PTX_TYPE_B64);
    else
        wide_register_rows(d, from, o->from);
}

static void decode_move(decoder *d, op *o)
{
    const ptx_operand *to = take_operand(d, 0), *from = take_operand(d, 1);
    o->count = (uint8_t)take_vector_width(d);
    if (o->count > 1 || is_vector(to) == is_vector(from)) {
        take_results(d, o);
        take_sources(d, o, o->type);
        o->run = o->count > 1 ? run_move_elements : run_lanes;
        return;
    }
    uint32_t count = (is_vector(to) ? to : from)->count;
    if (count != 1 && count != 2 && count != 4) {
        decoder_refuse(d, "a vector of %u elements in", count);
        return;
    }
    o->count = (uint8_t)count;
    o->bits /= o->count;
    if (is_vector(to)) {
        take_results(d, o);
        o->from[0] = source_row(d, from, o->type);
        o->run = run_unpack;
    } else {
        o->to[0] = result_row(d, to);
        take_sources(d, o, o->bits == 32 ? PTX_TYPE_B32 : PTX_TYPE_B16);
        o->run = run_pack;
    }
}

const rule move_rules[] = {
    {PTX_OP_MOV, TYPES_SCALAR | TYPE(PRED), 0, same, decode_move},
    {PTX_OP_MOV, TYPE(B128), .decode = decode_wide_move},
    {0},
};
