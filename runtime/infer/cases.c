/* Splits an access into cases, one for each option of its choices and each side of its
 * disjunctions, until each is a system of linear bounds. */
#include "infer/cases.h"

#include "base/numbers.h"
#include "infer/system.h"

#include <string.h>

/* A write that is too wide can stop a launch from being split. A read only moves more. */
enum {
    WORK_OF_A_QUERY = 40000,
    WORK_OF_A_READ = 600,
    WORK_OF_A_WRITE = 8000,
    VALUES_TRIED_FOR_A_READ = 32,
    VALUES_TRIED_FOR_A_WRITE = 1024,
    MOST_CASE_DEPTH = 48,
    PRODUCT_DEPTH = 4,
    NO_COLUMN = MOST_COLUMNS,
};

typedef struct open_test {
    const formula *test;
    const struct open_test *next;
} open_test;

typedef struct pick {
    const symbol *choice;
    const sum *value;
    const struct pick *next;
} pick;

typedef struct one_case {
    const symbol *names[MOST_COLUMNS]; /* NULL where a column is free again */
    const open_test *open;             /* what holds, but is not in the system */
    const pick *picks;
    unsigned depth;
    integer_system system;
} one_case;

typedef struct splitter {
    access_query *query;
    projector output;
    int64_t work_left;
    interval shifts;
    region found;
} splitter;

typedef enum answer {
    IS_FALSE,
    IS_OPEN,
    IS_UP_TO_DATA, /* that the address doesn't depend on, so that it can always be met */
    IS_TRUE,
} answer;

static interval range_in_query(const access_query *query, const symbol *name, int depth);

static interval sum_in_query(const access_query *query, const sum *value, int depth)
{
    interval range = {value->constant, value->constant};
    for (uint32_t i = 0; i < value->count; i++)
        interval_add(&range, value->terms[i].factor,
                     range_in_query(query, value->terms[i].symbol, depth));
    return range;
}

static interval range_in_query(const access_query *query, const symbol *name, int depth)
{
    interval range = name->range;
    if (name->id < INDEX_SYMBOLS)
        return query->indices[name->id];
    if (depth && name->kind == SYMBOL_QUOTIENT)
        range = interval_floor(sum_in_query(query, name->left, depth - 1), name->divisor);
    if (depth && name->kind == SYMBOL_PRODUCT)
        interval_multiply(sum_in_query(query, name->left, depth - 1),
                          sum_in_query(query, name->right, depth - 1), &range);
    return range;
}

static uint32_t find_column(const one_case *now, const symbol *name)
{
    for (uint32_t column = 0; column < now->system.column_count; column++)
        if (now->names[column] == name)
            return column;
    return NO_COLUMN;
}

static const sum *picked_value(const one_case *now, const symbol *name)
{
    for (const pick *each = now->picks; each && name->kind == SYMBOL_CHOICE; each = each->next)
        if (each->choice == name)
            return each->value;
    return NULL;
}

static bool add_sum(splitter *job, one_case *now, row *total, wide factor, const sum *value);

static uint32_t add_column(splitter *job, one_case *now, const symbol *name)
{
    uint32_t column = find_column(now, NULL);
    if (column == NO_COLUMN && now->system.column_count == MOST_COLUMNS)
        return NO_COLUMN;
    if (column == NO_COLUMN)
        column = now->system.column_count++;
    now->names[column] = name;
    now->system.columns[column] = range_in_query(job->query, name, PRODUCT_DEPTH);
    row remainder;
    row_begin(&remainder, (interval){0, name->divisor - 1});
    row_set(&remainder, column, -name->divisor);
    if (name->kind == SYMBOL_QUOTIENT && add_sum(job, now, &remainder, 1, name->left))
        system_add_row(&now->system, &remainder);
    return column;
}

