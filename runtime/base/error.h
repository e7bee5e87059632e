/* A failure is a status, returned, and a sentence, kept for the thread where it was found. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <cleave/status.h>

/* Room for a compiler's log. Longer messages are cut. */
enum {
    ERROR_MESSAGE_BYTES = 4096
};

/* The arguments may include error_message(), to put an earlier failure in its context. */
void error_record(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *error_message(void);

#define FAIL(status, ...) (error_record(__VA_ARGS__), (cleave_status)(status))
#define FAIL_NO_HOST_MEMORY() FAIL(CLEAVE_ERROR_MEMORY, "out of host memory")

#define TRY(call)                           \
    do {                                    \
        cleave_status try_status_ = (call); \
        if (try_status_ != CLEAVE_OK)       \
            return try_status_;             \
    } while (0)

/* A size for messages, such as "1.5 GiB": bytes_in_words(n).text. */
typedef struct size_words {
    char text[24];
} size_words;

size_words bytes_in_words(uint64_t bytes);

#endif
