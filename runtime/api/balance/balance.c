/* Setting and reading the shares. */
#include "api/balance/balance.h"

#include "balance/shares.h"
#include "base/log.h"
#include "base/numbers.h"
#include "base/settings.h"
#include "topology/speed.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Caps such as 0.7, 0.2 and 0.1 add up to a little under 1. */
static const double ROUNDING = 1e-9;

/* One of the caller's lists, or the variable in its place. */
typedef struct given_list {
    const char *name; /* NULL if there is neither */
    double values[CLEAVE_MAX_PARTITIONS];
} given_list;

static cleave_status check_count(const cleave_context *context, const char *name, size_t count)
{
    uint32_t partitions = context->core.partition_count;
    if (count == partitions)
        return CLEAVE_OK;
    return FAIL(CLEAVE_ERROR_ARGUMENT, "%s has %zu value%s, but the context has %u partition%s: %s",
                name, count, plural(count), partitions, plural(partitions),
                context->core.chosen.description);
}

static cleave_status read_list(const cleave_context *context, const double *values, size_t count,
                               const char *name, setting variable, given_list *list)
{
    /* The variables are for a program's main context, and it may check that against one device. */
    bool has_variable = setting_text(variable) && context->core.partition_count > 1;
    list->name = values ? name : has_variable ? setting_name(variable) : NULL;
    if (!list->name)
        return CLEAVE_OK;
    if (!values)
        TRY(setting_numbers(variable, list->values, CLEAVE_MAX_PARTITIONS, &count));
    TRY(check_count(context, list->name, count));
    if (values)
        memcpy(list->values, values, count * sizeof *values);
    for (size_t p = 0; p < count; p++)
        if (!isfinite(list->values[p]) || list->values[p] < 0)
            return FAIL(CLEAVE_ERROR_ARGUMENT,
                        "%s has %g for partition %zu, but must be finite and not negative",
                        list->name, list->values[p], p);
    return CLEAVE_OK;
}

/* Fills in the lists that were not given, and caps at 0 the partitions that have no share. */
static cleave_status complete_lists(const cleave_context *context, given_list *shares,
                                    given_list *caps)
{
    const engine *core = &context->core;
    if (!shares->name)
        memcpy(shares->values, context->balance->speeds, core->partition_count * sizeof(double));
    double largest = 0;
    for (uint32_t p = 0; p < core->partition_count; p++)
        largest = fmax(largest, shares->values[p]);
    if (largest == 0)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "%s has only zeros, but some partition must do the work",
                    shares->name);
    double sum = 0;
    for (uint32_t p = 0; p < core->partition_count; p++) {
        if (caps->name && caps->values[p] > 1)
            return FAIL(CLEAVE_ERROR_ARGUMENT,
                        "%s has %g for partition %u, but a cap is a fraction from 0 to 1",
                        caps->name, caps->values[p], p);
        bool has_share = shares->values[p] / largest > ROUNDING;
        caps->values[p] = !has_share ? 0 : caps->name ? caps->values[p] : 1;
        sum += caps->values[p];
    }
    if (sum < 1 - ROUNDING)
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "%s lets the partitions that have a share do only %g of the work, but must add "
                    "up to at least 1",
                    caps->name, sum);
    return CLEAVE_OK;
}

/* The times of partitions that compete for multiprocessors or cores say nothing of their shares. */
static bool can_be_timed(const engine *core)
{
    for (uint32_t p = 0; p < core->partition_count; p++)
        if (core->members.entries[p].sharers > 1)
            return false;
    return core->partition_count > 1 && device_is_gpu(core->own->device);
}

static bool is_fixed(cleave_balance asked, bool has_given_shares)
{
    if (asked)
        return asked == CLEAVE_BALANCE_FIXED;
    return setting_text(SETTING_BALANCE) ? setting_choice(SETTING_BALANCE) == 1 : has_given_shares;
}

static cleave_status read_lists(const cleave_context *context, const cleave_shares_desc *desc,
                                given_list *shares, given_list *caps)
{
    TRY(read_list(context, desc->shares, desc->count, "`shares`", SETTING_SHARES, shares));
    TRY(read_list(context, desc->caps, desc->count, "`caps`", SETTING_SHARE_CAPS, caps));
    return complete_lists(context, shares, caps);
}

static cleave_status set_shares(cleave_context *context, const cleave_shares_desc *desc)
{
    context_balance *balance = context->balance;
    size_t list_bytes = context->core.partition_count * sizeof(double);
    TRY(failure_status(&context->core.trouble));
    if ((unsigned)desc->balance > CLEAVE_BALANCE_FIXED)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "the balance %d is no cleave_balance",
                    (int)desc->balance);
    given_list shares = {0};
    given_list caps = {0};
    const cleave_status reading = read_lists(context, desc, &shares, &caps);
    const bool stays = is_fixed(desc->balance, shares.name != NULL);
    const uint64_t details =
        hash_bytes(hash_bytes(stays, shares.values, list_bytes), caps.values, list_bytes);
    TRY(team_agree(context->core.ranks, (collective){"set the shares", NULL, details}, reading));

    memcpy(balance->wanted, shares.values, list_bytes);
    memcpy(balance->given_caps, caps.values, list_bytes);
    balance->follows_times = can_be_timed(&context->core) && !stays;
    balance_drop_timings(balance);
    balancer_reset(&balance->control);
    balance->is_cramped = false;
    balance->allowed_for = context->array_bytes;
    TRY(balance_measure_room(context));
    return balance_apply(context);
}

