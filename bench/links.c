#include "cases.h"

#include <cleave/cleave.h>

#include <stdio.h>

static const uint64_t LINK_PAGES = 32;

static bool print_link(cleave_context *context, size_t from, size_t to, uint64_t bytes)
{
    cleave_link_info link;
    if (!SUCCEEDS(cleave_link_measure(context, from, to, bytes, &link)))
        return false;
    printf("%4zu %4zu %12.1f %7.1f %12.1f %7.1f  %s\n", from, to,
           link.direct.bytes_per_second / 1e9, link.direct.latency_seconds * 1e6,
           link.staged.bytes_per_second / 1e9, link.staged.latency_seconds * 1e6, link.why_staged);
    fflush(stdout);
    return true;
}

bool bench_links(const options *wish)
{
    cleave_context *context = NULL;
    cleave_partition_info first;
    if (!SUCCEEDS(
            cleave_context_create(&(cleave_context_desc){.devices = wish->devices}, &context)))
        return false;
    bool measured = SUCCEEDS(cleave_context_partition(context, 0, &first));
    uint64_t bytes = LINK_PAGES * (measured && first.page_bytes ? first.page_bytes : 2 << 20);
    size_t count = cleave_context_partition_count(context);
    if (count == 1)
        printf("Links: %s has none\n", cleave_context_describe(context));
    else
        printf("Links on %s: the best of three checked copies of %.0f MiB\n%4s %4s %12s %7s %12s "
               "%7s  %s\n",
               cleave_context_describe(context), (double)bytes / 0x1p20, "from", "to",
               "direct GB/s", "us", "staged GB/s", "us", "why staged");
    for (size_t from = 0; from < count; from++)
        for (size_t to = 0; measured && to < count; to++)
            measured = from == to || print_link(context, from, to, bytes);
    cleave_context_destroy(context);
    return measured;
}
