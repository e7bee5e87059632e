#include "ptx/thread_indices.h"

#include "ptx/instructions.h"

#include <string.h>

/* What a register holds. The last two have their axis added. */
enum {
    NEVER_SET = 0,
    ANYTHING = 1,
    BLOCK_INDEX = 4,
    BLOCK_SIZE = 8,
};

static void spoil(const ptx_operand *operand, uint8_t *holds)
{
    if (operand->kind == PTX_OPERAND_REGISTER)
        holds[operand->index] = ANYTHING;
    for (uint32_t i = 0; i < operand->count && !ptx_is_branch_table(operand); i++)
        spoil(&operand->items[i], holds);
}

static uint8_t moved_value(const ptx_instruction *instruction)
{
    if (instruction->opcode != PTX_OP_MOV || instruction->operand_count != 2 ||
        ptx_type_bytes(instruction->types[0]) != 4)
        return ANYTHING;
    const ptx_operand *source = &instruction->operands[1];
    if (source->kind != PTX_OPERAND_SPECIAL)
        return ANYTHING;
    return (uint8_t)(source->index == PTX_SPECIAL_CTAID  ? BLOCK_INDEX + source->component
                     : source->index == PTX_SPECIAL_NTID ? BLOCK_SIZE + source->component
                                                         : ANYTHING);
}

static void note_results(const ptx_instruction *instruction, uint8_t *holds)
{
    if (!instruction->operand_count)
        return;
    const ptx_operand *result = &instruction->operands[0];
    if (result->kind == PTX_OPERAND_REGISTER && holds[result->index] == NEVER_SET)
        holds[result->index] = moved_value(instruction);
    else
        spoil(result, holds);
    /* Some, such as tcgen05.ld.red, have a second result. */
    for (uint32_t i = 1; ptx_is_unknown(instruction) && i < instruction->operand_count; i++)
        spoil(&instruction->operands[i], holds);
}

static bool is_plain(const ptx_operand *operand)
{
    return operand->kind == PTX_OPERAND_REGISTER && !operand->name && !operand->negated;
}

static bool is_low_multiply_add(const ptx_instruction *instruction)
{
    return (strcmp(instruction->mnemonic, "mad.lo.s32") == 0 ||
            strcmp(instruction->mnemonic, "mad.lo.u32") == 0) &&
           instruction->guard == PTX_NONE && instruction->operand_count == 4;
}

ptx_thread_indices ptx_find_thread_indices(arena *memory, const ptx_function *kernel)
{
    ptx_thread_indices found = {0};
    uint8_t *holds = ARENA_NEW(memory, uint8_t, kernel->register_count);
    for (uint32_t i = 0; holds && i < kernel->instruction_count; i++)
        note_results(&kernel->instructions[i], holds);
    for (uint32_t i = 0; holds && i < kernel->instruction_count; i++) {
        const ptx_instruction *instruction = &kernel->instructions[i];
        const ptx_operand *operands = instruction->operands;
        if (!is_low_multiply_add(instruction) || !is_plain(&operands[1]) ||
            !is_plain(&operands[2]) || !is_plain(&operands[3]))
            continue;
        int factor = holds[operands[1].index] < holds[operands[2].index] ? 1 : 2;
        unsigned axis = holds[operands[factor].index] - (unsigned)BLOCK_INDEX;
        if (axis < 3 && holds[operands[3 - factor].index] == BLOCK_SIZE + axis)
            ARENA_PUSH(memory, &found,
                       (ptx_thread_index){instruction, axis, &operands[factor], &operands[3]});
    }
    return found;
}
