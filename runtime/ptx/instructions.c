#include "ptx/instructions.h"

#include <string.h>

static bool has_cluster_special(const ptx_operand *operands, uint32_t count)
{
    for (const ptx_operand *each = operands; count; each++, count--) {
        if (each->kind == PTX_OPERAND_SPECIAL && each->index >= PTX_SPECIAL_CLUSTERID &&
            each->index <= PTX_SPECIAL_IS_EXPLICIT_CLUSTER)
            return true;
        if (!ptx_is_branch_table(each) && has_cluster_special(each->items, each->count))
            return true;
    }
    return false;
}

bool ptx_uses_clusters(const ptx_instruction *instruction)
{
    return instruction->opcode == PTX_OP_MAPA || instruction->opcode == PTX_OP_GETCTARANK ||
           instruction->space == PTX_SPACE_SHARED_CLUSTER ||
           instruction->source_space == PTX_SPACE_SHARED_CLUSTER ||
           ptx_has_modifier(instruction, "cluster") ||
           strncmp(instruction->mnemonic, "cluster", strlen("cluster")) == 0 ||
           has_cluster_special(instruction->operands, instruction->operand_count);
}

bool ptx_uses_textures(const ptx_instruction *instruction)
{
    switch (instruction->opcode) {
    case PTX_OP_TEX:
    case PTX_OP_TLD4:
    case PTX_OP_TXQ:
    case PTX_OP_SULD:
    case PTX_OP_SUST:
    case PTX_OP_SURED:
    case PTX_OP_SUQ:
        return true;
    default:
        return false;
    }
}

bool ptx_is_unknown(const ptx_instruction *instruction)
{
    return instruction->opcode == PTX_OP_UNKNOWN ||
           (instruction->opcode == PTX_OP_CP && ptx_has_modifier(instruction, "bulk"));
}

bool ptx_is_ordered(const ptx_instruction *instruction)
{
    bool is_plain = instruction->opcode == PTX_OP_LD || instruction->opcode == PTX_OP_ST;
    if (!is_plain && instruction->opcode != PTX_OP_ATOM && instruction->opcode != PTX_OP_RED)
        return false;
    return ptx_has_modifier(instruction, "volatile") || ptx_has_modifier(instruction, "acquire") ||
           ptx_has_modifier(instruction, "release") || ptx_has_modifier(instruction, "acq_rel") ||
           (is_plain && ptx_has_modifier(instruction, "relaxed"));
}

bool ptx_has_destination(const ptx_instruction *instruction)
{
    if (!instruction->operand_count || instruction->operands[0].kind == PTX_OPERAND_ADDRESS)
        return false;
    switch (instruction->opcode) {
    case PTX_OP_BAR:
    case PTX_OP_BARRIER:
        return ptx_has_modifier(instruction, "red");
    case PTX_OP_BRA:
    case PTX_OP_BRX:
    case PTX_OP_NANOSLEEP:
    case PTX_OP_PMEVENT:
    case PTX_OP_STACKRESTORE:
        return false;
    default:
        return true;
    }
}

ptx_space ptx_address_space(const ptx_instruction *instruction, uint32_t operand)
{
    switch (instruction->opcode) {
    case PTX_OP_CP:
        if (!instruction->source_space)
            return PTX_SPACE_SHARED; /* a barrier's address */
        return operand == 1 ? instruction->source_space : instruction->space;
    case PTX_OP_LDMATRIX:
    case PTX_OP_STMATRIX:
    case PTX_OP_MBARRIER:
        return PTX_SPACE_SHARED;
    default:
        return instruction->space;
    }
}

unsigned ptx_address_access(const ptx_instruction *instruction)
{
    if (ptx_is_unknown(instruction))
        return PTX_ANY_ACCESS;
    switch (instruction->opcode) {
    case PTX_OP_LD:
    case PTX_OP_LDU:
    case PTX_OP_CP: /* it writes only to shared memory */
        return PTX_READS;
    case PTX_OP_ST:
    case PTX_OP_DISCARD:
        return PTX_WRITES;
    case PTX_OP_ATOM:
    case PTX_OP_RED:
        return PTX_ATOMIC;
    case PTX_OP_WMMA:
        return ptx_has_modifier(instruction, "store") ? PTX_WRITES : PTX_READS;
    case PTX_OP_PREFETCH:
    case PTX_OP_PREFETCHU:
    case PTX_OP_APPLYPRIORITY:
    case PTX_OP_CREATEPOLICY:
        return 0;
    default:
        return PTX_ANY_ACCESS;
    }
}
