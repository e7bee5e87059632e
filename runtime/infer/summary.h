/* What the analysis of one launch leaves. */
#ifndef INFER_SUMMARY_H
#define INFER_SUMMARY_H

#include "infer/algebra.h"
#include "infer/program.h"

/* A thread that gets along `known` may touch the array at `offset` plus any of the shifts. */
typedef struct array_access {
    uint32_t array;
    touch touch;
    const path *known;
    const sum *offset; /* NULL for anywhere in the array */
    ARENA_LIST(int64_t) shifts;
    uint64_t inputs;
    ptx_source source;
} array_access;

/* Bytes of the parameters, or of an array's contents, that the analysis read. Sets of them are
 * masks, whose last bit stands for all further ones. */
typedef struct input {
    uint32_t array; /* PLAN_NO_ARRAY for the parameters */
    uint32_t bytes;
    uint64_t offset;
    uint64_t value;
} input;

static inline uint64_t input_bit(size_t index)
{
    return (uint64_t)1 << (index < 63 ? index : 63);
}

/* For a pointer, its offset in its array. */
uint64_t input_value(const infer_launch *launch, const input *which);

struct infer_summary {
    const infer_program *program;
    const char *why_unknown;
    algebra math; /* its arena holds the lists too */
    const symbol *indices[INDEX_SYMBOLS];
    ARENA_LIST(array_access) accesses;
    ARENA_LIST(input) inputs;
    bool has_untraced_access;
    double most_turns;
    uint64_t deciding_inputs; /* that decide which accesses happen, and to which arrays */
};

/* With `thread`, which holds the six indices, just that thread is followed, and through every turn
 * of its loops for as long as it is certain. An access with no path is then certain too. */
cleave_status summary_create(const infer_program *program, const infer_launch *launch,
                             const uint32_t *thread, infer_summary **summary);

#endif
