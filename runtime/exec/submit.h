/* Turns a plan, and the values that it leaves out, into commands on the lanes. */
#ifndef EXEC_SUBMIT_H
#define EXEC_SUBMIT_H

#include "exec/array.h"
#include "exec/ticket.h"

/* A word of a kernel's parameters that points into an array. */
typedef struct relocation {
    uint32_t offset;
    uint32_t array;
} relocation;

typedef struct kernel_call {
    const char *name;               /* these three outlive the launch */
    backend_kernel *const *kernels; /* for each partition */
    const uint32_t *parameter_offsets;
    uint32_t parameter_count;

    const unsigned char *parameters; /* with the first partition's addresses */
    size_t parameter_bytes;
    const relocation *relocations;
    size_t relocation_count;
    bool shifted; /* its last six parameters are the piece's first block and the whole grid */

    uint32_t grid[3], block[3];
    uint32_t shared_bytes;
    bool cooperative;
    const span *host_buffers; /* that it may use besides its arrays */
    size_t host_buffer_count;
} kernel_call;

typedef struct exec_call {
    planned decided;
    exec_array *const *arrays;
    exec_ticket *stub; /* optional for a launch */

    span host;           /* of an upload or a download */
    bool host_is_pinned; /* otherwise it is staged */
    const void *element; /* of a fill */
    const kernel_call *kernel;
} exec_call;

/* Whatever can be refused is refused before the first command, with every array unchanged. */
cleave_status engine_submit(engine *core, const exec_call *call);

#endif
