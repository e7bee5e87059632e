/* Which kernels a module has, and what they take. */
#ifndef CLEAVE_SIGNATURE_H
#define CLEAVE_SIGNATURE_H

#include <cleave/launch.h>

typedef struct cleave_kernel_info {
    const char
        *symbol; /* its name in the PTX, for cleave_module_kernel. Lives as the module does */
    uint32_t parameter_count;
    uint32_t parameter_bytes;
    char signature[512]; /* such as "fill(float*, int)". A longer one is cut */
} cleave_kernel_info;

typedef struct cleave_parameter_info {
    /* CLEAVE_ARG_ARRAY for a pointer or a view, and CLEAVE_ARG_BYTES for a struct. An extern "C"
     * kernel records no types: its pointers pass for integers, and under newer compilers all its
     * parameters for bytes. */
    cleave_arg_kind kind;
    uint32_t size;
    uint32_t alignment;
    uint32_t offset; /* where the parameters are laid out in order */
    char type[128];  /* such as "float const*", or "" if it is not recorded. A longer one is cut */
} cleave_parameter_info;

CLEAVE_API cleave_status cleave_module_describe_kernel_sized(const cleave_module *module,
                                                             size_t index, cleave_kernel_info *info,
                                                             size_t info_size);
CLEAVE_API cleave_status cleave_kernel_describe_sized(const cleave_kernel *kernel,
                                                      cleave_kernel_info *info, size_t info_size);
CLEAVE_API cleave_status cleave_kernel_parameter_sized(const cleave_kernel *kernel, size_t index,
                                                       cleave_parameter_info *info,
                                                       size_t info_size);

CLEAVE_API size_t cleave_module_kernel_count(const cleave_module *module);

/* Kernels are numbered from 0, in the order of the PTX. */
static inline cleave_status cleave_module_describe_kernel(const cleave_module *module, size_t index,
                                                          cleave_kernel_info *info)
{
    return cleave_module_describe_kernel_sized(module, index, info, sizeof *info);
}

static inline cleave_status cleave_kernel_describe(const cleave_kernel *kernel,
                                                   cleave_kernel_info *info)
{
    return cleave_kernel_describe_sized(kernel, info, sizeof *info);
}

static inline cleave_status cleave_kernel_parameter(const cleave_kernel *kernel, size_t index,
                                                    cleave_parameter_info *info)
{
    return cleave_kernel_parameter_sized(kernel, index, info, sizeof *info);
}

#endif
