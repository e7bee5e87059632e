#include "cli/flags.h"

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

/* strtoull alone would take a sign. */
const char *flag_digits(const char *text, uint64_t *number)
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
    const char *end = flag_digits(text, value);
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
    const char *end = flag_digits(text, &size[0]);
    if (end && tolower((unsigned char)*end) == 'x')
        end = flag_digits(end + 1, &size[1]);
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

static const flag *find_operand(const flag *table)
{
    while (table->name && table->name[0] == '-')
        table++;
    return table->name ? table : NULL;
}

static bool may_stand_alone(const flag *entry)
{
    return !entry->placeholder[0] || entry->placeholder[0] == '[';
}

bool flags_parse(const flag *table, char *const *words)
{
    for (const flag *entry = table; entry->name; entry++)
        if (entry->fallback && !read_flag(entry, entry->fallback))
            return false;
    for (const flag *operand = find_operand(table); *words; words++) {
        const char *word = *words;
        if (word[0] != '-') {
            if (!operand || !word[0])
                return FAILURE("unexpected word '%s'", word);
            if (!read_flag(operand, word))
                return false;
            operand = find_operand(operand + 1);
            continue;
        }
        size_t length = strcspn(word, "=");
        const flag *entry = find_flag(table, word, length);
        if (!entry)
            return FAILURE("unknown flag '%s'", word);
        const char *text = word[length]             ? word + length + 1
                           : may_stand_alone(entry) ? "yes"
                                                    : *++words;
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
    int width = 16;
    for (const flag *entry = table; entry->name; entry++) {
        int needed = (int)(strlen(entry->name) + strlen(entry->placeholder)) + 1;
        width = needed > width ? needed : width;
    }
    for (const flag *entry = table; entry->name; entry++) {
        char usage[64];
        snprintf(usage, sizeof usage, "%s%s%s", entry->name, may_stand_alone(entry) ? "" : " ",
                 entry->placeholder);
        fprintf(stream, "  %-*s %s", width, usage, entry->help);
        if (entry->fallback)
            fprintf(stream, " (default: %s)", entry->fallback);
        fputc('\n', stream);
    }
}
