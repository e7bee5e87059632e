/* To the planner, each end of a loan is a piece on one partition that touches all of the array. A
 * tiled array lends a packed copy of itself. */
#include "api/ranks.h"
#include "api/transfer.h"
#include "api/uses.h"

#include "base/numbers.h"

typedef struct handover {
    partition *part;
    backend_event *event; /* on the program's stream, for the piece to wait for; or NULL */
} handover;

static cleave_status run_handover(void *data, lane *queue)
{
    return queue->ops->stream_wait(queue->stream, ((handover *)data)->event);
}

static void release_handover(void *data)
{
    partition_return_timer(((handover *)data)->part, ((handover *)data)->event);
}

static void make_handover(void *user, const plan_piece *piece, command *work)
{
    (void)piece;
    handover *given = user;
    work->data = given->event ? arena_copy(&work->memory, given, 1, sizeof *given) : NULL;
    if (!work->data)
        return;
    work->run = run_handover;
    work->release = release_handover;
    given->event = NULL;
}

/* Takes over the event, if there is one. */
static cleave_status touch_all(cleave_array *array, cleave_access access, handover given)
{
    array_call call = {.context = array->context, .is_fixed = true};
    exec_call piece = {.make_piece = make_handover, .user = &given};
    uint32_t number = 0;
    cleave_status status = call_number(&call, &array->base, &number);
    call_use_all(&call, number, access);
    call.lone_piece = &(fixed_piece){.partition = given.part->index};
    piece.arrays = call.arrays.items;
    if (status == CLEAVE_OK)
        status = call_plan(&call, PLACE_SPLIT, &piece.decided);
    if (status == CLEAVE_OK)
        status = submit_call(array->context, &piece, NULL);
    release_handover(&given);
    arena_release(&call.scratch);
    return status;
}

static cleave_status find_partition(const cleave_array *array, void *stream, partition **part)
{
    engine *core = &array->context->core;
    int device = -1;
    if (core->ops->foreign)
        TRY(core->ops->foreign->stream_device(stream, &device));
    for (*part = core->partitions; *part < core->partitions + core->partition_count; ++*part)
        if ((*part)->device->cuda_index == device)
            return CLEAVE_OK;
    return FAIL(CLEAVE_ERROR_ARGUMENT,
                "`%s` cannot be lent to a stream of GPU %d, which the context does not use: call "
                "cudaSetDevice(%d) first",
                array->base.label, device, core->partitions[0].device->cuda_index);
}

static cleave_status pack_tiles(cleave_array *array, partition *part)
{
    array_layout layout = array->base.layout;
    layout.tiles = NULL;
    cleave_array *packed = array->packed;
    if (!packed)
        TRY(array_create_helper(array, layout, &packed));
    array->packed = packed;
    /* A copy goes to whoever holds its destination. */
    TRY(touch_all(array->packed, CLEAVE_ACCESS_WRITE, (handover){.part = part}));
    return transfer_copy(array->packed, array, &(cleave_transfer_desc){0}, NULL);
}

static cleave_array *what_is_lent(cleave_array *array)
{
    return array->packed ? array->packed : array;
}

static void set_lent(cleave_array *array, cleave_access access)
{
    array->base.lent_for = what_is_lent(array)->base.lent_for = access;
}

static cleave_status lend(cleave_array *array, cleave_access access, void *stream, void **pointer)
{
    engine *core = &array->context->core;
    if (access < CLEAVE_ACCESS_READ || access > CLEAVE_ACCESS_UPDATE)
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "`%s` is to be lent with the access %d, but it must be read, write or update",
                    array->base.label, (int)access);
    if (array->base.lent_for)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "`%s` is lent already", array->base.label);
    TRY(ranks_refuse(array->context, "a loan gathers an array on one GPU"));
    partition *part = NULL;
    TRY(find_partition(array, stream, &part));
    if (array->base.layout.tiles)
        TRY(pack_tiles(array, part));
    TRY(touch_all(what_is_lent(array), access, (handover){.part = part}));

    mark ready = lane_latest(&part->lanes[LANE_COMPUTE]);
    (core->ops->foreign ? marks_wait_for_issue : marks_wait)(&ready, 1);
    TRY(failure_status(&core->trouble));
    if (core->ops->foreign)
        TRY(core->ops->foreign->stream_wait(part->port, stream, mark_event(ready)));
    set_lent(array, access);
    array->lent_on = part;
    array->lent_stream = stream;
    *pointer = pointer_at(what_is_lent(array)->base.stores[part->index].address);
    return CLEAVE_OK;
}

cleave_status cleave_array_lend(cleave_array *array, cleave_access access, void *stream,
                                void **pointer)
{
    REQUIRE(array);
    REQUIRE(pointer);
    OBSERVE_CALL(&array->context->core, "lend", array->base.label);
    TRY(context_enter(array->context));
    return context_leave(array->context, lend(array, access, stream, pointer));
}

static cleave_status take_event(partition *part, void *user)
{
    return partition_take_timer(part, user);
}

static cleave_status record_on_stream(const cleave_array *array, handover *given)
{
    partition *part = given->part;
    TRY(engine_on_one(&array->context->core, part->index, take_event, &given->event));
    cleave_status status =
        part->ops->foreign->event_record(part->port, given->event, array->lent_stream);
    if (status != CLEAVE_OK)
        release_handover(given);
    return status;
}

static cleave_status take_back(cleave_array *array)
{
    cleave_access access = array->base.lent_for;
    if (!access)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "`%s` is not lent", array->base.label);
    handover given = {.part = array->lent_on};
    if (array->context->core.ops->foreign)
        TRY(record_on_stream(array, &given));
    set_lent(array, CLEAVE_ACCESS_UNDECLARED);
    cleave_status status = touch_all(what_is_lent(array), access, given);
    if (status == CLEAVE_OK && array->packed && (access & CLEAVE_ACCESS_WRITE))
        status = transfer_copy(array, array->packed, &(cleave_transfer_desc){0}, NULL);
    /* The loan stands, so that the program's writes are there for another try. */
    if (status != CLEAVE_OK)
        set_lent(array, access);
    return status;
}

cleave_status cleave_array_return(cleave_array *array)
{
    REQUIRE(array);
    OBSERVE_CALL(&array->context->core, "return", array->base.label);
    TRY(context_enter(array->context));
    return context_leave(array->context, take_back(array));
}
