/* Cuts tiled arrays anew: all of them or none, since those that were cut alike must stay so. */
#include "api/balance/balance.h"
#include "api/transfer.h"

#include "base/log.h"
#include "exec/fence.h"
#include "plan/tiling.h"

#include <stdlib.h>
#include <string.h>

typedef struct recut {
    cleave_array *array;
    tile_layout *old_cuts, *new_cuts, *no_cuts;
    cleave_array *successor; /* with the new cuts, where there is room for both */
    void *on_host;           /* its values, where there is not */
} recut;

typedef ARENA_LIST(recut) recut_list;

static size_t bytes_of(const tile_layout *tiles)
{
    return tiles_bytes(tiles->parts);
}

static size_t bytes_of_cuts(const tile_layout *tiles)
{
    return bytes_of(tiles) - sizeof *tiles;
}

static cleave_array *array_number(const cleave_context *context, size_t index)
{
    return (cleave_array *)context->core.arrays[index];
}

/* It may be used together with an array whose cuts the caller gave. */
static bool is_tied_down(const cleave_array *array)
{
    for (size_t i = 0; i < array->context->core.array_count; i++) {
        const cleave_array *other = array_number(array->context, i);
        if (other->base.layout.tiles && !other->tiles_follow_shares &&
            tiles_cut_alike(other->base.layout.tiles, array->base.layout.tiles))
            return true;
    }
    return false;
}

static cleave_status list_recuts(cleave_context *context, arena *scratch, recut_list *list)
{
    for (size_t i = 0; i < context->core.array_count; i++) {
        cleave_array *array = array_number(context, i);
        const tile_layout *tiles = array->base.layout.tiles;
        if (!array->tiles_follow_shares || is_tied_down(array))
            continue;
        recut item = {.array = array,
                      .old_cuts = arena_copy(scratch, tiles, 1, bytes_of(tiles)),
                      .new_cuts = arena_copy(scratch, tiles, 1, bytes_of(tiles)),
                      .no_cuts = arena_copy(scratch, tiles, 1, bytes_of(tiles))};
        if (scratch->failed)
            break;
        memset(item.no_cuts->cuts, 0, bytes_of_cuts(tiles));
        tiling_recut(item.new_cuts, planner_shares(context->core.plans));
        if (tiles_cut_alike(item.new_cuts, tiles))
            continue;
        if (array->base.lent_for)
            return FAIL(CLEAVE_ERROR_ARGUMENT, "`%s` is lent: call cleave_array_return first",
                        array->base.label);
        ARENA_PUSH(scratch, list, item);
    }
    return scratch->failed ? FAIL_NO_HOST_MEMORY() : CLEAVE_OK;
}

static cleave_status create_with_cuts(const cleave_array *model, const tile_layout *cuts,
                                      cleave_array **created)
{
    array_layout layout = model->base.layout;
    tile_layout *tiles = malloc(bytes_of(cuts));
    if (!tiles)
        return FAIL_NO_HOST_MEMORY();
    layout.tiles = memcpy(tiles, cuts, bytes_of(cuts));
    return array_create_helper(model, layout, created);
}

/* Frees the successor, with what the array had. */
static void take_over(cleave_array *array, cleave_array *successor)
{
    array_swap_tiles(&array->base, &successor->base);
    array_free(successor);
}

static cleave_status recut_on_devices(recut_list *list)
{
    cleave_status status = CLEAVE_OK;
    for (size_t i = 0; status == CLEAVE_OK && i < list->count; i++) {
        recut *item = &list->items[i];
        status = create_with_cuts(item->array, item->new_cuts, &item->successor);
    }
    for (size_t i = 0; status == CLEAVE_OK && i < list->count; i++)
        status = transfer_copy(list->items[i].successor, list->items[i].array,
                               &(cleave_transfer_desc){0}, NULL);
    for (size_t i = 0; i < list->count && list->items[i].successor; i++) {
        if (status == CLEAVE_OK)
            take_over(list->items[i].array, list->items[i].successor);
        else
            array_free(list->items[i].successor);
    }
    return status;
}

static cleave_status move_values(transfer_kind kind, const recut *item)
{
    transfer_request request;
    exec_call call = {0};
    call_ticket stub = ticket_or_block(NULL);
    TRY(transfer_begin(kind, item->array, NULL, &request));
    TRY(transfer_place_outside(item->array, item->on_host, 0, 0, &request, &call.host));
    return finish_call(&stub, transfer_submit(item->array, NULL, &request, &call, &stub));
}

static cleave_status give_cuts(cleave_array *array, const tile_layout *cuts)
{
    cleave_array *successor = NULL;
    TRY(create_with_cuts(array, cuts, &successor));
    take_over(array, successor);
    return CLEAVE_OK;
}

