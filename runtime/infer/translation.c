/* Pairs each thread of a piece with the same thread of its model, with equal data and turns of
 * loops. If all such pairs take the same ways, and their addresses lie one distance apart, the
 * footprints do too. */
#include "infer/translation.h"

#include "infer/summary.h"

enum {
    MOST_STEPS_FOR_AN_ACCESS = 1000
};

typedef struct pairing {
    const infer_launch *launch;
    block_range model;
    const block_range *piece;
    int steps_left;
} pairing;

/* A value's range in the model, and what it gains in the piece. */
typedef struct motion {
    interval range;
    wide gain;
} motion;

typedef enum agreement {
    BOTH_FALSE,
    MAY_DIFFER,
    ALIKE, /* within each pair, though not from one pair to the next */
    BOTH_TRUE,
} agreement;

static bool sum_motion(pairing *pair, const sum *value, motion *found);

static interval range_in_piece(motion value)
{
    return (interval){value.range.low + value.gain, value.range.high + value.gain};
}

static agreement atom_agreement(pairing *pair, const sum *atom)
{
    motion value;
    if (!sum_motion(pair, atom, &value))
        return MAY_DIFFER;
    const interval both = interval_hull(value.range, range_in_piece(value));
    if (both.low >= 0)
        return BOTH_TRUE;
    /* A projection may not rule out a test of data, and then keeps what lies behind it. */
    if (both.high < 0)
        return atom->from.is_data ? ALIKE : BOTH_FALSE;
    return value.gain ? MAY_DIFFER : ALIKE;
}

static agreement formula_agreement(pairing *pair, const formula *test)
{
    if (test->kind == FORMULA_ATOM)
        return atom_agreement(pair, test->atom);
    if (test->kind != FORMULA_AND && test->kind != FORMULA_OR)
        return test == &ALWAYS ? BOTH_TRUE : test == &NEVER ? BOTH_FALSE : ALIKE;
    const agreement decisive = test->kind == FORMULA_AND ? BOTH_FALSE : BOTH_TRUE;
    const agreement left = formula_agreement(pair, test->left);
    const agreement right = left == decisive ? left : formula_agreement(pair, test->right);
    if (right == decisive || right == left)
        return right;
    return left == MAY_DIFFER || right == MAY_DIFFER ? MAY_DIFFER : ALIKE;
}

static motion index_motion(const pairing *pair, uint32_t index)
{
    if (index >= 3)
        return (motion){{0, (wide)pair->launch->block[index - 3] - 1}, 0};
    const wide first = pair->model.first[index];
    return (motion){{first, first + pair->model.count[index] - 1},
                    pair->piece->first[index] - first};
}

static bool quotient_motion(pairing *pair, const symbol *name, motion *found)
{
    motion left;
    if (!sum_motion(pair, name->left, &left))
        return false;
    const interval there = interval_floor(range_in_piece(left), name->divisor);
    found->range = interval_floor(left.range, name->divisor);
    found->gain = there.low - found->range.low;
    return wide_modulo(left.gain, name->divisor) == 0 ||
           (interval_is_point(found->range) && interval_is_point(there));
}

static bool product_motion(pairing *pair, const symbol *name, motion *found)
{
    motion left, right;
    found->gain = 0;
    return sum_motion(pair, name->left, &left) && sum_motion(pair, name->right, &right) &&
           !left.gain && !right.gain && interval_multiply(left.range, right.range, &found->range);
}

static bool choice_motion(pairing *pair, const symbol *name, motion *found)
{
    bool has_option = false;
    for (const option *each = name->options; each < name->options + name->option_count; each++) {
        const agreement when = formula_agreement(pair, each->when);
        if (when == BOTH_FALSE)
            continue;
        motion value;
        if (when == MAY_DIFFER || !sum_motion(pair, each->value, &value) ||
            (has_option && value.gain != found->gain))
            return false;
        *found = (motion){has_option ? interval_hull(found->range, value.range) : value.range,
                          value.gain};
        has_option = true;
    }
    return has_option;
}

