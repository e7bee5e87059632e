/* CPU devices: separate, poisoned memory, and kernels run by the interpreter. Every operation is
 * finished when it returns. Private to the CPU back end. */
#ifndef BACKEND_CPU_CPU_H
#define BACKEND_CPU_CPU_H

#include "backend/backend.h"

enum {
    CPU_PAGE_BYTES = 64 * 1024
};

struct backend_port {
    /* Only the heap's binds: the interpreter allows any stack that can be set, and prints at once.
     */
    uint64_t limits[CLEAVE_LIMIT_HEAP + 1];
};

cleave_status cpu_allocate(backend_port *port, uint64_t bytes, uint64_t *address);
cleave_status cpu_reserve(backend_port *port, uint64_t bytes, uint64_t *address);
void cpu_unreserve(backend_port *port, uint64_t address, uint64_t bytes);
cleave_status cpu_map(backend_port *port, uint64_t address, uint64_t bytes);
void cpu_unmap(backend_port *port, uint64_t address, uint64_t bytes);
cleave_status cpu_allocate_host(uint64_t bytes, void **buffer);

cleave_status cpu_module_load(backend_port *port, const module_source *source,
                              backend_module **module);
void cpu_module_unload(backend_module *module);
cleave_status cpu_module_variable(backend_module *module, const char *name, uint64_t *address);
cleave_status cpu_module_kernel(backend_port *port, backend_module *module, const char *name,
                                backend_kernel **kernel, kernel_limits *limits);
cleave_status cpu_resident_blocks(backend_port *port, backend_kernel *kernel, uint32_t threads,
                                  uint32_t shared_bytes, uint64_t *blocks);
cleave_status cpu_launch(backend_port *port, backend_stream *stream, const backend_launch *launch);

#endif
