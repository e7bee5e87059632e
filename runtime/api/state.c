/* Bytes that the caller's functions keep on each partition. */
#include "api/entry.h"

#include "base/numbers.h"

#include <stdlib.h>

static const size_t MOST_BYTES = 1 << 30;
/* Each partition's bytes get cache lines of their own. */
static const size_t ALIGNMENT = 128;

void *state_bytes(const cleave_state *state, uint32_t partition_index)
{
    return state ? state->bytes + partition_index * state->stride : NULL;
}

cleave_status cleave_state_create(cleave_context *context, size_t bytes,
                                  void (*release)(void *bytes), cleave_state **state)
{
    REQUIRE(context);
    REQUIRE(state);
    if (bytes == 0 || bytes > MOST_BYTES)
        return FAIL(bytes ? CLEAVE_ERROR_LIMIT : CLEAVE_ERROR_ARGUMENT,
                    "a state of %zu bytes was asked for, but it must have from 1 byte to %s", bytes,
                    bytes_in_words(MOST_BYTES).text);
    TRY(context_enter(context));
    size_t stride = round_up(bytes, ALIGNMENT);
    cleave_state *created =
        calloc(1, sizeof *created + ALIGNMENT + stride * context->core.partition_count);
    if (!created)
        return context_leave(context, FAIL_NO_HOST_MEMORY());
    *created = (cleave_state){.context = context,
                              .release = release,
                              .stride = stride,
                              .bytes = pointer_at(round_up(address_of(created + 1), ALIGNMENT))};
    LIST_INSERT_HEAD(&context->states, created, link);
    *state = created;
    return context_leave(context, CLEAVE_OK);
}

static cleave_status release_on(partition *part, void *user)
{
    const cleave_state *state = user;
    callback_begin(NULL);
    state->release(state_bytes(state, part->index));
    callback_end();
    return part->ops->make_current(part->port);
}

void state_free(cleave_state *state)
{
    engine *core = &state->context->core;
    engine_wait(core);
    if (state->release)
        engine_on_all(core, release_on, state);
    LIST_REMOVE(state, link);
    free(state);
}

void cleave_state_destroy(cleave_state *state)
{
    if (!state || !context_enter_or_warn(state->context, "cleave_state_destroy"))
        return;
    cleave_context *context = state->context;
    state_free(state);
    context_leave(context, CLEAVE_OK);
}
