#include "exercise.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ptx/names.h"
#include "ptx/pointers.h"
#include "ptx/shift.h"
#include "ptx/traits.h"

#include <stdlib.h>
#include <string.h>

static const char *check_shifted(const ptx_module *module, const ptx_shifted *shifted)
{
    ptx_module *again = NULL;
    cleave_status status = ptx_parse(shifted->text, shifted->length, "shifted", &again);
    if (status != CLEAVE_OK)
        return status == CLEAVE_ERROR_LIMIT ? NULL : error_message();
    const char *broken = NULL;
    if (again->function_count != module->function_count)
        broken = "shifting changed the number of functions";
    for (uint32_t i = 0; !broken && i < module->function_count; i++) {
        const ptx_function *before = &module->functions[i];
        const ptx_function *after = &again->functions[i];
        uint32_t added = shifted->why_not[i] ? 0 : PTX_SHIFT_PARAMS;
        if (after->line != before->line)
            broken = "shifting moved a line";
        if (before->is_entry && after->param_count != before->param_count + added)
            broken = "a shifted kernel has the wrong parameters";
    }
    ptx_module_destroy(again);
    return broken;
}

static const char *check_pointers(const ptx_module *module, const ptx_function *kernel)
{
    size_t mask_count = ptx_word_count(kernel) / 64 + 1;
    uint64_t *mask = calloc(mask_count, sizeof *mask);
    if (!mask)
        return "out of memory";
    for (size_t i = 0; i < mask_count; i++)
        mask[i] = hash_word(module->length, i) | hash_word(i, module->length + 1);
    ptx_pointers *pointers = NULL;
    const char *broken = NULL;
    if (ptx_pointers_analyse(module, kernel, mask, &pointers) != CLEAVE_OK) {
        free(mask);
        return error_message();
    }
    for (uint32_t i = 0; i < pointers->word_count; i++) {
        ptx_word_use use = pointers->words[i];
        bool in_mask = mask[i / 64] >> i % 64 & 1;
        if (in_mask ? use.is_address || (use.access && !use.relocate) : use.relocate)
            broken = "a word's use does not fit the mask";
    }
    if ((pointers->leaks_pointer || pointers->follows_unknown_pointer) != (*pointers->reason != 0))
        broken = "a reason is missing or out of place";
    ptx_pointers_destroy(pointers);
    free(mask);
    return broken;
}

static const char *check_kernel(const ptx_module *module, const ptx_function *kernel)
{
    ptx_traits traits;
    if (ptx_kernel_traits(module, kernel, &traits) != CLEAVE_OK)
        return error_message();
    if ((traits.touches_everything || traits.needs_cooperative_launch) && !*traits.why_never_split)
        return "a kernel that can't be split has no reason";
    const ptx_function *found = NULL;
    if (ptx_find_kernel(module, kernel->name, &found) != CLEAVE_OK || found != kernel)
        return "a kernel is not found by its own symbol";
    return check_pointers(module, kernel);
}

const char *exercise(const char *text, size_t length, bool *parsed)
{
    ptx_module *module = NULL;
    *parsed = ptx_parse(text, length, "input", &module) == CLEAVE_OK;
    if (!*parsed)
        return strncmp(error_message(), "input:", strlen("input:")) == 0 && !module
                   ? NULL
                   : "a refusal does not say where";
    ptx_shifted *shifted = NULL;
    const char *broken =
        ptx_shift(module, &shifted) == CLEAVE_OK ? check_shifted(module, shifted) : error_message();
    for (uint32_t i = 0; !broken && i < module->function_count; i++)
        if (module->functions[i].is_entry && module->functions[i].is_defined)
            broken = check_kernel(module, &module->functions[i]);
    ptx_shifted_destroy(shifted);
    ptx_module_destroy(module);
    return broken;
}
