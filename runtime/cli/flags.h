/* Command-line flags, from one table that feeds both the parser and the help. */
#ifndef CLI_FLAGS_H
#define CLI_FLAGS_H

#include "cli/failure.h"

#include <stdint.h>
#include <stdio.h>

/* Reads a flag's text into its value. A failure's sentence says what the text must be. */
typedef bool (*flag_reader)(const char *text, void *value);

/* A table ends with a zeroed flag. */
typedef struct flag {
    const char *name; /* such as "--steps". One with no dashes takes the word that is no flag */
    /* Such as "N". With "" or "[=N]" the flag may stand alone, and its text is then "yes". */
    const char *placeholder;
    flag_reader read;
    void *value;
    const char *fallback; /* read when the flag is not given. NULL leaves the value alone */
    const char *help;
} flag;

bool flag_text(const char *text, void *value);    /* const char * */
bool flag_count(const char *text, void *value);   /* uint64_t */
bool flag_number(const char *text, void *value);  /* double, finite */
bool flag_size_2d(const char *text, void *value); /* uint64_t[2], from WxH, or N for a square */

/* Returns where the digits end, or NULL if there are none or too many. */
const char *flag_digits(const char *text, uint64_t *number);

/* Takes "--name value" and "--name=value". `words` ends with NULL. */
bool flags_parse(const flag *table, char *const *words);

/* Whether a word is among `words`, for --help and --version, which win over everything else. */
bool flags_mention(char *const *words, const char *word);

void flags_print_help(const flag *table, FILE *stream);

#endif
