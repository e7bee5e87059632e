/* What the parts of the parser share. */
#ifndef PTX_PARSER_H
#define PTX_PARSER_H

#include "ptx/lexer.h"
#include "ptx/module.h"
#include "ptx/table.h"

/* Kinds of name that may share a spelling. */
typedef enum name_class {
    NAMES_PLAIN,
    NAMES_NUMBERED, /* the "%r" of "%r<9>" */
    NAMES_LABELS,
    NAME_CLASSES,
} name_class;

typedef struct symbol {
    ptx_operand meaning;
    uint32_t count; /* of numbered registers */
    uint32_t width; /* of a vector register, else 1 */
    uint32_t depth; /* of its scope */
    ptx_table_entry *entry;
    struct symbol *hidden; /* the one of its name in a scope further out */
} symbol;

typedef ARENA_LIST(ptx_signature) signature_list;

typedef struct parser {
    lexer in;
    ptx_module *module;
    arena *memory; /* the module's */
    arena scratch;

    ptx_table names[NAME_CLASSES];
    ARENA_LIST(symbol *) open_symbols;
    /* Not yet resolved. Each has its `name`, its line as `value`, and LABEL as `base` if it must be
     * a place in the code, not a prototype or a table. */
    ARENA_LIST(ptx_operand *) label_uses;
    struct {
        size_t first_symbol, first_label_use;
    } scopes[PTX_MAX_NESTING + 1];
    uint32_t depth; /* 0 is the module's scope */

    ptx_table mnemonics;     /* to an instruction with the fields that a mnemonic decides */
    ptx_table outer_sources; /* from a place in inlined code to the call that it came from */
    ARENA_LIST(ptx_variable) variables;
    ARENA_LIST(ptx_function) functions;
    ARENA_LIST(signature_list) signatures; /* one list for each function */
    ARENA_LIST(ptx_file) files;
    uint64_t module_registers;

    /* Of the function being read. */
    ARENA_LIST(ptx_variable) locals;
    ARENA_LIST(uint8_t) register_types;
    ARENA_LIST(ptx_instruction) instructions;
    ptx_source source, outer_source;

    /* Of the statement being read. */
    ARENA_LIST(ptx_operand) items;
    ARENA_LIST(uint8_t) initial;
    ARENA_LIST(ptx_relocation) relocations;
} parser;

#define PARSE_ERROR(p, line, ...) lexer_fail(&(p)->in, CLEAVE_ERROR_COMPILE, (line), __VA_ARGS__)
#define PARSE_LIMIT(p, ...) lexer_fail(&(p)->in, CLEAVE_ERROR_LIMIT, (p)->in.next.line, __VA_ARGS__)

/* parser.c */

/* False after any failure. An arena's is turned into a message here. */
bool parser_ok(parser *p);
/* Fails if `depth` is past the limit. */
bool parser_may_nest(parser *p, uint32_t depth);

/* scopes.c */

void scope_open(parser *p);
/* Resolves the uses of the scope's labels, and forgets its names. */
void scope_close(parser *p);
/* Returns NULL on failure, as when the name is taken in this scope. */
symbol *scope_declare(parser *p, name_class class, token name, ptx_operand meaning);
/* Finds a register, variable or function. `width` is a vector register's, else 1. */
bool scope_find(const parser *p, token name, ptx_operand *meaning, uint32_t *width);

/* parse_constant.c */

/* An INTEGER, FLOAT32 or FLOAT64 operand. */
ptx_operand parse_constant(parser *p);
uint64_t parse_integer(parser *p);
/* The "+ 8" or "- 8" after a name, or 0 if there is none. */
uint64_t parse_displacement(parser *p);

/* parse_variable.c */

/* From the state space to the semicolon. */
void parse_variables(parser *p, bool is_extern);
/* Appends to `locals`, and returns the name, which is not yet declared. */
token parse_parameter(parser *p);
void declare_parameter(parser *p, token name, uint32_t index);

/* parse_instruction.c */

/* The guard, if any, and the mnemonic's first word have been taken. */
void parse_instruction(parser *p, token first_word, ptx_instruction start);
/* A name that is resolved when its scope closes, once the operand is put in `label_uses`. */
ptx_operand parse_label_use(parser *p);
/* Moves the `items` from `first` on into the module. */
ptx_operand *parser_keep_items(parser *p, size_t first, ptx_operand *owner);

/* parse_function.c */

/* From just after .entry or .func. */
void parse_function(parser *p, bool is_entry);
/* Takes a .file, .loc or .pragma if one is next; they may stand anywhere. */
bool parse_annotation(parser *p);
/* Takes any of .extern, .visible, .weak and .common; true if .extern was one. */
bool parse_linkage(parser *p);

#endif
