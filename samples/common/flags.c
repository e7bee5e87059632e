#include "common/flags.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool flag_text(const char *text, void *value)
{
    *(const char **)value = text;
    return true;
}

/* Returns where the digits end, or NULL. strtoull alone would take a sign. */
static const char *read_digits(const char *text, uint64_t *number)
{
    if (!isdigit((unsigned char)*text))
        return NULL;
    char *end = NULL;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return errno ? NULL : end;
}

bool flag_count(const char *text, void *value)
{
    const char *end = read_digits(text, value);
    return (end && !*end) || FAILURE("a whole number, 0 or more");
}

bool flag_number(const char *text, void *value)
{
    char *end = NULL;
    double number = strtod(text, &end);
    if (end == text || *end || !isfinite(number))
        return FAILURE("a finite number, such as 0.25");
    *(double *)value = number;
    return true;
}

bool flag_size_2d(const char *text, void *value)
{
    uint64_t *size = value;
    const char *end = read_digits(text, &size[0]);
    if (end && tolower((unsigned char)*end) == 'x')
        end = read_digits(end + 1, &size[1]);
    else
        size[1] = size[0];
    return (end && !*end && size[0] && size[1]) ||
           FAILURE("a width and a height of 1 or more, such as 640x480");
}

static bool read_flag(const flag *entry, const char *text)
{
    return entry->read(text, entry->value) ||
           FAILURE("%s is '%s', but must be %s", entry->name, text, failure_message());
}

static const flag *find_flag(const flag *table, const char *word, size_t length)
{
    for (const flag *entry = table; entry->name; entry++)
        if (strlen(entry->name) == length && strncmp(entry->name, word, length) == 0)
            return entry;
    return NULL;
}

bool flags_parse(const flag *table, char *const *words)
{
    for (const flag *entry = table; entry->name; entry++)
        if (entry->fallback && !read_flag(entry, entry->fallback))
            return false;
    for (; *words; words++) {
        const char *word = *words;
        size_t length = strcspn(word, "=");
        const flag *entry = find_flag(table, word, length);
        if (!entry)
            return FAILURE("%s '%s'", word[0] == '-' ? "unknown flag" : "unexpected word", word);
        const char *text = word[length] ? word + length + 1 : *++words;
        if (!text || !*text || (!word[length] && strncmp(text, "--", 2) == 0))
            return FAILURE("%s needs a value: %s %s", entry->name, entry->name, entry->placeholder);
        if (!read_flag(entry, text))
            return false;
    }
    return true;
}

bool flags_mention(char *const *words, const char *word)
{
    while (*words && strcmp(*words, word) != 0)
        words++;
    return *words != NULL;
}

void flags_print_help(const flag *table, FILE *stream)
{
    for (const flag *entry = table; entry->name; entry++) {
        char usage[64];
        snprintf(usage, sizeof usage, "%s %s", entry->name, entry->placeholder);
        fprintf(stream, "  %-16s %s", usage, entry->help);
        if (entry->fallback)
            fprintf(stream, " (default: %s)", entry->fallback);
        fputc('\n', stream);
    }
}
