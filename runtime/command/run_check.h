/* What keeps a program from running under the stand-in, as far as its files show it. */
#ifndef COMMAND_RUN_CHECK_H
#define COMMAND_RUN_CHECK_H

#include <stdbool.h>
#include <stdint.h>

/* Two sentences, without their full stops. */
typedef struct obstacle {
    char fact[2048];
    char remedy[512];
} obstacle;

/* Looks at the program and the libraries that it needs. A script or an unreadable file shows none,
 * and is left to the stand-in. `architecture` is the oldest GPU's, or 0 for CPU devices. */
bool obstacle_find(const char *program, uint32_t architecture, obstacle *found);

#endif
