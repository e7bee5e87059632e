/* The devices of a context as one: the least that any of them offers. */
#include "api/module.h"

#include "base/numbers.h"
#include "driver/cuda_table.h"
#include "exec/replay/replay.h"

#include <stdio.h>

static void lower(uint32_t *least, uint64_t value)
{
    *least = (uint32_t)min_u64(*least, value);
}

static void take_least(cleave_hardware_info *info, const partition *part)
{
    const device_info *device = part->device;
    info->shared_bytes_per_block =
        min_u64(info->shared_bytes_per_block, device->shared_bytes_per_block);
    info->shared_bytes_per_multiprocessor =
        min_u64(info->shared_bytes_per_multiprocessor, device->shared_bytes_per_multiprocessor);
    info->l2_bytes = min_u64(info->l2_bytes, device->l2_bytes);
    lower(&info->architecture, (uint64_t)device->architecture);
    lower(&info->multiprocessors, (uint64_t)part->slice->multiprocessors);
    lower(&info->threads_per_multiprocessor, device->threads_per_multiprocessor);
    lower(&info->blocks_per_multiprocessor, device->blocks_per_multiprocessor);
    lower(&info->registers_per_multiprocessor, device->registers_per_multiprocessor);
    info->has_watchdog |= device->display != CLEAVE_DISPLAY_NONE;
}

static cleave_status ask_gpu(partition *part, void *user)
{
    cleave_hardware_info *info = user;
    int gpu = part->device->cuda_index;
    int kilohertz = 0, bits = 0, driver = 0;
    const char *doing = "asking for the GPU's attributes";
    TRY(cuda_check(cuda()->cudaDeviceGetAttribute(&kilohertz, cudaDevAttrMemoryClockRate, gpu),
                   doing));
    TRY(cuda_check(cuda()->cudaDeviceGetAttribute(&bits, cudaDevAttrGlobalMemoryBusWidth, gpu),
                   doing));
    TRY(cuda_check(cuda()->cudaDriverGetVersion(&driver), doing));
    info->memory_kilohertz = (uint32_t)kilohertz;
    info->memory_bus_bits = (uint32_t)bits;
    info->driver_version = (uint32_t)driver;
    info->is_simulated = cuda()->is_simulated;
    return CLEAVE_OK;
}

cleave_status cleave_context_hardware_sized(cleave_context *context, cleave_hardware_info *info,
                                            size_t info_size)
{
    REQUIRE(context);
    REQUIRE(info);
    TRY(check_may_wait(context));
    engine *core = &context->core;
    const device_info *first = core->partitions[0].device;
    cleave_hardware_info found = {.memory_bytes = cleave_context_capacity(context),
                                  .shared_bytes_per_block = UINT64_MAX,
                                  .shared_bytes_per_multiprocessor = UINT64_MAX,
                                  .l2_bytes = UINT64_MAX,
                                  .architecture = UINT32_MAX,
                                  .multiprocessors = UINT32_MAX,
                                  .threads_per_multiprocessor = UINT32_MAX,
                                  .blocks_per_multiprocessor = UINT32_MAX,
                                  .registers_per_multiprocessor = UINT32_MAX,
                                  .kilohertz = (uint32_t)first->kilohertz,
                                  .pci_domain = first->pci.domain,
                                  .pci_bus = first->pci.bus,
                                  .pci_device = first->pci.device};
    snprintf(found.uuid, sizeof found.uuid, "%s", first->uuid);
    snprintf(found.name, sizeof found.name, "%s", first->name);
    for (uint32_t p = 0; p < core->partition_count; p++)
        take_least(&found, &core->partitions[p]);
    if (device_is_gpu(first))
        TRY(engine_on_any(core, ask_gpu, &found));
    write_sized(info, info_size, &found, sizeof found);
    return CLEAVE_OK;
}

