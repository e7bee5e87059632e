/* Splits an access into cases, one for each option of its choices and each side of its
 * disjunctions, until each is a system of linear bounds. */
#include "infer/cases.h"

#include "base/numbers.h"
#include "infer/one_case.h"

#include <string.h>

/* A write that is too wide can stop a launch from being split. A read only moves more. */
enum {
    WORK_OF_A_QUERY = 40000,
    WORK_IF_ROUGH = 600,
    WORK_IF_EXACT = 8000,
    VALUES_TRIED_IF_ROUGH = 32,
    VALUES_TRIED_IF_EXACT = 1024,
};

typedef struct splitter {
    access_query *query;
    case_work work;
    projector output;
    interval shifts;
    region found;
} splitter;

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

__attribute__((noinline)) static region project(splitter *job, const one_case *now)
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

/* A copy to narrow further, or NULL if memory ran out. */
static one_case *open_case(splitter *job, const one_case *now)
{
    one_case **next = &job->query->cases[now->depth];
    if (!*next)
        *next = ARENA_NEW(job->output.memory, one_case, 1);
    if (*next)
        case_copy(*next, now);
    return *next;
}

static void explore(splitter *job, one_case *now);

static void try_option(splitter *job, const one_case *now, uint32_t column, const option *which)
{
    if (case_judge(&job->work, now, which->when) == IS_FALSE)
        return;
    one_case *next = open_case(job, now);
    if (!next)
        return;
    row value;
    row_begin(&value, now->system.columns[column]);
    pick made = {now->names[column], which->value, now->picks};
    if (case_add_sum(&job->work, next, &value, 1, which->value)) {
        next->picks = &made;
        next->names[column] = NULL;
        system_substitute(&next->system, column, &value);
        system_add_row(&next->system, &value);
    } else {
        /* There is no room for the value, so the choice stays a plain variable. */
        static const symbol anonymous = {.kind = SYMBOL_FREE};
        next->names[column] = &anonymous;
    }
    case_leave_open(&job->work, next, which->when);
    explore(job, next);
}

static void try_sides(splitter *job, const one_case *now, const open_test *chosen,
                      const formula *side)
{
    for (; side->kind == FORMULA_OR; side = side->left)
        try_sides(job, now, chosen, side->right);
    one_case *next = open_case(job, now);
    if (!next)
        return;
    next->open = NULL;
    for (const open_test *each = now->open; each; each = each->next)
        case_leave_open(&job->work, next, each == chosen ? side : each->test);
    explore(job, next);
}

static void explore(splitter *job, one_case *now)
{
    arena *memory = job->output.memory;
    job->work.left--;
    if (memory->failed || !case_settle(&job->work, now) || hull_is_covered(job, now))
        return;
    uint32_t in_rows = 0;
    for (uint32_t i = 1; i < now->system.row_count; i++)
        in_rows |= now->system.rows[i].used;
    uint32_t in_address = choice_among(now, now->system.rows[0].used);
    uint32_t column =
        in_address != NO_COLUMN ? in_address : choice_among(now, in_rows | narrowed_choices(now));
    const open_test *either = now->open;
    while (
        column == NO_COLUMN && either &&
        (either->test->kind != FORMULA_OR || case_judge(&job->work, now, either->test) != IS_OPEN))
        either = either->next;
    if (job->work.left <= 0 || now->depth == MOST_CASE_DEPTH || (column == NO_COLUMN && !either)) {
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
    /* No effort makes an index from data exact. */
    bool is_rough = which->touch.how == PTX_READS || !which->offset || which->offset->from.is_data;
    int64_t allowed = min_i64(query->work_left, is_rough ? WORK_IF_ROUGH : WORK_IF_EXACT);
    splitter job = {.query = query,
                    .work = {query->memory, query->indices, allowed},
                    .shifts = {INT64_MAX, INT64_MIN}};
    for (size_t i = 0; i < which->shifts.count; i++)
        job.shifts =
            interval_hull(job.shifts, (interval){which->shifts.items[i], which->shifts.items[i]});
    uint64_t run = which->offset ? which->touch.bytes : query->array_bytes;
    job.output =
        (projector){query->memory, run, 1 - (wide)run - job.shifts.high,
                    is_rough ? VALUES_TRIED_IF_ROUGH : VALUES_TRIED_IF_EXACT, &job.work.left};
    one_case first;
    memset(&first, 0, offsetof(one_case, system.columns));
    first.system.row_count = 1;
    row address;
    row_begin(&address,
              (interval){job.output.origin, (wide)query->array_bytes - 1 - job.shifts.low});
    row_begin(&first.system.rows[0], address.bounds);
    bool fits = !which->offset || case_add_sum(&job.work, &first, &address, 1, which->offset);
    first.system.rows[0] = address;
    if (!fits)
        system_drop_row(&first.system, 0);
    for (const path *on = which->known; on; on = on->parent)
        case_leave_open(&job.work, &first, on->fact);
    explore(&job, &first);
    query->work_left = max_i64(0, query->work_left - (allowed - job.work.left));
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
