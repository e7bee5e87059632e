#include "api/mirror.h"

#include "base/numbers.h"

#include <string.h>

/* All of a GPU's constant memory. */
static const uint64_t LARGEST_MIRROR_BYTES = 64 * KIB;

void mirror_open(cleave_array *array, const ptx_variable *variable, arena *memory)
{
    if (variable->size > LARGEST_MIRROR_BYTES || variable->is_managed)
        return;
    array->mirror = arena_allocate(memory, variable->size, 1);
    array->mirror_is_current = array->mirror && !variable->relocation_count;

    if (array->mirror && variable->initial_size)
        memcpy(array->mirror, variable->initial, variable->initial_size);
}

/* Whether the program's memory already holds what the upload will read. */
static bool is_readable_now(cleave_context *context, const host_end *end)
{
    arena scratch = {0};
    mark_list writers = {0};
    host_uses_conflicts(&context->core.uses, end->addresses, false, &scratch, &writers);
    bool is_settled = !scratch.failed;
    /* Ranks must agree on what is known, whatever their timing. */
    if (context->core.ranks)
        marks_wait(writers.items, writers.count);
    for (size_t i = 0; i < writers.count; i++)
        is_settled = is_settled && mark_is_done(writers.items[i]);
    arena_release(&scratch);
    return is_settled && end->cuda_index < 0;
}

void mirror_note_transfer(cleave_array *array, const transfer_request *request,
                          const exec_call *call, bool was_current)
{
    uint64_t bytes = request->extent.size[0] * request->extent.size[1] * request->extent.size[2];
    if (!array->mirror || !bytes || !(was_current || bytes == array->base.layout.shape[0]))
        return;
    unsigned char *to = array->mirror + request->box.start;
    if (request->kind == TRANSFER_FILL)
        memset(to, *(const unsigned char *)call->element, bytes);
    else if (request->kind == TRANSFER_UPLOAD && is_readable_now(array->context, &call->host))
        memcpy(to, pointer_at(call->host.addresses.start), bytes);
    else
        return;
    array->mirror_is_current = true;
}
