/* A kernel, decoded into operations that each work on a whole warp. It never changes afterwards. */
#ifndef INTERPRETER_PROGRAM_H
#define INTERPRETER_PROGRAM_H

#include "base/arena.h"
#include "interpreter/floats.h"
#include "interpreter/interpreter.h"
#include "ptx/module.h"

enum {
    WARP_LANES = 32,
    OP_ROWS = 8,
    /* As on a GPU, whose first kilobyte is reserved. A null shared pointer then faults. */
    SHARED_START = 1024,
};

/* Generic addresses of what is not global memory. No host address has these upper halves. */
#define GENERIC_SHARED ((uint64_t)0xfff1 << 48)
#define GENERIC_LOCAL ((uint64_t)0xfff2 << 48)
#define GENERIC_PARAM ((uint64_t)0xfff3 << 48)
#define GENERIC_CODE ((uint64_t)0xfff4 << 48)
#define GENERIC_OFFSET ((uint64_t)UINT32_MAX)

typedef uint32_t lane_mask;
#define ALL_LANES UINT32_MAX

/* A value for each lane. Bits above the value's type are unspecified: readers cut them off. */
typedef struct row {
    uint64_t lane[WARP_LANES];
} row;

/* A register of the running call, or if negative the kernel's constant ~index. */
typedef int32_t row_index;

enum {
    ROW_DYNAMIC_SHARED = -2, /* where dynamic shared memory starts */
    ROW_ZERO = -1,
    ROW_SINK = 0,
    ROW_FRAME, /* the local address of the call's variables */
    ROW_CARRY,
    ROW_FIRST_SCRATCH,
    ROW_FIRST_NAMED = ROW_FIRST_SCRATCH + 4,
};

typedef enum op_kind {
    OP_STRAIGHT, /* `run`, then on to the next */
    OP_BRANCH,
    OP_BRANCH_TABLE,
    OP_CALL,
    OP_RETURN,
    OP_EXIT,
    OP_COLLECTIVE,
    OP_BARRIER,
} op_kind;

struct op;
struct warp;
struct exchange;

typedef cleave_status op_function(struct warp *w, const struct op *o, lane_mask active);
typedef uint64_t lane_function(const struct op *o, uint64_t a, uint64_t b, uint64_t c, uint64_t d);
typedef void group_function(const struct op *o, struct exchange *x, lane_mask group);

/* Where an argument or a result is: a register, or bytes among a call's variables. */
typedef struct slot {
    bool in_register;
    row_index index;
    uint32_t offset, bytes;
} slot;

typedef struct slot_list {
    const slot *items;
    uint32_t count;
} slot_list;

typedef struct call_site {
    const struct routine *callee; /* NULL where from[0] holds its address */
    slot_list arguments, results;
} call_site;

typedef struct op {
    op_function *run;
    op_kind kind;
    uint32_t rank; /* lanes that have parted run lowest rank first, and so meet again */
    row_index guard;
    bool guarded, guard_negated;

    bool is_signed, ftz, saturate, relu, finite;
    bool polls;    /* could be waiting for another thread */
    uint8_t bits;  /* of `type` */
    uint8_t count; /* of elements, or of targets in `to` */
    row_index from[OP_ROWS], to[OP_ROWS];

    row_index base; /* of an address, or a collective's member mask */
    ptx_space space;
    uint64_t offset;
    uint32_t site; /* which of the launch's cached windows is this access's */

    uint32_t mode; /* its meaning is the instruction's own */
    ptx_type type, source_type;
    rounding round;
    union {
        lane_function *compute;
        group_function *combine;
        const call_site *call;
        uint32_t *targets; /* of a table; `mode` counts them */
        uint32_t target;
    };
    const ptx_instruction *instruction; /* NULL for the return that ends a body */
} op;

enum {
    LIBRARY_ARGUMENTS = 5
};

/* A function that the driver would supply, called for one thread. */
typedef struct library_function {
    const char *name;
    uint32_t argument_count;
    cleave_status (*call)(struct warp *w, const op *o, unsigned lane, const uint64_t *arguments,
                          uint64_t *result);
} library_function;

typedef struct routine {
    const ptx_function *source;
    const library_function *library; /* instead of a body */
    op *ops;
    uint32_t op_count, row_count;
    slot_list parameters, results;
    /* A call's .local variables come first, and only they are poisoned; its .param ones follow. */
    uint32_t local_bytes, frame_bytes, frame_alignment;
} routine;

struct interpreter_kernel {
    interpreter_module *module;
    const routine *entry;
    const routine **routines; /* by function of the module; NULL for those out of reach */
    const row *constants;
    uint32_t site_count;
    uint32_t static_shared_bytes; /* padded to the alignment of the dynamic part */
    arena memory;
};

struct interpreter_module {
    const ptx_module *source;
    uint64_t *addresses;          /* by variable; 0 for those without storage here */
    interpreter_kernel **kernels; /* by function */
    uint8_t *storage;             /* .const variables, then .global ones */
    uint64_t storage_bytes, constant_bytes;
    struct heap *heap;
    bool portable; /* leave out the vectorised forms, as on a CPU without them */
    arena memory;
};

static inline uint64_t function_address(uint32_t index)
{
    return GENERIC_CODE + index;
}

static inline uint64_t generic_start(ptx_space space)
{
    return space == PTX_SPACE_SHARED  ? GENERIC_SHARED
           : space == PTX_SPACE_LOCAL ? GENERIC_LOCAL
           : space == PTX_SPACE_PARAM ? GENERIC_PARAM
                                      : 0;
}

static inline ptx_space space_of_generic(uint64_t address)
{
    uint64_t start = address & ~GENERIC_OFFSET;
    return start == GENERIC_SHARED  ? PTX_SPACE_SHARED
           : start == GENERIC_LOCAL ? PTX_SPACE_LOCAL
           : start == GENERIC_PARAM ? PTX_SPACE_PARAM
                                    : PTX_SPACE_GLOBAL;
}

static inline uint64_t low_bits(uint64_t value, unsigned bits)
{
    return bits >= 64 ? value : value & (((uint64_t)1 << bits) - 1);
}

/* `bits` is from 1 to 64. */
static inline uint64_t extend(uint64_t value, unsigned bits, bool is_signed)
{
    unsigned spare = 64 - bits;
    return is_signed ? (uint64_t)((int64_t)(value << spare) >> spare) : value << spare >> spare;
}

#endif
