/* An example as the analysis takes it. Its arrays are the arguments', then the variables in use. */
#ifndef LAUNCHES_BINDING_H
#define LAUNCHES_BINDING_H

#include "examples.h"

#include "infer/infer.h"

typedef struct array_origin {
    const argument *argument; /* one of these is NULL */
    const ptx_variable *variable;
} array_origin;

typedef struct binding {
    const ptx_function *kernel;
    infer_launch launch;
    const array_origin *origins; /* for each array */
    arena memory;
} binding;

/* The addresses are made up, with no memory behind them. The example must outlive the binding,
 * which is to be released even after a failure. */
cleave_status binding_create(const ptx_module *module, const example *launch, binding *bound);
void binding_release(binding *bound);

/* One of `count` near-equal pieces along the example's axis, or along x if it has none. */
block_range binding_piece(const example *launch, uint32_t piece, uint32_t count);

#endif