static bool add_sum(splitter *job, one_case *now, row *total, wide factor, const sum *value)
{
    wide product = 0;
    for (uint32_t i = 0; i < value->count; i++) {
        const symbol *name = value->terms[i].symbol;
        const sum *picked = picked_value(now, name);
        if (!wide_multiply(factor, value->terms[i].factor, &product) ||
            (picked && --job->work_left < -WORK_OF_A_WRITE) ||
            (picked && !add_sum(job, now, total, product, picked)))
            return false;
        if (picked)
            continue;
        uint32_t column = find_column(now, name);
        if (column == NO_COLUMN && (column = add_column(job, now, name)) == NO_COLUMN)
            return false;
        row_set(total, column, row_factor(total, column) + product);
        if (!wide_is_usable(total->factors[column]))
            return false;
    }
    if (!wide_multiply(factor, value->constant, &product))
        return false;
    total->constant += product;
    return wide_is_usable(total->constant);
}

/* An atom as the system sees it, without adding to the system. */
typedef struct sighting {
    row known;
    interval rest;
    bool has_other_data;
    int symbols_left;
} sighting;

static bool is_other_data(const one_case *now, const symbol *name, int depth)
{
    if (!name->from.is_data || find_column(now, name) != NO_COLUMN || picked_value(now, name))
        return false;
    for (uint32_t i = 0; depth && name->kind == SYMBOL_QUOTIENT && i < name->left->count; i++)
        if (is_other_data(now, name->left->terms[i].symbol, depth - 1))
            return true;
    return name->kind != SYMBOL_QUOTIENT;
}

static bool sight(const splitter *job, const one_case *now, sighting *seen, wide factor,
                  const sum *value)
{
    for (uint32_t i = 0; i < value->count; i++) {
        const symbol *name = value->terms[i].symbol;
        const sum *picked = picked_value(now, name);
        uint32_t column = picked ? NO_COLUMN : find_column(now, name);
        wide product = 0;
        if (--seen->symbols_left < 0 || !wide_multiply(factor, value->terms[i].factor, &product))
            return false;
        if (column != NO_COLUMN)
            row_set(&seen->known, column, row_factor(&seen->known, column) + product);
        else if (picked ? !sight(job, now, seen, product, picked)
                        : !interval_add(&seen->rest, product, range_in_query(job->query, name, 1)))
            return false;
        seen->has_other_data = seen->has_other_data || is_other_data(now, name, 2);
    }
    return interval_add(&seen->rest, factor, (interval){value->constant, value->constant});
}

static answer judge(const splitter *job, const one_case *now, const formula *test)
{
    if (test->kind == FORMULA_AND || test->kind == FORMULA_OR) {
        bool is_and = test->kind == FORMULA_AND;
        answer left = judge(job, now, test->left);
        answer right = left == (is_and ? IS_FALSE : IS_TRUE) ? left : judge(job, now, test->right);
        return (left < right) == is_and ? left : right;
    }
    if (!test->atom)
        return test == &ALWAYS ? IS_TRUE : test == &NEVER ? IS_FALSE : IS_UP_TO_DATA;
    sighting seen;
    row_begin(&seen.known, (interval){0, 0});
    seen.rest = seen.known.bounds;
    seen.has_other_data = false;
    seen.symbols_left = 48;
    interval range;
    if (!sight(job, now, &seen, 1, test->atom) || !system_range(&now->system, &seen.known, &range))
        return IS_UP_TO_DATA;
    if (range.low + seen.rest.low >= 0 || range.high + seen.rest.high < 0)
        return range.low + seen.rest.low >= 0 ? IS_TRUE : IS_FALSE;
    return seen.has_other_data ? IS_UP_TO_DATA : IS_OPEN;
}

static void leave_open(splitter *job, one_case *now, const formula *test)
{
    const open_test *longer =
        arena_copy(job->output.memory, &(open_test){test, now->open}, 1, sizeof *longer);
    now->open = longer ? longer : now->open;
}

/* Returns false if the case is impossible. Sets *added if the system gained a row. */
static bool assume(splitter *job, one_case *now, const formula *test, bool *added)
{
    if (test->kind == FORMULA_AND)
        return assume(job, now, test->left, added) && assume(job, now, test->right, added);
    job->work_left -= test->size / 32;
    answer left = judge(job, now, test->kind == FORMULA_OR ? test->left : test);
    answer right =
        test->kind == FORMULA_OR && left != IS_TRUE ? judge(job, now, test->right) : left;
    if (left == IS_TRUE || right == IS_TRUE || (left == IS_FALSE && right == IS_FALSE))
        return left == IS_TRUE || right == IS_TRUE;
    if (left == IS_FALSE || right == IS_FALSE)
        return assume(job, now, left == IS_FALSE ? test->right : test->left, added);
    if (test->kind == FORMULA_OR || left == IS_UP_TO_DATA) {
        leave_open(job, now, test);
        return true;
    }
    if (now->system.row_count > MOST_ROWS - 8 && !system_tighten(&now->system))
        return false;
    row bound;
    row_begin(&bound, (interval){0, WIDE_LIMIT});
    if (add_sum(job, now, &bound, 1, test->atom))
        system_add_row(&now->system, &bound);
    *added = true;
    return true;
}

