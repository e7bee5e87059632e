#include "api/entry.h"

#include "base/numbers.h"
#include "exec/link.h"
#include "exec/routes.h"

static cleave_link_speed speed_of(link_timing timing, uint64_t bytes)
{
    return (cleave_link_speed){(double)bytes / timing.seconds, timing.latency_seconds};
}

static cleave_status measure(engine *core, uint32_t from, uint32_t to, uint64_t bytes,
                             cleave_link_info *info)
{
    route way = ROUTE_UNKNOWN;
    link_figures figures;
    TRY(engine_drain(core));
    TRY(route_find(core, to, from, &way));
    TRY(link_measure(core, to, from, bytes, LINK_CAREFUL_ROUNDS,
                     way == ROUTE_DIRECT || way == ROUTE_SLOW, &figures));
    if (way == ROUTE_DIRECT && !figures.delivers)
        return FAIL(CLEAVE_ERROR_DEVICE,
                    "the link from partition %u to partition %u passed its probe, but then %s: set "
                    "CLEAVE_TRANSFERS=staged",
                    from, to, error_message());
    *info = (cleave_link_info){.why_staged = route_reason(way),
                               .staged = speed_of(figures.staged, bytes)};
    if (figures.delivers)
        info->direct = speed_of(figures.direct, bytes);
    return CLEAVE_OK;
}

cleave_status cleave_link_measure_sized(cleave_context *context, size_t from, size_t to,
                                        uint64_t bytes, cleave_link_info *info, size_t info_size)
{
    REQUIRE(context);
    REQUIRE(info);
    TRY(check_partition(context, from));
    TRY(check_partition(context, to));
    if (!engine_owns(&context->core, (uint32_t)from) || !engine_owns(&context->core, (uint32_t)to))
        return FAIL(CLEAVE_ERROR_UNSUPPORTED,
                    "a rank can measure only the links between its own partitions");
    if (from == to)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "partition %zu has no link to itself", from);
    if (bytes == 0 || bytes > GIB)
        return FAIL(bytes ? CLEAVE_ERROR_LIMIT : CLEAVE_ERROR_ARGUMENT,
                    "a link cannot be measured with %s: give from 1 byte to 1 GiB",
                    bytes_in_words(bytes).text);
    TRY(context_enter(context));
    cleave_link_info found;
    TRY(context_leave(context,
                      measure(&context->core, (uint32_t)from, (uint32_t)to, bytes, &found)));
    write_sized(info, info_size, &found, sizeof found);
    return CLEAVE_OK;
}
