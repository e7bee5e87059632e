/* Turns a system's addresses into a region. It changes variables until no row is left, so that each
 * is a stride and a count, and cuts off the ragged ends that stand in the way. */
#include "infer/system.h"

enum {
    FEW_VALUES = 3,
    LARGEST_MODULUS = 4,
    MOST_ROWS_OF_AN_ELIMINATION = 3,
    MOST_MOVES = 64,
    MOST_CUTS = 12,
};

static uint32_t free_columns(const integer_system *system, uint32_t first_row)
{
    uint32_t used = 0;
    for (uint32_t i = first_row; i < system->row_count; i++)
        used |= system->rows[i].used;
    return used;
}

/* The m for which one column is m times another in every row, or 0. */
static wide column_ratio(const integer_system *system, uint32_t outer, uint32_t inner)
{
    wide ratio = 0;
    for (uint32_t i = 0; i < system->row_count; i++) {
        wide large = row_factor(&system->rows[i], outer);
        wide small = row_factor(&system->rows[i], inner);
        wide product = 0;
        if (!large != !small || wide_abs(large) < wide_abs(small))
            return 0;
        if (small && !ratio)
            ratio = wide_floor(small < 0 ? -large : large, wide_abs(small));
        if (!wide_multiply(ratio, small, &product) || product != large)
            return 0;
    }
    return ratio;
}

/* 32 * block + thread becomes one variable, if they never appear apart and leave no gaps. */
static bool merge_columns(integer_system *system)
{
    bool merged = false;
    uint32_t used = free_columns(system, 0);
    FOR_COLUMNS (inner, used) {
        for (uint32_t outer = 0; used >> inner & 1 && outer < system->column_count; outer++) {
            wide ratio =
                outer != inner && used >> outer & 1 ? column_ratio(system, outer, inner) : 0;
            interval joined = system->columns[inner];
            if (!ratio || wide_abs(ratio) > values_in(joined) ||
                !interval_add(&joined, ratio, system->columns[outer]))
                continue;
            system->columns[inner] = joined;
            for (uint32_t i = 0; i < system->row_count; i++)
                row_set(&system->rows[i], outer, 0);
            used &= ~(1U << outer);
            merged = true;
        }
    }
    return merged;
}

/* A row on the address itself only clips the result. */
static bool clip_address(integer_system *system)
{
    row *address = &system->rows[0];
    if (system->address_is_lost || !system_range(system, address, &(interval){0}))
        return false;
    for (uint32_t i = 1; i < system->row_count; i++) {
        const row *each = &system->rows[i];
        uint32_t first = each->used ? (uint32_t)__builtin_ctz(each->used) : 0;
        if (!each->used || each->used != address->used || each->factors[first] <= 0)
            continue;
        wide unit = wide_floor(address->factors[first], each->factors[first]);
        row rest = *address;
        interval clip = {0, 0};
        if (!row_add_times(&rest, -unit, each) || rest.used ||
            !interval_add(&clip, unit, each->bounds))
            continue;
        address->bounds = interval_meet(
            address->bounds, (interval){clip.low + rest.constant, clip.high + rest.constant});
        system_drop_row(system, i);
        return true;
    }
    return false;
}

/* Makes a row's value a variable, in place of one that has the factor 1 or -1 there. */
static void pivot(integer_system *system, uint32_t index, uint32_t column)
{
    row *of = &system->rows[index];
    wide sign = of->factors[column];
    row old;
    row_begin(&old, system->columns[column]);
    row_add_times(&old, -sign, of);
    row_set(&old, column, sign);
    system->columns[column] = of->bounds;
    system_drop_row(system, index);
    system_substitute(system, column, &old);
    system_add_row(system, &old);
}

/* An index and its quotient become the quotient and the remainder. */
static bool pivot_on_remainder(integer_system *system)
{
    for (uint32_t i = 1; i < system->row_count; i++) {
        const row *each = &system->rows[i];
        FOR_COLUMNS (column, __builtin_popcount(each->used) == 2 ? each->used : 0) {
            if (wide_abs(each->factors[column]) == 1 &&
                values_in(each->bounds) < values_in(system->columns[column])) {
                pivot(system, i, column);
                return true;
            }
        }
    }
    return false;
}

static void add_combination(integer_system *system, const row *a, const row *b, uint32_t column)
{
    row combined;
    row_begin(&combined, (interval){0, 0});
    if (row_add_times(&combined, b->factors[column], a) &&
        row_add_times(&combined, -a->factors[column], b) &&
        interval_add(&combined.bounds, b->factors[column], a->bounds) &&
        interval_add(&combined.bounds, -a->factors[column], b->bounds))
        system_add_row(system, &combined);
}

