/* SIGINT, SIGTERM and SIGHUP as requests to stop soon. A second one ends the program at once. */
#ifndef STENCIL_STOP_SIGNAL_H
#define STENCIL_STOP_SIGNAL_H

/* A signal that the program was started to ignore stays ignored. */
void stop_signal_catch(void);
/* From now on the first signal ends the program again. */
void stop_signal_release(void);

/* The signal that has come, or 0. */
int stop_signal_received(void);

/* Ends the program by that signal, so that a shell or a scheduler sees why. */
void stop_signal_end_program(void);

#endif
