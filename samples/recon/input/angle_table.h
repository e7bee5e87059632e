/* Tables whose titles tell which column has the angles. The others may hold anything. */
#ifndef RECON_INPUT_ANGLE_TABLE_H
#define RECON_INPUT_ANGLE_TABLE_H

#include "cli/failure.h"

#include <stdint.h>

typedef struct text_line {
    char *text;
    uint32_t number;
} text_line;

typedef struct text_lines {
    text_line *lines;
    uint32_t count;
} text_lines;

bool starts_number(const char *text);

/* If the lines hold such a table, leaves only that column, from its title down. */
bool angle_table_keep_column(text_lines *all);

#endif
