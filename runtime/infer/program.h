/* A kernel as the analysis runs it: one graph of blocks of simple integer steps. */
#ifndef INFER_PROGRAM_H
#define INFER_PROGRAM_H

#include "infer/infer.h"

#define NOTHING UINT32_MAX

typedef enum step_code {
    DO_UNKNOWN, /* any value of the type */
    DO_BELOW,   /* any value from 0 up to from[0], which is left out */
    DO_MOVE,
    DO_EXTEND, /* from the type to the width of the result */
    DO_ADD,
    DO_SUBTRACT,
    DO_MULTIPLY,
    DO_MULTIPLY_HIGH,
    DO_MULTIPLY_WIDE,
    DO_DIVIDE,
    DO_REMAINDER,
    DO_SHIFT_LEFT,
    DO_SHIFT_RIGHT,
    DO_AND,
    DO_OR,
    DO_XOR,
    DO_MIN,
    DO_MAX,
    DO_LESS,
    DO_EQUAL,
    DO_BOTH, /* these three on predicates */
    DO_EITHER,
    DO_NOT,
    DO_SELECT,    /* from[2] ? from[0] : from[1] */
    DO_SHUFFLE,   /* from[0] as another thread of the warp has it, with the member mask from[1] */
    DO_BITS,      /* `detail` is the opcode: popc, clz, bfind or brev */
    DO_INDEX,     /* `detail` is 3 * special + axis, for the specials from %tid to %nctaid */
    DO_OBJECT,    /* the address of the private object `detail` */
    DO_VARIABLE,  /* the address of the module's variable `detail` */
    DO_WINDOW,    /* where the space `detail` lies among generic addresses */
    DO_LOAD,      /* these two at from[0] + from[1], within the object `detail` if that is known */
    DO_STORE,     /* of from[2], or of anything if that is missing */
    DO_FORGET,    /* what the object `detail` holds, or what all do */
    DO_ACCESS,    /* `touch` happens at from[0] + from[1] */
    DO_READ_TEXT, /* the string at from[0], which is a format if from[2] points to its values */
    DO_TOUCH_ALL, /* `touch.how` happens anywhere */
} step_code;

typedef struct operand {
    uint32_t reg; /* NOTHING for a constant */
    bool is_given;
    uint64_t constant;
} operand;

typedef struct touch {
    uint8_t how; /* PTX_READS, PTX_WRITES or PTX_ATOMIC; the last only if it can be combined */
    bool may_be_smaller; /* or not happen at all */
    atomic_operation operation;
    atomic_type type;
    uint32_t bytes; /* 0 if it may be any part of its array */
} touch;

typedef struct step {
    step_code code;
    uint8_t bits;
    bool is_signed;
    ptx_space space;
    uint32_t to; /* a register, or NOTHING */
    operand from[3];
    uint32_t detail;
    touch touch;
    ptx_source source;
} step;

typedef ARENA_LIST(uint32_t) number_list;

typedef struct block {
    uint32_t first, end; /* of its steps */
    /* With a predicate it goes to next[0] if that is true, and else to next[1]. */
    uint32_t predicate;
    uint32_t next[2];

    /* The rest is for blocks that can be reached, once the program is sliced. */
    uint32_t loop; /* the innermost, or NOTHING */
    bool rejoins;  /* all that passed its dominator comes here */
    number_list live;
} block;

typedef struct loop {
    uint32_t header, parent;
    /* Its own blocks and its inner loops' headers, each after those that lead to it. */
    number_list members;
    bool *changes; /* for each register that is live at the header */
} loop;

typedef struct private_object {
    uint64_t bytes;
    uint32_t alignment;
    uint32_t parameter_offset; /* for a parameter of the kernel, else NOTHING */
    bool escapes;              /* its address gets into a register */
} private_object;

enum {
    ENTRY_BLOCK,
    EXIT_BLOCK
};

struct infer_program {
    const ptx_module *module;
    const ptx_function *kernel;
    const char *why_unknown; /* if set, nothing below is */
    ARENA_LIST(step) steps;
    ARENA_LIST(block) blocks;
    ARENA_LIST(uint8_t) register_bits; /* 1 for a predicate */
    ARENA_LIST(private_object) objects;
    ARENA_LIST(loop) loops;
    number_list members; /* as for a loop */
    arena memory;
};

/* The stages of infer_prepare. Each may set `why_unknown`, or leave an arena failed. */
void program_lower(infer_program *program, arena *scratch);
void program_promote(infer_program *program, arena *scratch);
void program_slice(infer_program *program, arena *scratch);
void program_find_loops(infer_program *program, arena *scratch);
void program_find_live(infer_program *program, arena *scratch);

static inline uint32_t program_new_register(infer_program *program, unsigned bits)
{
    ARENA_PUSH(&program->memory, &program->register_bits, (uint8_t)(bits < 64 ? bits : 64));
    return (uint32_t)program->register_bits.count - 1;
}

static inline operand in_register(uint32_t reg)
{
    return (operand){.reg = reg, .is_given = true};
}

static inline operand constant_operand(uint64_t value)
{
    return (operand){.reg = NOTHING, .is_given = true, .constant = value};
}

static inline bool is_register(operand from)
{
    return from.is_given && from.reg != NOTHING;
}

static inline bool may_be_private(ptx_space space)
{
    return space == PTX_SPACE_GENERIC || space == PTX_SPACE_LOCAL || space == PTX_SPACE_PARAM;
}

static inline uint32_t successor_count(const block *from)
{
    return (uint32_t)(from->next[0] != NOTHING) + (from->predicate != NOTHING);
}

#endif
