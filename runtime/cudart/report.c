#include "cudart/report.h"

#include "cudart/standin.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static run_tally run;
static char *json_path;
static bool is_quiet;

static char *copy_of(const char *text)
{
    size_t bytes = strlen(text) + 1;
    return memcpy(standin_calloc(bytes, 1), text, bytes);
}

void report_open(void)
{
    const char *path = getenv("CLEAVE_RUN_REPORT");
    const char *quiet = getenv("CLEAVE_RUN_QUIET");
    json_path = path && *path ? copy_of(path) : NULL;
    is_quiet = quiet && *quiet && strcmp(quiet, "0") != 0;
}

kernel_tally *report_tally(const char *symbol, const char *name)
{
    pthread_mutex_lock(&lock);
    kernel_tally **link = &run.kernels;
    while (*link && strcmp((*link)->symbol, symbol) != 0)
        link = &(*link)->next;
    if (!*link) {
        *link = standin_calloc(1, sizeof **link);
        (*link)->symbol = copy_of(symbol);
        (*link)->name = copy_of(name);
    }
    kernel_tally *found = *link;
    pthread_mutex_unlock(&lock);
    return found;
}

void report_note_launch(kernel_tally *kernel, const cleave_launch_report *launch)
{
    pthread_mutex_lock(&lock);
    kernel->launches++;
    kernel->bytes_moved += launch->bytes_moved;
    if (launch->pieces > kernel->pieces)
        kernel->pieces = launch->pieces;
    if (launch->why_not_split[0]) {
        kernel->whole_launches++;
        memcpy(kernel->why_whole, launch->why_not_split, sizeof kernel->why_whole);
    }
    pthread_mutex_unlock(&lock);
}

static void note_partition(const cleave_partition_info *info, bool is_simulated,
                           partition_tally *tally)
{
    if (info->cuda_device < 0)
        snprintf(tally->device, sizeof tally->device, "%s", info->device_name);
    else
        snprintf(tally->device, sizeof tally->device, "%sGPU %d (%s)",
                 is_simulated ? "simulated " : "", info->cuda_device, info->device_name);
    if (info->peak_bytes > tally->peak_bytes)
        tally->peak_bytes = info->peak_bytes;
}

void report_note_partitions(cleave_context *context, const cleave_hardware_info *hardware)
{
    size_t count = cleave_context_partition_count(context);
    pthread_mutex_lock(&lock);
    snprintf(run.devices, sizeof run.devices, "%s", cleave_context_description(context));
    /* The choice of devices may differ after a reset. */
    if (!run.partitions)
        run.partitions = standin_calloc(CLEAVE_MAX_PARTITIONS, sizeof *run.partitions);
    if (count > run.partition_count)
        run.partition_count = count;
    for (size_t p = 0; p < count; p++) {
        cleave_partition_info info;
        if (cleave_context_partition(context, p, &info) == CLEAVE_OK)
            note_partition(&info, hardware->is_simulated, &run.partitions[p]);
    }
    pthread_mutex_unlock(&lock);
}

void report_write(void)
{
    uint64_t peak_bytes = standin_peak_allocated_bytes();
    pthread_mutex_lock(&lock);
    run.program_peak_bytes = peak_bytes;
    if (json_path && !report_save_json(&run, json_path))
        fprintf(stderr, "cleave: cannot write the report %s: %s\n", json_path, strerror(errno));
    if (!is_quiet) {
        /* Where both streams go to one file, the table still comes last. */
        fflush(stdout);
        report_print_table(&run, stderr);
    }
    pthread_mutex_unlock(&lock);
}
