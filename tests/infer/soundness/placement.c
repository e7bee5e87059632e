#include "placement.h"

#include "base/numbers.h"
#include "support/require.h"

#include <string.h>
#include <sys/mman.h>

enum {
    TABLE_POINTER = offsetof(arguments, table) / sizeof(void *),
    TABLE_COUNT = 64,
};

static uint64_t map_space(uint64_t at, int flags)
{
    void *space = mmap(pointer_at(at), SPACE_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
    if (space == MAP_FAILED)
        return 0;
    madvise(space, SPACE_BYTES, MADV_NOHUGEPAGE);
    return address_of(space);
}

uint64_t space_reserve(void)
{
    return map_space(0, 0);
}

void space_release(uint64_t space)
{
    munmap(pointer_at(space), SPACE_BYTES);
}

static uint32_t add_variable(arena *memory, const batch *kernels, const scenario *launch,
                             const ptx_variable *variable, placement *placed)
{
    infer_array array = {.alignment = variable->alignment, .access = PTX_ANY_ACCESS};
    if (variable->space != PTX_SPACE_GLOBAL && variable->space != PTX_SPACE_CONST)
        return PLAN_NO_ARRAY;
    require(interpreter_variable(kernels->instance, variable->name, &array.address, &array.bytes));
    if (strcmp(variable->name, "constants") == 0)
        array.contents = arena_copy(memory, launch->constants, 1, sizeof launch->constants);
    placed->arrays[placed->launch.array_count] = array;
    return placed->launch.array_count++;
}

placement place(arena *memory, const batch *kernels, const scenario *launch, uint64_t space,
                unsigned layout)
{
    const ptx_module *module = kernels->module;
    infer_array *arrays = ARENA_NEW(memory, infer_array, ARRAY_COUNT + module->variable_count);
    uint32_t *variable_arrays = ARENA_NEW(memory, uint32_t, module->variable_count);
    uint32_t *word_arrays = ARENA_NEW(memory, uint32_t, sizeof(arguments) / 8);
    unsigned char *parameters = arena_copy(memory, &launch->values, 1, sizeof(arguments));
    assert_false(memory->failed);
    placement placed = {.launch = {.parameters = parameters,
                                   .word_arrays = word_arrays,
                                   .variable_arrays = variable_arrays,
                                   .arrays = arrays,
                                   .array_count = ARRAY_COUNT},
                        .arrays = arrays};
    memcpy(placed.launch.grid, launch->grid, sizeof launch->grid);
    memcpy(placed.launch.block, launch->block, sizeof launch->block);

    for (uint32_t i = 0; i < ARRAY_COUNT; i++) {
        uint32_t alignment = launch->arrays[i].alignment;
        /* The low bits go by pairs of layouts, so that the two of a pair take the same branches. */
        test_rng far = {hash_word(layout + 1, i)}, near = {hash_word(layout / 2 + 1, i)};
        uint64_t shift = test_random(&far) % GIB * 4096 % (LARGEST_ARRAY_BYTES / 2) +
                         test_random(&near) % 16 * alignment;
        arrays[i] = (infer_array){.address = space + i * SLOT_BYTES + LARGEST_ARRAY_BYTES + shift,
                                  .bytes = launch->arrays[i].bytes,
                                  .alignment = alignment,
                                  .access = PTX_ANY_ACCESS};
    }
    for (uint32_t i = 0; i < sizeof(arguments) / 8; i++) {
        word_arrays[i] = i < POINTER_COUNT ? launch->pointers[i].array : PLAN_NO_ARRAY;
        if (word_arrays[i] == PLAN_NO_ARRAY)
            continue;
        uint64_t address = arrays[word_arrays[i]].address + launch->pointers[i].offset;
        memcpy(parameters + i * sizeof address, &address, sizeof address);
    }
    for (uint32_t i = 0; i < module->variable_count; i++)
        variable_arrays[i] = add_variable(memory, kernels, launch, &module->variables[i], &placed);
    return placed;
}

void placement_fill(const placement *placed, const scenario *launch, uint64_t space)
{
    assert_int_equal(map_space(space, MAP_FIXED), space);
    int *table = pointer_at(placed->arrays[launch->pointers[TABLE_POINTER].array].address +
                            launch->pointers[TABLE_POINTER].offset);
    test_rng rng = {(uint64_t)launch->values.n};
    for (int i = 0; i < TABLE_COUNT; i++)
        table[i] = (int)test_random_between(&rng, -3, i % 4 ? 12 : 70000);
    for (uint32_t i = ARRAY_COUNT; i < placed->launch.array_count; i++) {
        const infer_array *variable = &placed->arrays[i];
        if (variable->contents)
            memcpy(pointer_at(variable->address), variable->contents, variable->bytes);
    }
}
