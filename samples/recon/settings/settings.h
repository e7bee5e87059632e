/* What the user asks of a reconstruction, from flags, an INI file or a Nikon .xtekct file. */
#ifndef RECON_SETTINGS_SETTINGS_H
#define RECON_SETTINGS_SETTINGS_H

#include "cli/failure.h"

#include <stdint.h>
#include <stdio.h>

enum {
    MOST_HARDENING_TERMS = 6,
    VOLUME_MAX_SIDE = 1 << 16
};

typedef enum method {
    METHOD_FDK,
    METHOD_SIRT,
    METHOD_CGLS
} method;

typedef enum filter_window {
    FILTER_RAM_LAK,
    FILTER_SHEPP_LOGAN,
    FILTER_COSINE,
    FILTER_HAMMING,
    FILTER_HANN
} filter_window;

typedef enum choice {
    CHOICE_AUTO,
    CHOICE_YES,
    CHOICE_NO
} choice;

/* A number that was not given and has no default is NaN. Lengths are in mm and angles in degrees.
 * Columns and rows are those of the detector before binning, with its axis upright. */
typedef struct settings {
    const char *input, *flats, *darks, *angles, *raw_layout;
    const char *output;

    bool is_parallel;
    double sod, sdd; /* from the source to the axis, and to the detector */
    double pixel, pixel_height;
    double first_angle, step;
    bool finds_axis;
    double axis, centre_row; /* where the central ray lands */
    /* The same from the detector's middle, in mm, for files that give no size. */
    double axis_shift, centre_row_shift;
    double tilt;
    bool has_horizontal_axis;
    choice offset_detector;

    bool has_line_integrals;
    double air;
    const char *dead_pixels;                /* an image, not zero where a pixel is dead */
    double hardening[MOST_HARDENING_TERMS]; /* the factors of p, p^2 and so on */
    uint32_t ring_width;                    /* 0 leaves rings alone */
    uint32_t bin;
    double pad; /* on each side, as a part of the detector's width */

    method method;
    filter_window filter;
    double cutoff; /* as a part of the highest frequency */
    uint32_t iterations;
    bool is_nonnegative;
    double tv;

    uint32_t size[3]; /* zeros if not given, and {N, 0, 0} for --size N */
    double voxel;
    uint32_t roi[3][2]; /* on each axis the first voxel and the end, which is 0 if not given */
    bool is_preview;
    double preview_slice;
    double window[2]; /* zeros if not given */

    const char *devices;
    uint64_t memory; /* 0 if not given */
    bool is_quiet;

    /* The columns, rows and views that a .xtekct file says the scan has, or zeros. Some scanners
     * write one view more, which repeats the first. */
    uint32_t stated_scan[3];

    struct kept_text *texts; /* what the pointers above point to */
} settings;

/* Sets the defaults, and marks all else as not given. */
void settings_reset(settings *all);

/* From the words after the program's name, which end with NULL, and the files that they name.
 * Each value is checked by itself; whether they make a geometry together is not. There is always an
 * input and an output. A failure leaves nothing to destroy. */
bool settings_read(char *const *words, settings *read);
void settings_destroy(settings *read);

/* The flags, under headings. The usage lines are the caller's. */
void settings_print_help(FILE *stream);

/* As an INI file that gives the same settings from any folder. An axis that is a number is
 * written in place of "auto" and of a shift, and a file of angles in place of a step. */
void settings_write(const settings *used, FILE *stream);

#endif