/* Removes a variable that the address lacks, and keeps what each two of its rows imply. */
static bool eliminate(integer_system *system, uint32_t column, bool only_if_exact)
{
    uint32_t count = 0;
    bool has_gaps = false;
    for (uint32_t i = 1; i < system->row_count; i++) {
        wide size = wide_abs(row_factor(&system->rows[i], column));
        count += size != 0;
        has_gaps = has_gaps || size > (count > 1 ? 1 : values_in(system->rows[i].bounds));
    }
    if (count > MOST_ROWS_OF_AN_ELIMINATION || (only_if_exact && has_gaps))
        return false;
    row removed[MOST_ROWS_OF_AN_ELIMINATION + 1];
    row_begin(&removed[0], system->columns[column]);
    row_set(&removed[0], column, 1);
    count = 1;
    for (uint32_t i = system->row_count; i-- > 1;) {
        if (row_factor(&system->rows[i], column)) {
            removed[count++] = system->rows[i];
            system_drop_row(system, i);
        }
    }
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < i; j++)
            add_combination(system, &removed[i], &removed[j], column);
    return true;
}

static bool eliminate_any(integer_system *system, bool only_if_exact)
{
    FOR_COLUMNS (column, free_columns(system, 1) & ~system->rows[0].used)
        if (eliminate(system, column, only_if_exact))
            return true;
    return false;
}

/* For the values of a variable in `whole`, some row holds whatever the others are. */
typedef struct peeling {
    uint32_t column;
    interval whole;
    wide others; /* how many values lie outside that */
} peeling;

static peeling best_peeling(const integer_system *system)
{
    peeling best = {.others = WIDE_LIMIT};
    for (uint32_t i = 1; i < system->row_count; i++) {
        const row *each = &system->rows[i];
        interval natural;
        FOR_COLUMNS (column, system_natural_range(system, each, &natural) ? each->used : 0) {
            interval range = system->columns[column];
            wide size = wide_abs(each->factors[column]);
            wide at_bottom = wide_ceiling(wide_max(each->bounds.low - natural.low, 0), size);
            wide at_top = wide_ceiling(wide_max(natural.high - each->bounds.high, 0), size);
            bool rises = each->factors[column] > 0;
            peeling made = {column,
                            {range.low + (rises ? at_bottom : at_top),
                             range.high - (rises ? at_top : at_bottom)},
                            wide_min(at_bottom + at_top, values_in(range))};
            if (made.others && made.others < best.others && !interval_is_point(range))
                best = made;
        }
    }
    return best;
}

static region project_part(const projector *job, const integer_system *system, uint32_t column,
                           interval part)
{
    integer_system own;
    system_copy(&own, system);
    own.cuts++;
    own.columns[column] = part;
    return system_tighten(&own) ? system_project(job, &own) : (region){0};
}

static region peel(const projector *job, const integer_system *system, peeling how)
{
    region all = {0};
    interval range = system->columns[how.column];
    for (wide at = range.low; at <= range.high && !job->memory->failed; at++) {
        interval part = {at, at == how.whole.low ? wide_max(at, how.whole.high) : at};
        all = region_union(job->memory, all, project_part(job, system, how.column, part));
        at = part.high;
    }
    return all;
}

/* A row such as (x + y) % 2 == 0, whose quotient appears nowhere else. */
typedef struct congruence {
    uint32_t row, quotient;
    uint32_t slowest; /* of its other variables, in the address */
} congruence;

static bool find_congruence(const integer_system *system, congruence *found)
{
    for (uint32_t i = 1; i < system->row_count; i++) {
        const row *each = &system->rows[i];
        uint32_t elsewhere = 0;
        for (uint32_t k = 0; k < system->row_count; k++)
            elsewhere |= k == i ? 0 : system->rows[k].used;
        uint32_t own = each->used & ~elsewhere;
        if (__builtin_popcount(own) != 1 || __builtin_popcount(each->used) < 3)
            continue;
        *found = (congruence){i, (uint32_t)__builtin_ctz(own),
                              (uint32_t)__builtin_ctz(each->used & ~own)};
        FOR_COLUMNS (column, each->used & ~own)
            if (wide_abs(row_factor(&system->rows[0], column)) >
                wide_abs(row_factor(&system->rows[0], found->slowest)))
                found->slowest = column;
        if (wide_abs(each->factors[found->quotient]) <= LARGEST_MODULUS)
            return true;
    }
    return false;
}

/* For each residue of one variable, the quotient takes up the rest of it. */
static region split_by_residue(const projector *job, const integer_system *system, congruence how)
{
    wide factor = system->rows[how.row].factors[how.quotient];
    wide modulus = wide_abs(factor);
    region all = {0};
    for (wide residue = 0; residue < modulus; residue++) {
        integer_system own;
        system_copy(&own, system);
        own.cuts++;
        interval *range = &own.columns[how.slowest];
        *range = (interval){wide_ceiling(range->low - residue, modulus),
                            wide_floor(range->high - residue, modulus)};
        row *each = &own.rows[how.row];
        wide times = each->factors[how.slowest];
        row value;
        row_begin(&value, *range);
        row_set(&value, how.slowest, modulus);
        value.constant = residue;
        if (range->low > range->high)
            continue;
        if (interval_add(&own.columns[how.quotient], factor < 0 ? -times : times, *range)) {
            each->constant += times * residue;
            row_set(each, how.slowest, 0);
        } else {
            system_drop_row(&own, how.row);
        }
        system_substitute(&own, how.slowest, &value);
        if (system_tighten(&own))
            all = region_union(job->memory, all, system_project(job, &own));
    }
    return all;
}

