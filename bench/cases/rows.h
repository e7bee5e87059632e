/* What cases share: picking and skipping rows, and the usual sizes. */
#ifndef BENCH_CASES_ROWS_H
#define BENCH_CASES_ROWS_H

#include "cases/cases.h"
#include "company.h"

extern const char NEEDS_A_GPU[], BASELINE_NEEDS_A_GPU[];

/* By --only. */
bool row_is_picked(const bench *run, const char *name);

typedef bool (*row_filler)(const bench *run, const void *subject, row *line);

/* Fills a named row and adds it, unless it is not picked or `run` skips it. Its devices are those
 * of `run` unless it names others. Among the targets a failure is noted, and the others go on.
 * The ranks that have its devices fill it, and rank 0's figures count. */
bool measure_row(const bench *run, row line, row_filler fill, const void *subject);
/* Says failure_message(), and keeps it with the results. */
void note_failure(results *out);

/* A copy that skips its rows for this reason, if `is_skipped`. */
bench skipping_if(const bench *run, bool is_skipped, const char *why);

static inline target target_if(const bench *run, target goal)
{
    return run->has_targets ? goal : (target){0};
}

/* Interpreted kernels are far slower, so they get small sizes. */
uint64_t size_or(const bench *run, uint64_t given, uint64_t on_gpus, uint64_t interpreted);
/* By --rounds. */
int rounds_or(const bench *run, int usual);

/* Enough for replay and balancing to have begun. */
int steps_to_check(const bench *run);
/* Those that were asked for, made fine on real GPUs. */
contest_rules fine_rules(const bench *run);
int lattice_turns(const bench *run);

typedef struct plate_size {
    uint64_t width, height;
    char name[24]; /* "4096" or "640x480" */
} plate_size;

enum {
    LARGE_PLATE,
    MIDDLE_PLATE,
    SMALL_PLATE,
    PLATE_COUNT
};

/* One of the usual three, unless --size or the devices leave just one. */
plate_size plate_size_of(const bench *run, int which);
int plate_size_count(const bench *run);

#endif
