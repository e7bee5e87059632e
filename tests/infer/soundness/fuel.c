#include "fuel.h"

#include "support/testing.h"

#include <stdio.h>

/* Enough for a counter of 8 bits to wrap. */
enum {
    BRANCHES_PER_CALL = 300
};

static bool may_go_back(const ptx_instruction *instruction, uint32_t index)
{
    return instruction->opcode == PTX_OP_BRX ||
           (instruction->opcode == PTX_OP_BRA && instruction->operands[0].index <= index);
}

static const ptx_function *next_body(const ptx_module *module, size_t after)
{
    const ptx_function *next = NULL;
    for (uint32_t i = 0; i < module->function_count; i++) {
        const ptx_function *function = &module->functions[i];
        if (function->is_defined && function->body_offset > after &&
            (!next || function->body_offset < next->body_offset))
            next = function;
    }
    return next;
}

static void copy_up_to(FILE *out, const ptx_module *module, size_t *done, size_t end)
{
    fwrite(module->text + *done, 1, end - *done, out);
    *done = end;
}

char *add_fuel(const ptx_module *module)
{
    char *text = NULL;
    size_t length = 0, done = 0;
    FILE *out = open_memstream(&text, &length);
    assert_non_null(out);
    for (const ptx_function *function; (function = next_body(module, done));) {
        copy_up_to(out, module, &done, function->body_offset);
        fprintf(out, ".reg .u32 %%fuel; .reg .pred %%spent; mov.u32 %%fuel, %d;",
                BRANCHES_PER_CALL);
        for (uint32_t i = 0; i < function->instruction_count; i++) {
            if (!may_go_back(&function->instructions[i], i))
                continue;
            copy_up_to(out, module, &done, function->instructions[i].text_offset);
            fputs("sub.u32 %fuel, %fuel, 1; setp.eq.u32 %spent, %fuel, 0; @%spent exit; ", out);
        }
    }
    copy_up_to(out, module, &done, module->length);
    assert_int_equal(fclose(out), 0);
    return text;
}
