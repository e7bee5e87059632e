/* The syntax of INI files, as people and Windows programs save them. */
#ifndef RECON_SETTINGS_INI_FILE_H
#define RECON_SETTINGS_INI_FILE_H

#include "cli/failure.h"

#include <stdio.h>

typedef struct ini_entry {
    const char *section, *key;
    char *value; /* the rest of the line, trimmed. The taker may change it */
    int line;
} ini_entry;

/* It stops at the first entry that `take` refuses, and adds the file and line to that sentence. */
bool ini_file_read(const char *path, bool (*take)(void *context, const ini_entry *entry),
                   void *context);

/* Takes away the quotes around a value, and a comment after it. */
bool ini_value_clean(char *value);

/* In quotes, if it would not read back without them. */
void ini_file_write_value(const char *value, FILE *stream);

#endif
