/* A summary's accesses to one array as a list of words, so that two can be compared. */
#ifndef INFER_FINGERPRINT_H
#define INFER_FINGERPRINT_H

#include "infer/summary.h"

typedef ARENA_LIST(uint64_t) fingerprint;

/* Equal ones give equal footprints for equal blocks, threads and sizes. Check the arena after. */
fingerprint fingerprint_of(const infer_summary *summary, uint32_t array, arena *memory);

bool fingerprints_equal(const fingerprint *a, const fingerprint *b);

#endif
