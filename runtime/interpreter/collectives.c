/* Instructions that the lanes of a warp execute together. The members may come by different paths,
 * even in different calls, so each lane's operands are gathered from wherever it waits. */
#include "base/error.h"
#include "interpreter/decoder.h"

typedef struct exchange {
    lane_mask present;
    lane_mask members[WARP_LANES];
    uint64_t value[WARP_LANES];
    uint32_t selector[WARP_LANES], bounds[WARP_LANES];
    uint32_t result[WARP_LANES];
    bool flag[WARP_LANES];
} exchange;

static bool waits_for_same(const path *p, const op *o)
{
    return p->state == PATH_WAITING && p->at->kind == OP_COLLECTIVE &&
           p->at->combine == o->combine && p->at->mode == o->mode && p->at->type == o->type;
}

static void gather(const warp *w, const path *p, exchange *x)
{
    const row *rows = p->frame->rows;
    const uint64_t *members = row_in(w, rows, p->at->base),
                   *value = row_in(w, rows, p->at->from[0]),
                   *selector = row_in(w, rows, p->at->from[1]),
                   *bounds = row_in(w, rows, p->at->from[2]);
    x->present |= p->lanes;
    FOR_LANES (lane, p->lanes) {
        x->members[lane] = (lane_mask)members[lane];
        x->value[lane] = value[lane];
        x->selector[lane] = (uint32_t)selector[lane];
        x->bounds[lane] = (uint32_t)bounds[lane];
    }
}

static void scatter(const path *p, const exchange *x, lane_mask done)
{
    row *rows = p->frame->rows;
    FOR_LANES (lane, p->lanes & done) {
        rows[p->at->to[0]].lane[lane] = x->result[lane];
        rows[p->at->to[1]].lane[lane] = x->flag[lane];
    }
}

/* Sets `done` to the lanes that have completed a collective of the kind of `o`. */
static cleave_status complete_kind(warp *w, const op *o, lane_mask *done)
{
    exchange x = {0};
    for (const path *p = w->paths; p < w->paths + w->path_count; p++)
        if (waits_for_same(p, o))
            gather(w, p, &x);

    for (lane_mask left = x.present; left;) {
        lane_mask members = x.members[first_lane(left)], group = 0;
        FOR_LANES (lane, left)
            group |= (lane_mask)(x.members[lane] == members) << lane;
        if (group & ~members)
            return FAULT(w, o, first_lane(group & ~members), "is not in its own member mask, %#x",
                         members);
        left &= ~group;
        if (group == (members & w->live)) {
            if (o->combine)
                o->combine(o, &x, group);
            *done |= group;
        }
    }
    for (const path *p = w->paths; p < w->paths + w->path_count; p++)
        scatter(p, &x, *done);
    return CLEAVE_OK;
}

cleave_status collectives_complete(warp *w)
{
    lane_mask done = 0;
    for (const path *p = w->paths; p < w->paths + w->path_count; p++) {
        lane_mask now = 0;
        if (!(p->lanes & done) && waits_for_same(p, p->at))
            TRY(complete_kind(w, p->at, &now));
        done |= now;
    }
    if (done)
        warp_resume(w, done);
    return CLEAVE_OK;
}

static void share(exchange *x, lane_mask group, uint32_t result, bool flag)
{
    FOR_LANES (lane, group) {
        x->result[lane] = result;
        x->flag[lane] = flag;
    }
}

/* Takes the result, `sources` operands and the member mask. */
static void decode_collective(decoder *d, op *o, unsigned sources, ptx_type type)
{
    need_choice(d, "sync");
    o->kind = OP_COLLECTIVE;
    take_result_pair(d, o);
    for (unsigned i = 0; i < sources; i++)
        o->from[i] = take_source(d, 1 + i, type);
    o->base = take_source(d, 1 + sources, PTX_TYPE_B32);
}

enum {
    SHUFFLE_UP,
    SHUFFLE_DOWN,
    SHUFFLE_BUTTERFLY,
    SHUFFLE_INDEX
};

static void shuffle(const op *o, exchange *x, lane_mask group)
{
    FOR_LANES (lane, group) {
        int own = (int)lane, selector = (int)(x->selector[lane] & 31);
        int clamp = (int)(x->bounds[lane] & 31), segment = (int)(x->bounds[lane] >> 8 & 31);
        int limit = (own & segment) | (clamp & ~segment);
        int source = o->mode == SHUFFLE_UP          ? own - selector
                     : o->mode == SHUFFLE_DOWN      ? own + selector
                     : o->mode == SHUFFLE_BUTTERFLY ? own ^ selector
                                                    : (own & segment) | (selector & ~segment);
        x->flag[lane] = o->mode == SHUFFLE_UP ? source >= limit : source <= limit;
        x->result[lane] = (uint32_t)x->value[x->flag[lane] ? source : own];
    }
}

