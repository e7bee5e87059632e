/* Finding the instruction, and the thread, behind some bytes of a footprint. */
#ifndef INFER_WITNESS_H
#define INFER_WITNESS_H

#include "infer/infer.h"

typedef struct infer_blame {
    bool is_found;
    ptx_source source; /* its line is 0 if that isn't known */
    bool is_unknown;   /* its address depends on data, or on something else that isn't followed */
} infer_blame;

/* An access of one of the kinds in `how` by which the blocks may touch a byte. */
infer_blame infer_find_blame(const infer_summary *summary, const infer_launch *launch,
                             const block_range *blocks, uint32_t array, uint64_t offset,
                             unsigned how);

typedef struct infer_witness {
    bool is_found;
    uint32_t block[3], thread[3];
    uint64_t offset;
    unsigned how;
    ptx_source source;
} infer_witness;

/* Looks for a thread of the blocks that, whatever the data, touches a byte of the array that
 * `allowed` doesn't allow. What may be written may also be read. Finding none proves nothing. */
cleave_status infer_find_witness(const infer_summary *summary, const infer_launch *launch,
                                 const block_range *blocks, uint32_t array,
                                 const footprint *allowed, infer_witness *witness);

#endif
