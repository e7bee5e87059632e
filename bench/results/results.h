/* What every case gives: tables of figures, which know the devices that they came from. */
#ifndef BENCH_RESULTS_RESULTS_H
#define BENCH_RESULTS_RESULTS_H

#include "cli/failure.h"
#include "results/summary.h"
#include "results/text.h"

#include <stdint.h>
#include <stdio.h>

enum {
    MOST_COLUMNS = 8,
    MOST_LISTED_GPUS = 64
};

typedef enum devices_kind {
    DEVICES_NONE, /* the host alone */
    DEVICES_CPU,
    DEVICES_SHARED,
    DEVICES_SLICES,
    DEVICES_GPUS,
    DEVICES_MODELLED,
} devices_kind;

typedef struct devices_label {
    devices_kind kind;
    bool is_simulated;
    size_t partitions;
    char description[256];
    size_t ranks, nodes, gpus; /* 0 within one process */
} devices_label;

typedef struct host_hardware {
    char cpu[128];
    int cpu_count; /* that the process may use */
    uint64_t memory_bytes;
    uint32_t driver_version; /* 13000 for CUDA 13.0, or 0 */
    bool is_simulated;
    size_t gpu_count;
    struct listed_gpu {
        char name[128];
        uint64_t memory_bytes;
        int multiprocessors, architecture;
    } gpus[MOST_LISTED_GPUS];
    size_t ranks, nodes; /* of the job, or 0 without a launcher. The rest is what rank 0 sees */
    char settings[512];  /* the variables that bear on times, as "NAME=value NAME=value" */
} host_hardware;

typedef struct column {
    const char *key; /* in JSON, where it names the unit too */
    const char *heading;
    int decimals;
    bool shows_range; /* in tables for people. JSON has every range */
} column;

typedef enum chart_kind {
    CHART_NONE,
    CHART_BARS,
    CHART_LINES,
    CHART_SCALING, /* lines, beside y = x */
} chart_kind;

/* A constant of its case. */
typedef struct table_form {
    const char *name;
    const char *method;
    column columns[MOST_COLUMNS]; /* up to the first with no key */
    int headline;                 /* the column that is plotted, and that targets are about */
    chart_kind chart;
    const char *x_heading; /* of a chart of lines */
} table_form;

typedef struct target {
    enum {
        NO_TARGET,
        AT_MOST,
        AT_LEAST
    } kind;
    double bound;
} target;

typedef struct row {
    char name[48];
    devices_label devices;
    summary figures[MOST_COLUMNS];
    target goal;
    const char *series; /* a constant: the line that it is a point of */
    double x;
    bool is_skipped; /* and the note says why */
    bool is_detail;  /* left out of tables for people */
    char note[256];
} row;

typedef struct table {
    const table_form *form;
    char *title;
    row *rows;
    size_t row_count;
} table;

typedef struct results {
    host_hardware hardware;
    char *const *command; /* ended by NULL */
    FILE *progress;       /* gets each row as it comes, unless it is NULL */
    table *tables;
    size_t table_count;
    char **failures; /* of cases that gave up */
    size_t failure_count;
} results;

/* Later rows go to this table. One that gets none is dropped. */
bool results_begin(results *all, const table_form *form, const char *title_format, ...)
    __attribute__((format(printf, 3, 4)));
bool results_add(results *all, const row *added);
/* Keeps failure_message(). */
void results_add_failure(results *all);
/* After the last row. */
void results_end(results *all);
void results_release(results *all);

int form_column_count(const table_form *form);
bool table_is_modelled(const table *figures);

typedef enum verdict {
    VERDICT_NONE,
    VERDICT_MET,
    VERDICT_MISSED,
    VERDICT_SKIPPED,
} verdict;

verdict row_verdict(const table_form *form, const row *judged);

size_t devices_physical_gpus(const devices_label *devices);
/* What figures from such devices do not show, or NULL. */
const char *devices_caveat(const devices_label *devices);

#endif
