/* What became of the program's launches and memory, across resets, and telling it at the exit. */
#ifndef CUDART_REPORT_H
#define CUDART_REPORT_H

#include <cleave/cleave.h>

#include <stdio.h>

typedef struct kernel_tally {
    struct kernel_tally *next; /* in the order of first use */
    const char *symbol, *name;
    uint64_t launches, whole_launches, bytes_moved;
    uint32_t pieces; /* the most that one launch had */
    char why_whole[sizeof((cleave_launch_report *)0)->why_not_split]; /* the latest reason */
} kernel_tally;

typedef struct partition_tally {
    char device[320];
    uint64_t peak_bytes;
} partition_tally;

typedef struct run_tally {
    char devices[512];
    kernel_tally *kernels; /* some may never have been launched */
    partition_tally *partitions;
    size_t partition_count;
    uint64_t program_peak_bytes;
} run_tally;

/* Reads the settings, before the program can change its environment. */
void report_open(void);
/* One for each symbol, however often it is loaded. It lasts as long as the process. */
kernel_tally *report_tally(const char *symbol, const char *name);
void report_note_launch(kernel_tally *kernel, const cleave_launch_report *launch);
/* When a context's work is over. */
void report_note_partitions(cleave_context *context, const cleave_hardware_info *hardware);
void report_write(void);

void report_print_table(const run_tally *run, FILE *stream);
/* False, with errno set, if it could not be written. */
bool report_save_json(const run_tally *run, const char *path);

#endif
