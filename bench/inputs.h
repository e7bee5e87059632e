/* What the cases work on. */
#ifndef BENCH_INPUTS_H
#define BENCH_INPUTS_H

#include "common/field.h"

/* The same values every time, from 0 to 1. All the company calls it. */
bool noise_create(int rank, const uint64_t *shape, field *noise);
/* The same, for kernels that index it with an int. */
bool plate_create(uint64_t width, uint64_t height, field *plate);
/* Bit for bit. They have one shape. */
bool fields_equal(const field *a, const field *b);

#endif
