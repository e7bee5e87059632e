#include "stencil/files/receivers.h"

#include "common/text_file.h"
#include "stencil/files/vocabulary.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t"

enum {
    MOST_MEBIBYTES = 128,
    MOST_COLUMNS = 32,
    MOST_NUMBER_BYTES = 64,
};

typedef struct row {
    int count;
    char *fields[MOST_COLUMNS];
} row;

typedef struct table {
    const problem *posed;
    row heading; /* the latest line before the places that names x, y and z */
    bool heading_is_comment;
    grid_cell *cells;
    size_t count, room;
} table;

bool nearest_cell(const problem *posed, const double metres[3], grid_cell *cell)
{
    for (int axis = 0; axis < 3; axis++) {
        const double index = round(metres[axis] / posed->spacing),
                     last = (double)posed->shape[axis] - 1;
        if (!(index >= 0 && index <= last))
            return FAILURE("%c is %.10g m, but the grid runs from 0 to %.10g m", axis_letter(axis),
                           metres[axis], last * posed->spacing);
        cell->at[axis] = (int64_t)index;
    }
    return true;
}

static char *trimmed(char *text, const char *padding)
{
    text += strspn(text, padding);
    for (size_t end = strlen(text); end && strchr(padding, text[end - 1]); end--)
        text[end - 1] = 0;
    return text;
}

static row split_at(char *line, const char *separators)
{
    const bool keeps_empty_fields = !strchr(separators, ' ');
    row parts = {0};
    for (char *text; parts.count < MOST_COLUMNS && (text = strsep(&line, separators));)
        if (*text || keeps_empty_fields)
            parts.fields[parts.count++] = trimmed(text, BLANKS "\"'");
    while (parts.count && !*parts.fields[parts.count - 1])
        parts.count--;
    return parts;
}

static int occurrences(const char *line, char separator)
{
    int count = 0;
    for (; *line; line++)
        count += *line == separator && (separator != '\t' || line[1] != '\t');
    return count;
}

/* Semicolons and tabs come first, since the commas between them may be decimal ones. */
static row split(char *line)
{
    line = trimmed(line, BLANKS);
    if (occurrences(line, ';') >= 2)
        return split_at(line, ";");
    if (occurrences(line, '\t') >= 2 && !strstr(line, ",\t") && !strstr(line, "\t\t"))
        return split_at(line, "\t");
    if (occurrences(line, ',') >= 2)
        return split_at(line, ",");
    return split_at(line, BLANKS);
}

static bool read_number(const char *text, double *number)
{
    char plain[MOST_NUMBER_BYTES];
    if (snprintf(plain, sizeof plain, "%s", text) >= (int)sizeof plain)
        return FAILURE("'%.20s...' is not a number", text);
    char *comma = strchr(plain, ','), *end = NULL;
    if (comma && strspn(comma + 1, "0123456789") == 3 && plain[0] != '0')
        return FAILURE("the comma in '%s' may mark thousands or decimals: use a decimal point "
                       "and no other mark",
                       text);
    if (comma)
        *comma = '.';
    *number = strtod(plain, &end);
    return (end != plain && !*end && isfinite(*number)) || FAILURE("'%s' is not a number", text);
}

/* The column with a name such as "x", "X (m)" or "x_m", or -1. */
static int column_of(const row *heading, int axis)
{
    for (int column = 0; column < heading->count; column++) {
        const char *name = heading->fields[column];
        if (tolower((unsigned char)name[0]) == axis_letter(axis) &&
            !isalpha((unsigned char)name[1]))
            return column;
    }
    return -1;
}

static bool is_heading(const row *line)
{
    return column_of(line, 0) >= 0 && column_of(line, 1) >= 0 && column_of(line, 2) >= 0;
}

/* A first place with one slip in it must not pass for a title. */
static bool is_title(const row *line)
{
    int numbers = 0;
    for (int column = 0; column < line->count; column++) {
        const char *text = line->fields[column];
        numbers += isdigit((unsigned char)text[strspn(text, "+-.")]) ? (column ? 1 : 2) : 0;
    }
    return numbers < 2;
}

static bool check_units(const row *heading)
{
    static const char *const others[] = {"km", "cm", "mm", "ft", "feet"};
    for (int column = 0; column < heading->count; column++) {
        const char *name = heading->fields[column];
        const char *unit = name + (*name && strchr("xyzXYZ", *name));
        unit += strspn(unit, " _([/");
        for (size_t i = 0; i < sizeof others / sizeof *others; i++)
            if (strncasecmp(unit, others[i], strlen(others[i])) == 0 &&
                !isalpha((unsigned char)unit[strlen(others[i])]))
                return FAILURE("the heading has '%s', but places must be in metres", name);
    }
    return true;
}

