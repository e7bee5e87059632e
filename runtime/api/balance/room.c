/* Keeps each partition's share of the arrays within its memory. */
#include "api/balance/balance.h"

#include "balance/shares.h"
#include "base/numbers.h"

#include <math.h>
#include <string.h>

/* The rest is for halos, whole pages, and tables that every partition copies. */
static const double PART_OF_ROOM_TO_FILL = 0.85;
/* Caps stay as they are while the arrays' size stays between these multiples of what they are for.
 */
static const double MOST_GROWTH = 1.05;
static const double MOST_SHRINKAGE = 0.8;
/* So that the temporary arrays of a step don't move the others to and fro. */
static const uint64_t CALLS_BETWEEN_REVIEWS = 1024;
/* Free memory that differs by less than this part of the device's is taken as the same. */
static const uint64_t STEPS_OF_FREE_MEMORY = 128;

static cleave_status measure_room(partition *part, void *user)
{
    const cleave_context *context = user;
    uint64_t room = part->capacity_bytes;
    /* Partitions of one device draw on the same memory, whatever their shares. */
    const engine *core = &context->core;
    if (part->ops->free_bytes &&
        (core->chosen.device_count > 1 || (core->ranks && !part->shares_device &&
                                           core->members.entries[part->index].sharers == 1))) {
        uint64_t unused = 0;
        TRY(part->ops->free_bytes(part->port, &unused));
        uint64_t step = max_u64(part->device->memory_bytes / STEPS_OF_FREE_MEMORY, 1);
        room = min_u64(room, max_u64((unused + part->used_bytes) / step, 1) * step);
    }
    context->balance->rooms[part->index] = PART_OF_ROOM_TO_FILL * (double)room;
    return CLEAVE_OK;
}

cleave_status balance_measure_room(cleave_context *context)
{
    context_balance *balance = context->balance;
    uint32_t count = context->core.partition_count;
    TRY(team_agree(context->core.ranks, (collective){.action = "measure the free memory"},
                   engine_on_all(&context->core, measure_room, context)));
    engine_share_table(&context->core, "compare the free memory", balance->rooms,
                       sizeof *balance->rooms);
    memcpy(balance->caps, balance->given_caps, count * sizeof *balance->caps);
    shares_cap_by_room(count, balance->rooms,
                       balance->is_cramped ? INFINITY : (double)balance->allowed_for,
                       balance->caps);
    return CLEAVE_OK;
}

static cleave_status refit(cleave_context *context)
{
    context_balance *balance = context->balance;
    size_t bytes = context->core.partition_count * sizeof(double);
    double before[CLEAVE_MAX_PARTITIONS];
    memcpy(before, balance->shares, bytes);
    TRY(balance_measure_room(context));
    TRY(balance_apply(context));
    /* A search may not go back to shares that were found under other caps. */
    if (balance->control.phase == BALANCER_SEARCHING || memcmp(before, balance->shares, bytes) != 0)
        balancer_interrupt(&balance->control);
    return CLEAVE_OK;
}

/* No cap can matter while any one partition could hold everything several times. */
static bool is_trifling(const cleave_context *context, uint64_t bytes)
{
    const double times = 4;
    for (uint32_t p = 0; p < context->core.partition_count; p++)
        if (times * (double)bytes > context->balance->rooms[p])
            return false;
    return true;
}

static cleave_status allow_for(cleave_context *context, uint64_t bytes)
{
    context_balance *balance = context->balance;
    bool matters =
        context->core.partition_count > 1 &&
        (balance->is_cramped || !is_trifling(context, max_u64(bytes, balance->allowed_for)));
    balance->allowed_for = bytes;
    balance->is_cramped = balance->is_cramped && context->array_bytes > 0;
    if (!matters)
        return CLEAVE_OK;
    return refit(context);
}

cleave_status balance_expect_array(cleave_context *context, uint64_t bytes)
{
    context_balance *balance = context->balance;
    uint64_t total = context->array_bytes + bytes;
    balance->recent_bytes = max_u64(balance->recent_bytes, total);
    if (context->array_bytes && (double)total <= MOST_GROWTH * (double)balance->allowed_for)
        return CLEAVE_OK;
    return allow_for(context, total);
}

cleave_status balance_review_room(cleave_context *context)
{
    context_balance *balance = context->balance;
    if (balance->retreat_was_vain) {
        balance->retreat_was_vain = balance->is_cramped = false;
        return refit(context);
    }
    if (context->calls - balance->recent_from < CALLS_BETWEEN_REVIEWS)
        return CLEAVE_OK;
    uint64_t most = balance->recent_bytes;
    balance->recent_from = context->calls;
    balance->recent_bytes = context->array_bytes;
    if ((double)most >= MOST_SHRINKAGE * (double)balance->allowed_for)
        return CLEAVE_OK;
    /* What didn't fit may do so now. The caps are then to be worked out whatever the size. */
    balance->is_cramped = false;
    balance->allowed_for = most;
    return refit(context);
}

cleave_status balance_retreat(cleave_context *context)
{
    context->balance->retreat_was_vain = !context->balance->is_cramped;
    context->balance->is_cramped = true;
    TRY(refit(context));
    return balance_send_arrays_home(context);
}

void balance_keep_retreat(cleave_context *context)
{
    context->balance->retreat_was_vain = false;
}
