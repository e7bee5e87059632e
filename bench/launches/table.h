/* Shorthand for the tables of examples. Further fields of an argument may follow its value. */
#ifndef LAUNCHES_TABLE_H
#define LAUNCHES_TABLE_H

#include "examples.h"

/* clang-format off */
#define INT(...)     {.kind = ARGUMENT_INT, .integer = __VA_ARGS__}
#define LONG(...)    {.kind = ARGUMENT_LONG, .integer = __VA_ARGS__}
#define FLOAT(...)   {.kind = ARGUMENT_FLOAT, .real = __VA_ARGS__}
#define DOUBLE(...)  {.kind = ARGUMENT_DOUBLE, .real = __VA_ARGS__}
#define ALIAS(...)   {.kind = ARGUMENT_ALIAS, .integer = __VA_ARGS__}
#define NO_ARRAY     {.kind = ARGUMENT_NULL}

#define ARRAY_WITH(filled_with, size, count, ...) \
    {.kind = ARGUMENT_ARRAY, .filling = (filled_with), .bytes = (int64_t)(size) * (count), __VA_ARGS__}
/* clang-format on */
#define ARRAY_OF(filled_with, size, ...) ARRAY_WITH(filled_with, size, __VA_ARGS__, )
#define FLOATS(...) ARRAY_OF(FILL_FLOATS, 4, __VA_ARGS__)
#define DOUBLES(...) ARRAY_OF(FILL_DOUBLES, 8, __VA_ARGS__)
#define BYTES(...) ARRAY_OF(FILL_BYTES, 1, __VA_ARGS__)
#define ZEROS(...) ARRAY_OF(FILL_ZEROS, 4, __VA_ARGS__)
#define INDICES(below, ...) ARRAY_OF(FILL_INDICES, 4, __VA_ARGS__, .integer = (below))

#define MEMBER .continues_struct = true
#define READ_WHOLE .read_whole = true

/* A launch with a thread for each cell. */
#define OVER_LINE(n, threads) .grid = {blocks(n, threads)}, .block = {threads}
#define OVER_PLANE(nx, ny, across, down) \
    .grid = {blocks(nx, across), blocks(ny, down)}, .block = {across, down}

static inline int blocks(int cells, int block)
{
    return (cells + block - 1) / block;
}

/* Takes the entry that `*index` names, or else counts the table off it. */
static inline bool take_example(const example *table, size_t count, size_t *index, example *launch)
{
    if (*index >= count) {
        *index -= count;
        return false;
    }
    *launch = table[*index];
    for (int axis = 0; axis < 3; axis++) {
        launch->grid[axis] += !launch->grid[axis];
        launch->block[axis] += !launch->block[axis];
    }
    return true;
}

#define TAKE_EXAMPLE(table, index, launch) \
    take_example((table), sizeof(table) / sizeof *(table), (index), (launch))

#endif
