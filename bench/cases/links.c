/* The measurement that decides each link's route, at a larger size. */
#include "cases/rows.h"

enum {
    LINK_PAGES = 32,
    USUAL_ROUNDS = 3,
    DIRECT_SPEED = 0,
    DIRECT_LATENCY,
    STAGED_SPEED,
    STAGED_LATENCY,
    USED_SPEED,
    FIGURE_COUNT
};

static const table_form FORM = {
    "links",
    "Each round is the best of three checked copies. Latency is the device's time for 256 bytes. A "
    "staged copy goes out to the host and then in, with no overlap.",
    .columns = {[DIRECT_SPEED] = {"direct_gb_per_s", "direct, GB/s", 1, false},
                [DIRECT_LATENCY] = {"direct_latency_us", "latency, us", 1, false},
                [STAGED_SPEED] = {"staged_gb_per_s", "staged, GB/s", 1, false},
                [STAGED_LATENCY] = {"staged_latency_us", "latency, us", 1, false},
                [USED_SPEED] = {"used_gb_per_s", "the route in use, GB/s", 1, true}},
    .headline = USED_SPEED, .chart = CHART_BARS};

typedef struct crossing {
    cleave_context *context;
    size_t from, to;
    uint64_t bytes;
} crossing;

static bool fill_row(const bench *run, const void *subject, row *line)
{
    const crossing *link = subject;
    size_t rounds = (size_t)rounds_or(run, USUAL_ROUNDS);
    double figures[FIGURE_COUNT][MOST_ROUNDS];
    cleave_link_info info = {.why_staged = ""};
    for (size_t round = 0; round < rounds; round++) {
        if (!SUCCEEDS(cleave_link_measure(link->context, link->from, link->to, link->bytes, &info)))
            return false;
        figures[DIRECT_SPEED][round] = 1e-9 * info.direct.bytes_per_second;
        figures[DIRECT_LATENCY][round] = 1e6 * info.direct.latency_seconds;
        figures[STAGED_SPEED][round] = 1e-9 * info.staged.bytes_per_second;
        figures[STAGED_LATENCY][round] = 1e6 * info.staged.latency_seconds;
        figures[USED_SPEED][round] = figures[*info.why_staged ? STAGED_SPEED : DIRECT_SPEED][round];
    }
    for (int i = info.direct.bytes_per_second > 0 ? 0 : STAGED_SPEED; i < FIGURE_COUNT; i++)
        line->figures[i] = summary_of(figures[i], rounds);
    if (*info.why_staged)
        SET_TEXT(line->note, "staged, since %s", info.why_staged);
    return true;
}

static bool add_rows(const bench *run, cleave_context *context)
{
    cleave_partition_info first;
    if (!SUCCEEDS(cleave_context_partition(context, 0, &first)))
        return false;
    uint64_t bytes = LINK_PAGES * (first.page_bytes ? first.page_bytes : 2 << 20);
    if (!results_begin(run->out, &FORM, "Links, with copies of %.3g MiB", (double)bytes / 0x1p20))
        return false;
    if (run->devices.count == 1) {
        bench alone = skipping_if(run, true, "one partition has no links");
        return measure_row(&alone, (row){.name = "links"}, fill_row, NULL);
    }
    /* Within one device all pairs are alike. */
    size_t count = run->devices.kind == DEVICES_GPUS ? run->devices.count : 2;
    bool added = true;
    for (size_t pair = 0; added && pair < count * count; pair++) {
        crossing link = {context, pair / count, pair % count, bytes};
        row line = {0};
        SET_TEXT(line.name, "link-%zu-to-%zu", link.from, link.to);
        added = link.from == link.to || measure_row(run, line, fill_row, &link);
    }
    return added;
}

bool bench_links(const bench *run)
{
    cleave_context *context = NULL;
    bool added =
        fleet_open(&run->devices, (cleave_context_desc){0}, &context) && add_rows(run, context);
    cleave_context_destroy(context);
    return added;
}