static void decode_shuffle(decoder *d, op *o)
{
    o->mode = need_choice(d, "up down bfly idx");
    o->combine = shuffle;
    decode_collective(d, o, 3, o->type);
}

enum {
    VOTE_ALL,
    VOTE_ANY,
    VOTE_UNIFORM,
    VOTE_BALLOT
};

static void vote(const op *o, exchange *x, lane_mask group)
{
    lane_mask ayes = lanes_where_true(x->value) & group;
    uint32_t result = o->mode == VOTE_ALL       ? ayes == group
                      : o->mode == VOTE_ANY     ? ayes != 0
                      : o->mode == VOTE_UNIFORM ? ayes == group || !ayes
                                                : ayes;
    share(x, group, result, false);
}

static void decode_vote(decoder *d, op *o)
{
    o->mode = need_choice(d, "all any uni ballot");
    o->combine = vote;
    decode_collective(d, o, 1, PTX_TYPE_PRED);
}

static void match(const op *o, exchange *x, lane_mask group)
{
    bool needs_all = o->mode;
    for (lane_mask left = group; left;) {
        lane_mask same = 0;
        FOR_LANES (lane, left)
            if (!low_bits(x->value[lane] ^ x->value[first_lane(left)], o->bits))
                same |= lane_bit(lane);
        share(x, same, needs_all && same != group ? 0 : same, same == group);
        left &= ~same;
    }
}

static void decode_match(decoder *d, op *o)
{
    o->mode = need_choice(d, "any all");
    o->combine = match;
    decode_collective(d, o, 1, o->type);
}

enum {
    REDUCE_ADD,
    REDUCE_MIN,
    REDUCE_MAX,
    REDUCE_AND,
    REDUCE_OR,
    REDUCE_XOR
};

static int64_t reduce_pair(uint32_t mode, int64_t a, int64_t b)
{
    switch (mode) {
    case REDUCE_ADD:
        return a + b;
    case REDUCE_MIN:
        return a < b ? a : b;
    case REDUCE_MAX:
        return a > b ? a : b;
    case REDUCE_AND:
        return a & b;
    case REDUCE_OR:
        return a | b;
    default:
        return a ^ b;
    }
}

static void reduce(const op *o, exchange *x, lane_mask group)
{
    int64_t total = 0;
    FOR_LANES (lane, group) {
        int64_t value = (int64_t)extend(x->value[lane], 32, o->is_signed);
        total = lane == first_lane(group) ? value : reduce_pair(o->mode, total, value);
    }
    share(x, group, (uint32_t)total, false);
}

static void decode_reduce(decoder *d, op *o)
{
    o->mode = need_choice(d, "add min max and or xor");
    o->combine = reduce;
    decode_collective(d, o, 1, o->type);
}

static void elect(const op *o, exchange *x, lane_mask group)
{
    (void)o;
    share(x, group, first_lane(group), false);
    x->flag[first_lane(group)] = true;
}

static void decode_elect(decoder *d, op *o)
{
    o->combine = elect;
    decode_collective(d, o, 0, PTX_TYPE_B32);
}

static cleave_status run_active_mask(warp *w, const op *o, lane_mask active)
{
    fill_lanes(&w->rows[o->to[0]], active, active);
    return CLEAVE_OK;
}

static void decode_active_mask(decoder *d, op *o)
{
    take_operands(d, o, 0, o->type);
    o->run = run_active_mask;
}

const rule collective_rules[] = {
    {PTX_OP_SHFL, TYPE(B32), .decode = decode_shuffle},
    {PTX_OP_VOTE, TYPE(PRED) | TYPE(B32), .decode = decode_vote},
    {PTX_OP_MATCH, TYPE(B32) | TYPE(B64), .decode = decode_match},
    {PTX_OP_REDUX, TYPE(B32) | TYPES_INTEGER_32, .decode = decode_reduce},
    {PTX_OP_ELECT, NO_TYPE, .decode = decode_elect},
    {PTX_OP_ACTIVEMASK, TYPE(B32), .decode = decode_active_mask},
    {0},
};
