/* Exact reductions. Each device reduces its share to a partial, which is not rounded; the host
 * merges the partials, in any order, and rounds once. */
#ifndef REDUCE_REDUCE_H
#define REDUCE_REDUCE_H

#include "backend/backend.h"
#include "kernels/runtime/reduce.h"

#include <cleave/reduce.h>

/* One partition's kernels and accumulator. Its calls are made on that partition's worker. */
typedef struct reducer reducer;

cleave_status reducer_open(const backend *ops, backend_port *port, reducer **opened);
/* Its work must have ended. Accepts NULL. */
void reducer_close(reducer *self);

/* Reduces the `to` ends of the items, or for CLEAVE_REDUCE_DOT their products with the `from` ends,
 * and writes a whole reduce_partial at `partial_address`: memory of allocate_host, aligned to 8
 * bytes. Runs, addresses and strides are multiples of the number's size. There may be no items, and
 * they need not outlive the call. All of a reducer's calls name the same stream. */
cleave_status reducer_enqueue(reducer *self, backend_stream *stream, cleave_reduction operation,
                              cleave_number type, const strided_copy *items, size_t count,
                              uint64_t partial_address);

/* The kernels of such a reduction, for a graph. They must follow one that was enqueued. Each takes
 * a reduce_batch, which lasts for the call. */
typedef cleave_status (*reduce_launch_fn)(void *user, const backend_launch *launch);
cleave_status reducer_list_launches(reducer *self, cleave_reduction operation, cleave_number type,
                                    const strided_copy *items, size_t count,
                                    uint64_t partial_address, reduce_launch_fn launch, void *user);

static inline uint32_t reduce_number_bytes(cleave_number type)
{
    return type == CLEAVE_FLOAT32 || type == CLEAVE_INT32 || type == CLEAVE_UINT32 ? 4 : 8;
}

static inline bool reduce_is_float(cleave_number type)
{
    return type == CLEAVE_FLOAT32 || type == CLEAVE_FLOAT64;
}

static inline bool reduce_is_signed(cleave_number type)
{
    return type != CLEAVE_UINT32 && type != CLEAVE_UINT64;
}

/* Both are of one operation and type. (reduce_partial){0} is the identity for all of them. */
void reduce_merge(reduce_partial *into, const reduce_partial *other);

/* Rounds to nearest even, whatever the thread's floating-point environment. */
void reduce_finish(const reduce_partial *partial, cleave_reduction operation, cleave_number type,
                   cleave_result *result);

#endif
