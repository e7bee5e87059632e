/* Runs one block in the interpreter, and lists its accesses to the arrays. */
#ifndef SOUNDNESS_TRACE_H
#define SOUNDNESS_TRACE_H

#include "placement.h"

typedef struct traced_access {
    uint32_t array;
    uint64_t offset, bytes;
    interpreter_access_kind kind;
} traced_access;

typedef struct trace {
    ARENA_LIST(traced_access) accesses;
    /* Otherwise it faulted, left the reserved space or made too many accesses. */
    bool reached_end;
    bool stopped; /* at the request's access */
} trace;

typedef struct trace_request {
    interpreter_kernel *kernel;
    const ptx_function *function; /* before shifting */
    const placement *placed;
    uint64_t space;
    const uint32_t *block;
    /* If not NULL, the block faults at this access, so that error_message() says where it is. */
    const traced_access *stop_at;
} trace_request;

trace trace_block(arena *memory, const trace_request *request);

#endif
