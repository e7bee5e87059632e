/* The command line. Numbers that were not given are 0, and texts NULL. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include "contest.h"

#include <stdint.h>

enum {
    MOST_COUNTS = 32
};

typedef struct count_list {
    size_t items[MOST_COUNTS]; /* rising, from 1 */
    size_t count;
} count_list;

typedef struct program_options {
    char **words; /* ended by NULL */
    const char *ignored, *timed, *input, *compared, *way;
    double seconds_a_unit;
    uint64_t status;
} program_options;

typedef struct options {
    char **cases;
    size_t case_count;
    const char *devices, *only, *json, *plot, *markdown;
    contest_rules rules;
    count_list counts;
    uint64_t plate[2];
    uint64_t cube, numbers, mebibytes;
    double gigacells;
    const char *example;
    program_options program;
} options;

/* `words` ends with NULL, and leaves out the command's name. */
bool options_read(char **words, options *wish);
/* Whether such a flag comes before any "--". */
bool options_mention(char *const *words, const char *flag_name);
void options_print_help(void);

/* Those that were given, or else all up to 8. Beyond that or under several ranks, the powers of two
 * and the most. */
bool options_counts(const options *wish, size_t most, count_list *counts);

#endif
