/* Random loops need not end, so the PTX that is run counts its backward branches. */
#ifndef SOUNDNESS_FUEL_H
#define SOUNDNESS_FUEL_H

#include "ptx/module.h"

/* The module's text, with the same line numbers, where a thread exits once it has looped for long.
 * It then makes the first of the accesses that it would have made. The caller frees the text. */
char *add_fuel(const ptx_module *module);

#endif
