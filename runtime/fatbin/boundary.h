/* This library has a copy of the base layer, and so a message of its own for each thread. These
 * carry a failure's message from and to the one that cleave_error_message() gives. */
#ifndef FATBIN_BOUNDARY_H
#define FATBIN_BOUNDARY_H

#include "base/error.h"

#include <cleave/extension.h>

static inline cleave_status from_core(cleave_status status)
{
    return status == CLEAVE_OK ? status : FAIL(status, "%s", cleave_error_message());
}

static inline cleave_status to_caller(cleave_status status)
{
    if (status != CLEAVE_OK)
        cleave_set_error_message(error_message());
    return status;
}

#define REQUIRE(pointer)                                                \
    do {                                                                \
        if (!(pointer))                                                 \
            return FAIL(CLEAVE_ERROR_ARGUMENT, "%s is NULL", #pointer); \
    } while (0)

#endif
