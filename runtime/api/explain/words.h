/* Parts of an array in words. Every phrase is exact, or says what share of a box it stands for. */
#ifndef API_EXPLAIN_WORDS_H
#define API_EXPLAIN_WORDS_H

#include "plan/layout.h"

/* What some numbers count. Number 0 stands for `first`, which is negative where there are ghosts.
 */
typedef struct numbering {
    const char *noun; /* such as "row" */
    int64_t first;
    uint64_t count;
} numbering;

/* "rows 0-128 and 1023" or "elements 0-2047 of every 6144"; NULL if no short phrase is exact. */
const char *numbers_in_words(arena *memory, region numbers, const numbering *axis);

typedef struct region_words {
    char text[400];
} region_words;

/* "all", "planes 0-63, rows 1-510, columns 1-510" or "12.5% of rows 0-255". Its work is bounded. */
region_words region_in_words(const array_layout *layout, region bytes);

#endif
