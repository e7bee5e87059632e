#include "ptx/pointers.h"

#include "base/error.h"
#include "ptx/calls.h"
#include "ptx/flow.h"

#include <stdlib.h>
#include <string.h>

static uint32_t find_group(uint32_t *groups, uint32_t word)
{
    while (groups[word] != word)
        word = groups[word] = groups[groups[word]];
    return word;
}

/* Words that are compared with each other move together or not at all. */
static void relocate_groups(const flow_result *found, ptx_word_use *words, uint32_t *groups)
{
    for (uint32_t i = 0; i < found->word_count; i++)
        groups[i] = i;
    for (size_t i = 0; i < found->pairs.count; i++) {
        const flow_pair *pair = found->pairs.items[i];
        uint32_t first = find_group(groups, pair->first);
        groups[first] = find_group(groups, pair->second);
    }
    for (uint32_t i = 0; i < found->word_count; i++)
        words[find_group(groups, i)].relocate |= words[i].relocate;
    for (uint32_t i = 0; i < found->word_count; i++)
        words[i].relocate = words[find_group(groups, i)].relocate;
}

static void explain(ptx_pointers *pointers, const ptx_module *module, flow_event event, bool *flag,
                    const char *phrase)
{
    *flag |= event.happens;
    if (event.happens && !pointers->reason[0])
        ptx_write_reason(pointers->reason, sizeof pointers->reason, module, event.source, phrase);
}

static flow_event use_as_data(const flow_use *use)
{
    return use->as_data.happens || !use->may_be_address ? use->as_data : use->may_be_data;
}

static void explain_all(ptx_pointers *pointers, const ptx_module *module, const flow_result *found)
{
    const char *leak = "it stores a pointer, or uses its value as data";
    explain(pointers, module, found->unknown_code, &pointers->follows_unknown_pointer,
            "it runs code whose use of memory is not known");
    explain(pointers, module, found->unknown_callee, &pointers->follows_unknown_pointer,
            "it calls a function through a pointer from memory or an argument");
    explain(pointers, module, found->unknown_address, &pointers->follows_unknown_pointer,
            "it follows a pointer loaded from memory, or made from numbers");
    explain(pointers, module, found->other_address_as_data, &pointers->leaks_pointer, leak);
    for (uint32_t i = 0; i < found->word_count; i++)
        if (pointers->words[i].relocate)
            explain(pointers, module, use_as_data(&found->words[i]), &pointers->leaks_pointer,
                    leak);
    for (uint32_t i = 0; i < module->variable_count; i++)
        explain(pointers, module, use_as_data(&found->variables[i]), &pointers->leaks_pointer,
                leak);
}

static void summarise(ptx_pointers *pointers, const ptx_module *module, const uint64_t *mask,
                      const flow_result *found)
{
    ptx_word_use *words = ARENA_NEW(&pointers->memory, ptx_word_use, found->word_count);
    uint32_t *groups = ARENA_NEW(&pointers->memory, uint32_t, found->word_count);
    uint8_t *variables = ARENA_NEW(&pointers->memory, uint8_t, module->variable_count);
    ptx_word_pair *pairs = ARENA_NEW(&pointers->memory, ptx_word_pair, found->pairs.count);
    if (!words || !groups || !variables || !pairs)
        return;
    pointers->words = words;
    pointers->word_count = found->word_count;
    pointers->variable_access = variables;
    pointers->pairs = pairs;

    if (found->gave_up) {
        for (uint32_t i = 0; i < found->word_count; i++)
            words[i] = flow_in_mask(mask, i)
                           ? (ptx_word_use){.access = PTX_ANY_ACCESS, .relocate = true}
                           : (ptx_word_use){.access = PTX_ANY_ACCESS, .may_be_address = true};
        memset(variables, PTX_ANY_ACCESS, module->variable_count);
        pointers->leaks_pointer = true;
        explain(pointers, module, (flow_event){.happens = true}, &pointers->follows_unknown_pointer,
                "it is too large or too unusual for its pointers to be followed");
        return;
    }

    for (uint32_t i = 0; i < found->word_count; i++) {
        const flow_use *use = &found->words[i];
        words[i].access = use->access;
        if (flow_in_mask(mask, i)) {
            words[i].relocate = use->is_address || use->may_be_address || use->is_subtracted;
        } else {
            words[i].is_address = use->is_address;
            words[i].may_be_address = use->may_be_address && !use->is_address;
        }
    }
    relocate_groups(found, words, groups);
    for (size_t i = 0; i < found->pairs.count; i++) {
        const flow_pair *pair = found->pairs.items[i];
        if (words[pair->first].relocate)
            pairs[pointers->pair_count++] =
                (ptx_word_pair){pair->first, pair->second, pair->equality_only};
    }
    for (uint32_t i = 0; i < module->variable_count; i++)
        variables[i] = found->variables[i].access;
    explain_all(pointers, module, found);
    pointers->only_doubts_an_address = found->unknown_address.happens &&
                                       !found->unknown_code.happens &&
                                       !found->unknown_callee.happens && !pointers->leaks_pointer;
}

cleave_status ptx_pointers_analyse(const ptx_module *module, const ptx_function *kernel,
                                   const uint64_t *mask, ptx_pointers **pointers)
{
    ptx_pointers *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return FAIL_NO_HOST_MEMORY();
    flow_result found;
    flow_analyse(module, kernel, mask, &found);
    summarise(fresh, module, mask, &found);
    arena_release(&found.memory);
    if (fresh->memory.failed) {
        ptx_pointers_destroy(fresh);
        return FAIL_NO_HOST_MEMORY();
    }
    *pointers = fresh;
    return CLEAVE_OK;
}

void ptx_pointers_destroy(ptx_pointers *pointers)
{
    if (!pointers)
        return;
    arena_release(&pointers->memory);
    free(pointers);
}
