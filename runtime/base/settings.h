/* The environment variables that cleave reads, in one table. */
#ifndef BASE_SETTINGS_H
#define BASE_SETTINGS_H

#include <cleave/status.h>

typedef enum setting {
    SETTING_DEVICES,
    SETTING_TRANSFERS,
    SETTING_SPLIT,
    SETTING_SHARES,
    SETTING_SHARE_CAPS,
    SETTING_BALANCE,
    SETTING_OVERLAP,
    SETTING_REPLAY,
    SETTING_MEMORY_LIMIT,
    SETTING_CACHE_DIR,
    SETTING_NVCC,
    SETTING_LOG,
    SETTING_TRACE,
    SETTING_TRACE_SHARED, /* a trace that the cleave command has begun for all of its processes */
    SETTING_RANK,         /* these two are set by `cleave use --each`, for the program to read */
    SETTING_RANK_COUNT,
    SETTING_RANK_TIMEOUT,
    SETTING_RUN_REPORT,
    SETTING_RUN_QUIET,
    SETTING_COUNT,
} setting;

const char *setting_name(setting which);

/* The variable's value. If it is unset or empty, its default, which may be NULL. */
const char *setting_text(setting which);

/* For a variable with a list of choices: the position of its value, or of its default. */
int setting_choice(setting which);

/* For a variable that holds a size: its bytes, or 0. */
uint64_t setting_bytes(setting which);

/* For a variable that holds a time: its seconds, or 0. */
double setting_seconds(setting which);

/* For a variable that is set to a list such as "1, 2.5". Only `room` of the numbers are stored. */
cleave_status setting_numbers(setting which, double *numbers, size_t room, size_t *count);

/* Refuses values that make no sense, and warns of unknown variables with our prefix. */
cleave_status settings_check(void);

/* Reads a size such as "512", "64K" or "1.5 GiB". Units are powers of 1024. */
bool parse_bytes(const char *text, uint64_t *bytes);

#endif
