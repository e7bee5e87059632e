#include "api/balance/balance.h"

#include "api/ranks.h"
#include "base/numbers.h"
#include "base/settings.h"
#include "exec/replay/replay.h"
#include "exec/spares.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

cleave_status check_partition(const cleave_context *context, size_t index)
{
    if (index >= context->core.partition_count)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "there is no partition %zu: the context has %u", index,
                    context->core.partition_count);
    return CLEAVE_OK;
}

static cleave_status read_when(cleave_when wish, const char *field, setting variable,
                               cleave_when *when)
{
    if ((unsigned)wish > CLEAVE_WHEN_NEVER)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "the context's `%s` is %d, but must be a cleave_when",
                    field, (int)wish);
    *when = wish ? wish : (cleave_when)(CLEAVE_WHEN_AUTO + setting_choice(variable));
    return CLEAVE_OK;
}

static const char *trace_of(const cleave_context_desc *desc)
{
    const char *trace = desc->trace ? desc->trace : setting_text(SETTING_TRACE);
    return trace && trace[0] ? trace : NULL;
}

static cleave_status read_wishes(cleave_context *context, const cleave_context_desc *desc,
                                 engine_options *options, selection *chosen)
{
    if ((unsigned)desc->transfers > CLEAVE_ROUTE_STAGED)
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "the context's `transfers` is %d, but must be a cleave_route",
                    (int)desc->transfers);
    TRY(settings_check());
    if (desc->cache_dir) {
        context->cache_dir = strdup(desc->cache_dir);
        if (!context->cache_dir)
            return FAIL_NO_HOST_MEMORY();
    }
    if ((unsigned)desc->split > CLEAVE_SPLIT_AUTO)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "the split %d is no cleave_split", (int)desc->split);
    /* That goes by times, on which ranks would not agree. */
    context->splits_only_if_it_pays =
        !context->core.ranks &&
        (desc->split ? desc->split == CLEAVE_SPLIT_AUTO : setting_choice(SETTING_SPLIT) == 1);
    bool staged_by_default = setting_choice(SETTING_TRANSFERS) == 1;
    *options =
        (engine_options){.memory_limit = desc->memory_limit ? desc->memory_limit
                                                            : setting_bytes(SETTING_MEMORY_LIMIT),
                         .always_stage = desc->transfers == CLEAVE_ROUTE_DEFAULT
                                             ? staged_by_default
                                             : desc->transfers == CLEAVE_ROUTE_STAGED};
    TRY(read_when(desc->overlap, "overlap", SETTING_OVERLAP, &options->overlap));
    TRY(read_when(desc->replay, "replay", SETTING_REPLAY, &options->replay));
    options->is_tracing = trace_of(desc) != NULL;
    const char *devices = desc->devices ? desc->devices : setting_text(SETTING_DEVICES);
    return selection_make(&(selection_request){.selector = devices,
                                               .least_architecture = desc->least_architecture,
                                               .list_gpus = gpus_list},
                          chosen);
}

/* Each rank after the first puts its number before the file's ending. */
static cleave_status start_trace(engine *core, const char *path)
{
    const char *shared = setting_text(SETTING_TRACE_SHARED);
    if (!path || !core->ranks || core->ranks->rank == 0)
        return observer_start(core, path, path && shared && strcmp(path, shared) == 0);
    const char *ending = strrchr(path, '.');
    ending = ending && !strchr(ending, '/') ? ending : strchr(path, '\0');
    char *own = NULL;
    if (asprintf(&own, "%.*s.%u%s", (int)(ending - path), path, core->ranks->rank, ending) < 0)
        return FAIL_NO_HOST_MEMORY();
    cleave_status status = observer_start(core, own, false);
    free(own);
    return status;
}

static cleave_status start(cleave_context *context, const cleave_context_desc *desc)
{
    engine *core = &context->core;
    engine_options options = {0};
    selection chosen = {0};
    TRY(ranks_join(context, desc->ranks));
    cleave_status status = team_agree(core->ranks, (collective){.action = "create context"},
                                      read_wishes(context, desc, &options, &chosen));
    if (status != CLEAVE_OK) {
        selection_release(&chosen);
        return status;
    }
    if (cleave_context_rank(context) == 0 || !chosen.fell_back)
        selection_announce(&chosen);
    TRY(engine_start(core, &chosen, options));
    TRY(team_agree(core->ranks, (collective){.action = "start the trace"},
                   start_trace(core, trace_of(desc))));
    TRY(balance_start(context));
    ranks_watch_exit(context);
    return CLEAVE_OK;
}

