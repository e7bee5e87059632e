/* For programs that write JSON with Jansson. */
#ifndef CLI_JSON_OUTPUT_H
#define CLI_JSON_OUTPUT_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* JSON is UTF-8, but the name of a file or a device need not be, and a message may be cut within a
 * character. Such text keeps only its ASCII. NULL if there is no memory. */
static inline json_t *json_any_text(const char *text)
{
    json_t *value = json_string(text);
    char *plain = value ? NULL : strdup(text);
    if (!plain)
        return value;
    for (char *letter = plain; *letter; letter++)
        if ((unsigned char)*letter >= 0x80)
            *letter = '?';
    value = json_string(plain);
    free(plain);
    return value;
}

static inline bool json_print(const json_t *value, FILE *stream)
{
    return json_dumpf(value, stream, JSON_INDENT(2)) == 0 && fputc('\n', stream) != EOF;
}

/* `mode` is for fopen. A failure sets errno. */
static inline bool json_save(const json_t *value, const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);
    if (!file)
        return false;
    bool written = json_print(value, file);
    return fclose(file) == 0 && written;
}

#endif
