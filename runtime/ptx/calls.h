/* Where calls lead, and where in the user's source an instruction is. */
#ifndef PTX_CALLS_H
#define PTX_CALLS_H

#include "ptx/module.h"

enum {
    CALL_RESULTS,
    CALL_TARGET,
    CALL_ARGUMENTS,
    CALL_PROTOTYPE, /* only of an indirect call */
};

/* The function that a call names, through any alias. PTX_NONE if the call is indirect. */
uint32_t ptx_callee(const ptx_module *module, const ptx_instruction *call);

/* Whether an indirect call may lead to the function. */
static inline bool ptx_is_indirect_target(const ptx_function *function)
{
    return function->is_address_taken && !function->is_entry && function->alias_of == PTX_NONE;
}

/* The functions that the driver supplies to a module that only declares them. */
typedef enum ptx_external {
    PTX_EXTERNAL_UNKNOWN,
    PTX_EXTERNAL_PRINTF,
    PTX_EXTERNAL_ASSERT,
    PTX_EXTERNAL_HEAP,
    PTX_EXTERNAL_LAUNCH,
    PTX_EXTERNAL_GRID_SYNC,
} ptx_external;

ptx_external ptx_external_named(const char *name);

/* The file that a kernel is written in, or PTX_NONE. */
uint32_t ptx_home_file(const ptx_function *kernel);

/* The line to show for an instruction. One in the kernel's own file is preferred, so that an
 * atomicAdd is placed at its call and not in CUDA's header. `before` is the line shown for the
 * instruction before it, or for the call that led to its function. */
ptx_source ptx_shown_source(const ptx_instruction *instruction, uint32_t home_file,
                            ptx_source before);

/* Writes the phrase, and then " (heat.cu:12)" if the line is known. */
void ptx_write_reason(char *text, size_t size, const ptx_module *module, ptx_source source,
                      const char *phrase);

#endif
