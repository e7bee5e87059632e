/* Translating PTX into steps. Private to the files that do so. */
#ifndef INFER_LOWER_H
#define INFER_LOWER_H

#include "infer/program.h"

/* One inlined call, or the kernel. */
typedef struct call_frame {
    const struct call_frame *caller;
    const ptx_function *function;
    uint32_t *registers; /* for each of the function's, from its first use; else 0 */
    uint32_t *objects;   /* for each of its variables, or NOTHING */
    uint32_t *blocks;    /* for each instruction that a branch leads to, and its end; else 0 */
} call_frame;

typedef struct lowering {
    infer_program *program;
    arena *scratch;
    call_frame *frame;
    uint32_t block; /* that steps are added to */
    uint32_t home_file;
    ptx_source source;
    size_t instructions_left;
} lowering;

/* Returns the result, which has `result_bits`, or none if that is 0. */
operand emit(lowering *job, step made, unsigned result_bits);
operand emit_binary(lowering *job, step_code code, ptx_type type, operand a, operand b);
operand emit_extend(lowering *job, operand value, unsigned bits, bool is_signed);
operand emit_unknown(lowering *job, unsigned bits);

uint32_t frame_register(lowering *job, uint32_t index);
operand read_operand(lowering *job, const ptx_operand *from);
/* Accepts a sink. */
void write_operand(lowering *job, const ptx_operand *to, operand value);
/* For every register that the operand names. */
void write_unknown(lowering *job, const ptx_operand *to);
operand address_of_variable(lowering *job, const ptx_operand *variable);

/* These return false, having done nothing that matters, if the instruction is not of their kind. */
bool lower_integer(lowering *job, const ptx_instruction *instruction);
bool lower_memory(lowering *job, const ptx_instruction *instruction);

/* For a call that is not inlined. */
void lower_opaque_call(lowering *job, const ptx_instruction *call);

static inline unsigned type_bits(ptx_type type)
{
    return type == PTX_TYPE_PRED ? 1 : 8 * ptx_type_bytes(type);
}

#endif
