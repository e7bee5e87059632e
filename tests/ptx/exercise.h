#ifndef TESTS_PTX_EXERCISE_H
#define TESTS_PTX_EXERCISE_H

#include <stdbool.h>
#include <stddef.h>

/* Puts any text through every stage of the layer. Returns the promise that was broken, or NULL. */
const char *exercise(const char *text, size_t length, bool *parsed);

#endif
