/* The angles of the views, from a file. */
#ifndef RECON_INPUT_ANGLES_H
#define RECON_INPUT_ANGLES_H

#include "cli/failure.h"

#include <stdint.h>

typedef enum angle_unit {
    UNIT_UNSTATED,
    UNIT_DEGREES,
    UNIT_RADIANS
} angle_unit;

typedef struct angle_list {
    double *degrees;
    uint32_t count;
    angle_unit unit; /* that the file stated */
} angle_list;

/* From text or .npy. The caller frees the degrees, also after a failure. */
bool angles_read(const char *path, char *remarks, angle_list *angles);

angle_unit angle_unit_in(const char *words);
/* Checks the values as read, and converts radians. A failure's sentence does not name the file. */
bool angles_make_degrees(angle_list *angles, char *remarks);

#endif
