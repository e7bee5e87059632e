/* From a kernel's host function to its device code, by the symbol table. */
#ifndef FATBIN_LOCATE_H
#define FATBIN_LOCATE_H

#include "fatbin/shelf.h"

typedef struct kernel_origin {
    const void *wrapper;
    const char *name; /* in the PTX */
} kernel_origin;

cleave_status locate_kernel(shelf *opened, const void *function, kernel_origin *origin);

#endif
