/* The operands of every case, as both the host and the compiled kernels see them. */
#ifndef TESTS_INTERPRETER_CONFORMANCE_SAMPLES_H
#define TESTS_INTERPRETER_CONFORMANCE_SAMPLES_H

#include <stdint.h>

typedef enum sample_kind {
    SAMPLE_B16,
    SAMPLE_B32,
    SAMPLE_B64,
    SAMPLE_B16X2,
    SAMPLE_F16X2, /* a scalar takes the lower half */
    SAMPLE_BF16X2,
    SAMPLE_F32,
    SAMPLE_F64,
    SAMPLE_BIT,
    SAMPLE_AMOUNT, /* of a shift, or the position or length of a field */
    SAMPLE_LANE,   /* 0 to 31 */
    SAMPLE_ANGLE,  /* a single from -pi to pi, or one that is not finite */
    SAMPLE_KINDS,
} sample_kind;

/* Each kind has a row of samples for each operand position, and a case has a thread for each
 * sample. The first half pairs 32 edge values in every way; the second is random. */
enum {
    SAMPLES = 2048,
    POSITIONS = 4,
    SAMPLE_ROWS = SAMPLE_KINDS * POSITIONS,
    CASE_BLOCK_THREADS = 256,
    CASE_DYNAMIC_SHARED_BYTES = 1024,
};

void samples_fill(uint64_t rows[SAMPLE_ROWS][SAMPLES]);

#endif
