/* Infers which bytes the blocks of a launch may touch, from the kernel's PTX and its arguments.
 *
 *     kernel -> program -> summary of one launch -> footprints of any range of its blocks
 *
 * It is for kernels that ptx/traits.h and ptx/pointers.h have found to stay within known arrays,
 * and assumes that an address made from a pointer stays in that pointer's array. */
#ifndef INFER_INFER_H
#define INFER_INFER_H

#include "plan/plan.h"
#include "ptx/instructions.h"

/* A kernel with its calls inlined, cut down to what decides its addresses. */
typedef struct infer_program infer_program;
/* The accesses of one launch, as formulas in the block and thread indices. */
typedef struct infer_summary infer_summary;

typedef struct infer_array {
    uint64_t address, bytes;
    uint32_t alignment; /* a power of two that divides its address on every partition */
    /* PTX_READS, PTX_WRITES and PTX_ATOMIC: what an access of unknown origin may do to it. */
    unsigned access;
    const unsigned char *contents; /* of a constant variable, or NULL if they aren't known */
    bool is_declared;              /* so that its reads must never be widened to save an analysis */
} infer_array;

typedef struct infer_launch {
    uint32_t grid[3], block[3];
    const unsigned char *parameters;
    /* The array that each 8-byte word of the parameters points into, and that each of the module's
     * variables is; or PLAN_NO_ARRAY. */
    const uint32_t *word_arrays;
    const uint32_t *variable_arrays;
    const infer_array *arrays;
    uint32_t array_count;
} infer_launch;

/* These two do bounded work, and fail only for lack of memory. The module must outlive the
 * program, and the program its summaries. */
cleave_status infer_prepare(const ptx_module *module, const ptx_function *kernel,
                            infer_program **program);
cleave_status infer_analyse(const infer_program *program, const infer_launch *launch,
                            infer_summary **summary);
/* Both accept NULL. */
void infer_program_destroy(infer_program *program);
void infer_summary_destroy(infer_summary *summary);

/* NULL, or why the analysis gave up: then every block may do all that `access` allows. */
const char *infer_why_unknown(const infer_summary *summary);

/* Roughly how often a thread runs its innermost loop that leads to an access; 0 if not known. */
double infer_most_turns(const infer_summary *summary);

/* Whether every access was traced to the pointer that it comes from. That holds even for a kernel
 * that ptx/pointers.h suspects of following an unknown one. */
bool infer_knows_every_array(const infer_summary *summary);

/* Adds what some blocks may touch to each array's footprint. Bytes outside an array are left out.
 * Atomics that cannot be combined count as writes. Check `failed` on the arena afterwards. */
void infer_footprints(const infer_summary *summary, const infer_launch *launch, arena *memory,
                      const block_range *blocks, footprint *footprints);
void infer_array_footprint(const infer_summary *summary, const infer_launch *launch, uint32_t array,
                           arena *memory, const block_range *blocks, footprint *print);

#endif
