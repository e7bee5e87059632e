#include "recon/input/angle_text.h"

#include "common/text_file.h"
#include "recon/input/angle_table.h"
#include "recon/input/remark.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define BLANKS " \t\"'[]"
#define SEPARATORS BLANKS ";:|"

enum {
    MOST_MEBIBYTES = 32,
    SHOWN_LETTERS = 40,
};

typedef struct table {
    const char *heading; /* the last line of words above the numbers */
    text_line *lines;    /* from the first that starts with a number */
    uint32_t rows, columns;
    bool is_one_list; /* in brackets, however its lines are broken */
    bool has_decimal_commas;
} table;

/* Word processors and spreadsheets write these for a minus and a space. */
static void replace_typography(char *text)
{
    static const struct {
        const char *fancy, *plain;
    } pairs[] = {{"\u2212", "  -"}, {"\u2013", "  -"}, {"\u00a0", "  "}, {"\u202f", "   "}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        for (char *at = text; (at = strstr(at, pairs[i].fancy));)
            at = mempcpy(at, pairs[i].plain, strlen(pairs[i].plain));
}

static void split_lines(char *text, text_lines *all)
{
    char *line;
    for (uint32_t number = 1; (line = text_take_line(&text)); number++)
        if (*line)
            all->lines[all->count++] = (text_line){line, number};
}

/* The table takes the place of the lines. */
static table find_numbers(text_lines all)
{
    table found = {.lines = all.lines};
    for (uint32_t i = 0; i < all.count; i++) {
        char *at = all.lines[i].text, *start = at + strspn(at, SEPARATORS ",");
        if (!found.rows && !starts_number(start)) {
            found.heading = *start ? at + strspn(at, "# ") : found.heading;
            continue;
        }
        start[strcspn(start, "#\x1a")] = 0;
        if (!found.rows)
            found.is_one_list = at[strspn(at, " ")] == '[';
        if (*start)
            found.lines[found.rows++] = (text_line){start, all.lines[i].number};
    }
    return found;
}

static bool is_between_digits(const char *text, const char *comma)
{
    return comma > text && isdigit((unsigned char)comma[-1]) && isdigit((unsigned char)comma[1]);
}

static bool may_have_decimal_commas(const table *found)
{
    for (const text_line *row = found->lines; row < found->lines + found->rows; row++) {
        if (strchr(row->text, '.'))
            return false;
        for (const char *at = row->text; (at = strchr(at, ',')); at++) {
            const char *next = at + 1 + strspn(at + 1, DIGITS);
            if (is_between_digits(row->text, at) && *next == ',' && is_between_digits(at, next))
                return false;
        }
    }
    return !found->is_one_list;
}

/* Whether lines such as "1,20" could as well be a view's number and a whole angle. */
static bool could_be_numbered(const table *found)
{
    const char *first = strchr(found->lines->text, ',');
    const long start = strtol(found->lines->text, NULL, 10);
    bool varies = false;
    for (uint32_t i = 0; first && i < found->rows; i++) {
        char *end;
        if (start > 1 || strtol(found->lines[i].text, &end, 10) != start + i || *end != ',' ||
            !isdigit((unsigned char)end[1]) || (end[1] == '0' && isdigit((unsigned char)end[2])))
            return false;
        varies |= strcmp(end, first) != 0;
    }
    return varies;
}

/* As in "Nr,Winkel", but not in "Winkel, Grad". */
static bool has_comma_separated_titles(const table *found)
{
    const char *comma = found->heading ? strchr(found->heading, ',') : NULL;
    return comma && comma[1] && comma[1] != ' ' && !angle_unit_in(comma + 1) &&
           !strpbrk(found->lines->text, " \t;\"") && strchr(found->lines->text, ',');
}

static bool settle_commas(table *found)
{
    found->has_decimal_commas =
        may_have_decimal_commas(found) && !has_comma_separated_titles(found);
    const text_line *last = &found->lines[found->rows - 1];
    if (found->has_decimal_commas && could_be_numbered(found))
        return FAILURE("'%.*s' on line %u could be one number or two: write decimal points, or "
                       "leave out the views' numbers",
                       SHOWN_LETTERS, last->text, last->number);
    for (text_line *row = found->lines;
         found->has_decimal_commas && row < found->lines + found->rows; row++)
        for (char *at = row->text; (at = strchr(at, ',')); at++)
            *at = is_between_digits(row->text, at) ? '.' : ',';
    return true;
}

static bool take_unit(const char **at, angle_list *angles)
{
    static const char *const words[] = {"\u00b0", "\xb0", "degrees", "deg", "radians", "rad"};
    const char *start = *at + strspn(*at, " ");
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (strncasecmp(start, words[i], strlen(words[i])) == 0) {
            angle_unit unit = *words[i] == 'r' ? UNIT_RADIANS : UNIT_DEGREES;
            bool agrees = !angles->unit || angles->unit == unit;
            angles->unit = unit;
            *at = start + strlen(words[i]);
            return agrees;
        }
    return true;
}

static bool read_line(text_line row, angle_list *angles)
{
    for (const char *at = row.text; *at; at += strspn(at, SEPARATORS ",")) {
        const char *start = at;
        char *end;
        angles->degrees[angles->count++] = strtod(at, &end);
        at = end;
        const bool is_decimal = start + strspn(start, DIGITS "+-.eE") >= end;
        if (!take_unit(&at, angles))
            return FAILURE("line %u changes between degrees and radians", row.number);
        if (!starts_number(start) || !is_decimal || !strchr(SEPARATORS ",", *at))
            return FAILURE("'%.*s' on line %u is not an angle", SHOWN_LETTERS, start, row.number);
    }
    return true;
}

static bool read_numbers(table *found, angle_list *angles)
{
    for (uint32_t i = 0; i < found->rows; i++) {
        const uint32_t before = angles->count;
        if (!read_line(found->lines[i], angles))
            return false;
        if (i && !found->is_one_list && angles->count - before != found->columns)
            return FAILURE("line %u has %u numbers, but line %u has %u", found->lines[i].number,
                           angles->count - before, found->lines->number, found->columns);
        found->columns = angles->count - before;
    }
    return true;
}

static bool counts_views(const table *found, const double *numbers)
{
    for (uint32_t i = 0; i < found->rows; i++)
        if (numbers[(size_t)i * found->columns] != numbers[0] + i)
            return false;
    return numbers[0] == 0 || numbers[0] == 1;
}

static bool keep_one_column(const table *found, char *remarks, angle_list *angles)
{
    if (found->rows == 1 || found->columns == 1 || found->is_one_list)
        return true;
    if (found->columns != 2 || !counts_views(found, angles->degrees))
        return FAILURE("it has %u columns: keep only the angles, or title theirs 'angle'",
                       found->columns);
    remark(remarks,
           "the list of angles has two columns, and the first is taken to count the views");
    for (size_t i = 0; i < found->rows; i++)
        angles->degrees[i] = angles->degrees[2 * i + 1];
    angles->count = found->rows;
    return true;
}

static bool parse(char *text, text_lines all, char *remarks, angle_list *angles)
{
    replace_typography(text);
    split_lines(text, &all);
    if (!angle_table_keep_column(&all))
        return false;
    table found = find_numbers(all);
    if (!found.rows)
        return FAILURE("it has no line that starts with a number; in a table, title the angles' "
                       "column 'angle'");
    if (!settle_commas(&found) || !read_numbers(&found, angles) ||
        !keep_one_column(&found, remarks, angles))
        return false;
    if (!angles->unit && found.heading)
        angles->unit = angle_unit_in(found.heading);
    return true;
}

bool angle_text_read(const char *path, char *remarks, angle_list *angles)
{
    char *text;
    if (!text_file_read(path, MOST_MEBIBYTES, &text))
        return false;
    /* A number or a line takes two letters at least, with what ends it. */
    const size_t most = strlen(text) / 2 + 2;
    const text_lines all = {calloc(most, sizeof(text_line)), 0};
    angles->degrees = calloc(most, sizeof(double));
    bool done = ((all.lines && angles->degrees) || FAILURE("out of memory")) &&
                parse(text, all, remarks, angles);
    free(all.lines);
    free(text);
    return done;
}
