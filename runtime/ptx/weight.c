#include "ptx/weight.h"

#include "ptx/calls.h"

ptx_weight ptx_kernel_weight(const ptx_module *module, const ptx_function *kernel)
{
    ptx_weight weight = {0};
    uint32_t loop_start = PTX_NONE;
    for (uint32_t i = kernel->instruction_count; i-- > 0;) {
        const ptx_instruction *each = &kernel->instructions[i];
        bool jumps = each->opcode == PTX_OP_BRA && each->operand_count &&
                     each->operands[0].kind == PTX_OPERAND_LABEL;
        if (jumps && each->operands[0].index <= i && each->operands[0].index < loop_start)
            loop_start = each->operands[0].index;
        uint32_t callee = each->opcode == PTX_OP_CALL ? ptx_callee(module, each) : PTX_NONE;
        *(loop_start <= i ? &weight.in_loops : &weight.straight) +=
            callee == PTX_NONE ? 1 : module->functions[callee].instruction_count;
    }
    return weight;
}
