#include "topology/slices.h"

#include "base/error.h"
#include "base/numbers.h"

enum {
    MOST_GROUPS = 256
};

typedef struct gpu_groups {
    CUdevResource items[MOST_GROUPS];
    unsigned count;
} gpu_groups;

/* The same request always gives the same groups, so each slice can make it again by itself. */
static cleave_status split(const device_info *gpu, unsigned least_size, gpu_groups *groups)
{
    CUdevResource whole = {0};
    TRY(cuda_check_driver(
        cuda()->cuDeviceGetDevResource(gpu->cuda_index, &whole, CU_DEV_RESOURCE_TYPE_SM),
        "asking for the GPU's multiprocessors"));
    groups->count = MOST_GROUPS;
    CUresult result = least_size > whole.sm.smCount
                          ? CUDA_ERROR_INVALID_RESOURCE_CONFIGURATION
                          : cuda()->cuDevSmResourceSplitByCount(groups->items, &groups->count,
                                                                &whole, NULL, 0, least_size);
    if (result != CUDA_ERROR_INVALID_RESOURCE_CONFIGURATION)
        return cuda_check_driver(result, "cutting the GPU into slices");
    groups->count = 0;
    return CLEAVE_OK;
}

/* Whether the slices can be made of these groups. */
static bool deal(const gpu_groups *groups, unsigned least_size, const uint32_t *sizes,
                 uint32_t count, device_info *slices)
{
    if (!groups->count)
        return false;
    unsigned size = groups->items[0].sm.smCount;
    unsigned next = 0;
    for (uint32_t i = 0; i < count; i++) {
        unsigned taken = sizes[i] ? sizes[i] / size : 1;
        if (sizes[i] % size || next + taken > groups->count)
            return false;
        slices[i].groups = (slice_groups){least_size, next, taken};
        slices[i].multiprocessors = (int)(taken * size);
        next += taken;
    }
    return true;
}

cleave_status slices_cut(const device_info *gpu, const uint32_t *sizes, uint32_t count,
                         device_info *slices)
{
    if (cuda()->missing_green_context_call)
        return FAIL(CLEAVE_ERROR_UNSUPPORTED,
                    "slices need %s, which this driver lacks: update it, or use share:N",
                    cuda()->missing_green_context_call);
    uint64_t common = 0;
    for (uint32_t i = 0; i < count; i++) {
        slices[i] = *gpu;
        common = greatest_common_divisor(common, sizes[i]);
    }
    /* The driver rounds sizes up and leaves some multiprocessors out, by rules of its own. */
    gpu_groups groups = {0};
    unsigned largest =
        common ? (unsigned)common : (unsigned)(gpu->multiprocessors / max_i64(count, 1));
    for (unsigned size = largest; size > 0; size--) {
        if (common % size)
            continue;
        TRY(split(gpu, size, &groups));
        if (deal(&groups, size, sizes, count, slices))
            return CLEAVE_OK;
    }
    TRY(split(gpu, 1, &groups));
    return FAIL(CLEAVE_ERROR_UNSUPPORTED,
                "%s cannot be cut into those slices: at the finest, its %d multiprocessors make %u "
                "groups of %u, and a slice is made of whole groups",
                gpu->name, gpu->multiprocessors, groups.count,
                groups.count ? groups.items[0].sm.smCount : 0);
}

cleave_status slice_open(const device_info *slice, CUgreenCtx *context)
{
    gpu_groups groups = {0};
    TRY(split(slice, slice->groups.least_size, &groups));
    if (slice->groups.first + slice->groups.count > groups.count)
        return FAIL(CLEAVE_ERROR_DEVICE, "the driver no longer offers the slice's multiprocessors");
    CUdevResourceDesc description = NULL;
    TRY(cuda_check_driver(cuda()->cuDevResourceGenerateDesc(&description,
                                                            groups.items + slice->groups.first,
                                                            slice->groups.count),
                          "describing a slice"));
    return cuda_check_driver(cuda()->cuGreenCtxCreate(context, description, slice->cuda_index,
                                                      CU_GREEN_CTX_DEFAULT_STREAM),
                             "creating a slice");
}
