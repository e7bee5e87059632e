/* Turns a plan, and the values that it leaves out, into commands on the lanes. */
#ifndef EXEC_SUBMIT_H
#define EXEC_SUBMIT_H

#include "exec/array.h"
#include "exec/stopwatch.h"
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
    bool shifted; /* its last parameters are the piece's place in the whole grid */

    uint32_t grid[3], block[3];
    uint32_t shared_bytes;
    bool cooperative;
    bool marches; /* its blocks are long loops over memory */
    uint32_t cluster[3];
    const span *host_buffers; /* that it may use besides its arrays */
    size_t host_buffer_count;

    /* Optional: changes a piece's launch, whose parameters are its own, before they are shifted. */
    void (*adapt)(void *user, const plan_piece *piece, backend_launch *launch);
    void *user;
    const uint64_t *adapt_key; /* all that it goes by, besides the plan and the above */
    size_t adapt_key_words;
} kernel_call;

/* Fills in the parameters that shifting added to the launch's kernel. */
void launch_set_shift(const backend_launch *launch, const uint32_t whole_grid[3]);

/* Where the program's end of an upload or a download is. */
typedef struct host_end {
    span addresses;
    bool is_pinned;
    int cuda_index; /* or -1 if it is on the host */
} host_end;

typedef struct reduction_call {
    cleave_reduction operation;
    cleave_number type;
    cleave_result *result;
} reduction_call;

typedef struct exec_call {
    planned decided;
    exec_array *const *arrays;
    exec_ticket *stub; /* optional for a launch */
    stopwatch *watch;  /* optional: times its pieces */

    /* For other ranks: what it is called, and a hash of what the plan leaves out. */
    const char *action, *subject;
    uint64_t details;

    host_end host;
    bool writes_host;
    const void *element;   /* of a fill */
    uint64_t element_size; /* of that, or 0 for the array's */
    const reduction_call *reduction;
    const kernel_call *kernel;
    /* In place of a kernel: sets what a piece's command does. Out of memory, it may leave it. */
    void (*make_piece)(void *user, const plan_piece *piece, command *work);
    void *user;
} exec_call;

static inline uint64_t fill_element_bytes(const exec_call *call)
{
    return call->element_size ? call->element_size : call->arrays[0]->layout.element_size;
}

/* Whatever can be refused is refused before the first command, with every array unchanged. */
cleave_status engine_submit(engine *core, const exec_call *call);

#endif
