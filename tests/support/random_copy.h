/* Strided copies of every shape, and a model that performs one a byte at a time. */
#ifndef TESTS_SUPPORT_RANDOM_COPY_H
#define TESTS_SUPPORT_RANDOM_COPY_H

#include "support/testing.h"

#include "base/strided.h"

enum {
    COPY_SPACE = 1 << 16
};

/* Both ends are offsets below COPY_SPACE. Sources may repeat or run backwards. */
static inline strided_copy random_copy(test_rng *rng)
{
    int64_t unit = (int64_t)1 << test_random_between(rng, 0, 4);
    int64_t extent = unit * test_random_between(rng, 1, 9);
    strided_copy copy = {.to.start = (uint64_t)(unit * test_random_between(rng, 0, 5)),
                         .from.start = COPY_SPACE / 2,
                         .run = (uint64_t)extent};
    for (int level = 0; level < STRIDED_LEVELS; level++) {
        int64_t count = test_random_between(rng, 1, 5);
        int64_t stride = extent + unit * test_random_between(rng, 0, 1);
        copy.count[level] = (uint64_t)count;
        copy.to.stride[level] = stride;
        copy.from.stride[level] = test_random(rng) % 4 ? stride : -stride * (level % 2);
        extent = stride * count;
    }
    return copy;
}

/* With a pattern size, `from` is a pattern that fills each run. */
static inline void model_copy(const strided_copy *copy, uint8_t *to, const uint8_t *from,
                              size_t pattern_bytes)
{
    for (int64_t k = 0; k < (int64_t)copy->count[2]; k++)
        for (int64_t j = 0; j < (int64_t)copy->count[1]; j++)
            for (int64_t i = 0; i < (int64_t)copy->count[0]; i++) {
                const int64_t *out = copy->to.stride;
                const int64_t *in = copy->from.stride;
                int64_t target = (int64_t)copy->to.start + i * out[0] + j * out[1] + k * out[2];
                int64_t source = (int64_t)copy->from.start + i * in[0] + j * in[1] + k * in[2];
                for (size_t byte = 0; byte < copy->run; byte++)
                    (to + target)[byte] =
                        pattern_bytes ? from[byte % pattern_bytes] : (from + source)[byte];
            }
}

#endif
