/* Describes a module's kernels: their needs, and their parameters with the types that mangled names
 * record. */
#include "api/module.h"

#include "base/numbers.h"
#include "ptx/demangle.h"

#include <stdio.h>
#include <string.h>

static const char VIEW[] = "cleave::view<";

size_t cleave_module_kernel_count(const cleave_module *module)
{
    size_t count = 0;
    for (uint32_t i = 0; module && i < module->parsed->function_count; i++)
        count += is_kernel(&module->parsed->functions[i]);
    return count;
}

static void describe_function(const ptx_function *function, cleave_kernel_info *info,
                              size_t info_size)
{
    cleave_kernel_info found = {.symbol = function->name,
                                .parameter_count = function->param_count,
                                .parameter_bytes = function->param_bytes};
    demangled source;
    demangle(function->name, &source);
    size_t result = strncmp(source.text, "void ", strlen("void ")) == 0 ? strlen("void ") : 0;
    memcpy(found.signature, source.text + result,
           min_u64(source.length - result, sizeof found.signature - 1));
    write_sized(info, info_size, &found, sizeof found);
}

cleave_status cleave_module_describe_kernel_sized(const cleave_module *module, size_t index,
                                                  cleave_kernel_info *info, size_t info_size)
{
    REQUIRE(module);
    REQUIRE(info);
    size_t count = 0;
    for (uint32_t i = 0; i < module->parsed->function_count; i++) {
        if (is_kernel(&module->parsed->functions[i]) && count++ == index) {
            describe_function(&module->parsed->functions[i], info, info_size);
            return CLEAVE_OK;
        }
    }
    return FAIL(CLEAVE_ERROR_ARGUMENT, "there is no kernel %zu: %s has %zu", index,
                module->parsed->label, count);
}

cleave_status cleave_kernel_describe_sized(const cleave_kernel *kernel, cleave_kernel_info *info,
                                           size_t info_size)
{
    REQUIRE(kernel);
    REQUIRE(info);
    describe_function(kernel->function, info, info_size);
    return CLEAVE_OK;
}

cleave_status cleave_kernel_needs_sized(const cleave_kernel *kernel, cleave_needs_info *needs,
                                        size_t needs_size)
{
    REQUIRE(kernel);
    REQUIRE(needs);
    const ptx_function *function = kernel->function;
    const uint32_t *bound = function->max_threads;
    bool on_gpus = device_is_gpu(kernel->module->context->core.partitions[0].device);
    cleave_needs_info found = {.static_shared_bytes = on_gpus ? kernel->limits.static_shared_bytes
                                                              : kernel->traits.static_shared_bytes,
                               .constant_bytes = kernel->limits.constant_bytes,
                               .local_bytes = kernel->limits.local_bytes,
                               .registers = kernel->limits.registers,
                               .block_threads = kernel->limits.block_threads,
                               .bound_threads = bound[0] * bound[1] * bound[2],
                               .ptx_architecture = kernel->module->parsed->target};
    memcpy(found.required_block, function->required_threads, sizeof found.required_block);
    memcpy(found.required_cluster, function->required_cluster, sizeof found.required_cluster);
    snprintf(found.name, sizeof found.name, "%s", kernel->name.text);
    write_sized(needs, needs_size, &found, sizeof found);
    return CLEAVE_OK;
}

/* Cuts one parameter's type out of the declaration. It goes backwards, as a template's arguments
 * may hold brackets of their own. */
static const char *cut_out_type(demangled *source, size_t index, size_t count)
{
    const char *type = "";
    char *text = source->text;
    if (!source->length || text[source->length - 1] != ')')
        return type;
    text[source->length - 1] = '\0';
    int depth = 0;
    for (size_t at = source->length - 1; at-- > 0 && count > 0;) {
        char character = text[at];
        if (depth > 0 || (character != ',' && character != '(')) {
            depth += (strchr(")>]}", character) != NULL) - (strchr("(<[{", character) != NULL);
            continue;
        }
        text[at] = '\0';
        if (--count == index)
            type = text + at + 1 + (character == ',');
        if (character == '(')
            return count == 0 ? type : "";
    }
    return "";
}

static bool is_one_of(const char *type, const char *const *names)
{
    while (*names && strcmp(*names, type) != 0)
        names++;
    return *names != NULL;
}

static cleave_arg_kind kind_of(const ptx_variable *parameter, const char *type)
{
    static const char *const floats[] = {"float", "double", NULL};
    size_t length = strlen(type);
    bool is_pointer = (length && strchr("*&", type[length - 1])) || strstr(type, "(*)");
    if (parameter->is_array)
        return strstr(type, VIEW) == type && parameter->size == sizeof(cleave_view)
                   ? CLEAVE_ARG_ARRAY
                   : CLEAVE_ARG_BYTES;
    if (is_pointer && parameter->size == sizeof(void *))
        return CLEAVE_ARG_ARRAY;
    if (ptx_type_is_float(parameter->type) || is_one_of(type, floats))
        return CLEAVE_ARG_FLOAT;
    bool is_typed = !has_only_a_width(parameter);
    /* In a template, a type may be spelled through its arguments, and stand for anything. */
    return is_typed || (length && !strstr(type, "::")) ? CLEAVE_ARG_INTEGER : CLEAVE_ARG_BYTES;
}

cleave_status cleave_kernel_parameter_sized(const cleave_kernel *kernel, size_t index,
                                            cleave_parameter_info *info, size_t info_size)
{
    REQUIRE(kernel);
    REQUIRE(info);
    const ptx_function *function = kernel->function;
    if (index >= function->param_count)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "there is no parameter %zu: kernel %s has %u", index,
                    kernel->name.text, function->param_count);
    const ptx_variable *parameter = &function->params[index];
    demangled source;
    demangle(function->name, &source);
    const char *type = cut_out_type(&source, index, function->param_count);
    cleave_parameter_info found = {.kind = kind_of(parameter, type),
                                   .size = (uint32_t)parameter->size,
                                   .alignment = parameter->alignment,
                                   .offset = parameter->offset};
    memcpy(found.type, type, min_u64(strlen(type), sizeof found.type - 1));
    write_sized(info, info_size, &found, sizeof found);
    return CLEAVE_OK;
}

/* A view of chars may look at the bytes of any array. */
static uint8_t element_bytes_of_view(const char *type)
{
    static const struct {
        const char *name;
        uint8_t bytes;
    } numbers[] = {{"short", 2},  {"int", 4},       {"float", 4},
                   {"double", 8}, {"long long", 8}, {"long", 8}};
    if (strstr(type, VIEW) != type)
        return 0;
    type += strlen(VIEW);
    if (strstr(type, "unsigned ") == type || strstr(type, "signed ") == type)
        type = strchr(type, ' ') + 1;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        const size_t length = strlen(numbers[i].name);
        if (strncmp(type, numbers[i].name, length) == 0 &&
            is_one_of(type + length, (const char *[]){">", " const>", NULL}))
            return numbers[i].bytes;
    }
    return 0;
}

void kernel_note_view_types(cleave_kernel *kernel)
{
    const ptx_function *function = kernel->function;
    for (uint32_t i = 0; i < function->param_count; i++) {
        if (function->params[i].size != sizeof(cleave_view))
            continue;
        demangled source;
        demangle(function->name, &source);
        kernel->view_element_bytes[i] =
            element_bytes_of_view(cut_out_type(&source, i, function->param_count));
    }
}
