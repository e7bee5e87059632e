/* In the tools a failure is `false`, returned, and a sentence, kept for the thread. */
#ifndef CLI_FAILURE_H
#define CLI_FAILURE_H

#include <stdbool.h>

/* The arguments may include failure_message(), to put an earlier failure in its context. */
void failure_record(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *failure_message(void);

#define FAILURE(...) (failure_record(__VA_ARGS__), false)

/* For a call into cleave: whether it succeeded. If not, its message is kept. */
#define SUCCEEDS(call) ((call) == CLEAVE_OK || FAILURE("%s", cleave_error_message()))

#endif
