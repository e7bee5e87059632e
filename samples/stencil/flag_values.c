#include "stencil/flag_values.h"

#include "cli/flags.h"
#include "stencil/files/checkpoint_header.h"
#include "stencil/files/series.h"
#include "stencil/files/vocabulary.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* From A, AxB or AxBxC. Returns how many there are, or 0. */
static int read_product(const char *text, uint64_t factors[3])
{
    for (int count = 0; count < 3; text++) {
        text = flag_digits(text, &factors[count++]);
        if (!text || tolower((unsigned char)*text) != 'x')
            return text && !*text ? count : 0;
    }
    return 0;
}

/* Returns where it ends, or NULL. */
static const char *read_finite(const char *text, double *number)
{
    char *end = NULL;
    *number = strtod(text, &end);
    return end != text && isfinite(*number) ? end : NULL;
}

bool read_size(const char *text, void *value)
{
    size_value *size = value;
    *size = (size_value){.sides = {1, 1, 1}};
    size->count = read_product(text, size->sides);
    return (size->count && size->sides[0] && size->sides[1] && size->sides[2]) ||
           FAILURE("sides of 1 or more, such as 256, 640x480 or 96x96x64");
}

bool read_edges(const char *text, void *value)
{
    edges_value *edges = value;
    *edges = (edges_value){0};
    for (; edges->count < 3; text++) {
        edge_rule *rule = &edges->rules[edges->count++];
        text += strspn(text, " ");
        const size_t length = strcspn(text, ",=");
        if (!edge_from_name(text, length, &rule->kind))
            break;
        text += length;
        if (*text == '=' && rule->kind == EDGE_CONSTANT)
            text = read_finite(text + 1, &rule->constant);
        if (text && !*text)
            return true;
        if (!text || *text != ',')
            break;
    }
    return FAILURE("one rule, or one for each axis with commas between, of fixed, constant[=V], "
                   "periodic, clamp, mirror, reflect and, for waves, absorbing");
}

bool read_parts(const char *text, void *value)
{
    static const char *const ways[] = {"slabs", "pencils", "blocks"};
    parts_value *parts = value;
    *parts = (parts_value){0};
    for (int way = 0; way < 3; way++) {
        if (strcmp(text, ways[way]) == 0) {
            parts->cut_axes = way + 1;
            return true;
        }
    }
    uint64_t counts[3] = {0};
    parts->count = read_product(text, counts);
    bool is_sound = parts->count >= 2;
    for (int axis = 0; axis < 3; axis++) {
        is_sound = is_sound && counts[axis] <= CLEAVE_MAX_PARTITIONS;
        parts->parts[axis] = (uint32_t)counts[axis];
    }
    return is_sound || FAILURE("slabs, pencils, blocks, or the parts along each axis, such as "
                               "1x2x0, where 0 is chosen and the limit is %d",
                               CLEAVE_MAX_PARTITIONS);
}

bool read_source(const char *text, void *value)
{
    source_value *source = value;
    *source = (source_value){.exists = strcmp(text, "none") != 0};
    for (int axis = 0; source->exists && axis < 3; axis++, text++) {
        text = read_finite(text, &source->metres[axis]);
        if (!text || *text != (axis < 2 ? ',' : 0))
            return FAILURE("x, y and z in metres, such as 200,200,50, or none");
    }
    return true;
}

bool read_velocity(const char *text, void *value)
{
    velocity_value *velocity = value;
    char *end = NULL;
    const double number = strtod(text, &end);
    *velocity = *end ? (velocity_value){.path = text} : (velocity_value){.uniform = number};
    return *end || (isfinite(number) && number > 0) ||
           FAILURE("a .npy file, or a speed above 0 in m/s");
}

bool read_interval(const char *text, void *value)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"s", 1}, {"min", 60}, {"h", 3600}};
    interval_value *interval = value;
    *interval = (interval_value){0};
    double number = 0;
    const char *unit = read_finite(text, &number);
    for (size_t i = 0; unit && number > 0 && i < sizeof units / sizeof *units; i++) {
        if (strcmp(unit + strspn(unit, " "), units[i].name) == 0) {
            interval->seconds = number * units[i].seconds;
            return true;
        }
    }
    return read_period(text, &interval->steps) ||
           FAILURE("a number of steps, or a time such as 90s, 10min or 2h");
}

bool read_steps(const char *text, void *value)
{
    return (flag_count(text, value) && *(uint64_t *)value <= RUN_MAX_STEPS) ||
           FAILURE("a whole number from 0 to 2^53");
}

bool read_period(const char *text, void *value)
{
    return (read_steps(text, value) && *(uint64_t *)value) ||
           FAILURE("a whole number from 1 to 2^53");
}

bool read_depth(const char *text, void *value)
{
    uint64_t depth = 0;
    if (!flag_count(text, &depth) || !depth || depth > UINT32_MAX)
        return FAILURE("a small whole number, 1 or more");
    *(uint32_t *)value = (uint32_t)depth;
    return true;
}

bool read_positive(const char *text, void *value)
{
    return (flag_number(text, value) && *(double *)value > 0) ||
           FAILURE("a finite number above 0, with no unit");
}

bool read_precision(const char *text, void *value)
{
    return precision_from_name(text, value) || FAILURE("float32 or float64");
}

bool read_points(const char *text, void *value)
{
    *(bool *)value = strcmp(text, "27") == 0;
    return *(bool *)value || strcmp(text, "7") == 0 || FAILURE("7 or 27");
}

bool read_switch(const char *text, void *value)
{
    *(bool *)value = strcmp(text, "yes") == 0;
    return *(bool *)value || strcmp(text, "no") == 0 || FAILURE("yes or no");
}

bool read_formats(const char *text, void *value)
{
    bool *formats = value;
    memset(formats, 0, SERIES_FORMATS * sizeof *formats);
    for (;; text++) {
        text += strspn(text, " ");
        const size_t length = strcspn(text, ",");
        int format = 0;
        while (format < SERIES_FORMATS && (strlen(series_format_names[format]) != length ||
                                           strncmp(series_format_names[format], text, length) != 0))
            format++;
        if (format == SERIES_FORMATS)
            return FAILURE("some of png, vti and npy, with commas between");
        formats[format] = true;
        text += length;
        if (!*text)
            return true;
    }
}