cleave_status cleave_context_create_sized(const cleave_context_desc *desc, size_t desc_size,
                                          cleave_context **context)
{
    REQUIRE(context);
    cleave_context_desc wish;
    TRY_READ_DESC(cleave_context_desc, &wish, desc, desc_size);
    cleave_context *created = calloc(1, sizeof *created);
    if (!created)
        return FAIL_NO_HOST_MEMORY();
    created->generation = process_generation();
    TAILQ_INIT(&created->awake);
    pthread_mutex_init(&created->lock, NULL);
    pthread_mutex_init(&created->ticket_lock, NULL);
    pthread_mutex_init(&created->extension_lock, NULL);
    cleave_status status = start(created, &wish);
    if (status == CLEAVE_OK)
        *context = created;
    else
        cleave_context_destroy(created);
    return status;
}

void cleave_context_destroy(cleave_context *context)
{
    if (!context || !context_enter_or_warn(context, "cleave_context_destroy"))
        return;
    engine *core = &context->core;
    ranks_forget_exit(context);
    engine_wait(core);
    if (core->ranks)
        team_part(core->ranks);
    for (cleave_ticket *left = LIST_FIRST(&context->tickets), *next; left; left = next) {
        next = LIST_NEXT(left, link);
        cleave_ticket_destroy(left);
    }
    while (!LIST_EMPTY(&context->states))
        state_free(LIST_FIRST(&context->states));
    while (!LIST_EMPTY(&context->modules))
        module_free(LIST_FIRST(&context->modules));
    /* An array frees its helpers, wherever they are in the list. */
    for (size_t end = core->array_count; end > 0; end = min_u64(end - 1, core->array_count))
        if (!((cleave_array *)core->arrays[end - 1])->is_helper)
            array_free((cleave_array *)core->arrays[end - 1]);
    while (!LIST_EMPTY(&context->host_buffers))
        host_buffer_free(context, LIST_FIRST(&context->host_buffers));
    balance_stop(context);
    spares_free(core);
    observer_stop(core);
    engine_stop(core);
    team_close(core->ranks);
    context_leave(context, CLEAVE_OK);
    pthread_mutex_destroy(&context->lock);
    pthread_mutex_destroy(&context->ticket_lock);
    extensions_release(context);
    pthread_mutex_destroy(&context->extension_lock);
    free(context->cache_dir);
    free(context);
}

size_t cleave_context_partition_count(const cleave_context *context)
{
    return context ? context->core.partition_count : 0;
}

const char *cleave_context_description(const cleave_context *context)
{
    return context ? context->core.chosen.description : "no devices";
}

cleave_status cleave_context_partition_sized(cleave_context *context, size_t index,
                                             cleave_partition_info *info, size_t info_size)
{
    REQUIRE(context);
    REQUIRE(info);
    TRY(check_partition(context, index));
    TRY(context_enter(context));
    const partition *part = &context->core.partitions[index];
    cleave_partition_info found = {
        .device_name = part->device->name,
        .cuda_device = part->device->cuda_index,
        .cpu = part->issuer.pinned ? hwloc_bitmap_first(part->place.core) : -1,
        .numa_node = part->place.node ? (int32_t)part->place.node->os_index : -1,
        .page_bytes = (uint32_t)part->traits.page_bytes,
        .capacity_bytes = part->capacity_bytes,
        .used_bytes = part->used_bytes,
        .peak_bytes = part->peak_bytes,
        .architecture = (uint32_t)part->device->architecture,
        .rank = context->core.members.entries[index].rank};
    write_sized(info, info_size, &found, sizeof found);
    return context_leave(context, CLEAVE_OK);
}

cleave_status cleave_context_stats_sized(cleave_context *context, cleave_stats *stats,
                                         size_t stats_size)
{
    REQUIRE(context);
    REQUIRE(stats);
    TRY(context_enter(context));
    context->core.stats.plans_built = planner_plans_built(context->core.plans);
    context->core.stats.graphs_built = replay_graphs_built(&context->core);
    write_sized(stats, stats_size, &context->core.stats, sizeof context->core.stats);
    return context_leave(context, CLEAVE_OK);
}