static bool settle(splitter *job, one_case *now)
{
    for (bool added = true; added;) {
        added = false;
        if (!system_tighten(&now->system))
            return false;
        const open_test *each = now->open;
        for (now->open = NULL; each; each = each->next)
            if (!assume(job, now, each->test, &added))
                return false;
    }
    return true;
}

static void copy_case(one_case *to, const one_case *from)
{
    memcpy(to, from, offsetof(one_case, system));
    system_copy(&to->system, &from->system);
    to->depth++;
}

static bool lies_in_a_run(region set, interval bytes)
{
    span run;
    return bytes.low > bytes.high ||
           (region_find(set, (uint64_t)bytes.low, &run) && run.end > bytes.high);
}

static bool hull_is_covered(const splitter *job, const one_case *now)
{
    interval starts = now->system.rows[0].bounds;
    wide last = starts.high + job->output.run - 1;
    interval in_array =
        interval_meet((interval){starts.low + job->shifts.low, last + job->shifts.high},
                      (interval){0, (wide)job->query->array_bytes - 1});
    return lies_in_a_run(job->query->covered, in_array) ||
           lies_in_a_run(job->found,
                         (interval){starts.low - job->output.origin, last - job->output.origin});
}

static region project(splitter *job, const one_case *now)
{
    interval starts = now->system.rows[0].bounds;
    if (job->query->only_hulls)
        return region_of_span(job->output.memory, (uint64_t)(starts.low - job->output.origin),
                              (uint64_t)(starts.high - job->output.origin) + job->output.run);
    integer_system own;
    system_copy(&own, &now->system);
    return system_project(&job->output, &own);
}

/* The youngest, since its options may settle older ones. */
static uint32_t choice_among(const one_case *now, uint32_t columns)
{
    uint32_t best = NO_COLUMN;
    FOR_COLUMNS (column, columns)
        if (now->names[column]->kind == SYMBOL_CHOICE &&
            (best == NO_COLUMN || now->names[column]->id > now->names[best]->id))
            best = column;
    return best;
}

/* A bound on a choice alone is in no row, but still tells which options remain. */
static uint32_t narrowed_choices(const one_case *now)
{
    uint32_t columns = 0;
    for (uint32_t column = 0; column < now->system.column_count; column++)
        if (now->names[column] &&
            !interval_holds(now->system.columns[column], now->names[column]->range))
            columns |= 1U << column;
    return columns;
}

static void explore(splitter *job, one_case *now);

static void try_option(splitter *job, const one_case *now, uint32_t column, const option *which)
{
    if (judge(job, now, which->when) == IS_FALSE)
        return;
    one_case next;
    copy_case(&next, now);
    row value;
    row_begin(&value, now->system.columns[column]);
    pick made = {now->names[column], which->value, now->picks};
    if (add_sum(job, &next, &value, 1, which->value)) {
        next.picks = &made;
        next.names[column] = NULL;
        system_substitute(&next.system, column, &value);
        system_add_row(&next.system, &value);
    } else {
        /* There is no room for the value, so the choice stays a plain variable. */
        static const symbol anonymous = {.kind = SYMBOL_FREE};
        next.names[column] = &anonymous;
    }
    leave_open(job, &next, which->when);
    explore(job, &next);
}

static void try_sides(splitter *job, const one_case *now, const open_test *chosen,
                      const formula *side)
{
    if (side->kind == FORMULA_OR) {
        try_sides(job, now, chosen, side->left);
        try_sides(job, now, chosen, side->right);
        return;
    }
    one_case next;
    copy_case(&next, now);
    next.open = NULL;
    for (const open_test *each = now->open; each; each = each->next)
        leave_open(job, &next, each == chosen ? side : each->test);
    explore(job, &next);
}

