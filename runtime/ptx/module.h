/* PTX, parsed. A module never changes once it is made, so any thread may read it.
 *
 * The parser checks syntax and resolves names, so every index is in range. It does not check that
 * an instruction has the operands or types that its opcode needs: whoever uses one checks that. */
#ifndef PTX_MODULE_H
#define PTX_MODULE_H

#include "base/arena.h"
#include "ptx/vocabulary.h"

#include <cleave/status.h>

#define PTX_NONE UINT32_MAX

/* Text past these limits is refused with CLEAVE_ERROR_LIMIT. */
enum {
    PTX_MAX_TEXT_BYTES = 128 << 20,
    PTX_MAX_PARSED_BYTES = 1 << 30,
    PTX_MAX_NESTING = 64, /* of scopes, initializers and expressions */
    PTX_MAX_NAME_BYTES = 1 << 16,
    PTX_MAX_MODIFIERS = 24,
    PTX_MAX_OPERANDS = 16,
    PTX_MAX_FUNCTION_REGISTERS = 1 << 22,
    PTX_MAX_MODULE_REGISTERS = 1 << 26,
    PTX_MAX_PARAM_BYTES = 1 << 20, /* of one function */
    PTX_MAX_ALIGNMENT = 1 << 24,
};
#define PTX_MAX_VARIABLE_BYTES ((uint64_t)1 << 40)

/* An address inside a variable's initial value. Its bytes in `initial` are zero. */
typedef struct ptx_relocation {
    uint64_t offset; /* in the variable */
    int64_t addend;
    uint32_t target; /* in the module's variables, or its functions */
    bool is_function;
    bool generic;  /* generic(x); otherwise the address within the target's own space */
    uint8_t size;  /* write the low `size` bytes */
    uint8_t shift; /* of (address + addend) >> shift */
} ptx_relocation;

typedef struct ptx_variable {
    const char *name;
    ptx_space space;
    ptx_type type; /* of one element */
    uint64_t size; /* in bytes; 0 for an extern array of no size, such as dynamic shared memory */
    uint32_t alignment; /* a power of two */
    /* Parameters: the place in the function's parameters, or its results, laid out in order. */
    uint32_t offset;
    /* Parameters in PTX_SPACE_REG: the register that operands name. Otherwise PTX_NONE. */
    uint32_t register_index;
    uint32_t line;
    bool is_array;
    bool is_extern;
    bool is_managed;
    const uint8_t *initial; /* the first `initial_size` bytes; the rest are zero */
    uint64_t initial_size;
    const ptx_relocation *relocations;
    uint32_t relocation_count;
} ptx_variable;

typedef enum ptx_operand_kind {
    PTX_OPERAND_NONE,
    PTX_OPERAND_REGISTER, /* `index` */
    PTX_OPERAND_SPECIAL,  /* `index` is a ptx_special, with `component` and `name` */
    PTX_OPERAND_INTEGER,  /* `value`; also WARP_SZ and constant expressions */
    PTX_OPERAND_FLOAT32,  /* `value` holds the bits: 0f3F800000 */
    PTX_OPERAND_FLOAT64, /* `value` holds the bits: 0d..., or 1.5 whatever the instruction's type */
    PTX_OPERAND_VARIABLE, /* its address plus `value`: see ptx_operand_variable */
    PTX_OPERAND_FUNCTION, /* `index` in the module's functions */
    PTX_OPERAND_LABEL,    /* `index` of an instruction; instruction_count for the body's end */
    /* [base + value]. `base` is REGISTER, VARIABLE, or INTEGER for [value] alone, and `index` is as
     * for that kind. What follows a comma, as in a texture's [t, {x, y}], is in `items`. */
    PTX_OPERAND_ADDRESS,
    PTX_OPERAND_VECTOR,    /* {a, b} in `items`; also a whole vector register, or a whole %tid */
    PTX_OPERAND_LIST,      /* (a, b) of a call, or the labels of a .branchtargets, in `items` */
    PTX_OPERAND_PAIR,      /* a|b in `items` */
    PTX_OPERAND_SINK,      /* _ */
    PTX_OPERAND_PROTOTYPE, /* names a .callprototype or .calltargets */
} ptx_operand_kind;

typedef struct ptx_operand {
    ptx_operand_kind kind;
    ptx_operand_kind base;
    uint32_t index;
    uint32_t count; /* of items */
    uint64_t value;
    const struct ptx_operand *items;
    /* A special register's name, such as "%ctaid". On a register, a video instruction's selector,
     * such as "b0", or NULL. */
    const char *name;
    uint32_t text_offset; /* where it starts in the module's text */
    uint8_t component;    /* 0, 1, 2 for .x, .y, .z (a .w is INTEGER 0); the number of an %envreg */
    bool negated;         /* !p, or -r in a video instruction */
    bool in_function;     /* a variable of the function, not of the module */
} ptx_operand;

