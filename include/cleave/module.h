/* Modules of device code, their kernels and their variables. */
#ifndef CLEAVE_MODULE_H
#define CLEAVE_MODULE_H

#include <cleave/array.h>

typedef struct cleave_module cleave_module;
typedef struct cleave_kernel cleave_kernel;

#define CLEAVE_MAX_REGISTERS 255

/* As ptxas -O0 to -O2. */
typedef enum cleave_optimization {
    CLEAVE_OPTIMIZATION_DEFAULT = 0, /* the fullest */
    CLEAVE_OPTIMIZATION_NONE = 1,
    CLEAVE_OPTIMIZATION_LITTLE = 2,
    CLEAVE_OPTIMIZATION_SOME = 3,
} cleave_optimization;

/* As ptxas -dlcm=cg and -dlcm=ca. */
typedef enum cleave_load_cache {
    CLEAVE_LOAD_CACHE_DEFAULT = 0,
    CLEAVE_LOAD_CACHE_L2_ONLY = 1,
    CLEAVE_LOAD_CACHE_ALL = 2,
} cleave_load_cache;

/* Give either `path` or `ptx`. */
typedef struct cleave_module_desc {
    const char *path;  /* a .cu or .ptx file */
    const char *ptx;   /* PTX text, such as the CMake function cleave_embed_kernels makes */
    const char *label; /* names the module in messages. Default: the path */
    /* For a .cu file: compiler options such as "-Iinclude" and "-DN=4", ended by NULL. */
    const char *const *options;
    /* For a .cu file: template kernels that it does not instantiate itself, such as
     * "scale<float, 4>", ended by NULL. */
    const char *const *instantiate;
    /* For the driver, which compiles the PTX. CPU devices have no use for these. */
    uint32_t max_registers; /* of a thread, as -maxrregcount. Default: no limit */
    cleave_optimization optimization;
    cleave_load_cache load_cache;
    uint32_t reserved;
} cleave_module_desc;

CLEAVE_API cleave_status cleave_module_create_sized(cleave_context *context,
                                                    const cleave_module_desc *desc,
                                                    size_t desc_size, cleave_module **module);

/* Compiles the code if need be, or takes it from the cache, and loads it on every partition. */
static inline cleave_status cleave_module_create(cleave_context *context,
                                                 const cleave_module_desc *desc,
                                                 cleave_module **module)
{
    return cleave_module_create_sized(context, desc, sizeof *desc, module);
}

/* The same for a .cu or .ptx file that needs no options. */
CLEAVE_API cleave_status cleave_module_load(cleave_context *context, const char *path,
                                            cleave_module **module);

/* Waits for the work in flight, then frees the module, its kernels and its variables. Accepts
 * NULL. */
CLEAVE_API void cleave_module_destroy(cleave_module *module);

/* Finds a kernel by its name in the source: "diffuse", "ns::step", "scale<float, 4>", or for an
 * overload "fill(float*, int)". The mangled name works too. The module owns the kernel. */
CLEAVE_API cleave_status cleave_module_kernel(cleave_module *module, const char *name,
                                              cleave_kernel **kernel);

/* The module that owns a kernel, or NULL for NULL. */
CLEAVE_API cleave_module *cleave_kernel_module(const cleave_kernel *kernel);

/* A __device__ or __constant__ variable, as an array of plain bytes that the module owns. */
CLEAVE_API cleave_status cleave_module_variable(cleave_module *module, const char *name,
                                                cleave_array **variable);

#endif