/* Gives up on the last row. If the address has a multiple of it, as it has of a remainder, that
 * part of the address at least keeps the row's bounds. */
static void relax(integer_system *system)
{
    const row *last = &system->rows[system->row_count - 1];
    row *address = &system->rows[0];
    uint32_t widest = 0;
    FOR_COLUMNS (column, last->used)
        if (wide_abs(last->factors[column]) > wide_abs(row_factor(last, widest)))
            widest = column;
    wide own = row_factor(last, widest);
    wide times =
        own ? wide_floor(row_factor(address, widest) * (own < 0 ? -1 : 1), wide_abs(own)) : 0;
    row changed = *address;
    interval before;
    interval after;
    if (times && system->column_count < MOST_COLUMNS && row_add_times(&changed, -times, last)) {
        row_set(&changed, system->column_count, times);
        system->columns[system->column_count++] = last->bounds;
        if (system_natural_range(system, address, &before) &&
            system_natural_range(system, &changed, &after) && values_in(after) < values_in(before))
            *address = changed;
    }
    system->row_count--;
}

/* Every multiple of the address's common factor, within its bounds. */
static region fill_bounds(const projector *job, const integer_system *system)
{
    const row *address = &system->rows[0];
    wide stride = system->address_is_lost;
    FOR_COLUMNS (column, address->used)
        stride = wide_gcd(stride, address->factors[column]);
    stride = wide_max(stride, 1);
    wide first = address->bounds.low + wide_modulo(address->constant - address->bounds.low, stride);
    if (first > address->bounds.high)
        return (region){0};
    wide count = wide_floor(address->bounds.high - first, stride) + 1;
    region all = stride <= job->run
                     ? region_of_span(job->memory, 0, (uint64_t)((count - 1) * stride) + job->run)
                     : region_repeat(job->memory, region_of_span(job->memory, 0, job->run),
                                     (uint64_t)stride, (uint64_t)count);
    return region_shift(job->memory, all, (uint64_t)(first - job->origin));
}

static region project_box(const projector *job, const integer_system *system)
{
    const row *address = &system->rows[0];
    interval natural;
    if (system->address_is_lost || !system_natural_range(system, address, &natural) ||
        values_in(natural) > power_of_two(60) || __builtin_popcount(address->used) < 2)
        return fill_bounds(job, system);
    region all = region_of_span(job->memory, 0, job->run);
    for (uint32_t to_do = address->used; to_do;) {
        uint32_t next = (uint32_t)__builtin_ctz(to_do);
        FOR_COLUMNS (column, to_do)
            if (wide_abs(address->factors[column]) < wide_abs(address->factors[next]))
                next = column;
        to_do &= ~(1U << next);
        uint64_t stride = (uint64_t)wide_abs(address->factors[next]);
        uint64_t count = (uint64_t)values_in(system->columns[next]);
        uint64_t extent = region_hull(all).end;
        all = stride <= extent && region_bytes(all) == extent
                  ? region_of_span(job->memory, 0, extent + stride * (count - 1))
                  : region_repeat(job->memory, all, stride, count);
    }
    interval kept = interval_meet(natural, address->bounds);
    if (kept.low > kept.high)
        return (region){0};
    if (!interval_holds(kept, natural))
        all = region_intersect(job->memory, all,
                               region_of_span(job->memory, (uint64_t)(kept.low - natural.low),
                                              (uint64_t)(kept.high - natural.low) + job->run));
    return region_shift(job->memory, all, (uint64_t)(natural.low - job->origin));
}

region system_project(const projector *job, integer_system *system)
{
    for (int moves = 0; system->row_count > 1; moves++) {
        bool is_spent = --*job->work_left < 0 || moves > MOST_MOVES || system->cuts == MOST_CUTS;
        if (is_spent || !(merge_columns(system) || clip_address(system) ||
                          pivot_on_remainder(system) || eliminate_any(system, true))) {
            peeling how = best_peeling(system);
            congruence modular;
            if (!is_spent && how.others > FEW_VALUES && find_congruence(system, &modular))
                return split_by_residue(job, system, modular);
            bool is_eliminated =
                !is_spent && how.others > FEW_VALUES && eliminate_any(system, false);
            if (!is_spent && !is_eliminated &&
                how.others <= wide_min(job->most_values, *job->work_left))
                return peel(job, system, how);
            if (!is_eliminated)
                relax(system);
        }
        if (!system_tighten(system))
            return (region){0};
    }
    while (merge_columns(system))
        continue;
    return system_tighten(system) ? project_box(job, system) : (region){0};
}
