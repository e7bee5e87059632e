/* What the parts of the flow analysis share. */
#ifndef PTX_FLOW_STATE_H
#define PTX_FLOW_STATE_H

#include "ptx/facts.h"
#include "ptx/flow.h"
#include "ptx/table.h"

enum {
    FLOW_MAX_WORK = 20 * 1000 * 1000, /* facts and instructions handled */
    FLOW_MAX_BYTES = 256 << 20,
    WORD_BYTES = 8,
    AGREEING_BITS = 8, /* an array's base is the same on every partition, modulo 256 */
};

typedef struct frame_word {
    fact_set whole; /* from aligned 8-byte stores */
    fact_set parts; /* from all others */
} frame_word;

/* What a store at an unknown index has put somewhere in a frame. */
typedef struct indexed_store {
    fact_set value;
    bool is_whole;
    bool may_copy_pointers; /* by its type */
} indexed_store;

/* A local or parameter variable, whose contents are followed. */
typedef struct frame {
    uint32_t same_as;   /* an argument and its parameter are one frame */
    int64_t start, end; /* a kernel's parameter has its place in the buffer; others start at 0 */
    uint32_t alignment;
    frame_word *words; /* from start / 8 on; NULL until one is stored */
    indexed_store indexed[3];
} frame;

/* One copy of a function. */
typedef struct instance {
    const ptx_function *function;
    fact_set *registers;
    uint32_t first_frame; /* there is one for each of the function's variables */
    bool is_open; /* its calls are still being copied, so that reaching it again is recursion */
} instance;

/* An argument or result that is not passed from one frame to another. */
typedef struct binding {
    const instance *from_instance, *to_instance;
    ptx_operand from, to;
} binding;

typedef struct step {
    const instance *owner;
    const ptx_instruction *instruction;
    ptx_source source;
    const binding *passes;        /* of a call, or NULL */
    const ptx_function *external; /* what a call leads to, if it has no body */
} step;

typedef struct flow {
    const ptx_module *module;
    const uint64_t *mask;
    flow_result *result;
    arena *memory;

    ARENA_LIST(step) steps;
    ARENA_LIST(frame) frames;
    ptx_table pairs;

    const step *now;
    fact_set out; /* the value being worked out */
    uint64_t work;
    bool changed;
    bool fills_gaps; /* what nothing has written reads as unknown; set once the rest has settled */
} flow;

/* A value to read. One of a single fact is held in place, so it must not be copied. */
typedef struct value {
    const fact *facts;
    size_t count;
    fact single;
} value;

/* flow.c */

/* Counts work, and returns whether to go on. */
bool flow_spend(flow *f, uint64_t work);
void flow_note(flow *f, flow_event *event);
void flow_read(flow *f, const instance *owner, const ptx_operand *operand, value *read);
void flow_emit(flow *f, fact item);
/* Adds `out` to a set or a register, and empties it. */
void flow_merge(flow *f, fact_set *set);
void flow_write(flow *f, const instance *owner, const ptx_operand *destination);
/* NULL unless the fact comes from a parameter word or a variable. */
flow_use *flow_use_of(const flow *f, fact item);
/* Notes that results may depend on the fact's value. */
void flow_use_fact(flow *f, fact item);
void flow_use_operand(flow *f, const ptx_operand *operand);
/* Gives every register of an operand a value that is not followed. */
void flow_write_unknown(flow *f, const ptx_operand *destination);

/* flow_build.c */

void flow_build(flow *f, const ptx_function *kernel);
uint32_t flow_frame_of(flow *f, const instance *owner, uint32_t variable);

/* flow_arithmetic.c */

/* Returns false for an instruction that it has no rule for. */
bool flow_arithmetic(flow *f);
/* Emits what is left of a fact's origin once the value is shifted right and mixed with others. */
void flow_emit_derived(flow *f, fact item, uint64_t shift);
/* Emits the fact for the low bytes of a value, in a register of `register_bytes`. */
void flow_emit_truncated(flow *f, fact item, uint32_t bytes, uint32_t register_bytes);

/* flow_memory.c */

/* Returns false for an instruction that has no address. */
bool flow_memory(flow *f);
/* Notes an access through a fact, and returns whether the memory may be global. */
bool flow_access(flow *f, fact address, unsigned access);
/* Each takes a fact with ORIGIN_FRAME. A load emits; a store takes `out` and empties it. */
void flow_load_frame(flow *f, fact address, uint32_t bytes, uint32_t register_bytes);
void flow_store_frame(flow *f, fact address, ptx_type type);

/* flow_calls.c */

void flow_call(flow *f);

#endif
