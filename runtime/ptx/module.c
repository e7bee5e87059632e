#include "ptx/module.h"

#include <stdlib.h>
#include <string.h>

void ptx_module_destroy(ptx_module *module)
{
    if (!module)
        return;
    arena_release(&module->memory);
    free(module);
}

bool ptx_has_modifier(const ptx_instruction *instruction, const char *word)
{
    for (uint32_t i = 0; i < instruction->modifier_count; i++)
        if (strcmp(instruction->modifiers[i], word) == 0)
            return true;
    return false;
}

const char *ptx_file_name(const ptx_module *module, uint32_t number)
{
    for (uint32_t i = 0; i < module->file_count; i++)
        if (module->files[i].number == number)
            return module->files[i].name;
    return NULL;
}
