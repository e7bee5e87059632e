/* Ending a program that cannot go on to a right answer. */
#ifndef CUDART_STOP_H
#define CUDART_STOP_H

#include "cudart/causes.h"

#include <stddef.h>

/* Prints one message, with the detail in brackets, and ends the process with a failing status. */
_Noreturn void standin_stop(cause why, const char *detail);

/* For the stand-in's own records. It stops the program if there is none. */
void *standin_calloc(size_t count, size_t size);

#endif
