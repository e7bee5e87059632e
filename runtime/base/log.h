/* Lines on standard error, as much as CLEAVE_LOG asks for. */
#ifndef BASE_LOG_H
#define BASE_LOG_H

typedef enum log_level {
    LOG_QUIET,
    LOG_WARNING,
    LOG_INFO,
} log_level;

void log_line(log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
