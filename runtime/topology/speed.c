#include "topology/speed.h"

#include "base/numbers.h"

#include <math.h>

/* Single-precision results of a multiprocessor in a cycle. */
static double lanes_of(const device_info *gpu)
{
    return gpu->architecture <= 80 ? 64 : 128;
}

static double arithmetic_of(const device_info *gpu)
{
    return lanes_of(gpu) * gpu->multiprocessors * (double)max_i64(gpu->kilohertz, 1);
}

/* Nothing tells yet whether kernels will be bound by arithmetic or by memory. The geometric mean is
 * off by the same factor for both. */
double speed_guess(const device_info *device, int multiprocessors, bool by_bandwidth)
{
    const double arithmetic = arithmetic_of(device);
    const double whole =
        by_bandwidth ? sqrt(arithmetic * (double)device->memory_bytes_a_second) : arithmetic;
    return whole * multiprocessors / device->multiprocessors;
}
