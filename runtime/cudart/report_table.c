/* The report as a short table. */
#include "cudart/report.h"

#include <inttypes.h>
#include <string.h>

enum {
    NAME_COLUMNS = 40,
    MOST_ROWS = 20
};

typedef struct size_words {
    char text[24];
} size_words;

static size_words in_words(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1024; unit++)
        amount /= 1024;
    size_words words;
    snprintf(words.text, sizeof words.text, "%.*f %s", unit > 0, amount, units[unit]);
    return words;
}

static int name_columns(const run_tally *run)
{
    size_t most = strlen("kernel");
    for (const kernel_tally *kernel = run->kernels; kernel; kernel = kernel->next)
        if (kernel->launches && strlen(kernel->name) > most)
            most = strlen(kernel->name);
    return most < NAME_COLUMNS ? (int)most : NAME_COLUMNS;
}

/* A library's namespaces would fill the column, and hide which kernel it is. */
static const char *without_namespaces(const char *name, size_t columns)
{
    const char *arguments = name + strcspn(name, "<");
    for (const char *next;
         strlen(name) > columns && (next = strstr(name, "::")) && next < arguments;)
        name = next + strlen("::");
    return name;
}

static void print_kernel(const kernel_tally *kernel, int columns, FILE *stream)
{
    const char *name = without_namespaces(kernel->name, (size_t)columns);
    const char *cut = strlen(name) > (size_t)columns ? "..." : "";
    int shown = columns - (int)strlen(cut);
    fprintf(stream, "  %-*.*s%s  %8" PRIu64 "  %6u  %10s", shown, shown, name, cut,
            kernel->launches, kernel->pieces, in_words(kernel->bytes_moved).text);
    if (kernel->whole_launches == kernel->launches)
        fprintf(stream, "  %s", kernel->why_whole);
    else if (kernel->whole_launches)
        fprintf(stream, "  in %" PRIu64 " of them, %s", kernel->whole_launches, kernel->why_whole);
    fputc('\n', stream);
}

static void print_kernels(const run_tally *run, FILE *stream)
{
    int columns = name_columns(run);
    size_t count = 0;
    for (const kernel_tally *kernel = run->kernels; kernel; kernel = kernel->next) {
        if (!kernel->launches)
            continue;
        if (count == 0)
            fprintf(stream, "  %-*s  launches  pieces       moved  why not split\n", columns,
                    "kernel");
        if (count++ < MOST_ROWS)
            print_kernel(kernel, columns, stream);
    }
    if (count == 0)
        fputs("  No kernel was launched.\n", stream);
    if (count > MOST_ROWS)
        fprintf(stream, "  and %zu more, which --report lists\n", count - MOST_ROWS);
}

static void print_memory(const run_tally *run, FILE *stream)
{
    uint64_t fullest = 0;
    for (size_t p = 0; p < run->partition_count; p++)
        if (run->partitions[p].peak_bytes > fullest)
            fullest = run->partitions[p].peak_bytes;
    uint64_t own = run->program_peak_bytes;
    fprintf(stream, "  Peak memory: the program allocated %s, and the fullest partition held %s.\n",
            in_words(own).text, in_words(fullest).text);
    if (run->partition_count > 1 && own > 0 && fullest >= own - own / 10)
        fputs("  Splitting saved no memory.\n", stream);
}

void report_print_table(const run_tally *run, FILE *stream)
{
    flockfile(stream);
    fprintf(stream, "cleave: ran on %s\n", run->devices);
    print_kernels(run, stream);
    print_memory(run, stream);
    funlockfile(stream);
}
