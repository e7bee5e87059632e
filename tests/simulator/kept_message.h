/* The parser and the interpreter record their failures for the calling thread, which may be one of
 * cleave's own in the middle of reporting another. */
#ifndef TESTS_SIMULATOR_KEPT_MESSAGE_H
#define TESTS_SIMULATOR_KEPT_MESSAGE_H

#include "base/error.h"

#include <stdio.h>

typedef struct kept_message {
    char text[ERROR_MESSAGE_BYTES];
} kept_message;

static inline void restore_message(const kept_message *kept)
{
    error_record("%s", kept->text);
}

/* Puts the message back when the function returns. */
#define KEEP_MESSAGE()                                            \
    __attribute__((cleanup(restore_message))) kept_message kept_; \
    snprintf(kept_.text, sizeof kept_.text, "%s", error_message())

#endif
