/* Launches a generated kernel, and holds each access against the inferred footprints. */
#ifndef SOUNDNESS_CHECKER_H
#define SOUNDNESS_CHECKER_H

#include "batch.h"

enum {
    LAUNCHES_PER_KERNEL = 12
};

typedef struct check_counts {
    uint64_t launches; /* that were checked */
    uint64_t refused;  /* not checked, since the kernel's use of pointers rules inference out */
    uint64_t given_up; /* for which the analysis said that anything may be touched */
    uint64_t reused;   /* whose summary the memo had from other arguments */
    uint64_t blocks, unfinished_blocks, accesses;
    /* Of single blocks, by array and by reads or changes, where the block made such an access. */
    uint64_t footprints, smaller, exact;
    uint64_t translated;  /* footprints that were shown to be those of other blocks, shifted */
    uint64_t too_complex; /* pieces whose footprints outgrew their arena */
    uint64_t misses;
} check_counts;

/* Stops at the kernel's first miss, and prints it. */
void check_kernel(const batch *kernels, const generated_kernel *kernel, uint64_t space,
                  check_counts *counts);

#endif
