/* Pinned host buffers. */
#include "api/entry.h"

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
    const host_buffer *buffer = user;
    if (!buffer->is_registered)
        part->ops->free_host(pointer_at(buffer->addresses.start));
    else if (part->ops->unregister_host)
        part->ops->unregister_host(pointer_at(buffer->addresses.start));
    return CLEAVE_OK;
}

static cleave_status allocate(cleave_context *context, uint64_t bytes, void **buffer)
{
    span addresses = {0, bytes};
    cleave_status status = engine_on_any(&context->core, pin, &addresses);
    if (status != CLEAVE_OK)
        return FAIL(status, "no host buffer of %s: %s", bytes_in_words(bytes).text,
                    error_message());
    host_buffer *entry = calloc(1, sizeof *entry);
    if (!entry) {
        engine_on_any(&context->core, unpin, &(host_buffer){.addresses = addresses});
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
    engine_on_any(&context->core, unpin, buffer);
    LIST_REMOVE(buffer, link);
    free(buffer);
}

static cleave_status release(cleave_context *context, void *memory, bool is_registered)
{
    TRY(context_enter(context));
    host_buffer *entry = LIST_FIRST(&context->host_buffers);
    while (entry && entry->addresses.start != address_of(memory))
        entry = LIST_NEXT(entry, link);
    if (!entry || entry->is_registered != is_registered)
        return context_leave(context,
                             FAIL(CLEAVE_ERROR_NOT_FOUND, "%p is not %s of this context", memory,
                                  is_registered ? "registered memory" : "a host buffer"));
    host_buffer_free(context, entry);
    return context_leave(context, CLEAVE_OK);
}

cleave_status cleave_host_free(cleave_context *context, void *buffer)
{
    REQUIRE(context);
    return buffer ? release(context, buffer, false) : CLEAVE_OK;
}

typedef struct registration {
    span addresses;
    bool is_read_only;
} registration;

static cleave_status pin_in_place(partition *part, void *user)
{
    const registration *wish = user;
    if (!part->ops->register_host)
        return CLEAVE_OK;
    return part->ops->register_host(part->port, pointer_at(wish->addresses.start),
                                    wish->addresses.end - wish->addresses.start,
                                    wish->is_read_only);
}

static cleave_status enrol(cleave_context *context, registration wish)
{
    void *memory = pointer_at(wish.addresses.start);
    const exec_array *array = array_at(&context->core, wish.addresses.start, false);
    if (array)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "%p is a device address in `%s`", memory, array->label);
    for (const host_buffer *other = LIST_FIRST(&context->host_buffers); other;
         other = LIST_NEXT(other, link))
        if (spans_meet(other->addresses, wish.addresses))
            return FAIL(CLEAVE_ERROR_ARGUMENT, "some of the memory at %p is pinned already",
                        memory);
    host_buffer *entry = malloc(sizeof *entry);
    if (!entry)
        return FAIL_NO_HOST_MEMORY();
    *entry = (host_buffer){.addresses = wish.addresses, .is_registered = true};
    cleave_status status = engine_on_any(&context->core, pin_in_place, &wish);
    if (status == CLEAVE_OK)
        LIST_INSERT_HEAD(&context->host_buffers, entry, link);
    else
        free(entry);
    return status;
}

cleave_status cleave_host_register(cleave_context *context, void *memory, uint64_t bytes,
                                   bool is_read_only)
{
    REQUIRE(context);
    REQUIRE(memory);
    uint64_t start = address_of(memory);
    if (bytes == 0 || bytes > UINT64_MAX - start)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "%s at %p cannot be pinned", bytes_in_words(bytes).text,
                    memory);
    TRY(context_enter(context));
    return context_leave(context,
                         enrol(context, (registration){{start, start + bytes}, is_read_only}));
}

cleave_status cleave_host_unregister(cleave_context *context, void *memory)
{
    REQUIRE(context);
    REQUIRE(memory);
    return release(context, memory, true);
}
