/* What the test kernels and the host's model must agree on. */
#ifndef TESTS_TILES_CELLS_H
#define TESTS_TILES_CELLS_H

#include <stdint.h>

#ifdef __CUDACC__
#define SHARED_FUNCTION __device__ inline
#else
#define SHARED_FUNCTION static inline
#endif

typedef struct point {
    int64_t on[3];
} point;

/* The cells round a box. */
typedef struct margins {
    int before[3], after[3];
    int star;
} margins;

/* Depends on the place, so that a sum of these shows two cells that are swapped. */
SHARED_FUNCTION uint32_t cell_digest(point at, const uint8_t *bytes, int64_t count)
{
    uint32_t digest = (uint32_t)(at.on[0] + 1009 * at.on[1] + 1000003 * at.on[2]);
    for (int64_t i = 0; i < count; i++)
        digest = (digest ^ digest >> 15 ^ bytes[i]) * 0x9e3779b1U;
    return digest;
}

SHARED_FUNCTION void cell_paint(point at, uint32_t key, uint8_t *bytes, int64_t count)
{
    uint32_t noise = key + (uint32_t)(at.on[0] + 1013 * at.on[1] + 1000033 * at.on[2]);
    for (int64_t i = 0; i < count; i++) {
        noise = noise * 0x9e3779b1U + 1;
        bytes[i] = (uint8_t)(noise >> 24);
    }
}

#endif
