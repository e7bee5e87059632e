/* Memory by address, as CUDA code sees it, and the host's place in the order of calls. */
#ifndef CLEAVE_MEMORY_H
#define CLEAVE_MEMORY_H

#include <cleave/array.h>

/* A box's first byte, in an array of the whole layout or in host memory. */
typedef struct cleave_place {
    const void *address;
    uint64_t row_bytes, plane_bytes; /* from one row, and one plane, to the next. Default: packed */
} cleave_place;

typedef struct cleave_memory_desc {
    cleave_place to;
    cleave_place from; /* of a copy */
    /* {bytes}, {bytes of a row, rows} or {bytes of a row, rows, planes}. With no bytes, the call
     * does nothing. */
    uint64_t size[3];
    uint8_t value; /* of a fill */
    /* Returns once pageable memory has been read or written, and waits for nothing else. Pinned
     * memory is in use until the work is done. Default: the call blocks. */
    bool deferred;
    uint8_t reserved[6];
} cleave_memory_desc;

CLEAVE_API cleave_status cleave_memory_copy_sized(cleave_context *context,
                                                  const cleave_memory_desc *desc, size_t desc_size);
CLEAVE_API cleave_status cleave_memory_fill_sized(cleave_context *context,
                                                  const cleave_memory_desc *desc, size_t desc_size);

/* Two boxes in one array may overlap, and bytes that were never written read as zeros. Between two
 * places on the host, the call always blocks. */
static inline cleave_status cleave_memory_copy(cleave_context *context,
                                               const cleave_memory_desc *desc)
{
    return cleave_memory_copy_sized(context, desc, sizeof *desc);
}

/* Sets every byte of the box. On the host, the call always blocks. */
static inline cleave_status cleave_memory_fill(cleave_context *context,
                                               const cleave_memory_desc *desc)
{
    return cleave_memory_fill_sized(context, desc, sizeof *desc);
}

/* The most bytes of arrays that the partitions can hold together. */
CLEAVE_API uint64_t cleave_context_capacity(const cleave_context *context);

/* Destroys an array, but keeps its memory for the next one of its size, and then doesn't wait for
 * its work. A context keeps at most 256 MiB so, and frees it when a partition runs out. */
CLEAVE_API void cleave_array_recycle(cleave_array *array);

/* Pins the program's own memory, which then serves like that of cleave_host_allocate, in kernels
 * too. Pages that the process cannot write need `is_read_only`. */
CLEAVE_API cleave_status cleave_host_register(cleave_context *context, void *memory, uint64_t bytes,
                                              bool is_read_only);

/* Waits for the work in flight, then unpins it. */
CLEAVE_API cleave_status cleave_host_unregister(cleave_context *context, void *memory);

/* Calls a function on a thread of cleave's, after all earlier work and before any later work. The
 * caller doesn't wait. The function may use any host memory, but cannot call cleave. */
CLEAVE_API cleave_status cleave_context_call(cleave_context *context, void (*function)(void *user),
                                             void *user);

#endif
