#include "base/settings.h"

#include "base/error.h"
#include "base/log.h"

#include <ctype.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const struct {
    const char *name;
    const char *fallback;
    const char *choices; /* parted by ", " */
    bool is_size, is_time;
} table[SETTING_COUNT] = {
    [SETTING_DEVICES] = {.name = "CLEAVE_DEVICES", .fallback = "auto"},
    [SETTING_TRANSFERS] = {.name = "CLEAVE_TRANSFERS",
                           .fallback = "auto",
                           .choices = "auto, staged"},
    [SETTING_SPLIT] = {.name = "CLEAVE_SPLIT", .fallback = "always", .choices = "always, auto"},
    [SETTING_SHARES] = {.name = "CLEAVE_SHARES"},
    [SETTING_SHARE_CAPS] = {.name = "CLEAVE_SHARE_CAPS"},
    [SETTING_BALANCE] = {.name = "CLEAVE_BALANCE", .choices = "auto, fixed"},
    [SETTING_OVERLAP] = {.name = "CLEAVE_OVERLAP",
                         .fallback = "auto",
                         .choices = "auto, always, never"},
    [SETTING_REPLAY] = {.name = "CLEAVE_REPLAY",
                        .fallback = "auto",
                        .choices = "auto, always, never"},
    [SETTING_MEMORY_LIMIT] = {.name = "CLEAVE_MEMORY_LIMIT", .is_size = true},
    [SETTING_CACHE_DIR] = {.name = "CLEAVE_CACHE_DIR"},
    [SETTING_NVCC] = {.name = "CLEAVE_NVCC"},
    [SETTING_LOG] = {.name = "CLEAVE_LOG",
                     .fallback = "warning",
                     .choices = "quiet, warning, info"},
    [SETTING_TRACE] = {.name = "CLEAVE_TRACE"},
    [SETTING_TRACE_SHARED] = {.name = "CLEAVE_TRACE_SHARED"},
    [SETTING_RANK] = {.name = "CLEAVE_RANK"},
    [SETTING_RANK_COUNT] = {.name = "CLEAVE_RANK_COUNT"},
    [SETTING_RANK_TIMEOUT] = {.name = "CLEAVE_RANK_TIMEOUT", .fallback = "1800", .is_time = true},
    [SETTING_RUN_REPORT] = {.name = "CLEAVE_RUN_REPORT"},
    [SETTING_RUN_QUIET] = {.name = "CLEAVE_RUN_QUIET"},
};

const char *setting_name(setting which)
{
    return table[which].name;
}

const char *setting_text(setting which)
{
    const char *value = getenv(table[which].name);
    return value && value[0] ? value : table[which].fallback;
}

static int find_choice(const char *choices, const char *value)
{
    for (int position = 0; *choices; position++) {
        size_t length = strcspn(choices, ",");
        if (strlen(value) == length && strncasecmp(choices, value, length) == 0)
            return position;
        choices += length + strspn(choices + length, ", ");
    }
    return -1;
}

int setting_choice(setting which)
{
    int position = find_choice(table[which].choices, setting_text(which));
    return position >= 0 ? position : find_choice(table[which].choices, table[which].fallback);
}

uint64_t setting_bytes(setting which)
{
    const char *text = setting_text(which);
    uint64_t bytes = 0;
    return text && parse_bytes(text, &bytes) ? bytes : 0;
}

/* strtod would take its decimal mark from the program's locale. */
static const char *read_decimal(const char *text, long double *amount)
{
    *amount = 0;
    for (; isdigit((unsigned char)*text); text++)
        *amount = *amount * 10 + (*text - '0');
    if (*text != '.')
        return text;
    long double place = 1;
    for (text++; isdigit((unsigned char)*text); text++) {
        place /= 10;
        *amount += place * (*text - '0');
    }
    return text;
}

double setting_seconds(setting which)
{
    long double seconds = 0;
    read_decimal(setting_text(which), &seconds);
    return (double)seconds;
}

cleave_status setting_numbers(setting which, double *numbers, size_t room, size_t *count)
{
    const char *text = setting_text(which);
    for (*count = 0;; text++) {
        text += strspn(text, " ");
        if (!isdigit((unsigned char)text[*text == '.']))
            break;
        long double amount = 0;
        text = read_decimal(text, &amount);
        if (*count < room)
            numbers[*count] = (double)amount;
        ++*count;
        text += strspn(text, " ");
        if (!*text)
            return CLEAVE_OK;
        if (*text != ',')
            break;
    }
    return FAIL(
        CLEAVE_ERROR_ARGUMENT,
        "%s is '%s', but must be a list of numbers that are not negative, such as 0.25,0.75",
        table[which].name, setting_text(which));
}

bool parse_bytes(const char *text, uint64_t *bytes)
{
    static const char units[] = "kmgt";
    text += strspn(text, " ");
    if (!isdigit((unsigned char)*text))
        return false;
    long double amount = 0;
    text = read_decimal(text, &amount);
    text += strspn(text, " ");
    const char *unit = *text ? strchr(units, tolower((unsigned char)*text)) : NULL;
    if (unit) {
        amount *= (long double)((uint64_t)1 << (10 * (unit - units + 1)));
        text += tolower((unsigned char)text[1]) == 'i' ? 2 : 1;
    }
    text += tolower((unsigned char)*text) == 'b';
    if (text[strspn(text, " ")] || amount >= 0x1p63L)
        return false;
    *bytes = (uint64_t)amount;
    return true;
}

static bool is_known(const char *name, size_t length)
{
    for (int which = 0; which < SETTING_COUNT; which++)
        if (strlen(table[which].name) == length && strncmp(table[which].name, name, length) == 0)
            return true;
    return false;
}

static void warn_of_unknown_variables(void)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&warned))
        return;
    for (char **entry = environ; entry && *entry; entry++) {
        size_t length = strcspn(*entry, "=");
        if (strncmp(*entry, "CLEAVE_", strlen("CLEAVE_")) == 0 && !is_known(*entry, length))
            log_line(LOG_WARNING, "%.*s is not a variable that cleave reads", (int)length, *entry);
    }
}

cleave_status settings_check(void)
{
    warn_of_unknown_variables();
    for (int which = 0; which < SETTING_COUNT; which++) {
        const char *value = setting_text((setting)which);
        uint64_t bytes = 0;
        if (value && table[which].choices && find_choice(table[which].choices, value) < 0)
            return FAIL(CLEAVE_ERROR_ARGUMENT, "%s is '%s', but must be one of: %s",
                        table[which].name, value, table[which].choices);
        if (value && table[which].is_size && !parse_bytes(value, &bytes))
            return FAIL(CLEAVE_ERROR_ARGUMENT, "%s is '%s', but must be a size such as 512M or 4G",
                        table[which].name, value);
        if (value && table[which].is_time && *read_decimal(value, &(long double){0}))
            return FAIL(CLEAVE_ERROR_ARGUMENT, "%s is '%s', but must be a number of seconds",
                        table[which].name, value);
    }
    return CLEAVE_OK;
}
