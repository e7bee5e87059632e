/* The links between partitions. */
#ifndef CLEAVE_LINKS_H
#define CLEAVE_LINKS_H

#include <cleave/context.h>

typedef struct cleave_link_speed {
    double bytes_per_second;
    double latency_seconds; /* the device's time for a copy of 256 bytes */
} cleave_link_speed;

typedef struct cleave_link_info {
    /* Empty if transfers go directly. A constant such as "the GPUs have no peer access". */
    const char *why_staged;
    cleave_link_speed direct; /* zeros unless the link can be used, and works */
    cleave_link_speed staged; /* one copy out to the host and one in, with no overlap */
} cleave_link_info;

CLEAVE_API cleave_status cleave_link_measure_sized(cleave_context *context, size_t from, size_t to,
                                                   uint64_t bytes, cleave_link_info *info,
                                                   size_t info_size);

/* Waits for the work in flight, then moves and checks fresh bytes, up to 1 GiB of them, from one
 * partition to another. It opens and probes their link, if no transfer has yet. */
static inline cleave_status cleave_link_measure(cleave_context *context, size_t from, size_t to,
                                                uint64_t bytes, cleave_link_info *info)
{
    return cleave_link_measure_sized(context, from, to, bytes, info, sizeof *info);
}

#endif
