/* Asking about tiles, and exchanging their halos ahead of need. */
#include "api/balance/balance.h"
#include "api/boxes.h"

#include "plan/tiles.h"

static cleave_status check_tiled(const cleave_array *array)
{
    if (!array->base.layout.tiles)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "`%s` is not tiled", array->base.label);
    return CLEAVE_OK;
}

cleave_status cleave_array_tile(const cleave_array *array, size_t partition_index, cleave_box *box)
{
    REQUIRE(array);
    REQUIRE(box);
    TRY(check_tiled(array));
    TRY(check_partition(array->context, partition_index));
    /* No array is cut anew while a callback runs, but its caller may hold the lock. */
    bool locks = check_outside_callback() == CLEAVE_OK;
    if (locks)
        TRY(context_enter(array->context));
    cell_box tile;
    tile_box(&array->base.layout, (uint32_t)partition_index, &tile);
    *box = public_box(box_is_empty(tile) ? (cell_box){0} : tile);
    balance_note_tiles_seen(array);
    return locks ? context_leave(array->context, CLEAVE_OK) : CLEAVE_OK;
}

static cleave_status enqueue_exchange(array_call *call, cleave_array *const *arrays, size_t count,
                                      call_ticket *stub)
{
    for (size_t i = 0; i < count; i++) {
        cleave_arg halo = CLEAVE_READS(arrays[i]);
        TRY(call_check_array(call, &halo, "entry", i));
        TRY(check_tiled(arrays[i]));
        TRY(call_declare(call, &halo));
    }
    TRY(boxes_arrange(call, TILES_WHOLE));
    exec_call exchange = {.arrays = call->arrays.items, .action = "exchange"};
    TRY(call_plan(call, PLACE_SPLIT, &exchange.decided));
    return submit_call(call->context, &exchange, stub);
}

cleave_status cleave_exchange_begin(cleave_array *const *arrays, size_t count,
                                    cleave_ticket **exchange)
{
    REQUIRE(arrays);
    if (count == 0)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "an exchange needs at least one array");
    REQUIRE(arrays[0]);
    array_call call = {.context = arrays[0]->context, .by_boxes = true, .only_fetches = true};
    OBSERVE_CALL(&call.context->core, "exchange", NULL);
    call_ticket stub = {.wanted = exchange};
    TRY(context_enter(call.context));
    cleave_status status =
        context_leave(call.context, enqueue_exchange(&call, arrays, count, &stub));
    arena_release(&call.scratch);
    return finish_call(&stub, status);
}

cleave_status cleave_exchange_end(cleave_ticket *exchange)
{
    REQUIRE(exchange);
    cleave_status status = cleave_ticket_wait(exchange);
    cleave_ticket_destroy(exchange);
    return status;
}
