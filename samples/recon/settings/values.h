/* The kinds of value that settings have, and how each is read from text and written as text. */
#ifndef RECON_SETTINGS_VALUES_H
#define RECON_SETTINGS_VALUES_H

#include "cli/flags.h"

enum {
    VALUE_TEXT_BYTES = 192
};

typedef struct value_kind {
    /* A failure's sentence says what the text must be. */
    bool (*read)(const struct value_kind *kind, const char *text, void *value);
    /* Gives text that reads back exactly, which may lie in `room`, or NULL if none was given. */
    const char *(*write)(const struct value_kind *kind, const void *value,
                         char room[VALUE_TEXT_BYTES]);
    double least, most;       /* of a number */
    const char *const *names; /* of an enum's values, ending with NULL */
    const char *rule;         /* what the text must be */
    bool is_list;             /* of numbers, in which a comma could be a decimal one */
    bool is_path, may_be_pattern;
} value_kind;

extern const value_kind kind_text, kind_path, kind_images;              /* const char * */
extern const value_kind kind_switch;                                    /* bool */
extern const value_kind kind_number, kind_length, kind_step, kind_tilt; /* double */
extern const value_kind kind_level, kind_any_level, kind_pad, kind_cutoff, kind_weight; /* double */
extern const value_kind kind_bin, kind_width, kind_iterations; /* uint32_t */
extern const value_kind kind_choice, kind_method, kind_filter; /* their enums */
extern const value_kind kind_hardening, kind_window, kind_size, kind_roi, kind_memory;
extern const value_kind kind_axis, kind_preview; /* the whole settings */

/* A finite number, with a decimal point or comma. It records no failure. */
bool number_read(const char *text, double *number);

/* In as few digits as read back exactly. NULL for NaN. */
const char *number_write(double number, char room[VALUE_TEXT_BYTES]);

#endif
