/* Generated kernels with consecutive numbers, compiled as one file. */
#ifndef SOUNDNESS_BATCH_H
#define SOUNDNESS_BATCH_H

#include "generator.h"
#include "interpreter/interpreter.h"
#include "ptx/module.h"

enum {
    BATCH_KERNELS = 20
};

typedef struct batch {
    generated_kernel kernels[BATCH_KERNELS];
    const char *path;
    const char *options[4];
    ptx_module *module;   /* as compiled, for the analysis */
    ptx_module *runnable; /* shifted, and with an end to every loop */
    interpreter_module *instance;
    arena memory;
} batch;

/* If `edited_path` is not NULL, that file is compiled in place of the generated one. */
void batch_load(batch *loaded, uint64_t number, const char *edited_path);
void batch_unload(batch *loaded);

#endif
