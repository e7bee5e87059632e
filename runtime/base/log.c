#include "base/log.h"

#include "base/error.h"
#include "base/settings.h"

#include <stdarg.h>
#include <stdio.h>

void log_line(log_level level, const char *format, ...)
{
    if ((int)level > setting_choice(SETTING_LOG))
        return;
    char line[ERROR_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "cleave: %s\n", line);
}
