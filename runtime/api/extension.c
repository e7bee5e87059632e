#include "api/entry.h"

#include <cleave/extension.h>

#include <stdlib.h>

struct kept_extension {
    struct kept_extension *next;
    const cleave_extension *extension;
    max_align_t bytes[];
};

static cleave_status find_or_start(cleave_context *context, const cleave_extension *extension,
                                   void **bytes)
{
    struct kept_extension *kept = context->extensions;
    while (kept && kept->extension != extension)
        kept = kept->next;
    if (!kept) {
        kept = extension->size < SIZE_MAX / 2 ? calloc(1, sizeof *kept + extension->size) : NULL;
        if (!kept)
            return FAIL_NO_HOST_MEMORY();
        cleave_status status =
            extension->start ? extension->start(context, kept->bytes) : CLEAVE_OK;
        if (status != CLEAVE_OK) {
            free(kept);
            return status;
        }
        kept->extension = extension;
        kept->next = context->extensions;
        context->extensions = kept;
    }
    *bytes = kept->bytes;
    return CLEAVE_OK;
}

cleave_status cleave_context_extension(cleave_context *context, const cleave_extension *extension,
                                       void **bytes)
{
    REQUIRE(context);
    REQUIRE(extension);
    REQUIRE(bytes);
    TRY(CHECK_RESERVED(cleave_extension, extension));
    TRY(check_may_wait(context));
    pthread_mutex_lock(&context->extension_lock);
    cleave_status status = find_or_start(context, extension, bytes);
    pthread_mutex_unlock(&context->extension_lock);
    return status;
}

void extensions_release(cleave_context *context)
{
    for (struct kept_extension *kept = context->extensions, *next; kept; kept = next) {
        next = kept->next;
        if (kept->extension->release)
            kept->extension->release(kept->bytes);
        free(kept);
    }
}
