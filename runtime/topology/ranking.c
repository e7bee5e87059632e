#include "topology/ranking.h"

#include "base/error.h"
#include "base/numbers.h"

#include <stdio.h>

enum {
    NEARLY_FULL_RATIO = 10, /* of memory to free memory */
    TOO_SLOW_RATIO = 4,
    TOO_SMALL_RATIO = 8
};

/* Lanes per multiprocessor are left out: they would put a gaming card far above a compute card
 * that has more bandwidth. */
static uint64_t speed_of(const device_info *gpu)
{
    return (uint64_t)gpu->multiprocessors * max_u64((uint64_t)gpu->kilohertz, 1);
}

static uint64_t free_bytes(const device_info *gpu)
{
    return gpu->memory_bytes - gpu->used_bytes;
}

static bool is_nearly_full(const device_info *gpu)
{
    return free_bytes(gpu) * NEARLY_FULL_RATIO < gpu->memory_bytes;
}

static bool is_too_slow(const device_info *gpu, const device_info *other)
{
    return speed_of(gpu) * TOO_SLOW_RATIO < speed_of(other);
}

static bool is_too_small(const device_info *gpu, const device_info *other)
{
    return gpu->memory_bytes * TOO_SMALL_RATIO < other->memory_bytes;
}

/* Whether `other` is a reason to leave `gpu` out. No rule may hold round a cycle of GPUs, so that
 * each leaves at least one. */
typedef bool (*rule)(const device_info *gpu, const device_info *other, char *reason);

static bool yields_for_room(const device_info *gpu, const device_info *other, char *reason)
{
    if (!is_nearly_full(gpu) || is_nearly_full(other) || free_bytes(other) <= free_bytes(gpu))
        return false;
    snprintf(reason, REASON_BYTES, "it is nearly full, with %s of %s free",
             bytes_in_words(free_bytes(gpu)).text, bytes_in_words(gpu->memory_bytes).text);
    return true;
}

static bool yields_for_display(const device_info *gpu, const device_info *other, char *reason)
{
    if (other->display >= gpu->display || is_too_slow(other, gpu) || is_too_small(other, gpu))
        return false;
    snprintf(reason, REASON_BYTES, "%s, and GPU %d can do the work",
             gpu->display == CLEAVE_DISPLAY_ACTIVE ? "it drives a display"
                                                   : "a display's watchdog limits its kernels",
             other->cuda_index);
    return true;
}

static bool yields_for_speed(const device_info *gpu, const device_info *other, char *reason)
{
    if (!is_too_slow(gpu, other))
        return false;
    snprintf(reason, REASON_BYTES, "it is too weak to help, with about %u%% of GPU %d's speed",
             (unsigned)divide_up(100 * speed_of(gpu), speed_of(other)), other->cuda_index);
    return true;
}

static bool yields_for_size(const device_info *gpu, const device_info *other, char *reason)
{
    if (!is_too_small(gpu, other))
        return false;
    snprintf(reason, REASON_BYTES, "it is too weak to help, with %s beside GPU %d's %s",
             bytes_in_words(gpu->memory_bytes).text, other->cuda_index,
             bytes_in_words(other->memory_bytes).text);
    return true;
}

static void apply(rule yields, const gpu_list *found, gpu_order *gpus, gpu_reasons reasons)
{
    gpu_order kept = {0};
    for (uint32_t i = 0; i < gpus->count; i++) {
        uint32_t index = gpus->items[i];
        bool out = false;
        for (uint32_t other = 0; !out && other < gpus->count; other++)
            out = yields(&found->gpus[index], &found->gpus[gpus->items[other]], reasons[index]);
        if (!out)
            kept.items[kept.count++] = index;
    }
    *gpus = kept;
}

/* In coarse steps, so that idle cards of one model keep CUDA's order, and their neighbours. */
static uint64_t quarters_used(const device_info *gpu)
{
    return 4 * gpu->used_bytes / max_u64(gpu->memory_bytes, 1);
}

static bool is_better(const device_info *gpu, const device_info *other)
{
    if (speed_of(gpu) != speed_of(other))
        return speed_of(gpu) > speed_of(other);
    if (quarters_used(gpu) != quarters_used(other))
        return quarters_used(gpu) < quarters_used(other);
    if (gpu->memory_bytes / GIB != other->memory_bytes / GIB)
        return gpu->memory_bytes > other->memory_bytes;
    return gpu->cuda_index < other->cuda_index;
}

static void sort_by_strength(const gpu_list *found, gpu_order *gpus)
{
    for (uint32_t i = 1; i < gpus->count; i++) {
        uint32_t moving = gpus->items[i];
        uint32_t at = i;
        for (; at > 0 && is_better(&found->gpus[moving], &found->gpus[gpus->items[at - 1]]); at--)
            gpus->items[at] = gpus->items[at - 1];
        gpus->items[at] = moving;
    }
}

static const char *why_kept(const device_info *gpu, bool is_alone)
{
    if (is_alone)
        return "it is the only usable GPU";
    if (is_nearly_full(gpu))
        return "it is nearly full, but no idle GPU has more room";
    if (gpu->display == CLEAVE_DISPLAY_ACTIVE)
        return "it drives a display, but no GPU without one can do the work";
    if (gpu->display == CLEAVE_DISPLAY_WATCHDOG)
        return "it has a watchdog, but no GPU without one can do the work";
    return "it is a compute GPU";
}

int order_position(const gpu_order *order, uint32_t index)
{
    for (uint32_t i = 0; i < order->count; i++)
        if (order->items[i] == index)
            return (int)i;
    return -1;
}

void ranking_keep_helpful(const gpu_list *found, gpu_order *gpus, gpu_reasons reasons)
{
    static const rule rules[] = {yields_for_room, yields_for_display, yields_for_speed,
                                 yields_for_size};
    bool is_alone = gpus->count == 1;
    sort_by_strength(found, gpus);
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        apply(rules[i], found, gpus, reasons);
    for (uint32_t i = 0; i < gpus->count; i++)
        snprintf(reasons[gpus->items[i]], REASON_BYTES, "%s",
                 why_kept(&found->gpus[gpus->items[i]], is_alone));
}

void ranking_sort(const gpu_list *found, gpu_order *gpus)
{
    gpu_reasons unused;
    gpu_order sorted = {0};
    while (sorted.count < gpus->count) {
        gpu_order rest = {0};
        for (uint32_t i = 0; i < gpus->count; i++)
            if (order_position(&sorted, gpus->items[i]) < 0)
                rest.items[rest.count++] = gpus->items[i];
        ranking_keep_helpful(found, &rest, unused);
        for (uint32_t i = 0; i < rest.count; i++)
            sorted.items[sorted.count++] = rest.items[i];
    }
    *gpus = sorted;
}
