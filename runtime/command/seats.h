/* The chosen GPUs, as places to start a program in. */
#ifndef COMMAND_SEATS_H
#define COMMAND_SEATS_H

#include "command.h"

#include <sched.h>

enum {
    MOST_SEATS = 64,
    SEAT_UUID_BYTES = 48
};

typedef struct seat {
    char uuid[SEAT_UUID_BYTES];
    cpu_set_t cpus;
    uint32_t architecture;
} seat;

typedef struct seating {
    seat seats[MOST_SEATS];
    uint32_t count;
    char inner_selector[2048];
} seating;

/* Chooses in a child process, so that this one never starts CUDA, and can fork and exec freely. */
outcome seats_find(const char *selector, seating *found);
/* The same, but a selector that gives CPU devices finds no seat, and that is no failure. */
outcome seats_find_if_any(const char *selector, seating *found);

/* Turns this process into the program, which sees only seats first to end - 1 and runs near them.
 * If that fails, it exits as a shell would. */
_Noreturn void seats_enter(const seating *found, uint32_t first, uint32_t end,
                           char *const *program);

/* Says why, and exits as a shell would. */
_Noreturn void exit_unable_to_start(const char *name, int error);

#endif
