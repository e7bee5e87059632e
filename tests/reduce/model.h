/* Reductions done the slow and plain way, sharing no arithmetic with the runtime. */
#ifndef TESTS_REDUCE_MODEL_H
#define TESTS_REDUCE_MODEL_H

#include <cleave/reduce.h>

/* Reduces `count` packed numbers, each taken `repeats` times. Only a dot product reads `second`. */
cleave_result model_reduce(cleave_reduction operation, cleave_number type, const void *first,
                           const void *second, size_t count, uint32_t repeats);

#endif
