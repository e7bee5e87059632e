/* Kernels that nvcc compiled into a program, read from its fat binaries. Link with cleave::fatbin.
 *
 * The program needs PTX for them, as -arch=sm_XX embeds. Everything read is checked against its
 * bounds. Each module has variables of its own, apart from those of the program's CUDA runtime. */
#ifndef CLEAVE_FATBIN_H
#define CLEAVE_FATBIN_H

#include <cleave/module.h>

/* Finds a __global__ function of the calling program by its address. The context keeps the kernel,
 * and asking again is cheap. cleave_kernel_module() leads to its variables. The function's library
 * then stays loaded. A stripped program must be linked with cleave::fatbin_record. */
CLEAVE_API cleave_status cleave_kernel_at(cleave_context *context, const void *function,
                                          cleave_kernel **kernel);

/* The module that defines a kernel or a variable, given the wrapper that nvcc's code passes to
 * __cudaRegisterFatBinary and a name in the PTX. It is made from the newest PTX that every
 * partition can compile, with the options recorded beside it. The context keeps it, and gives the
 * same one for every name that it defines: do not destroy it. CLEAVE_ERROR_UNSUPPORTED if there is
 * no such PTX, or if the name needs code or a variable from another translation unit. */
CLEAVE_API cleave_status cleave_fatbin_module(cleave_context *context, const void *wrapper,
                                              const char *symbol, cleave_module **module);

/* Destroys the modules that came from a wrapper. Call it before its library is unloaded. */
CLEAVE_API cleave_status cleave_fatbin_forget(cleave_context *context, const void *wrapper);

/* What an executable or a shared library holds and imports, without loading it. */
typedef struct cleave_binary cleave_binary;

/* Texts live as long as the cleave_binary. */
typedef struct cleave_binary_info {
    const char *const *imports;   /* the symbols that it leaves undefined, ended by NULL */
    const char *const *libraries; /* that it names as needed, likewise */
    /* NULL, or why some kernel of it could not run from PTX: a phrase that names the kernel. */
    const char *why_no_ptx;
    /* NULL, or a phrase that names a __managed__ variable, a texture or a surface in its PTX. */
    const char *unusual_memory;
    uint32_t kernel_count; /* past 4 MiB of code, not all are counted */
    /* If so, and it has more than 4 MiB of code, the three fields above are left zero. */
    bool has_static_cudart;
    uint8_t reserved[3];
} cleave_binary_info;

/* `architecture` is the oldest that must compile its PTX, such as 80, or 0 for CPU devices.
 * CLEAVE_ERROR_UNSUPPORTED if the file is no ELF object for this machine, as a script is not. */
CLEAVE_API cleave_status cleave_binary_open(const char *path, uint32_t architecture,
                                            cleave_binary **binary);
/* Accepts NULL. */
CLEAVE_API void cleave_binary_close(cleave_binary *binary);

CLEAVE_API cleave_status cleave_binary_describe_sized(const cleave_binary *binary,
                                                      cleave_binary_info *info, size_t info_size);

static inline cleave_status cleave_binary_describe(const cleave_binary *binary,
                                                   cleave_binary_info *info)
{
    return cleave_binary_describe_sized(binary, info, sizeof *info);
}

#endif
