/* SIGINT, SIGTERM and SIGHUP as requests to stop soon. A second one ends the program at once. */
#ifndef STENCIL_STOP_SIGNAL_H
#define STENCIL_STOP_SIGNAL_H

#include <cleave/cleave.h>

/* A signal that the program was started to ignore stays ignored. */
void stop_signal_catch(void);
/* From now on the first signal ends the program again. */
void stop_signal_release(void);

/* All ranks call it, and learn of a signal that has come to any of them. */
bool stop_signal_agree(cleave_context *context);

/* The signal of the latest agreement, or 0. */
int stop_signal_received(void);

/* Ends the program by that signal, so that a shell or a scheduler sees why. */
void stop_signal_end_program(void);

#endif
