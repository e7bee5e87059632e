/* What the command line asks for. */
#ifndef STENCIL_REQUEST_H
#define STENCIL_REQUEST_H

#include "stencil/files/series.h"
#include "stencil/flag_values.h"
#include "stencil/solvers.h"

#include <stdio.h>

typedef enum option {
    /* These pose the problem, so a checkpoint settles them. */
    OPTION_SIZE,
    OPTION_INPUT,
    OPTION_VELOCITY,
    OPTION_RHS,
    OPTION_PRECISION,
    OPTION_EDGES,
    OPTION_ALPHA,
    OPTION_POINTS,
    OPTION_SPACING,
    OPTION_TOLERANCE,
    OPTION_DT,
    OPTION_FREQUENCY,
    OPTION_SOURCE,
    OPTION_SPONGE,
    OPTION_FREE_SURFACE,
    OPTION_RECEIVERS,
    /* These may differ from run to run. */
    OPTION_STEPS,
    OPTION_RESUME,
    OPTION_DEVICES,
    OPTION_PARTS,
    OPTION_DEPTH,
    OPTION_OUTPUT,
    OPTION_PNG,
    OPTION_TRACES,
    OPTION_SNAPSHOTS,
    OPTION_SNAPSHOT_EVERY,
    OPTION_SNAPSHOT_FORMAT,
    OPTION_CHECKPOINT,
    OPTION_CHECKPOINT_EVERY,
    OPTION_TRACE,
    OPTION_COUNT,
    PROBLEM_OPTION_COUNT = OPTION_STEPS,
} option;

typedef struct request {
    const solver *solver;
    const char *given[OPTION_COUNT]; /* each flag's text, or NULL */
    /* The values of the flags that are more than text: */
    size_value size;
    velocity_value velocity;
    edges_value edges;
    source_value source;
    parts_value parts;
    interval_value checkpoint_every;
    bool is_double, has_corners, has_free_surface;
    bool snapshot_formats[SERIES_FORMATS];
    double alpha, spacing, tolerance, time_step, frequency;
    uint64_t sponge_cells, steps, snapshot_every;
    uint32_t depth;
} request;

/* `words` follow the solver's name and end with NULL. Refuses flags that don't go together. */
bool request_parse(const solver *chosen, char *const *words, request *asked);

void request_print_help(const solver *chosen, FILE *stream);

/* The command that goes on from the request's checkpoint, quoted for a shell. */
void request_print_resumption(const request *asked, FILE *stream);

/* Such as "--size". */
const char *option_name(option which);

#endif
