/* What kinds of instruction do, as far as the analyses care. */
#ifndef PTX_INSTRUCTIONS_H
#define PTX_INSTRUCTIONS_H

#include "ptx/module.h"

/* Ways to touch memory, as bits. */
enum {
    PTX_READS = 1,
    PTX_WRITES = 2,
    PTX_ATOMIC = 4,
    PTX_ANY_ACCESS = PTX_READS | PTX_WRITES | PTX_ATOMIC,
};

bool ptx_uses_clusters(const ptx_instruction *instruction);
bool ptx_uses_textures(const ptx_instruction *instruction);

/* Whether we can't tell which memory it touches. */
bool ptx_is_unknown(const ptx_instruction *instruction);

/* Whether it is an access by which threads may signal each other: volatile, relaxed, acquire or
 * release. A relaxed atomic is not, since that is what every atomic is by default. */
bool ptx_is_ordered(const ptx_instruction *instruction);

/* Whether the first operand receives a result. */
bool ptx_has_destination(const ptx_instruction *instruction);

/* The space of an ADDRESS operand, and what is done to the memory there. */
ptx_space ptx_address_space(const ptx_instruction *instruction, uint32_t operand);
unsigned ptx_address_access(const ptx_instruction *instruction);

/* Many branches may share one long table, so walks over operands leave it out. */
static inline bool ptx_is_branch_table(const ptx_operand *operand)
{
    return operand->kind == PTX_OPERAND_LIST && operand->count &&
           operand->items[0].kind == PTX_OPERAND_LABEL;
}

#endif
