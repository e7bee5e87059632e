/* The sizes of each GPU's stacks, printf buffer and heap. */
#include "simulator/world.h"

#include "base/numbers.h"

static const size_t DEFAULTS[] = {[cudaLimitStackSize] = KIB,
                                  [cudaLimitPrintfFifoSize] = MIB,
                                  [cudaLimitMallocHeapSize] = 8 * MIB};

cudaError_t sim_cudaDeviceSetLimit(enum cudaLimit limit, size_t bytes)
{
    ENTER(CALL_IN_CONTEXT, EARLIER_FAULT);
    REQUIRE((size_t)limit < COUNT_OF(DEFAULTS), cudaErrorUnsupportedLimit);
    REQUIRE(limit != cudaLimitStackSize || bytes <= 512 * KIB, cudaErrorInvalidValue);
    world.run.gpus[current_gpu()].limits[limit] = bytes;
    return cudaSuccess;
}

cudaError_t sim_cudaDeviceGetLimit(size_t *bytes, enum cudaLimit limit)
{
    ENTER(CALL_IN_CONTEXT, EARLIER_FAULT);
    REQUIRE((size_t)limit < COUNT_OF(DEFAULTS), cudaErrorUnsupportedLimit);
    size_t set = world.run.gpus[current_gpu()].limits[limit];
    *bytes = set ? set : DEFAULTS[limit];
    return cudaSuccess;
}
