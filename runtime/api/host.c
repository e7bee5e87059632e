/* Pinned host buffers. */
#include "api/objects.h"

#include "base/numbers.h"

#include <stdlib.h>

const host_buffer *host_buffer_at(const cleave_context *context, uint64_t address)
{
    const host_buffer *buffer = LIST_FIRST(&context->host_buffers);
    while (buffer && (address < buffer->addresses.start || address >= buffer->addresses.end))
        buffer = LIST_NEXT(buffer, link);
    return buffer;
}

/* The span comes in with its length, and goes out in its place. */
static cleave_status pin(partition *part, void *user)
{
    span *addresses = user;
    void *memory = NULL;
    TRY(part->ops->allocate_host(addresses->end, &memory));
    *addresses = (span){address_of(memory), address_of(memory) + addresses->end};
    return CLEAVE_OK;
}

static cleave_status unpin(partition *part, void *user)
{
    part->ops->free_host(user);
    return CLEAVE_OK;
}

static cleave_status allocate(cleave_context *context, uint64_t bytes, void **buffer)
{
    span addresses = {0, bytes};
    cleave_status status = engine_on_partitions(&context->core, 0, 1, pin, &addresses);
    if (status != CLEAVE_OK)
        return FAIL(status, "no host buffer of %s: %s", bytes_in_words(bytes).text,
                    error_message());
    host_buffer *entry = calloc(1, sizeof *entry);
    if (!entry) {
        engine_on_partitions(&context->core, 0, 1, unpin, pointer_at(addresses.start));
        return FAIL_NO_HOST_MEMORY();
    }
    entry->addresses = addresses;
    LIST_INSERT_HEAD(&context->host_buffers, entry, link);
    *buffer = pointer_at(addresses.start);
    return CLEAVE_OK;
}

cleave_status cleave_host_allocate(cleave_context *context, uint64_t bytes, void **buffer)
{
    REQUIRE(context);
    REQUIRE(buffer);
    if (bytes == 0)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "a host buffer cannot have 0 bytes");
    uint64_t host_bytes = cpu_device(1).memory_bytes;
    if (bytes > host_bytes)
        return FAIL(CLEAVE_ERROR_MEMORY, "no host buffer of %s: the machine has %s",
                    bytes_in_words(bytes).text, bytes_in_words(host_bytes).text);
    TRY(context_enter(context));
    return context_leave(context, allocate(context, bytes, buffer));
}

void host_buffer_free(cleave_context *context, host_buffer *buffer)
{
    engine_wait(&context->core);
    engine_on_partitions(&context->core, 0, 1, unpin, pointer_at(buffer->addresses.start));
    LIST_REMOVE(buffer, link);
    free(buffer);
}

cleave_status cleave_host_free(cleave_context *context, void *buffer)
{
    REQUIRE(context);
    if (!buffer)
        return CLEAVE_OK;
    TRY(context_enter(context));
    host_buffer *entry = LIST_FIRST(&context->host_buffers);
    while (entry && entry->addresses.start != address_of(buffer))
        entry = LIST_NEXT(entry, link);
    if (!entry)
        return context_leave(context, FAIL(CLEAVE_ERROR_NOT_FOUND,
                                           "%p is not a host buffer of this context", buffer));
    host_buffer_free(context, entry);
    return context_leave(context, CLEAVE_OK);
}
