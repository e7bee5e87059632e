#include "api/module.h"

#include "api/mirror.h"
#include "api/resting.h"

#include "api/headers.h"
#include "base/numbers.h"
#include "compile/compile.h"
#include "exec/replay/replay.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int oldest_architecture(const engine *core)
{
    int oldest = core->own->device->architecture;
    for (uint32_t p = 0; p < core->partition_count; p++)
        oldest = (int)min_i64(oldest, core->partitions[p].device->architecture);
    return oldest;
}

/* With cleave's own headers after the caller's folders, for kernels that take views. */
static cleave_status compile(const cleave_context *context, const cleave_module_desc *desc,
                             compile_result *compiled)
{
    size_t count = 0;
    while (desc->options && desc->options[count])
        count++;
    const char **options = calloc(count + 2, sizeof *options);
    if (!options)
        return FAIL_NO_HOST_MEMORY();
    for (size_t i = 0; i < count; i++)
        options[i] = desc->options[i];
    char own_headers[sizeof "-I" + PATH_MAX] = "-I";
    if (find_own_headers(own_headers + strlen("-I")))
        options[count] = own_headers;
    cleave_status status =
        compile_file(&(compile_request){.path = desc->path,
                                        .options = options,
                                        .instantiate = desc->instantiate,
                                        .architecture = oldest_architecture(&context->core),
                                        .cache_dir = context->cache_dir},
                     compiled);
    free(options);
    return status;
}

static cleave_status parse_source(const cleave_context *context, const cleave_module_desc *desc,
                                  ptx_module **parsed)
{
    if (!desc->path == !desc->ptx)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "a module needs either a `path` or `ptx`, and not both");
    if (desc->ptx)
        return ptx_parse(desc->ptx, strnlen(desc->ptx, PTX_MAX_TEXT_BYTES + 1),
                         desc->label ? desc->label : "embedded PTX", parsed);
    compile_result compiled;
    TRY(compile(context, desc, &compiled));
    cleave_status status =
        ptx_parse(compiled.ptx, compiled.length, desc->label ? desc->label : desc->path, parsed);
    free(compiled.ptx);
    return status;
}

static bool lives_in_device_memory(const ptx_variable *variable)
{
    return (variable->space == PTX_SPACE_GLOBAL || variable->space == PTX_SPACE_CONST) &&
           !variable->is_extern && variable->size > 0;
}

typedef struct load_errand {
    cleave_module *module;
    uint64_t *addresses; /* for each variable, then each partition; 0 where it is missing */
} load_errand;

static cleave_status load_on(partition *part, void *user)
{
    const load_errand *errand = user;
    cleave_module *module = errand->module;
    const ptx_module *parsed = module->parsed;
    backend_module **loaded = &module->loaded[part->index];
    module_source source = {.ptx = module->shifted ? module->shifted->text : parsed->text,
                            .label = parsed->label,
                            .options = module->options};
    for (size_t i = 0; !source.any_kernel && i < parsed->function_count; i++)
        if (is_kernel(&parsed->functions[i]))
            source.any_kernel = parsed->functions[i].name;
    TRY(part->ops->module_load(part->port, &source, loaded));
    for (size_t i = 0; i < parsed->variable_count; i++) {
        if (!lives_in_device_memory(&parsed->variables[i]))
            continue;
        cleave_status status = part->ops->module_variable(
            *loaded, parsed->variables[i].name,
            &errand->addresses[i * module->context->core.partition_count + part->index]);
        if (status != CLEAVE_ERROR_NOT_FOUND)
            TRY(status);
    }
    return CLEAVE_OK;
}

static cleave_status unload_on(partition *part, void *user)
{
    const cleave_module *module = user;
    if (module->loaded[part->index])
        part->ops->module_unload(module->loaded[part->index]);
    return CLEAVE_OK;
}

static cleave_status adopt_variable(cleave_module *module, size_t index, const uint64_t *addresses)
{
    engine *core = &module->context->core;
    const ptx_variable *variable = &module->parsed->variables[index];
    if (!lives_in_device_memory(variable))
        return CLEAVE_OK;
    bool is_dropped = false;
    for (const partition *part = core->own; part != core->own_end; part++)
        is_dropped |= !addresses[part->index];
    team_unite(core->ranks, (collective){"find variable", variable->name, 0}, &is_dropped,
               sizeof is_dropped);
    if (is_dropped)
        return CLEAVE_OK;
    cleave_array *array = calloc(1, sizeof *array);
    if (!array)
        return FAIL_NO_HOST_MEMORY();
    array->context = module->context;
    array->is_variable = true;
    array->is_constant = variable->space == PTX_SPACE_CONST;
    array->alignment = variable->alignment;
    mirror_open(array, variable, &module->memory);
    array->base.layout = (array_layout){.shape = {variable->size, 1, 1}, .element_size = 1};
    snprintf(array->base.label, ARRAY_LABEL_BYTES, "%.*s", ARRAY_LABEL_BYTES - 1,
             ptx_display_name(variable->name).text);
    /* An address in its first value differs by partition, and only the first's is the program's. */
    uint32_t holders = variable->relocation_count ? 1 : core->partition_count;
    cleave_status status =
        array_open(core, &array->base, &(array_origin){.borrowed = addresses, .holders = holders});
    if (status != CLEAVE_OK) {
        free(array);
        return status;
    }
    module->variables[index] = array;
    resting_add(array);
    return CLEAVE_OK;
}

