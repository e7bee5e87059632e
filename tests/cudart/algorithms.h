/* Thrust and CUB algorithms in several translation units, each held against the host's answer. */
#ifndef TESTS_CUDART_ALGORITHMS_H
#define TESTS_CUDART_ALGORITHMS_H

#include <vector>

/* Counts a failure, and prints its name. */
void expect(const char *name, bool holds);

/* The numbers are from 0 to 999. */
void check_thrust(const std::vector<int> &numbers);
void check_cub(const std::vector<int> &numbers);

/* Otherwise it is freed during the exit, which the stand-in allows and the real cudart does not. */
void free_thrusts_vector();

#endif
