/* The caller's own function, on each partition's worker. */
#ifndef CLEAVE_EACH_H
#define CLEAVE_EACH_H

#include <cleave/launch.h>
#include <cleave/view.h>

/* What a launch shape depends on. A CPU device has one multiprocessor. */
typedef struct cleave_device_properties {
    const char *name;
    int32_t cuda_device;  /* or -1 on a CPU device */
    int32_t architecture; /* 90 for compute capability 9.0 */
    uint32_t multiprocessors;
    uint32_t threads_per_multiprocessor;
    uint32_t blocks_per_multiprocessor;
    uint32_t registers_per_multiprocessor;
    uint64_t shared_bytes_per_multiprocessor;
    uint64_t shared_bytes_per_block; /* with opting in */
    uint64_t l2_bytes;
    uint64_t memory_bytes;
} cleave_device_properties;

typedef enum cleave_phase {
    CLEAVE_PHASE_ALL = 0,
    CLEAVE_PHASE_INTERIOR = 1, /* its reads stay inside the tile, while the halos travel */
    CLEAVE_PHASE_EDGE = 2,     /* one of up to six boxes round the interior */
} cleave_phase;

/* One call's share of the work. It lasts until the function returns. */
typedef struct cleave_part {
    uint32_t partition, partition_count;
    const cleave_device_properties *device;
    /* A cudaStream_t, on which all device work must go; see cuda.h. NULL on a CPU device, where the
     * views hold host pointers. */
    void *stream;
    cleave_box box; /* the cells to work on: all that any of the tiles has here */
    /* One for each array, in order: of its cells in the box, or with .all or .boxes of all of it.
     */
    const cleave_view *views;
    size_t view_count;
    void *state; /* this partition's bytes of cleave_each_desc.state */
    cleave_phase phase;
} cleave_part;

/* Runs on the worker with its device current, on all partitions at once. It must not call cleave,
 * but for cleave_fail and cleave_part_launch. Any status other than CLEAVE_OK fails the context, as
 * a kernel's fault does.
 */
typedef cleave_status (*cleave_each_fn)(const cleave_part *part, void *user);

/* Some bytes on the host for each partition, such as a cuFFT plan. */
typedef struct cleave_state cleave_state;

typedef struct cleave_each_desc {
    cleave_each_fn function;
    /* With a size, those bytes are copied and the call returns at once. With none, the pointer is
     * passed as it is, and the call returns when the functions have, though not their streams. */
    void *user;
    size_t user_size;

    /* CLEAVE_ARGS of CLEAVE_READS, CLEAVE_WRITES and CLEAVE_UPDATES. Tiled arrays must be cut
     * alike, and give the boxes; a partition with no tile is not called. With none, cleave cuts the
     * first array that is written, or else the first. With no arrays, every partition is called. */
    const cleave_arg *args;
    size_t arg_count;

    const char *label;      /* names the call in messages */
    cleave_state *state;    /* optional */
    cleave_ticket **ticket; /* optional */
    /* Allows a tile's interior and edges to be separate calls, so that the exchange is hidden. */
    bool hides_exchange;
    uint8_t reserved[7];
} cleave_each_desc;

CLEAVE_API cleave_status cleave_each_sized(cleave_context *context, const cleave_each_desc *desc,
                                           size_t desc_size, size_t arg_size);

static inline cleave_status cleave_each(cleave_context *context, const cleave_each_desc *desc)
{
    return cleave_each_sized(context, desc, sizeof *desc, sizeof(cleave_arg));
}

/* For a function to return: keeps the sentence for the caller, and gives CLEAVE_ERROR_CALLBACK. */
CLEAVE_API cleave_status cleave_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

CLEAVE_API cleave_status cleave_part_launch_sized(const cleave_part *part, cleave_kernel *kernel,
                                                  const cleave_launch_desc *desc, size_t desc_size,
                                                  size_t arg_size);

/* Inside the function, in place of <<<>>>: launches a module's kernel on this partition alone, on
 * CPU devices too. Its arguments are values, such as CLEAVE_VALUE(part->views[0]), and nothing
 * checks its accesses. If it is given one of the part's views, the grid covers the part's box on
 * the axes that are left 0. It is refused if it uses a module variable that has been written, or
 * writes one, unless that is among the arrays of cleave_each. */
static inline cleave_status cleave_part_launch(const cleave_part *part, cleave_kernel *kernel,
                                               const cleave_launch_desc *desc)
{
    return cleave_part_launch_sized(part, kernel, desc, sizeof *desc, sizeof(cleave_arg));
}

/* Each partition's bytes start as zeros. `release`, which may be NULL, is given them at the end, on
 * the worker with its device current. */
CLEAVE_API cleave_status cleave_state_create(cleave_context *context, size_t bytes,
                                             void (*release)(void *bytes), cleave_state **state);

/* Waits for the work in flight. Accepts NULL. A context destroys those that are left. */
CLEAVE_API void cleave_state_destroy(cleave_state *state);

#endif