static void log_shares(const cleave_context *context)
{
    char text[256] = "";
    size_t length = 0;
    for (uint32_t p = 0; p < context->core.partition_count && length < sizeof text; p++)
        length += (size_t)snprintf(text + length, sizeof text - length, " %.1f%%",
                                   100 * context->balance->shares[p]);
    log_line(LOG_INFO, "shares are now%s", text);
}

/* Until pages are released, a partition holds both its old part of each array and its new one. */
static bool is_tight(const cleave_context *context, const double *before)
{
    const context_balance *balance = context->balance;
    for (uint32_t p = 0; p < context->core.partition_count; p++)
        if ((before[p] + balance->shares[p]) * (double)balance->allowed_for > balance->rooms[p])
            return true;
    return false;
}

cleave_status balance_apply(cleave_context *context)
{
    context_balance *balance = context->balance;
    engine *core = &context->core;
    uint32_t count = core->partition_count;
    double shares[CLEAVE_MAX_PARTITIONS];
    double before[CLEAVE_MAX_PARTITIONS];
    uint64_t weights[CLEAVE_MAX_PARTITIONS];
    shares_fit(count, balance->wanted, balance->caps, shares);
    shares_to_weights(count, shares, weights);
    memcpy(before, balance->shares, count * sizeof *before);
    memcpy(balance->shares, shares, count * sizeof *shares);
    if (memcmp(weights, planner_shares(core->plans)->weights, count * sizeof *weights) == 0)
        return CLEAVE_OK;
    planner_set_weights(core->plans, weights);
    log_shares(context);
    balance_unsettle_arrays(context);
    balance->tiles_lag = true;
    if (is_tight(context, before))
        TRY(balance_send_arrays_home(context));
    return balance_follow_with_tiles(context);
}

static void guess_speeds(const engine *core, double *speeds)
{
    bool knows_bandwidths = true;
    for (uint32_t p = 0; p < core->partition_count; p++)
        knows_bandwidths &= core->partitions[p].device->memory_bytes_a_second > 0;
    for (uint32_t p = 0; p < core->partition_count; p++) {
        const roster_entry *entry = &core->members.entries[p];
        speeds[p] = speed_guess(&entry->device, entry->slice.multiprocessors, knows_bandwidths) /
                    entry->sharers;
    }
}

cleave_status balance_start(cleave_context *context)
{
    uint32_t count = context->core.partition_count;
    context_balance *balance = context->balance = calloc(1, sizeof *balance);
    if (!balance)
        return FAIL_NO_HOST_MEMORY();
    arena *memory = &balance->memory;
    balancer_create(&balance->control, memory, count);
    balance->speeds = ARENA_NEW(memory, double, count);
    balance->wanted = ARENA_NEW(memory, double, count);
    balance->given_caps = ARENA_NEW(memory, double, count);
    balance->caps = ARENA_NEW(memory, double, count);
    balance->shares = ARENA_NEW(memory, double, count);
    balance->rooms = ARENA_NEW(memory, double, count);
    balance->grid_weights = ARENA_NEW(memory, uint64_t, count);
    balance->tile_weights = ARENA_NEW(memory, uint64_t, count);
    if (memory->failed)
        return FAIL_NO_HOST_MEMORY();
    guess_speeds(&context->core, balance->speeds);
    for (uint32_t p = 0; p < count; p++)
        balance->multiprocessors += context->core.partitions[p].slice->multiprocessors;
    return set_shares(context, &(cleave_shares_desc){0});
}

void balance_stop(cleave_context *context)
{
    if (!context->balance)
        return;
    balance_drop_timings(context->balance);
    arena_release(&context->balance->memory);
    free(context->balance);
}

cleave_status cleave_context_set_shares_sized(cleave_context *context,
                                              const cleave_shares_desc *desc, size_t desc_size)
{
    REQUIRE(context);
    cleave_shares_desc wish;
    TRY_READ_DESC(cleave_shares_desc, &wish, desc, desc_size);
    TRY(context_enter(context));
    return context_leave(context, set_shares(context, &wish));
}

cleave_status cleave_context_shares(cleave_context *context, double *shares, size_t count)
{
    REQUIRE(context);
    REQUIRE(shares);
    TRY(check_count(context, "`shares`", count));
    TRY(context_enter(context));
    memcpy(shares, context->balance->shares, count * sizeof *shares);
    return context_leave(context, CLEAVE_OK);
}
