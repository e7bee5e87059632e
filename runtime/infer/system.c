#include "infer/system.h"

#include <string.h>

enum {
    MOST_ROUNDS = 12
};

bool row_add_times(row *total, wide factor, const row *other)
{
    wide product = 0;
    FOR_COLUMNS (column, other->used) {
        if (!wide_multiply(factor, other->factors[column], &product))
            return false;
        row_set(total, column, row_factor(total, column) + product);
        if (!wide_is_usable(total->factors[column]))
            return false;
    }
    if (!wide_multiply(factor, other->constant, &product))
        return false;
    total->constant += product;
    return wide_is_usable(total->constant);
}

static void copy_row(row *to, const row *from)
{
    row_begin(to, from->bounds);
    to->constant = from->constant;
    to->used = from->used;
    FOR_COLUMNS (column, from->used)
        to->factors[column] = from->factors[column];
}

void system_copy(integer_system *to, const integer_system *from)
{
    to->column_count = from->column_count;
    to->row_count = from->row_count;
    to->cuts = from->cuts;
    to->address_is_lost = from->address_is_lost;
    memcpy(to->columns, from->columns, from->column_count * sizeof(interval));
    for (uint32_t i = 0; i < from->row_count; i++)
        copy_row(&to->rows[i], &from->rows[i]);
}

void system_add_row(integer_system *system, const row *added)
{
    if (system->row_count < MOST_ROWS)
        copy_row(&system->rows[system->row_count++], added);
}

void system_drop_row(integer_system *system, uint32_t index)
{
    if (index == 0) {
        system->address_is_lost = true;
        row_begin(&system->rows[0], system->rows[0].bounds);
    } else if (index != --system->row_count) {
        copy_row(&system->rows[index], &system->rows[system->row_count]);
    }
}

void system_substitute(integer_system *system, uint32_t column, const row *value)
{
    for (uint32_t i = system->row_count; i-- > 0;) {
        wide factor = row_factor(&system->rows[i], column);
        row_set(&system->rows[i], column, 0);
        if (factor && !row_add_times(&system->rows[i], factor, value))
            system_drop_row(system, i);
    }
}

bool system_natural_range(const integer_system *system, const row *of, interval *range)
{
    *range = (interval){of->constant, of->constant};
    FOR_COLUMNS (column, of->used)
        if (!interval_add(range, of->factors[column], system->columns[column]))
            return false;
    return wide_is_usable(range->low) && wide_is_usable(range->high);
}

static void fold_fixed_columns(const integer_system *system, row *of)
{
    FOR_COLUMNS (column, of->used) {
        if (interval_is_point(system->columns[column])) {
            of->constant += of->factors[column] * system->columns[column].low;
            row_set(of, column, 0);
        }
    }
}

/* The number that a row's factors are divided by to have no common one, and the first positive. */
static wide row_unit(const row *of)
{
    wide common = 0;
    FOR_COLUMNS (column, of->used)
        common = wide_gcd(common, of->factors[column]);
    return of->used && of->factors[__builtin_ctz(of->used)] < 0 ? -common : common;
}

/* The values of x for which unit * x + constant lies within the bounds. */
static interval solved(interval bounds, wide unit, wide constant)
{
    interval moved = {bounds.low - constant, bounds.high - constant};
    if (unit < 0)
        moved = (interval){-moved.high, -moved.low};
    return (interval){wide_ceiling(moved.low, wide_abs(unit)),
                      wide_floor(moved.high, wide_abs(unit))};
}

static bool is_multiple(const row *of, wide unit, const row *plain)
{
    wide product = 0;
    if (of->used != plain->used)
        return false;
    FOR_COLUMNS (column, of->used)
        if (!wide_multiply(unit, plain->factors[column], &product) ||
            product != of->factors[column])
            return false;
    return true;
}

/* Narrows the range of one row by the bounds of a normalised one, if it is a multiple of that. */
static bool narrow_by(const row *of, wide unit, const row *plain, interval *range)
{
    interval implied = {of->constant, of->constant};
    if (!is_multiple(of, unit, plain) || plain->constant ||
        !interval_add(&implied, unit, plain->bounds))
        return false;
    *range = interval_meet(*range, implied);
    return true;
}

bool system_range(const integer_system *system, const row *of, interval *range)
{
    if (!system_natural_range(system, of, range))
        return false;
    row folded;
    copy_row(&folded, of);
    fold_fixed_columns(system, &folded);
    wide unit = row_unit(&folded);
    for (uint32_t i = 1; unit && i < system->row_count; i++)
        narrow_by(&folded, unit, &system->rows[i], range);
    return true;
}

