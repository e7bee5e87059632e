#include "base/error.h"
#include "base/numbers.h"

#include <cleave/version.h>

const char *cleave_error_message(void)
{
    return error_message();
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

const char *cleave_version(void)
{
    return VERSION_TEXT;
}
