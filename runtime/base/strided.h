/* A copy of equal runs of bytes, laid out on up to three nested strides at each end. */
#ifndef BASE_STRIDED_H
#define BASE_STRIDED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    STRIDED_LEVELS = 3
};

typedef struct strided_end {
    uint64_t start;                 /* an address, or an offset that a base is added to later */
    int64_t stride[STRIDED_LEVELS]; /* innermost first; a source's may be zero or negative */
} strided_end;

typedef struct strided_copy {
    strided_end to, from;
    uint64_t run;
    uint64_t count[STRIDED_LEVELS]; /* 1 on the levels that are not used */
} strided_copy;

static inline uint64_t strided_runs(const strided_copy *copy)
{
    return copy->count[0] * copy->count[1] * copy->count[2];
}

uint64_t strided_bytes(const strided_copy *copy);

/* Joins the levels that continue each other at both ends, and drops those of count 1. */
strided_copy strided_simplify(strided_copy copy);

static inline bool strided_is_contiguous(const strided_copy *copy)
{
    return strided_runs(copy) == 1;
}

/* The end that holds the copy's bytes with no gaps, from `start` on. */
strided_end strided_packed(const strided_copy *copy, uint64_t start);

/* Where the run with this ordinal begins, at one of the copy's ends. */
uint64_t strided_run_start(const strided_copy *copy, const strided_end *end, uint64_t ordinal);

/* The largest part of a copy that begins `done` bytes in, has at most `most` bytes and is itself
 * one strided copy. Taken in turn, the parts cover the copy. */
strided_copy strided_part(const strided_copy *copy, uint64_t done, uint64_t most);

/* Performs a copy whose two ends are host addresses. */
void strided_copy_on_host(const strided_copy *copy);
/* Likewise, with a stand-in for memcpy. */
void strided_copy_with(const strided_copy *copy, void *(*move)(void *, const void *, size_t));

/* Fills each run of the `to` end with repeats of a pattern. */
void strided_fill_on_host(const strided_copy *copy, const void *pattern, uint64_t pattern_bytes);

#endif
