/* Ending a program that cannot go on to a right answer. */
#ifndef CUDART_STOP_H
#define CUDART_STOP_H

#include "cudart/causes.h"

/* Prints one message, with the detail in brackets, and ends the process with a failing status. */
_Noreturn void standin_stop(cause why, const char *detail);

#endif