static void explore(splitter *job, one_case *now)
{
    arena *memory = job->output.memory;
    job->work_left--;
    if (memory->failed || !settle(job, now) || hull_is_covered(job, now))
        return;
    uint32_t in_rows = 0;
    for (uint32_t i = 1; i < now->system.row_count; i++)
        in_rows |= now->system.rows[i].used;
    uint32_t in_address = choice_among(now, now->system.rows[0].used);
    uint32_t column =
        in_address != NO_COLUMN ? in_address : choice_among(now, in_rows | narrowed_choices(now));
    const open_test *either = now->open;
    while (column == NO_COLUMN && either &&
           (either->test->kind != FORMULA_OR || judge(job, now, either->test) != IS_OPEN))
        either = either->next;
    if (job->work_left <= 0 || now->depth == MOST_CASE_DEPTH || (column == NO_COLUMN && !either)) {
        job->found = region_union(memory, job->found, project(job, now));
        return;
    }
    /* Further cases can only narrow this one, which is no gain if others have covered it. */
    if (in_address == NO_COLUMN && !region_is_empty(job->found) &&
        region_is_empty(region_subtract(memory, project(job, now), job->found)))
        return;
    if (column == NO_COLUMN)
        try_sides(job, now, either, either->test);
    for (uint32_t i = 0; column != NO_COLUMN && i < now->names[column]->option_count; i++)
        try_option(job, now, column, &now->names[column]->options[i]);
}

static region shifted_into_array(const splitter *job, const array_access *which)
{
    arena *memory = job->output.memory;
    region all = {0};
    for (size_t i = 0; i < which->shifts.count && !region_is_empty(job->found); i++) {
        wide start = -(job->output.origin + which->shifts.items[i]);
        region inside = region_intersect(
            memory, job->found,
            region_of_span(memory, (uint64_t)start, (uint64_t)start + job->query->array_bytes));
        all = region_union(memory, all, region_shift(memory, inside, 0 - (uint64_t)start));
    }
    return all;
}

region access_region(access_query *query, const array_access *which)
{
    bool is_read = which->touch.how == PTX_READS;
    int64_t allowed = min_i64(query->work_left, is_read ? WORK_OF_A_READ : WORK_OF_A_WRITE);
    splitter job = {.query = query, .work_left = allowed, .shifts = {INT64_MAX, INT64_MIN}};
    for (size_t i = 0; i < which->shifts.count; i++)
        job.shifts =
            interval_hull(job.shifts, (interval){which->shifts.items[i], which->shifts.items[i]});
    uint64_t run = which->offset ? which->touch.bytes : query->array_bytes;
    job.output =
        (projector){query->memory, run, 1 - (wide)run - job.shifts.high,
                    is_read ? VALUES_TRIED_FOR_A_READ : VALUES_TRIED_FOR_A_WRITE, &job.work_left};
    one_case first;
    memset(&first, 0, offsetof(one_case, system.columns));
    first.system.row_count = 1;
    row address;
    row_begin(&address,
              (interval){job.output.origin, (wide)query->array_bytes - 1 - job.shifts.low});
    row_begin(&first.system.rows[0], address.bounds);
    bool fits = !which->offset || add_sum(&job, &first, &address, 1, which->offset);
    first.system.rows[0] = address;
    if (!fits)
        system_drop_row(&first.system, 0);
    for (const path *on = which->known; on; on = on->parent)
        leave_open(&job, &first, on->fact);
    explore(&job, &first);
    query->work_left = max_i64(0, query->work_left - (allowed - job.work_left));
    return shifted_into_array(&job, which);
}

access_query query_for_blocks(const infer_launch *launch, const block_range *blocks, uint32_t array,
                              arena *memory)
{
    access_query query = {
        .memory = memory, .array_bytes = launch->arrays[array].bytes, .work_left = WORK_OF_A_QUERY};
    for (int axis = 0; axis < 3; axis++) {
        query.indices[axis] =
            (interval){blocks->first[axis], (wide)blocks->first[axis] + blocks->count[axis] - 1};
        query.indices[3 + axis] = (interval){0, (wide)launch->block[axis] - 1};
    }
    return query;
}
