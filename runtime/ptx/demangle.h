#ifndef PTX_DEMANGLE_H
#define PTX_DEMANGLE_H

#include <stddef.h>

enum {
    DEMANGLED_BYTES = 4096
};

typedef struct demangled {
    char text[DEMANGLED_BYTES];
    size_t length;
} demangled;

/* The declaration that a symbol stands for, without the namespaces that have no name in the source.
 * A symbol that is not mangled, or whose declaration does not fit, is given as it is. */
void demangle(const char *symbol, demangled *name);

/* With separate compilation, nvcc puts "__nv_static_N__" and N characters before a static name. */
const char *skip_static_prefix(const char *symbol);

#endif
