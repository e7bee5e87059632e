#include "ptx/calls.h"

#include "base/numbers.h"

#include <stdio.h>
#include <string.h>

uint32_t ptx_callee(const ptx_module *module, const ptx_instruction *call)
{
    const ptx_operand *target = &call->operands[CALL_TARGET];
    if (target->kind != PTX_OPERAND_FUNCTION)
        return PTX_NONE;
    uint32_t original = module->functions[target->index].alias_of;
    return original == PTX_NONE ? target->index : original;
}

ptx_external ptx_external_named(const char *name)
{
    static const struct {
        const char *name;
        bool is_prefix;
        ptx_external kind;
    } known[] = {
        {"vprintf", false, PTX_EXTERNAL_PRINTF},
        {"__assertfail", false, PTX_EXTERNAL_ASSERT},
        {"malloc", false, PTX_EXTERNAL_HEAP},
        {"free", false, PTX_EXTERNAL_HEAP},
        {"__nv_aligned_device_malloc", true, PTX_EXTERNAL_HEAP},
        {"cudaLaunchDevice", true, PTX_EXTERNAL_LAUNCH},
        {"cudaGetParameterBuffer", true, PTX_EXTERNAL_LAUNCH},
        {"cudaGraphLaunch", false, PTX_EXTERNAL_LAUNCH},
        {"__cudaCDP2LaunchDevice", true, PTX_EXTERNAL_LAUNCH},
        {"__cudaCDP2GetParameterBuffer", true, PTX_EXTERNAL_LAUNCH},
        {"cudaCGSynchronize", true, PTX_EXTERNAL_GRID_SYNC},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strncmp(name, known[i].name, strlen(known[i].name) + !known[i].is_prefix) == 0)
            return known[i].kind;
    return PTX_EXTERNAL_UNKNOWN;
}

uint32_t ptx_home_file(const ptx_function *kernel)
{
    for (uint32_t i = 0; i < kernel->instruction_count; i++)
        if (kernel->instructions[i].outer_source.line)
            return kernel->instructions[i].outer_source.file;
    return PTX_NONE;
}

ptx_source ptx_shown_source(const ptx_instruction *instruction, uint32_t home_file,
                            ptx_source before)
{
    if (instruction->source.line && instruction->source.file == home_file)
        return instruction->source;
    if (instruction->outer_source.line && instruction->outer_source.file == home_file)
        return instruction->outer_source;
    return before.line && before.file == home_file ? before : instruction->outer_source;
}

void ptx_write_reason(char *text, size_t size, const ptx_module *module, ptx_source source,
                      const char *phrase)
{
    const char *path = source.line ? ptx_file_name(module, source.file) : NULL;
    if (!path) {
        snprintf(text, size, "%s", phrase);
        return;
    }
    const char *slash = strrchr(path, '/');
    snprintf(text, size, "%s (%.60s:%u)", phrase, slash ? slash + 1 : path, source.line);
}