static cleave_status load_code(cleave_module *module, load_errand *errand)
{
    engine *core = &module->context->core;
    const ptx_module *parsed = module->parsed;
    size_t partitions = core->partition_count;
    arena *memory = &module->memory;
    TRY(failure_status(&core->trouble));
    TRY(selection_check_target(&core->chosen, parsed->label, parsed->target, parsed->target_name));
    for (size_t i = 0; i < parsed->function_count; i++)
        if (strcmp(parsed->functions[i].name, "vprintf") == 0)
            module->context->may_print = true;
    if (partitions > 1)
        TRY(ptx_shift(parsed, &module->shifted));
    *errand =
        (load_errand){module, ARENA_NEW(memory, uint64_t, parsed->variable_count * partitions)};
    module->variables = ARENA_NEW(memory, cleave_array *, parsed->variable_count);
    module->kernels = ARENA_NEW(memory, cleave_kernel *, parsed->function_count);
    module->loaded = ARENA_NEW(memory, backend_module *, partitions);
    if (!module->loaded)
        return FAIL_NO_HOST_MEMORY();
    /* The first alone, so that the others find its machine code in the driver's cache. */
    TRY(engine_on_one(core, core->own->index, load_on, errand));
    return engine_on_partitions(core, core->own->index + 1, core->partition_count, load_on, errand);
}

static cleave_status load(cleave_module *module)
{
    engine *core = &module->context->core;
    const ptx_module *parsed = module->parsed;
    const size_t partitions = core->partition_count;
    load_errand errand = {0};
    TRY(team_agree(core->ranks, (collective){"load module", parsed->label, parsed->function_count},
                   load_code(module, &errand)));
    for (size_t i = 0; i < parsed->variable_count; i++)
        TRY(adopt_variable(module, i, &errand.addresses[i * partitions]));
    return CLEAVE_OK;
}

static cleave_status check_options(const cleave_module_desc *desc)
{
    if (desc->max_registers > CLEAVE_MAX_REGISTERS)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "the module's `max_registers` is %u, past the most, %d",
                    desc->max_registers, CLEAVE_MAX_REGISTERS);
    if ((unsigned)desc->optimization > CLEAVE_OPTIMIZATION_SOME ||
        (unsigned)desc->load_cache > CLEAVE_LOAD_CACHE_ALL)
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "the module's `optimization` or `load_cache` is none of its constants");
    return CLEAVE_OK;
}

static cleave_status create(cleave_context *context, const cleave_module_desc *desc,
                            ptx_module *parsed, cleave_module **module)
{
    cleave_module *created = calloc(1, sizeof *created);
    if (!created) {
        ptx_module_destroy(parsed);
        return FAIL_NO_HOST_MEMORY();
    }
    created->context = context;
    created->parsed = parsed;
    created->options =
        (assembler_options){desc->max_registers, desc->optimization, desc->load_cache};
    LIST_INSERT_HEAD(&context->modules, created, link);
    cleave_status status = load(created);
    if (status == CLEAVE_OK)
        *module = created;
    else
        module_free(created);
    return status;
}

cleave_status cleave_module_create_sized(cleave_context *context, const cleave_module_desc *desc,
                                         size_t desc_size, cleave_module **module)
{
    REQUIRE(context);
    REQUIRE(desc);
    REQUIRE(module);
    cleave_module_desc wish;
    TRY_READ_DESC(cleave_module_desc, &wish, desc, desc_size);
    TRY(check_options(&wish));
    OBSERVE_CALL(&context->core, "load module", wish.path);
    ptx_module *parsed = NULL;
    const cleave_status parsing = parse_source(context, &wish, &parsed);
    cleave_status status = context_enter(context);
    if (status == CLEAVE_OK) {
        status =
            team_agree(context->core.ranks, (collective){"read module", wish.path, 0}, parsing);
        if (status == CLEAVE_OK && parsed)
            return context_leave(context, create(context, &wish, parsed, module));
        context_leave(context, status);
    }
    ptx_module_destroy(parsed);
    return status;
}

cleave_status cleave_module_load(cleave_context *context, const char *path, cleave_module **module)
{
    REQUIRE(path);
    return cleave_module_create(context, &(cleave_module_desc){.path = path}, module);
}

void module_free(cleave_module *module)
{
    engine *core = &module->context->core;
    if (module->loaded) {
        engine_wait(core);
        replay_forget(core);
        for (size_t i = 0; i < module->parsed->variable_count; i++)
            if (module->variables[i])
                array_free(module->variables[i]);
        for (size_t i = 0; i < module->parsed->function_count; i++)
            if (module->kernels[i])
                kernel_release(module->kernels[i]);
        engine_on_all(core, unload_on, module);
    }
    LIST_REMOVE(module, link);
    ptx_shifted_destroy(module->shifted);
    ptx_module_destroy(module->parsed);
    arena_release(&module->memory);
    free(module);
}

void cleave_module_destroy(cleave_module *module)
{
    if (!module || !context_enter_or_warn(module->context, "cleave_module_destroy"))
        return;
    cleave_context *context = module->context;
    module_free(module);
    context_leave(context, CLEAVE_OK);
}

cleave_module *cleave_kernel_module(const cleave_kernel *kernel)
{
    return kernel ? kernel->module : NULL;
}

cleave_status cleave_module_variable(cleave_module *module, const char *name,
                                     cleave_array **variable)
{
    REQUIRE(module);
    REQUIRE(name);
    REQUIRE(variable);
    const ptx_variable *found = NULL;
    TRY(ptx_find_variable(module->parsed, name, &found));
    cleave_array *array = module->variables[found - module->parsed->variables];
    if (!array)
        return FAIL(CLEAVE_ERROR_NOT_FOUND, "%s declares %s, but it has no memory on the devices",
                    module->parsed->label, name);
    *variable = array;
    return CLEAVE_OK;
}
