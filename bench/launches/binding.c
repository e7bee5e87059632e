#include "binding.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ptx/names.h"
#include "ptx/pointers.h"

#include <string.h>

enum {
    ARRAY_ALIGNMENT = 256
};

typedef struct array_list {
    infer_array *arrays;
    array_origin *origins;
    uint32_t count;
} array_list;

static uint32_t add_array(array_list *list, array_origin origin, uint64_t bytes, uint32_t alignment)
{
    uint64_t address = (uint64_t)(list->count + 1) << 40;
    list->arrays[list->count] =
        (infer_array){.address = address, .bytes = bytes, .alignment = alignment};
    list->origins[list->count] = origin;
    return list->count++;
}

static cleave_status constant_contents(const ptx_module *module, const example *launch,
                                       const ptx_variable *variable, unsigned char *contents)
{
    if (variable->initial_size)
        memcpy(contents, variable->initial, variable->initial_size);
    for (size_t i = 0; i < EXAMPLE_CONSTANTS && launch->constants[i].name; i++) {
        const constant_value *given = &launch->constants[i];
        const ptx_variable *named = NULL;
        TRY(ptx_find_variable(module, given->name, &named));
        if (named == variable)
            memcpy(contents, given->words, min_u64(variable->size, sizeof given->words));
    }
    return CLEAVE_OK;
}

static cleave_status bind_variables(const ptx_module *module, const example *launch,
                                    const ptx_pointers *uses, array_list *list, binding *bound)
{
    uint32_t *variable_arrays = ARENA_NEW(&bound->memory, uint32_t, module->variable_count + 1);
    if (!variable_arrays)
        return FAIL_NO_HOST_MEMORY();
    bound->launch.variable_arrays = variable_arrays;
    for (uint32_t i = 0; i < module->variable_count; i++) {
        const ptx_variable *variable = &module->variables[i];
        variable_arrays[i] = PLAN_NO_ARRAY;
        if (!uses->variable_access[i] ||
            (variable->space != PTX_SPACE_CONST && variable->space != PTX_SPACE_GLOBAL))
            continue;
        variable_arrays[i] = add_array(list, (array_origin){.variable = variable}, variable->size,
                                       variable->alignment);
        infer_array *array = &list->arrays[variable_arrays[i]];
        array->access = uses->variable_access[i];
        if (variable->space != PTX_SPACE_CONST)
            continue;
        unsigned char *contents = ARENA_NEW(&bound->memory, unsigned char, variable->size);
        if (!contents)
            return FAIL_NO_HOST_MEMORY();
        TRY(constant_contents(module, launch, variable, contents));
        array->contents = contents;
    }
    return CLEAVE_OK;
}

/* Gives the mask of the words that are pointers. */
static uint64_t bind_arguments(const example *launch, array_list *list, packed_arguments *packed,
                               uint32_t *word_arrays)
{
    size_t count = example_argument_count(launch);
    uint64_t addresses[EXAMPLE_ARGUMENTS] = {0}, mask = 0;
    uint32_t numbers[EXAMPLE_ARGUMENTS];
    for (size_t i = 0; i < EXAMPLE_ARGUMENTS; i++) {
        const argument *given = &launch->arguments[i];
        word_arrays[i] = numbers[i] = PLAN_NO_ARRAY;
        if (given->kind != ARGUMENT_ARRAY)
            continue;
        numbers[i] = add_array(list, (array_origin){.argument = given}, (uint64_t)given->bytes,
                               ARRAY_ALIGNMENT);
        addresses[i] = list->arrays[numbers[i]].address;
    }
    *packed = example_pack(launch, addresses);
    for (size_t i = 0; i < count; i++) {
        uint32_t array = numbers[example_owner(launch, i)], word = packed->offsets[i] / 8;
        if (array != PLAN_NO_ARRAY) {
            word_arrays[word] = array;
            mask |= (uint64_t)1 << word;
        }
    }
    return mask;
}

cleave_status binding_create(const ptx_module *module, const example *launch, binding *bound)
{
    *bound = (binding){0};
    TRY(ptx_find_kernel(module, launch->kernel, &bound->kernel));
    size_t most = EXAMPLE_ARGUMENTS + module->variable_count;
    array_list list = {.arrays = ARENA_NEW(&bound->memory, infer_array, most),
                       .origins = ARENA_NEW(&bound->memory, array_origin, most)};
    packed_arguments *packed = ARENA_NEW(&bound->memory, packed_arguments, 1);
    uint32_t *word_arrays = ARENA_NEW(&bound->memory, uint32_t, EXAMPLE_ARGUMENTS);
    if (!list.arrays || !list.origins || !packed || !word_arrays)
        return FAIL_NO_HOST_MEMORY();
    uint64_t mask = bind_arguments(launch, &list, packed, word_arrays);

    ptx_pointers *uses = NULL;
    TRY(ptx_pointers_analyse(module, bound->kernel, &mask, &uses));
    for (uint32_t word = 0; word < uses->word_count; word++)
        if (word_arrays[word] != PLAN_NO_ARRAY)
            list.arrays[word_arrays[word]].access |= uses->words[word].access;
    cleave_status status = uses->follows_unknown_pointer
                               ? FAIL(CLEAVE_ERROR_UNSUPPORTED, "%s", uses->reason)
                               : bind_variables(module, launch, uses, &list, bound);
    ptx_pointers_destroy(uses);

    for (int axis = 0; axis < 3; axis++) {
        bound->launch.grid[axis] = (uint32_t)launch->grid[axis];
        bound->launch.block[axis] = (uint32_t)launch->block[axis];
    }
    bound->launch.parameters = packed->bytes;
    bound->launch.word_arrays = word_arrays;
    bound->launch.arrays = list.arrays;
    bound->launch.array_count = list.count;
    bound->origins = list.origins;
    return status;
}

void binding_release(binding *bound)
{
    arena_release(&bound->memory);
}

block_range binding_piece(const example *launch, uint32_t piece, uint32_t count)
{
    block_range blocks = {0};
    for (int axis = 0; axis < 3; axis++)
        blocks.count[axis] = (uint32_t)launch->grid[axis];
    example_axis axis = launch->axis == NOT_SPLIT ? ALONG_X : launch->axis;
    uint64_t length = blocks.count[axis];
    blocks.first[axis] = (uint32_t)(length * piece / count);
    blocks.count[axis] = (uint32_t)(length * (piece + 1) / count) - blocks.first[axis];
    return blocks;
}
