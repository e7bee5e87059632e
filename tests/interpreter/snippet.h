/* A few lines of PTX, made into a module. */
#ifndef TESTS_INTERPRETER_SNIPPET_H
#define TESTS_INTERPRETER_SNIPPET_H

#include "sandbox.h"

enum {
    SNIPPET_BUFFER_BYTES = 4096
};

/* The kernel "test" runs `body`, with the registers %p0 to %p3, %r0 to %r3 and %d0 to %d3. %buffer
 * holds the parameter `buffer`, %thread is %tid.x, and %own is the address of the thread's 32-bit
 * word of the buffer. The kernel "idle" does nothing. */
cleave_status snippet_try_open(const char *declarations, const char *body, sandbox *box);

/* Fails the test if the module cannot be loaded. */
void snippet_open(const char *declarations, const char *body, sandbox *box);

#endif
