#include "base/strided.h"

#include "base/numbers.h"

#include <string.h>

uint64_t strided_bytes(const strided_copy *copy)
{
    return copy->run * strided_runs(copy);
}

strided_copy strided_simplify(strided_copy copy)
{
    strided_copy simple = {.to.start = copy.to.start,
                           .from.start = copy.from.start,
                           .run = copy.run,
                           .count = {1, 1, 1}};
    int used = 0;
    for (int level = 0; level < STRIDED_LEVELS; level++) {
        int64_t to = copy.to.stride[level];
        int64_t from = copy.from.stride[level];
        if (copy.count[level] == 1)
            continue;
        if (used == 0 && to == (int64_t)simple.run && from == to) {
            simple.run *= copy.count[level];
        } else if (used > 0 && to == simple.to.stride[used - 1] * (int64_t)simple.count[used - 1] &&
                   from == simple.from.stride[used - 1] * (int64_t)simple.count[used - 1]) {
            simple.count[used - 1] *= copy.count[level];
        } else {
            simple.to.stride[used] = to;
            simple.from.stride[used] = from;
            simple.count[used++] = copy.count[level];
        }
    }
    return simple;
}

strided_end strided_packed(const strided_copy *copy, uint64_t start)
{
    strided_end end = {.start = start};
    uint64_t stride = copy->run;
    for (int level = 0; level < STRIDED_LEVELS; level++) {
        end.stride[level] = (int64_t)stride;
        stride *= copy->count[level];
    }
    return end;
}

/* Negative strides wrap round, as they should. */
uint64_t strided_run_start(const strided_copy *copy, const strided_end *end, uint64_t ordinal)
{
    uint64_t start = end->start;
    for (int level = 0; level < STRIDED_LEVELS; level++) {
        start += ordinal % copy->count[level] * (uint64_t)end->stride[level];
        ordinal /= copy->count[level];
    }
    return start;
}

strided_copy strided_part(const strided_copy *copy, uint64_t done, uint64_t most)
{
    uint64_t ordinal = done / copy->run;
    uint64_t into_run = done % copy->run;
    strided_copy part = *copy;
    part.to.start = strided_run_start(copy, &copy->to, ordinal) + into_run;
    part.from.start = strided_run_start(copy, &copy->from, ordinal) + into_run;
    part.run = min_u64(copy->run - into_run, most);

    /* A level can be repeated only while all those inside it are whole. */
    bool whole = part.run == copy->run;
    uint64_t bytes = part.run;
    for (int level = 0; level < STRIDED_LEVELS; level++) {
        uint64_t left = copy->count[level] - ordinal % copy->count[level];
        part.count[level] = whole ? min_u64(left, most / bytes) : 1;
        whole = whole && part.count[level] == copy->count[level];
        bytes *= part.count[level];
        ordinal /= copy->count[level];
    }
    return part;
}

void strided_copy_with(const strided_copy *copy, void *(*move)(void *, const void *, size_t))
{
    uint64_t runs = strided_runs(copy);
    for (uint64_t ordinal = 0; ordinal < runs; ordinal += copy->count[0]) {
        uint64_t to = strided_run_start(copy, &copy->to, ordinal);
        uint64_t from = strided_run_start(copy, &copy->from, ordinal);
        for (uint64_t inner = 0; inner < copy->count[0]; inner++)
            move(pointer_at(to + inner * (uint64_t)copy->to.stride[0]),
                 pointer_at(from + inner * (uint64_t)copy->from.stride[0]), copy->run);
    }
}

void strided_copy_on_host(const strided_copy *copy)
{
    strided_copy_with(copy, memcpy);
}

void strided_fill_on_host(const strided_copy *copy, const void *pattern, uint64_t pattern_bytes)
{
    uint64_t runs = strided_runs(copy);
    for (uint64_t ordinal = 0; ordinal < runs; ordinal++) {
        char *run = pointer_at(strided_run_start(copy, &copy->to, ordinal));
        memcpy(run, pattern, min_u64(pattern_bytes, copy->run));
        for (uint64_t filled = pattern_bytes; filled < copy->run; filled *= 2)
            memcpy(run + filled, run, min_u64(filled, copy->run - filled));
    }
}
