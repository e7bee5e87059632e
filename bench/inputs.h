/* What the cases work on. */
#ifndef BENCH_INPUTS_H
#define BENCH_INPUTS_H

#include "common/field.h"

#include <cleave/cleave.h>

/* The same values every time, from 0 to 1. */
bool noise_create(int rank, const uint64_t *shape, field *noise);
/* Bit for bit. They have one shape. */
bool fields_equal(const field *a, const field *b);

/* A context on `devices`, or on share:8 if that is NULL, and another with one partition on the
 * first of them. The caller destroys both, even after a failure. */
bool contexts_create(const char *devices, cleave_route transfers, cleave_context **one,
                     cleave_context **split);

#endif
