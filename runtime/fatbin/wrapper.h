/* What nvcc's host code registers: it points to a fat binary, and with -rdc to those of the units.
 */
#ifndef FATBIN_WRAPPER_H
#define FATBIN_WRAPPER_H

#include "fatbin/units.h"

enum {
    WRAPPER_BYTES = 24
};

/* Its own fat binary, which with -rdc is the linker's. */
cleave_status wrapper_image(const void *wrapper, const void **start);

/* Whether this fat binary is that of one of its units. */
bool wrapper_holds(const void *wrapper, const void *start);

/* Reads and separates a wrapper's units, into a set that has its `targets`. Everything that the
 * wrapper leads to must lie in a loaded executable or library. */
cleave_status wrapper_read(const void *wrapper, unit_set *set);

#endif
