/* What holds for every launch of a kernel, over all the functions that it may call. */
#ifndef PTX_TRAITS_H
#define PTX_TRAITS_H

#include "ptx/module.h"

typedef struct ptx_traits {
    /* Empty, or a phrase such as "it uses the result of an atomic on global memory (scan.cu:9)". */
    char why_never_split[200];
    bool needs_cooperative_launch;
    /* It runs code whose use of memory we can't tell. Then it is never split either. What it does
     * with pointers may give the same result: see pointers.h. */
    bool touches_everything;
    /* With padding for alignment, and before the assembler drops what is not used. */
    uint64_t static_shared_bytes;
} ptx_traits;

/* It fails only for lack of memory. */
cleave_status ptx_kernel_traits(const ptx_module *module, const ptx_function *kernel,
                                ptx_traits *traits);

#endif
