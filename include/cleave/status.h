/* Statuses and error messages. */
#ifndef CLEAVE_STATUS_H
#define CLEAVE_STATUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define CLEAVE_API extern "C" __attribute__((visibility("default")))
#else
#define CLEAVE_API __attribute__((visibility("default")))
#endif

typedef enum cleave_status {
    CLEAVE_OK = 0,
    CLEAVE_ERROR_ARGUMENT = 1,    /* a value that makes no sense */
    CLEAVE_ERROR_NOT_FOUND = 2,   /* no such file, kernel, variable or address */
    CLEAVE_ERROR_MEMORY = 3,      /* out of device or host memory */
    CLEAVE_ERROR_LIMIT = 4,       /* input past a stated limit */
    CLEAVE_ERROR_COMPILE = 5,     /* source or PTX that does not compile */
    CLEAVE_ERROR_UNSUPPORTED = 6, /* valid, but not on these devices */
    CLEAVE_ERROR_NO_DEVICE = 7,   /* the devices asked for are not there */
    CLEAVE_ERROR_DEVICE = 8,      /* a device or its driver failed */
    CLEAVE_ERROR_KERNEL = 9,      /* a kernel faulted or left its footprint */
    CLEAVE_ERROR_SYSTEM = 10,     /* the operating system refused something */
    CLEAVE_ERROR_CALLBACK = 11,   /* a function of the caller's reported a failure */
} cleave_status;

/* Why this thread's latest failed call failed. Valid until its next call into cleave. */
CLEAVE_API const char *cleave_error_message(void);

/* The constant's name, such as "CLEAVE_ERROR_MEMORY". */
CLEAVE_API const char *cleave_status_name(cleave_status status);

#endif