/* Spaces part "x (m)" into two fields, which are one column. */
static row without_units(const row *heading)
{
    row names = {0};
    for (int column = 0; column < heading->count; column++)
        if (heading->fields[column][0] != '(' && heading->fields[column][0] != '[')
            names.fields[names.count++] = heading->fields[column];
    return names;
}

static bool read_place(const row *heading, const row *line, double metres[3])
{
    const bool is_named = heading->count;
    if (is_named ? line->count > heading->count : line->count != 3)
        return FAILURE(
            "it has %d values, but needs x, y and z, or a heading that names each column",
            line->count);
    for (int axis = 0; axis < 3; axis++) {
        int column = is_named ? column_of(heading, axis) : axis;
        if (column < 0 || column >= line->count)
            return FAILURE("it has no value for %c", axis_letter(axis));
        if (!read_number(line->fields[column], &metres[axis]))
            return false;
    }
    return true;
}

/* Where a column has names, a spreadsheet's last row would otherwise pass for a receiver. */
static bool check_no_summary(const row *line)
{
    static const char *const labels[] = {"total", "totals", "subtotal", "grand total", "sum",
                                         "mean",  "median", "average",  "avg"};
    for (int column = 0; column < line->count; column++) {
        const char *text = line->fields[column];
        const size_t length = strcspn(text, ":");
        for (size_t i = 0; i < sizeof labels / sizeof *labels; i++)
            if (length == strlen(labels[i]) && strncasecmp(text, labels[i], length) == 0)
                return FAILURE("'%s' seems to sum up other lines: remove this one, or give the "
                               "receiver another name",
                               text);
    }
    return true;
}

static bool add_place(table *found, const row *line)
{
    if (found->count == PROBLEM_MAX_RECEIVERS)
        return FAILURE("the limit is %d receivers", PROBLEM_MAX_RECEIVERS);
    if (found->count == found->room) {
        grid_cell *grown = reallocarray(found->cells, 2 * found->room + 16, sizeof *grown);
        if (!grown)
            return FAILURE("out of memory");
        found->cells = grown;
        found->room = 2 * found->room + 16;
    }
    double metres[3] = {0};
    return check_no_summary(line) && read_place(&found->heading, line, metres) &&
           nearest_cell(found->posed, metres, &found->cells[found->count++]);
}

/* These would otherwise pass for comments, and a receiver would be dropped. */
static bool check_no_spreadsheet_error(const char *text)
{
    static const char *const errors[] = {"#DIV/0!", "#N/A",  "#NAME?", "#NULL!",
                                         "#NUM!",   "#REF!", "#VALUE!"};
    const char *hash = strchr(text, '#');
    for (size_t i = 0; hash && i < sizeof errors / sizeof *errors; i++)
        if (strncmp(hash, errors[i], strlen(errors[i])) == 0)
            return FAILURE("'%s' is not a number", errors[i]);
    return true;
}

static bool take_line(table *found, char *text)
{
    if (!check_no_spreadsheet_error(text))
        return false;
    text += strspn(text, BLANKS);
    const bool is_comment = *text == '#' || *text == '%' || strncmp(text, "//", 2) == 0;
    text += is_comment ? strspn(text, "#%/") : 0;
    text[strcspn(text, "#")] = 0;
    const row line = split(text);
    /* numpy.savetxt writes the heading as a comment. */
    if (!found->count && is_heading(&line)) {
        found->heading = without_units(&line);
        found->heading_is_comment = is_comment;
        return check_units(&line);
    }
    if (is_comment || !line.count)
        return true;
    /* A comment such as "places as x y z" fits no line, and says nothing of the columns. */
    if (!found->count && found->heading_is_comment && found->heading.count != line.count)
        found->heading.count = 0;
    return (!found->count && !found->heading.count && is_title(&line)) || add_place(found, &line);
}

static bool take_lines(table *found, char *text)
{
    char *line;
    for (size_t number = 1; (line = text_take_line(&text)); number++)
        if (!take_line(found, line))
            return FAILURE("line %zu: %s", number, failure_message());
    return found->count ||
           FAILURE("it lists no places: write x, y and z in metres, one place a line");
}

bool receivers_read(const char *path, const problem *posed, grid_cell **cells, size_t *count)
{
    table found = {.posed = posed};
    char *text = NULL;
    bool done = text_file_read(path, MOST_MEBIBYTES, &text) && take_lines(&found, text);
    free(text);
    if (!done) {
        free(found.cells);
        return FAILURE("cannot read '%s': %s", path, failure_message());
    }
    *cells = found.cells;
    *count = found.count;
    return true;
}