static cleave_status ask_all_ranks(cleave_context *context, partition_errand errand, void *question,
                                   uint64_t *answers)
{
    engine *core = &context->core;
    TRY(context_enter(context));
    cleave_status status = team_agree(core->ranks, (collective){.action = "ask the devices"},
                                      engine_on_all(core, errand, question));
    engine_share_table(core, "ask the devices", answers, sizeof *answers);
    return context_leave(context, status);
}

static cleave_status least_of_partitions(cleave_context *context, partition_errand errand,
                                         void *question, uint64_t *answers, uint64_t *least)
{
    engine *core = &context->core;
    TRY(check_may_wait(context));
    TRY(failure_status(&core->trouble));
    TRY(core->ranks ? ask_all_ranks(context, errand, question, answers)
                    : engine_on_all(core, errand, question));
    *least = UINT64_MAX;
    for (uint32_t p = 0; p < core->partition_count; p++)
        *least = min_u64(*least, answers[p]);
    return CLEAVE_OK;
}

typedef struct occupancy_errand {
    const cleave_kernel *kernel;
    uint32_t threads, shared_bytes;
    uint64_t blocks[CLEAVE_MAX_PARTITIONS];
} occupancy_errand;

static cleave_status occupancy_on(partition *part, void *user)
{
    occupancy_errand *errand = user;
    uint64_t blocks = 0;
    TRY(part->ops->resident_blocks(part->port, errand->kernel->handles[part->index],
                                   errand->threads, errand->shared_bytes, &blocks));
    errand->blocks[part->index] = blocks / (uint64_t)part->slice->multiprocessors;
    return CLEAVE_OK;
}

cleave_status cleave_kernel_occupancy(cleave_kernel *kernel, uint32_t block_threads,
                                      uint64_t shared_bytes, uint32_t *blocks)
{
    REQUIRE(kernel);
    REQUIRE(blocks);
    if (block_threads == 0)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "a block must have at least one thread");
    uint64_t most = kernel->limits.shared_bytes;
    uint64_t least = 0;
    occupancy_errand errand = {kernel, block_threads, (uint32_t)shared_bytes, {0}};
    if (block_threads <= kernel->limits.block_threads &&
        shared_bytes <= most - min_u64(most, kernel->traits.static_shared_bytes))
        TRY(least_of_partitions(kernel->module->context, occupancy_on, &errand, errand.blocks,
                                &least));
    *blocks = (uint32_t)least;
    return CLEAVE_OK;
}

typedef struct limit_errand {
    cleave_limit limit;
    uint64_t wanted;
    uint64_t bytes[CLEAVE_MAX_PARTITIONS];
} limit_errand;

static cleave_status check_limit(cleave_limit limit)
{
    if ((unsigned)limit > CLEAVE_LIMIT_HEAP)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "the limit is %d, but must be a cleave_limit",
                    (int)limit);
    return CLEAVE_OK;
}

static cleave_status set_limit_on(partition *part, void *user)
{
    const limit_errand *errand = user;
    return part->ops->set_limit(part->port, errand->limit, errand->wanted);
}

static cleave_status get_limit_on(partition *part, void *user)
{
    limit_errand *errand = user;
    return part->ops->get_limit(part->port, errand->limit, &errand->bytes[part->index]);
}

cleave_status cleave_context_set_limit(cleave_context *context, cleave_limit limit, uint64_t bytes)
{
    REQUIRE(context);
    TRY(check_limit(limit));
    TRY(context_enter(context));
    engine *core = &context->core;
    cleave_status status = engine_drain(core);
    /* A graph may hold on to the stack that it was built with. */
    replay_forget(core);
    if (status == CLEAVE_OK)
        status =
            engine_on_all(core, set_limit_on, &(limit_errand){.limit = limit, .wanted = bytes});
    return context_leave(context, status);
}

cleave_status cleave_context_limit(cleave_context *context, cleave_limit limit, uint64_t *bytes)
{
    REQUIRE(context);
    REQUIRE(bytes);
    TRY(check_limit(limit));
    limit_errand errand = {.limit = limit};
    return least_of_partitions(context, get_limit_on, &errand, errand.bytes, bytes);
}