static void normalise(row *of)
{
    wide unit = row_unit(of);
    if (!unit || (unit == 1 && !of->constant))
        return;
    of->bounds = solved(of->bounds, unit, of->constant);
    of->constant = 0;
    FOR_COLUMNS (column, of->used)
        of->factors[column] = wide_floor(of->factors[column], wide_abs(unit)) * (unit < 0 ? -1 : 1);
}

/* Each variable must leave room for the others. */
static bool narrow_columns(integer_system *system, const row *of, interval natural)
{
    bool changed = false;
    wide above = of->bounds.high - natural.low;
    wide below = natural.high - of->bounds.low;
    FOR_COLUMNS (column, of->used) {
        interval *range = &system->columns[column];
        wide size = wide_abs(of->factors[column]);
        wide extent = size * (range->high - range->low);
        wide rise = of->factors[column] > 0 ? above : below;
        wide fall = of->factors[column] > 0 ? below : above;
        if (extent <= rise && extent <= fall)
            continue;
        *range = interval_meet(*range, (interval){range->high - wide_floor(fall, size),
                                                  range->low + wide_floor(rise, size)});
        changed = true;
    }
    return changed;
}

/* In 0 <= 100 * a + b < 300 with b from 0 to 99, b has no say. */
static bool drop_small_terms(const integer_system *system, row *of)
{
    FOR_COLUMNS (pivot, __builtin_popcount(of->used) > 2 ? of->used : 0) {
        interval small = {0, 0};
        interval large = {0, 0};
        wide unit = 0;
        uint32_t kept = 0;
        FOR_COLUMNS (column, of->used) {
            bool is_large = wide_abs(of->factors[column]) > wide_abs(of->factors[pivot]);
            interval_add(is_large ? &large : &small, of->factors[column], system->columns[column]);
            unit = is_large ? wide_gcd(unit, of->factors[column]) : unit;
            kept |= (uint32_t)is_large << column;
        }
        if (unit <= small.high - small.low)
            continue;
        interval for_some = {of->bounds.low - small.high, of->bounds.high - small.low};
        interval for_all = {of->bounds.low - small.low, of->bounds.high - small.high};
        interval some = solved(interval_meet(for_some, large), unit, 0);
        if (interval_holds(solved(for_all, unit, 0), some)) {
            of->used = kept;
            of->bounds = for_some;
            return true;
        }
    }
    return false;
}

typedef enum outcome {
    UNCHANGED,
    CHANGED,
    UNSOLVABLE,
} outcome;

/* A row on the same sum as an earlier one only adds to that one's bounds. */
static bool joins_earlier(integer_system *system, uint32_t index)
{
    const row *of = &system->rows[index];
    for (uint32_t i = 1; i < index; i++) {
        row *earlier = &system->rows[i];
        if (earlier->used == of->used &&
            narrow_by(earlier, row_unit(earlier), of, &earlier->bounds))
            return true;
    }
    return false;
}

static outcome tighten_row(integer_system *system, uint32_t index)
{
    row *of = &system->rows[index];
    interval natural;
    if (!system_natural_range(system, of, &natural)) {
        system_drop_row(system, index);
        return UNCHANGED;
    }
    fold_fixed_columns(system, of);
    of->bounds = interval_meet(of->bounds, natural);
    if (index && of->bounds.low <= of->bounds.high) {
        normalise(of);
        system_natural_range(system, of, &natural);
    }
    if (of->bounds.low > of->bounds.high)
        return UNSOLVABLE;
    if (interval_holds(of->bounds, natural)) {
        if (index)
            system_drop_row(system, index);
        return UNCHANGED;
    }
    bool changed = narrow_columns(system, of, natural);
    FOR_COLUMNS (column, of->used)
        if (system->columns[column].low > system->columns[column].high)
            return UNSOLVABLE;
    if (index && (!(of->used & (of->used - 1)) || joins_earlier(system, index))) {
        system_drop_row(system, index);
        return CHANGED;
    }
    return changed || (index && drop_small_terms(system, of)) ? CHANGED : UNCHANGED;
}

bool system_tighten(integer_system *system)
{
    bool changed = true;
    for (int round = 0; changed && round < MOST_ROUNDS; round++) {
        changed = false;
        for (uint32_t i = system->row_count; i-- > system->address_is_lost;) {
            outcome result = tighten_row(system, i);
            if (result == UNSOLVABLE)
                return false;
            changed = changed || result == CHANGED;
        }
    }
    return true;
}
