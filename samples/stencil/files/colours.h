/* The colours of values in pictures. */
#ifndef STENCIL_FILES_COLOURS_H
#define STENCIL_FILES_COLOURS_H

#include <stdbool.h>

enum {
    COLOUR_CHANNELS = 3
};

typedef struct value_range {
    double least, greatest;
} value_range;

/* Dark blue for the least value, through red, to pale yellow for the greatest. A diverging scale
 * has blue below zero, white at zero and red above. What is not finite is grey. */
void colour_of(double value, value_range range, bool diverges, unsigned char *pixel);

#endif
