/* For libraries that are built on cleave, as cleave::fatbin is. */
#ifndef CLEAVE_EXTENSION_H
#define CLEAVE_EXTENSION_H

#include <cleave/context.h>

/* What a library keeps in each context. Its address identifies it, so it must outlive them. */
typedef struct cleave_extension {
    size_t size;
    /* Optional. Fills in the bytes, which start as zero. It may call cleave, but may not ask for an
     * extension. After a failure they are dropped with no release. */
    cleave_status (*start)(cleave_context *context, void *bytes);
    /* Optional. Called as the context is destroyed, and may not call cleave. */
    void (*release)(void *bytes);
    uint64_t reserved[4];
} cleave_extension;

/* The context's bytes for an extension, which the first call starts. */
CLEAVE_API cleave_status cleave_context_extension(cleave_context *context,
                                                  const cleave_extension *extension, void **bytes);

/* Sets what cleave_error_message() gives on this thread. */
CLEAVE_API void cleave_set_error_message(const char *message);

#endif
