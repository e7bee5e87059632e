/* Readers for the values of cleave-stencil's flags. Each is a flag_reader. */
#ifndef STENCIL_FLAG_VALUES_H
#define STENCIL_FLAG_VALUES_H

#include "stencil/solver/problem.h"

typedef struct size_value {
    int count; /* 1 for a square or a cube */
    uint64_t sides[3];
} size_value;

typedef struct edges_value {
    int count; /* 1 for every axis */
    edge_rule rules[3];
} edges_value;

typedef struct parts_value {
    int count;    /* 0 for a named way of cutting */
    int cut_axes; /* which cuts this many of the last axes */
    uint32_t parts[3];
} parts_value;

typedef struct source_value {
    bool exists;
    double metres[3];
} source_value;

typedef struct velocity_value {
    const char *path; /* or NULL */
    double uniform;
} velocity_value;

/* One of the two is 0. */
typedef struct interval_value {
    uint64_t steps;
    double seconds;
} interval_value;

bool read_size(const char *text, void *value);
bool read_edges(const char *text, void *value);
bool read_parts(const char *text, void *value);
bool read_source(const char *text, void *value);
bool read_velocity(const char *text, void *value);
bool read_interval(const char *text, void *value);

bool read_steps(const char *text, void *value);     /* uint64_t, up to RUN_MAX_STEPS */
bool read_period(const char *text, void *value);    /* the same, from 1 */
bool read_depth(const char *text, void *value);     /* uint32_t */
bool read_positive(const char *text, void *value);  /* double */
bool read_precision(const char *text, void *value); /* bool: whether it is float64 */
bool read_points(const char *text, void *value);    /* bool: whether corners count */
bool read_switch(const char *text, void *value);    /* bool */
bool read_formats(const char *text, void *value);   /* bool[SERIES_FORMATS] */

#endif
