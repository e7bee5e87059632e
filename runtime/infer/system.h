/* Integer variables with bounds on each and on sums of them, and an address made of them. Whatever
 * doesn't fit is left out, so a system only ever gains solutions by it. */
#ifndef INFER_SYSTEM_H
#define INFER_SYSTEM_H

#include "infer/wide.h"
#include "plan/region.h"

enum {
    MOST_COLUMNS = 28,
    MOST_ROWS = 32,
};

/* The constant plus each variable times its factor lies within the bounds. */
typedef struct row {
    interval bounds;
    wide constant;
    uint32_t used; /* a bit for each factor that is not 0; the others may hold anything */
    wide factors[MOST_COLUMNS];
} row;

typedef struct integer_system {
    uint32_t column_count, row_count;
    uint32_t cuts;        /* how many parts of parts it is; each takes a copy on the stack */
    bool address_is_lost; /* so it may be anywhere within its bounds */
    interval columns[MOST_COLUMNS];
    row rows[MOST_ROWS]; /* the first is the address */
} integer_system;

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `column` */
#define FOR_COLUMNS(column, mask)                                                  \
    for (uint32_t left_##column = (mask), column = 0;                              \
         left_##column && (column = (uint32_t)__builtin_ctz(left_##column), true); \
         left_##column &= left_##column - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline wide row_factor(const row *of, uint32_t column)
{
    return of->used >> column & 1 ? of->factors[column] : 0;
}

static inline void row_set(row *of, uint32_t column, wide factor)
{
    of->factors[column] = factor;
    of->used = (of->used & ~(1U << column)) | (uint32_t)(factor != 0) << column;
}

static inline void row_begin(row *of, interval bounds)
{
    of->bounds = bounds;
    of->constant = 0;
    of->used = 0;
}

static inline wide values_in(interval range)
{
    return range.high - range.low + 1;
}

/* Returns false if the result is too large. */
bool row_add_times(row *total, wide factor, const row *other);

void system_copy(integer_system *to, const integer_system *from);
void system_add_row(integer_system *system, const row *added);
void system_drop_row(integer_system *system, uint32_t index);
/* Replaces a variable everywhere by a sum, which may have that column in a new meaning. */
void system_substitute(integer_system *system, uint32_t column, const row *value);

/* What the variables' bounds allow a sum to be. Returns false if that is too large. */
bool system_natural_range(const integer_system *system, const row *of, interval *range);
/* The same, narrowed by any row on the same sum. */
bool system_range(const integer_system *system, const row *of, interval *range);

/* Narrows the bounds and drops the rows that say nothing. Returns false if it finds no solution. */
bool system_tighten(integer_system *system);

typedef struct projector {
    arena *memory;
    uint64_t run;       /* the bytes at each address */
    wide origin;        /* the address that offset 0 of the result stands for */
    wide most_values;   /* of a variable, that may be tried one by one */
    int64_t *work_left; /* once it is spent, results are coarse */
} projector;

/* A region that holds every address of a tightened system, and in most cases nothing else. It
 * leaves the system changed. */
region system_project(const projector *job, integer_system *system);

#endif
