/* Arrays beside CUDA code that knows nothing of cleave: loans and snapshots. */
#ifndef CLEAVE_INTEROP_H
#define CLEAVE_INTEROP_H

#include <cleave/launch.h>

/* Gathers the array on the GPU of `stream` (a cudaStream_t, or NULL for the current device's
 * default stream), which must be one of the context's, and gives a pointer to all of it, packed.
 * Work put on the stream after this call sees the current values; the call doesn't wait for the
 * devices. On CPU devices it does wait, and gives a host pointer.
 *
 * Until the array is returned, calls that would write it are refused, and so are those that would
 * read it unless `access` is CLEAVE_ACCESS_READ. */
CLEAVE_API cleave_status cleave_array_lend(cleave_array *array, cleave_access access, void *stream,
                                           void **pointer);

/* Ends the loan, as destroying the array does too: later calls follow whatever has been put on its
 * stream by now. With a per-thread default stream, call it from the thread that took the loan. */
CLEAVE_API cleave_status cleave_array_return(cleave_array *array);

typedef struct cleave_snapshot_desc {
    /* Memory on any GPU, one that the context doesn't use too, or on the host. It gets
     * ceil(size / step) elements along each axis. */
    void *destination;
    uint64_t row_bytes, plane_bytes; /* its pitches. Default: packed */
    const cleave_box *box;           /* default: all */
    uint64_t step[3];                /* takes every step-th cell of the box. Default: 1 */
    /* With a ticket the call returns at once. Default: it blocks. */
    cleave_ticket **ticket;
} cleave_snapshot_desc;

CLEAVE_API cleave_status cleave_array_snapshot_sized(cleave_array *array,
                                                     const cleave_snapshot_desc *desc,
                                                     size_t desc_size);

/* Copies the values that the array has at this point in the order of calls. Each partition first
 * sets its part aside in its own memory, so later work doesn't wait for a slow link. */
static inline cleave_status cleave_array_snapshot(cleave_array *array,
                                                  const cleave_snapshot_desc *desc)
{
    return cleave_array_snapshot_sized(array, desc, sizeof *desc);
}

#endif
