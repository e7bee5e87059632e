/* Errors and the version, in words. */
#include "base/error.h"
#include "base/numbers.h"
#include "driver/cuda_table.h"

#include <cleave/cleave.h>
#include <cleave/extension.h>

#include <stdarg.h>
#include <stdio.h>

const char *cleave_error_message(void)
{
    return error_message();
}

cleave_status cleave_fail(const char *format, ...)
{
    char sentence[ERROR_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    return FAIL(CLEAVE_ERROR_CALLBACK, "%s", sentence);
}

void cleave_set_error_message(const char *message)
{
    error_record("%s", message ? message : "");
}

const char *cleave_status_name(cleave_status status)
{
#define NAMED(constant) [constant] = #constant
    static const char *const names[] = {
        NAMED(CLEAVE_OK),
        NAMED(CLEAVE_ERROR_ARGUMENT),
        NAMED(CLEAVE_ERROR_NOT_FOUND),
        NAMED(CLEAVE_ERROR_MEMORY),
        NAMED(CLEAVE_ERROR_LIMIT),
        NAMED(CLEAVE_ERROR_COMPILE),
        NAMED(CLEAVE_ERROR_UNSUPPORTED),
        NAMED(CLEAVE_ERROR_NO_DEVICE),
        NAMED(CLEAVE_ERROR_DEVICE),
        NAMED(CLEAVE_ERROR_KERNEL),
        NAMED(CLEAVE_ERROR_SYSTEM),
        NAMED(CLEAVE_ERROR_CALLBACK),
    };
    return (size_t)status < COUNT_OF(names) ? names[status] : "an unknown status";
}

const char *cleave_cuda_error_name(int code)
{
    return cuda()->cudaGetErrorName((cudaError_t)code);
}

const char *cleave_cuda_error_text(int code)
{
    return cuda()->cudaGetErrorString((cudaError_t)code);
}

const char *cleave_version(void)
{
    return VERSION_TEXT;
}
