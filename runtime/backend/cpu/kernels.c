#include "backend/cpu/cpu.h"

#include "base/error.h"
#include "ptx/module.h"

#include <stdlib.h>
#include <string.h>

_Static_assert((int)CPU_SHARED_BYTES == (int)INTERPRETER_SHARED_BYTES,
               "a CPU device is the interpreter");

typedef struct cpu_module {
    ptx_module *parsed;
    interpreter_module *instance;
} cpu_module;

void cpu_module_unload(backend_module *module)
{
    cpu_module *loaded = (cpu_module *)module;
    interpreter_unload(loaded->instance);
    ptx_module_destroy(loaded->parsed);
    free(loaded);
}

cleave_status cpu_module_load(backend_port *port, const module_source *source,
                              backend_module **module)
{
    (void)port;
    cpu_module *loaded = calloc(1, sizeof *loaded);
    if (!loaded)
        return FAIL_NO_HOST_MEMORY();
    cleave_status status =
        ptx_parse(source->ptx, strlen(source->ptx), source->label, &loaded->parsed);
    if (status == CLEAVE_OK)
        status = interpreter_load(loaded->parsed, &loaded->instance);
    if (status == CLEAVE_OK)
        *module = (backend_module *)loaded;
    else
        cpu_module_unload((backend_module *)loaded);
    return status;
}

cleave_status cpu_module_variable(backend_module *module, const char *name, uint64_t *address)
{
    uint64_t bytes = 0;
    return interpreter_variable(((cpu_module *)module)->instance, name, address, &bytes);
}

cleave_status cpu_module_kernel(backend_port *port, backend_module *module, const char *name,
                                backend_kernel **kernel, kernel_limits *limits)
{
    (void)port;
    interpreter_kernel *prepared = NULL;
    TRY(interpreter_prepare(((cpu_module *)module)->instance, name, &prepared));
    *kernel = (backend_kernel *)prepared;
    *limits = (kernel_limits){.block_threads = INTERPRETER_BLOCK_THREADS,
                              .shared_bytes = INTERPRETER_SHARED_BYTES};
    return CLEAVE_OK;
}

cleave_status cpu_resident_blocks(backend_port *port, backend_kernel *kernel, uint32_t threads,
                                  uint32_t shared_bytes, uint64_t *blocks)
{
    (void)port;
    (void)kernel;
    (void)threads;
    (void)shared_bytes;
    *blocks = 1;
    return CLEAVE_OK;
}

cleave_status cpu_launch(backend_port *port, backend_stream *stream, const backend_launch *launch)
{
    (void)stream;
    interpreter_launch run = {.heap_bytes = (uint32_t)port->limits[CLEAVE_LIMIT_HEAP],
                              .dynamic_shared_bytes = launch->shared_bytes,
                              .parameters = launch->parameters,
                              .parameter_bytes = launch->parameter_bytes,
                              .guard = launch->guard,
                              .cancel = launch->cancel};
    memcpy(run.grid, launch->grid, sizeof run.grid);
    memcpy(run.block, launch->block, sizeof run.block);
    memcpy(run.block_offset, launch->first_block, sizeof run.block_offset);
    return interpreter_run((interpreter_kernel *)launch->kernel, &run);
}