static bool symbol_motion(pairing *pair, const symbol *name, motion *found)
{
    if (name->kind == SYMBOL_FREE) {
        *found = name->id < INDEX_SYMBOLS ? index_motion(pair, name->id) : (motion){name->range, 0};
        return true;
    }
    const bool is_steady = name->kind == SYMBOL_QUOTIENT  ? quotient_motion(pair, name, found)
                           : name->kind == SYMBOL_PRODUCT ? product_motion(pair, name, found)
                                                          : choice_motion(pair, name, found);
    if (!is_steady)
        return false;
    /* A projection holds a symbol to its own range, which must cut nothing off the model alone. */
    if (found->gain)
        return interval_holds(name->range, found->range);
    found->range = interval_meet(found->range, name->range);
    return found->range.low <= found->range.high;
}

static bool sum_motion(pairing *pair, const sum *value, motion *found)
{
    *found = (motion){{value->constant, value->constant}, 0};
    for (const term *part = value->terms; part < value->terms + value->count; part++) {
        motion inner;
        wide gain = 0;
        if (--pair->steps_left < 0 || !symbol_motion(pair, part->symbol, &inner) ||
            !interval_add(&found->range, part->factor, inner.range) ||
            !wide_multiply(part->factor, inner.gain, &gain))
            return false;
        found->gain += gain;
    }
    return true;
}

static agreement path_agreement(pairing *pair, const path *known)
{
    agreement all = BOTH_TRUE;
    for (; known && all != BOTH_FALSE; known = known->parent) {
        const agreement fact = formula_agreement(pair, known->fact);
        all = fact < all ? fact : all;
    }
    return all;
}

/* Footprints end where the array does, so the model's would lack what lies beyond. */
static bool stays_inside(const array_access *each, interval offsets, uint64_t array_bytes)
{
    for (size_t i = 0; i < each->shifts.count; i++)
        if (offsets.low + each->shifts.items[i] < 0 ||
            offsets.high + each->shifts.items[i] + each->touch.bytes > (wide)array_bytes)
            return false;
    return true;
}

block_range translation_model(const infer_launch *launch, const block_range *blocks)
{
    block_range model = *blocks;
    for (int axis = 0; axis < 3; axis++)
        model.first[axis] = (launch->grid[axis] - blocks->count[axis]) / 2;
    return model;
}

bool translation_find(const infer_summary *summary, const infer_launch *launch, uint32_t array,
                      const block_range *blocks, int64_t *bytes)
{
    const uint64_t array_bytes = launch->arrays[array].bytes;
    pairing pair = {.launch = launch, .model = translation_model(launch, blocks), .piece = blocks};
    bool has_access = false;
    *bytes = 0;
    for (size_t i = 0; i < summary->accesses.count; i++) {
        const array_access *each = &summary->accesses.items[i];
        pair.steps_left = MOST_STEPS_FOR_AN_ACCESS;
        const agreement way =
            each->array == array ? path_agreement(&pair, each->known) : BOTH_FALSE;
        if (way == BOTH_FALSE)
            continue;
        motion offset = {0};
        if (way == MAY_DIFFER || (each->offset && !sum_motion(&pair, each->offset, &offset)))
            return false;
        if ((has_access && offset.gain != *bytes) || wide_abs(offset.gain) > (wide)array_bytes ||
            (offset.gain && !stays_inside(each, offset.range, array_bytes)))
            return false;
        *bytes = (int64_t)offset.gain;
        has_access = true;
    }
    return true;
}

static bool move_region(arena *memory, region *set, int64_t bytes, uint64_t array_bytes)
{
    const span hull = region_hull(*set);
    if (!region_is_empty(*set) &&
        ((wide)hull.start + bytes < 0 || (wide)hull.end + bytes > (wide)array_bytes))
        return false;
    *set = region_shift(memory, *set, (uint64_t)bytes);
    return true;
}

bool translation_apply(arena *memory, const footprint *model, int64_t bytes, uint64_t array_bytes,
                       footprint *moved)
{
    footprint print = *model;
    atomic_update *updates =
        print.update_count ? arena_copy(memory, print.updates, print.update_count, sizeof *updates)
                           : NULL;
    bool fits = move_region(memory, &print.reads, bytes, array_bytes) &&
                move_region(memory, &print.writes, bytes, array_bytes);
    for (uint32_t i = 0; updates && fits && i < print.update_count; i++)
        fits = bytes % (int64_t)atomic_type_bytes(updates[i].type) == 0 &&
               move_region(memory, &updates[i].bytes, bytes, array_bytes);
    if (!fits || memory->failed)
        return false;
    print.updates = updates;
    *moved = print;
    return true;
}
