/* Include this after cleave's headers. From there on, a call that fails ends the program. */
#ifndef DOCS_CHECKS_H
#define DOCS_CHECKS_H

#include <cleave/status.h>

#include <stdio.h>
#include <stdlib.h>

static inline void expect(bool holds, const char *what, const char *file, int line)
{
    if (!holds) {
        fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
        exit(1);
    }
}

static inline cleave_status must_succeed(cleave_status status, const char *file, int line)
{
    expect(status == CLEAVE_OK, cleave_error_message(), file, line);
    return status;
}

#define EXPECT(condition) expect((condition), #condition, __FILE__, __LINE__)

#include "checked_calls.inc"

#endif
