/* An instance of a module: the storage of its variables. */
#include "base/error.h"
#include "base/numbers.h"
#include "interpreter/heap.h"
#include "interpreter/program.h"

#include <stdlib.h>
#include <sys/mman.h>

/* Variables lie apart, so that an access just past one is not taken for an access to the next. */
enum {
    VARIABLE_GAP = 256
};

static bool has_storage(const ptx_variable *variable, ptx_space space)
{
    return variable->space == space && !variable->is_extern && variable->type < PTX_TYPE_TEXREF;
}

/* Lays variables out from `start` on, and returns where they end. */
static uint64_t place_variables(interpreter_module *module, ptx_space space, uint64_t start)
{
    const ptx_module *source = module->source;
    uint64_t end = start;
    for (uint32_t i = 0; i < source->variable_count && end < UINT64_MAX / 2; i++) {
        const ptx_variable *variable = &source->variables[i];
        if (!has_storage(variable, space))
            continue;
        module->addresses[i] = round_up(end, max_u64(variable->alignment, VARIABLE_GAP));
        end = module->addresses[i] + variable->size + VARIABLE_GAP;
    }
    return end;
}

static uint64_t largest_alignment(const ptx_module *source)
{
    uint64_t largest = VARIABLE_GAP;
    for (uint32_t i = 0; i < source->variable_count; i++)
        largest = max_u64(largest, source->variables[i].alignment);
    return largest;
}

static void initialise(const interpreter_module *module, const ptx_variable *variable,
                       uint8_t *bytes)
{
    if (variable->initial_size)
        memcpy(bytes, variable->initial, variable->initial_size);
    for (uint32_t i = 0; i < variable->relocation_count; i++) {
        const ptx_relocation *relocation = &variable->relocations[i];
        uint64_t target = relocation->is_function ? function_address(relocation->target)
                                                  : module->addresses[relocation->target];
        uint64_t value = (target + (uint64_t)relocation->addend) >> relocation->shift;
        memcpy(bytes + relocation->offset, &value, relocation->size);
    }
}

static cleave_status load_variables(interpreter_module *module)
{
    const ptx_module *source = module->source;
    uint64_t constants_end = place_variables(module, PTX_SPACE_CONST, 0);
    uint64_t bytes =
        place_variables(module, PTX_SPACE_GLOBAL, constants_end) + 2 * largest_alignment(source);
    void *storage = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (storage == MAP_FAILED)
        return FAIL(CLEAVE_ERROR_MEMORY, "the variables of %s need %s, which the host cannot give",
                    source->label, bytes_in_words(bytes).text);
    module->storage = storage;
    module->storage_bytes = bytes;

    uint64_t start = round_up(address_of(storage), largest_alignment(source));
    constants_end = place_variables(module, PTX_SPACE_CONST, start);
    module->constant_bytes = constants_end - address_of(storage);
    place_variables(module, PTX_SPACE_GLOBAL, constants_end);
    for (uint32_t i = 0; i < source->variable_count; i++)
        if (module->addresses[i])
            initialise(module, &source->variables[i], pointer_at(module->addresses[i]));
    return CLEAVE_OK;
}

cleave_status interpreter_load(const ptx_module *source, interpreter_module **out)
{
    interpreter_module *module = calloc(1, sizeof *module);
    if (!module)
        return FAIL_NO_HOST_MEMORY();
    module->source = source;
    module->addresses = ARENA_NEW(&module->memory, uint64_t, source->variable_count);
    module->kernels = ARENA_NEW(&module->memory, interpreter_kernel *, source->function_count);
    cleave_status status = module->memory.failed ? FAIL_NO_HOST_MEMORY() : load_variables(module);
    if (status != CLEAVE_OK) {
        interpreter_unload(module);
        return status;
    }
    *out = module;
    return CLEAVE_OK;
}

void interpreter_unload(interpreter_module *module)
{
    if (!module)
        return;
    for (uint32_t i = 0; module->kernels && i < module->source->function_count; i++)
        if (module->kernels[i])
            arena_release(&module->kernels[i]->memory);
    heap_destroy(module->heap);
    if (module->storage)
        munmap(module->storage, module->storage_bytes);
    arena_release(&module->memory);
    free(module);
}

cleave_status interpreter_variable(const interpreter_module *module, const char *name,
                                   uint64_t *address, uint64_t *bytes)
{
    const ptx_module *source = module->source;
    for (uint32_t i = 0; i < source->variable_count; i++) {
        if (module->addresses[i] && strcmp(source->variables[i].name, name) == 0) {
            *address = module->addresses[i];
            *bytes = source->variables[i].size;
            return CLEAVE_OK;
        }
    }
    return FAIL(CLEAVE_ERROR_NOT_FOUND, "%s defines no variable '%s'", source->label, name);
}
