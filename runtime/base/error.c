#include "base/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[ERROR_MESSAGE_BYTES];

void error_record(const char *format, ...)
{
    char fresh[ERROR_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh, sizeof fresh, format, arguments);
    va_end(arguments);
    memcpy(message, fresh, strlen(fresh) + 1);
}

const char *error_message(void)
{
    return message;
}

size_words bytes_in_words(uint64_t bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_words words;
    if (bytes < 1024) {
        snprintf(words.text, sizeof words.text, "%" PRIu64 " bytes", bytes);
        return words;
    }
    double amount = (double)bytes / 1024;
    size_t unit = 0;
    while (amount >= 1024) {
        amount /= 1024;
        unit++;
    }
    snprintf(words.text, sizeof words.text, "%.4g %s", amount, units[unit]);
    return words;
}