/* From a .loc directive. The line is 0 where there is none. */
typedef struct ptx_source {
    uint32_t file; /* see ptx_file_name */
    uint32_t line;
} ptx_source;

typedef struct ptx_instruction {
    const char *mnemonic; /* in full: "ld.global.nc.v2.f32" */
    /* The words after the first that are no type, space or vector width, without dots: "nc". */
    const char *const *modifiers;
    /* A call always has the LIST of results, the callee, the LIST of arguments, and if it is
     * indirect one more; the lists may be empty. The arguments' `value` is where their ")" is in
     * the text, or 0 if they have none. */
    const ptx_operand *operands;
    ptx_opcode opcode;
    ptx_type types[4];      /* as written, so a cvt's destination first; then PTX_TYPE_NONE */
    ptx_space space;        /* the first that is named */
    ptx_space source_space; /* the second, as in cp.async.ca.shared.global */
    uint8_t type_count;
    uint8_t modifier_count;
    uint8_t operand_count;
    uint8_t vector_width; /* 1 without a .v2, .v4 or .v8 */
    bool guard_negated;
    uint32_t guard; /* a register, or PTX_NONE */
    uint32_t line;  /* in the PTX, from 1 */
    uint32_t text_offset;
    ptx_source source;
    ptx_source outer_source; /* for inlined code, the call in the function's own body */
} ptx_instruction;

/* Where one declaration of a function has its parameters in the module's text. */
typedef struct ptx_signature {
    uint32_t end; /* of the last parameter; with none, just after the "(" or else the name */
    bool has_parentheses;
} ptx_signature;

typedef struct ptx_function {
    const char *name;
    bool is_entry;
    bool is_defined; /* otherwise only declared, like vprintf */
    bool is_address_taken;
    uint32_t alias_of; /* the function that an .alias makes it stand for, or PTX_NONE */
    uint32_t line;

    /* The parameters, the results, then the variables of every scope of the body. */
    const ptx_variable *variables;
    uint32_t variable_count;
    const ptx_variable *params; /* the start of `variables` */
    uint32_t param_count;
    const ptx_variable *results; /* variables + param_count */
    uint32_t result_count;
    uint32_t param_bytes; /* to the end of the last parameter */

    /* Of every scope, numbered from 0. A vector register counts as one for each element. */
    const uint8_t *register_types; /* each a ptx_type */
    uint32_t register_count;

    const ptx_instruction *instructions;
    uint32_t instruction_count;

    /* .maxntid, .reqntid and .reqnctapercluster: all 0 if absent, else 1 on the axes left out. */
    uint32_t max_threads[3];
    uint32_t required_threads[3];
    uint32_t required_cluster[3];
    bool has_cluster_directive; /* any of them, .explicitcluster and .maxclusterrank too */

    const ptx_signature *signatures;
    uint32_t signature_count;
    uint32_t body_offset; /* just after the opening brace */
} ptx_function;

typedef struct ptx_file {
    uint32_t number;
    const char *name;
} ptx_file;

typedef struct ptx_module {
    const char *label;
    const char *text; /* a copy, without any byte-order mark, ended by a zero */
    size_t length;
    uint32_t version;        /* 87 for .version 8.7 */
    uint32_t target;         /* 90 for sm_90 and sm_90a */
    const char *target_name; /* "sm_90a" */
    bool is_debug;           /* compiled with -G */

    const ptx_variable *variables;
    uint32_t variable_count;
    const ptx_function *functions; /* each once, however often it is declared */
    uint32_t function_count;
    const ptx_file *files;
    uint32_t file_count;

    arena memory;
} ptx_module;

/* Copies what it needs. Text that is not PTX gives CLEAVE_ERROR_COMPILE, and a message that starts
 * with "label:line: ". Zero bytes at the end of the text are ignored. */
cleave_status ptx_parse(const char *text, size_t length, const char *label, ptx_module **module);

/* Accepts NULL. */
void ptx_module_destroy(ptx_module *module);

/* `word` has no dot. */
bool ptx_has_modifier(const ptx_instruction *instruction, const char *word);

/* The path in a .file directive, or NULL. */
const char *ptx_file_name(const ptx_module *module, uint32_t number);

/* How many words of 8 bytes its parameters take. */
static inline uint32_t ptx_word_count(const ptx_function *kernel)
{
    return (kernel->param_bytes + 7) / 8;
}

/* For a VARIABLE operand, or an ADDRESS whose base is one. */
static inline const ptx_variable *ptx_operand_variable(const ptx_module *module,
                                                       const ptx_function *function,
                                                       const ptx_operand *operand)
{
    return &(operand->in_function ? function->variables : module->variables)[operand->index];
}

#endif
