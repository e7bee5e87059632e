/* The cases of cleave-bench. Each checks its results, then times them and adds tables. */
#ifndef BENCH_CASES_CASES_H
#define BENCH_CASES_CASES_H

#include "fleet.h"
#include "options.h"

typedef struct bench {
    const options *wish;
    fleet devices;
    results *out;
    /* The devices and sizes are those of the project's targets, so rows are held to them. */
    bool has_targets;
    const char *why_skipped; /* every row, or NULL */
} bench;

bool bench_strong(const bench *run);
bool bench_weak(const bench *run);
bool bench_links(const bench *run);
bool bench_exchange(const bench *run);
bool bench_launch(const bench *run);
bool bench_heat(const bench *run);
bool bench_jacobi(const bench *run);
/* What that becomes under several ranks. */
bool bench_jacobi_over_mpi(const bench *run);
bool bench_model(const bench *run);
bool bench_loops(const bench *run);
bool bench_balance(const bench *run);
bool bench_copies(const bench *run);
bool bench_soak(const bench *run);
bool bench_tiles(const bench *run);
bool bench_reduce(const bench *run);
bool bench_infer(const bench *run);
bool bench_planning(const bench *run);
bool bench_recon(const bench *run);
/* Its two parts, which the targets run on different devices. */
bool bench_recon_speeds(const bench *run);
bool bench_recon_scaling(const bench *run);
bool bench_stencil(const bench *run);
/* Its two parts, likewise. */
bool bench_stencil_speeds(const bench *run);
bool bench_stencil_split(const bench *run);
bool bench_run(const bench *run);
bool bench_targets(const bench *run);
bool bench_recon_targets(const bench *run);
bool bench_stencil_targets(const bench *run);
/* The user's own, after "--". */
bool bench_program(const bench *run);

#endif