/* All give up their memory before any gets more. */
static cleave_status rebuild(const recut_list *list, bool anew)
{
    for (size_t i = 0; i < list->count; i++)
        TRY(give_cuts(list->items[i].array, list->items[i].no_cuts));
    for (size_t i = 0; i < list->count; i++) {
        const recut *item = &list->items[i];
        TRY(give_cuts(item->array, anew ? item->new_cuts : item->old_cuts));
        TRY(move_values(TRANSFER_UPLOAD, item));
    }
    return CLEAVE_OK;
}

static cleave_status recut_through_host(engine *core, recut_list *list)
{
    cleave_status status = CLEAVE_OK;
    for (size_t i = 0; status == CLEAVE_OK && i < list->count; i++) {
        recut *item = &list->items[i];
        item->on_host = malloc(layout_bytes(&item->array->base.layout));
        status = item->on_host ? move_values(TRANSFER_DOWNLOAD, item) : FAIL_NO_HOST_MEMORY();
    }
    if (status == CLEAVE_OK) {
        status = rebuild(list, true);
        if (status != CLEAVE_OK)
            failure_note(&core->trouble, rebuild(list, false));
    }
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].on_host);
    return status;
}

static cleave_status recut_all(engine *core, recut_list *list)
{
    /* A function of cleave_each may be asking for its tile. */
    TRY(engine_drain(core));
    cleave_status status = recut_on_devices(list);
    return status == CLEAVE_ERROR_MEMORY && !core->ranks ? recut_through_host(core, list) : status;
}

static void note_tile_weights(cleave_context *context)
{
    const partition_shares *shares = planner_shares(context->core.plans);
    memcpy(context->balance->tile_weights, shares->weights, shares->count * sizeof(uint64_t));
    context->balance->tiles_lag = false;
}

static cleave_status retile(cleave_context *context, bool *changed)
{
    arena scratch = {0};
    recut_list list = {0};
    TRY(failure_status(&context->core.trouble));
    cleave_status status =
        context->balance->tiles_lag ? list_recuts(context, &scratch, &list) : CLEAVE_OK;
    if (status == CLEAVE_OK && list.count)
        status = recut_all(&context->core, &list);
    if (status == CLEAVE_OK)
        note_tile_weights(context);
    if (status == CLEAVE_OK && changed)
        *changed = list.count > 0;
    arena_release(&scratch);
    return status;
}

/* Cutting anew waits for all work, which a host function may be holding up until the program goes
 * on. */
static bool must_wait(cleave_context *context)
{
    for (size_t i = 0; i < context->core.array_count; i++) {
        const cleave_array *array = array_number(context, i);
        if (array->tiles_follow_shares &&
            (array->base.lent_for ||
             (!context->core.ranks && engine_may_await_host(&context->core))))
            return true;
    }
    return false;
}

/* Only some ranks may have asked for a tile. Once they agree that one has, they need not again. */
static bool tiles_are_kept(cleave_context *context)
{
    context_balance *balance = context->balance;
    if (!balance->all_keep_tiles) {
        balance->all_keep_tiles = balance->tiles_are_seen;
        team_unite(context->core.ranks, (collective){.action = "move the tiles"},
                   &balance->all_keep_tiles, sizeof balance->all_keep_tiles);
    }
    return balance->all_keep_tiles;
}

cleave_status balance_follow_with_tiles(cleave_context *context)
{
    context_balance *balance = context->balance;
    if (!balance->tiles_lag || tiles_are_kept(context) || must_wait(context))
        return CLEAVE_OK;
    if (retile(context, NULL) == CLEAVE_OK)
        return CLEAVE_OK;
    /* The old cuts still work, and another try would cost as much. */
    log_line(LOG_INFO, "tiles keep their cuts: %s", error_message());
    balance->tiles_are_seen = true;
    return failure_status(&context->core.trouble);
}

void balance_expect_tiles(cleave_context *context)
{
    context_balance *balance = context->balance;
    for (size_t i = 0; i < context->core.array_count; i++)
        if (array_number(context, i)->tiles_follow_shares)
            return;
    note_tile_weights(context);
    memcpy(balance->grid_weights, balance->tile_weights,
           context->core.partition_count * sizeof(uint64_t));
    balance->tiles_are_seen = balance->all_keep_tiles = false;
}

void balance_note_tiles_seen(const cleave_array *array)
{
    if (array->tiles_follow_shares)
        array->context->balance->tiles_are_seen = true;
}

cleave_status cleave_context_retile(cleave_context *context, bool *changed)
{
    REQUIRE(context);
    TRY(context_enter(context));
    return context_leave(context, retile(context, changed));
}
