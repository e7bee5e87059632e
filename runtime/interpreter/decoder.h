/* Turns instructions into operations.
 *
 * A rule takes the types, modifiers and operands that it understands. Whatever is left over has the
 * instruction refused, so nothing is ignored by accident. A failure sticks: the functions below go
 * on returning harmless values, and a rule need not check. */
#ifndef INTERPRETER_DECODER_H
#define INTERPRETER_DECODER_H

#include "interpreter/machine.h"

enum {
    CONSTANT_CACHE = 1024
};

typedef struct decoder {
    cleave_status status;
    arena scratch;

    /* The kernel. */
    interpreter_kernel *kernel;
    const ptx_module *source;
    ARENA_LIST(routine *) reached;
    ARENA_LIST(uint64_t) constants;
    uint32_t constant_cache[CONSTANT_CACHE];
    uint32_t *shared_addresses; /* by variable of the module; 0 until it is used */
    uint64_t shared_end;
    uint32_t dynamic_alignment;
    bool calls_indirectly;

    /* The function. */
    routine *code;
    ARENA_LIST(op) ops;
    row_index *rows;   /* by register; 0 until it is used */
    uint32_t *offsets; /* by variable: in the frame, or in shared memory */

    /* The instruction. */
    const ptx_instruction *instruction;
    uint32_t taken_modifiers, taken_operands, taken_types;
    bool took_space, took_source_space, took_vector;
    row_index next_scratch;
} decoder;

typedef uint64_t type_set;
#define TYPE(name) ((type_set)1 << PTX_TYPE_##name)
#define TYPES_B (TYPE(B16) | TYPE(B32) | TYPE(B64))
#define TYPES_U (TYPE(U16) | TYPE(U32) | TYPE(U64))
#define TYPES_S (TYPE(S16) | TYPE(S32) | TYPE(S64))
#define TYPES_INTEGER (TYPES_U | TYPES_S)
#define TYPES_INTEGER_32 (TYPE(U32) | TYPE(S32))
#define TYPES_INTEGER_64 (TYPE(U64) | TYPE(S64))
#define TYPES_FLOAT (TYPE(F32) | TYPE(F64))
#define TYPES_HALF (TYPE(F16) | TYPE(F16X2) | TYPE(BF16) | TYPE(BF16X2))
#define TYPES_SCALAR (TYPES_B | TYPES_INTEGER | TYPES_FLOAT)
#define TYPES_BYTE (TYPE(B8) | TYPE(U8) | TYPE(S8))
#define NO_TYPE TYPE(NONE)

static inline bool type_in(ptx_type type, type_set set)
{
    return set >> type & 1;
}

/* Applies to an opcode whose first type is one of `types`. Any `decode` finishes an operation that
 * has that type, `compute`, run_lanes to run it and, unless `sources` is 0, a result and so many
 * operands of that type. It drops the operation by clearing `run`. A rule of zeros ends a table. */
typedef struct rule {
    ptx_opcode opcode;
    type_set types;
    unsigned sources;
    lane_function *compute;
    void (*decode)(decoder *d, op *o);
} rule;

extern const rule integer_rules[], bit_rules[], float_rules[], approximate_rules[], compare_rules[],
    convert_rules[], move_rules[], memory_rules[], atomic_rules[], async_rules[],
    collective_rules[], barrier_rules[], control_rules[], call_rules[];

/* decode.c */
bool decoder_knows(ptx_opcode opcode);
void decode_routine(decoder *d, routine *code);
/* Adds an operation ahead of the one being decoded. */
void decoder_emit(decoder *d, op o);
/* Records "the interpreter does not support <what> in <instruction>". */
void decoder_refuse(decoder *d, const char *format, ...) __attribute__((format(printf, 2, 3)));

bool take_modifier(decoder *d, const char *word);
/* The position, among words parted by spaces, of one that the instruction has; or -1. */
int take_choice(decoder *d, const char *words);
/* Likewise, but the instruction is refused if it has none. */
unsigned need_choice(decoder *d, const char *words);
ptx_type take_type(decoder *d, unsigned position, type_set allowed);
ptx_space take_space(decoder *d);
unsigned take_vector_width(decoder *d);
const ptx_operand *take_operand(decoder *d, unsigned position);

/* operands.c */
row_index constant_row(decoder *d, uint64_t value);
row_index scratch_row(decoder *d);
row_index register_row(decoder *d, uint32_t index);
/* The rows of the low and the high half of a .b128 register. */
void wide_register_rows(decoder *d, const ptx_operand *operand, row_index halves[2]);
row_index source_row(decoder *d, const ptx_operand *operand, ptx_type type);
row_index result_row(decoder *d, const ptx_operand *operand);
row_index take_source(decoder *d, unsigned position, ptx_type type);
/* Takes the result and `count` sources of one type. */
void take_operands(decoder *d, op *o, unsigned count, ptx_type type);
/* Takes a result that may be written "a|b". to[1] is the sink otherwise. */
void take_result_pair(decoder *d, op *o);
/* Takes an operand that is a vector of `count` elements, or a scalar if that is 1. */
const ptx_operand *take_elements(decoder *d, unsigned position, unsigned count);
/* Sets `base`, `offset`, `space` and `site`. */
void take_address(decoder *d, op *o, unsigned position, ptx_space space);
/* For a parameter, a result or an argument. */
slot variable_slot(decoder *d, uint32_t variable);

/* memory.c */
void take_cache_hints(decoder *d);

/* special.c */
row_index special_row(decoder *d, const ptx_operand *operand);

/* prepare.c: the function's routine, which is decoded later if it is new. */
const routine *reach_function(decoder *d, uint32_t index);

/* rank.c */
void rank_operations(routine *code, arena *scratch);

/* The parameters of a lane function, few of which need them all. */
#define LANE_OPERANDS                                                           \
    __attribute__((unused)) const op *o, __attribute__((unused)) uint64_t a,    \
        __attribute__((unused)) uint64_t b, __attribute__((unused)) uint64_t c, \
        __attribute__((unused)) uint64_t d

#endif
