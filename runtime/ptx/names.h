/* Kernels and variables by the names that they have in the source. */
#ifndef PTX_NAMES_H
#define PTX_NAMES_H

#include "ptx/module.h"

/* Takes "diffuse", "ns::step", "scale<float, 4>", "fill(float*, int)" or the mangled name. Outer
 * namespaces, template arguments and parameters may be left out where one kernel is left. No match
 * gives CLEAVE_ERROR_NOT_FOUND and several give CLEAVE_ERROR_ARGUMENT, with the candidates. */
cleave_status ptx_find_kernel(const ptx_module *module, const char *name,
                              const ptx_function **kernel);

/* The same among the module's .global and .const variables. */
cleave_status ptx_find_variable(const ptx_module *module, const char *name,
                                const ptx_variable **variable);

typedef struct ptx_name {
    char text[160];
} ptx_name;

/* For messages: "diffuse" or "multiplyAdd<float, 16>". A long name ends in "...". */
ptx_name ptx_display_name(const char *mangled);

#endif
