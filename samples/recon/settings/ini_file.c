#include "recon/settings/ini_file.h"

#include "common/text_file.h"

#include <ctype.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"

enum {
    MOST_MEBIBYTES = 1
};

typedef struct parser {
    char *rest, *line;
    int line_number, refused_line, entries;
    bool (*take)(void *context, const ini_entry *entry);
    void *context;
} parser;

/* inih's lines are short and it knows no quotes, so it sees only how each line starts, and the
 * value is taken from the whole line. Unindented, no line counts as continuing the last. */
static char *next_line(char *start, int bytes, void *context)
{
    parser *at = context;
    char *line = at->refused_line ? NULL : text_take_line(&at->rest);
    if (!line)
        return NULL;
    at->line = line + strspn(line, BLANKS);
    at->line_number++;
    snprintf(start, (size_t)bytes / 2, "%s", at->line);
    return start;
}

static bool unquote(char *value)
{
    char *to = value;
    const char *from = value + 1;
    while (*from && *from != '"') {
        if (from[0] == '\\' && from[1] == 'x' && isxdigit((unsigned char)from[2]) &&
            isxdigit((unsigned char)from[3]) && strncmp(from + 2, "00", 2) != 0) {
            *to++ = (char)strtol((char[]){from[2], from[3], 0}, NULL, 16);
            from += 4;
            continue;
        }
        from += from[0] == '\\' && (from[1] == '\\' || from[1] == '"');
        *to++ = *from++;
    }
    if (!*from)
        return FAILURE("a quote is not closed");
    *to = 0;
    from += 1 + strspn(from + 1, BLANKS);
    return strchr(";#", *from) || FAILURE("there is text after the closing quote");
}

static void end_at(const char *value, char *end)
{
    while (end > value && isblank((unsigned char)end[-1]))
        end--;
    *end = 0;
}

bool ini_value_clean(char *value)
{
    if (*value == '"')
        return unquote(value);
    char *end = value;
    while (*end && !(strchr(";#", *end) && (end == value || isblank((unsigned char)end[-1]))))
        end++;
    end_at(value, end);
    return true;
}

static int take_line(void *context, const char *section, const char *key, const char *cut_value)
{
    (void)cut_value;
    parser *at = context;
    char *value = at->line + strcspn(at->line, "=:") + 1;
    value += strspn(value, BLANKS);
    end_at(value, strchr(value, 0));
    at->entries++;
    if (!at->take(at->context, &(ini_entry){section, key, value, at->line_number}))
        at->refused_line = at->line_number;
    return !at->refused_line;
}

bool ini_file_read(const char *path, bool (*take)(void *context, const ini_entry *entry),
                   void *context)
{
    char *text = NULL;
    if (!text_file_read(path, MOST_MEBIBYTES, &text))
        return FAILURE("cannot read '%s': %s", path, failure_message());
    parser at = {.rest = text, .take = take, .context = context};
    int line = ini_parse_stream(next_line, &at, take_line, &at);
    free(text);
    if (!line && !at.entries)
        return FAILURE("'%s' has no settings in it", path);
    return !line || FAILURE("'%s', line %d: %s", path, line,
                            line == at.refused_line
                                ? failure_message()
                                : "it must be KEY = VALUE, a [section] or a comment after ; or #");
}

void ini_file_write_value(const char *value, FILE *stream)
{
    bool is_plain = value[0] && value[0] != ' ' && value[strlen(value) - 1] != ' ';
    for (const char *at = value; *at; at++)
        is_plain &= !iscntrl((unsigned char)*at) && !strchr("\";#", *at);
    if (is_plain) {
        fputs(value, stream);
        return;
    }
    fputc('"', stream);
    for (const char *at = value; *at; at++) {
        if (iscntrl((unsigned char)*at))
            fprintf(stream, "\\x%02x", (unsigned)*at);
        else
            fprintf(stream, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
    }
    fputc('"', stream);
}
