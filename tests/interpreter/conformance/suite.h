/* The cases that run on both the interpreter and a GPU, and the comparison of their results. */
#ifndef TESTS_INTERPRETER_CONFORMANCE_SUITE_H
#define TESTS_INTERPRETER_CONFORMANCE_SUITE_H

#include "ptx/module.h"
#include "samples.h"

#include <stdio.h>

typedef uint64_t sample_row[SAMPLES];

enum {
    MOST_LAUNCH_ROWS = 80
};

typedef struct suite_case {
    const char *name;
    size_t first_row, row_count;
    /* With no tolerance, the results are compared bit for bit. */
    ptx_type type;
    uint64_t ulps;
    double absolute;
    bool from_maths_library; /* so its results depend on the version of nvcc */
} suite_case;

/* Every kernel takes the address of the samples and that of its rows, which start as zeros. */
typedef struct suite_launch {
    const char *kernel;
    uint32_t grid[3], block[3];
    size_t first_row, row_count;
    bool prints; /* its one row is what it printed */
} suite_launch;

typedef struct suite_module {
    const char *ptx;
    ARENA_LIST(suite_launch) launches;
} suite_module;

typedef struct suite {
    sample_row *samples;
    ARENA_LIST(suite_module) modules;
    ARENA_LIST(suite_case) cases;
    size_t row_count;
    arena memory;
} suite;

/* These fail the running test when they cannot go on. */
void suite_create(suite *s);
void suite_destroy(suite *s);

/* generate.c: adds a module with a case for each form. */
void suite_add_forms(suite *s);
/* A launch of one thread for each sample, whose rows start at the end of those so far. */
suite_launch suite_plain_launch(const suite *s, const char *kernel);

/* The caller frees the rows. */
sample_row *suite_interpret(const suite *s, bool portable);

/* Reads what was printed into `output`, from its start, and closes it. */
void suite_take_output(FILE *output, sample_row text);

static inline bool suite_case_is_exact(const suite_case *c)
{
    return !c->ulps && c->absolute == 0;
}

/* Prints a few of the differences beyond the case's tolerance, and says whether there were none. */
bool suite_results_agree(const suite_case *c, sample_row *interpreted, sample_row *on_gpu);

uint32_t suite_digest(const suite_case *c, sample_row *rows);

#endif
