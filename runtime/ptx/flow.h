/* Follows addresses and the results of atomics through a kernel and all that it calls.
 *
 * Each call gets its own copy of its function, as if inlined. Each register, and each word of local
 * or parameter memory, has one set of facts for the whole run, and the instructions are applied in
 * turn until no set grows. Compilers give nearly every value its own register, so little is lost by
 * ignoring the order of execution. */
#ifndef PTX_FLOW_H
#define PTX_FLOW_H

#include "ptx/module.h"

/* Something that the kernel may do, and the first place found. */
typedef struct flow_event {
    bool happens;
    ptx_source source;
} flow_event;

/* What becomes of a parameter word, or of a variable's address. */
typedef struct flow_use {
    uint8_t access;      /* PTX_READS and so on */
    bool is_address;     /* it reaches an address */
    bool may_be_address; /* it does so only if an index into a struct selects it */
    bool is_subtracted;  /* from another word of the mask, or the reverse */
    flow_event as_data;
    flow_event may_be_data; /* likewise only through an index into a struct */
} flow_use;

typedef struct flow_pair {
    uint32_t first, second; /* words of the mask, the lower first */
    bool equality_only;
} flow_pair;

typedef struct flow_result {
    bool gave_up; /* and so the rest is incomplete */
    uint32_t word_count;
    flow_use *words;
    flow_use *variables;
    ARENA_LIST(flow_pair *) pairs;
    flow_event unknown_address;
    flow_event unknown_callee;
    flow_event unknown_code;
    flow_event other_address_as_data; /* a function's, or one of unknown origin */
    flow_event atomic_result_used;    /* on memory that may be global */
    flow_event ordered_access;        /* likewise */
    arena memory;
} flow_result;

/* `mask` is as for ptx_pointers_analyse, or NULL for no words. The caller releases the result's
 * memory. Running out of memory counts as giving up. */
void flow_analyse(const ptx_module *module, const ptx_function *kernel, const uint64_t *mask,
                  flow_result *result);

static inline bool flow_in_mask(const uint64_t *mask, uint32_t word)
{
    return mask && (mask[word / 64] >> word % 64 & 1);
}

#endif
