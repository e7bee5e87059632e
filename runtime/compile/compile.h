/* From a .cu or .ptx file to PTX text, by way of a cache on disk. */
#ifndef COMPILE_COMPILE_H
#define COMPILE_COMPILE_H

#include <cleave/status.h>

typedef struct compile_request {
    const char *path;
    const char *const *options;     /* as nvcc spells them, ended by NULL. May be NULL */
    const char *const *instantiate; /* such as "scale<float, 4>", ended by NULL. May be NULL */
    /* Such as 90. It is moved into the range that the compiler knows, so 0 is its oldest. An -arch
     * among the options wins. */
    int architecture;
    const char *cache_dir; /* NULL for the default */
} compile_request;

typedef enum compile_origin {
    COMPILE_READ, /* the file was PTX already */
    COMPILE_CACHE,
    COMPILE_NVRTC,
    COMPILE_NVCC,
} compile_origin;

typedef struct compile_result {
    char *ptx; /* ends with a zero, which the length leaves out. The caller frees it */
    size_t length;
    compile_origin origin;
} compile_result;

/* Blocks, and may be called from several threads at once. Trouble with the cache is never an
 * error. After CLEAVE_ERROR_COMPILE the message holds the compiler's log. */
cleave_status compile_file(const compile_request *request, compile_result *result);

#endif
