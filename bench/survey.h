/* The machine, and the devices that a selector gives on it. */
#ifndef BENCH_SURVEY_H
#define BENCH_SURVEY_H

#include "fleet.h"

/* With no selector and no CLEAVE_DEVICES it takes the automatic choice. If that is one GPU, and
 * `divides_one`, eight partitions share it. With no GPU there are four CPU devices.
 *
 * It asks in a child process, so that this one holds no GPU while a user's program runs. So it
 * must come before any use of CUDA.
 *
 * Under several ranks no GPU is divided, and a rank without one has one CPU device. */
bool survey_machine(const char *selector, bool divides_one, host_hardware *hardware,
                    fleet *devices);

#endif
