/* cleave-bench: what splitting an unmodified kernel costs. */
#include "common/flags.h"
#include "heat.h"

#include <inttypes.h>

/* The kernel indexes with an int. */
static const uint64_t MOST_CELLS = INT32_MAX;
static const uint64_t MOST_STEPS = 1000000;

typedef struct options {
    uint64_t size[2];
    uint64_t steps;
    const char *devices;
} options;

static void fill_with_noise(field *plate)
{
    uint32_t seed = 1;
    for (uint64_t i = 0; i < field_count(plate); i++) {
        seed = seed * 1664525U + 1013904223U;
        plate->values[i] = (float)(seed >> 8) * 0x1p-24F;
    }
}

static bool print_row(const field *plate, heat_case setup)
{
    heat_result result;
    if (!heat_measure(plate, &setup, &result))
        return false;
    const int middle = HEAT_ROUNDS / 2;
    printf("%-7s %9.1f %9.1f %7.3f  %5.3f-%-7.3f %8.1f %8.1f  %s\n",
           setup.transfers == CLEAVE_ROUTE_STAGED ? "staged" : "direct",
           1e6 * result.plain_seconds[middle], 1e6 * result.seconds[middle], result.ratios[middle],
           result.ratios[0], result.ratios[HEAT_ROUNDS - 1], (double)result.share_bytes / 0x1p20,
           (double)result.largest_bytes / 0x1p20, result.devices);
    fflush(stdout);
    return true;
}

static bool print_table(const field *plate, const options *wish)
{
    printf("5-point kernel, %" PRIu64 "x%" PRIu64 ": medians of %d rounds of %" PRIu64
           " steps, checked against the plain launch\n",
           wish->size[0], wish->size[1], HEAT_ROUNDS, wish->steps);
    printf("%-7s %9s %9s %7s  %-13s %8s %8s  %s\n", "halos", "plain us", "cleave us", "ratio",
           "range", "even MiB", "most MiB", "devices");
    const char *usual[] = {"share:1", "share:2", "share:8", NULL};
    const char *given[] = {wish->devices, NULL};
    const char *last = NULL;
    for (const char **devices = wish->devices ? given : usual; *devices; last = *devices++)
        if (!print_row(plate, (heat_case){*devices, CLEAVE_ROUTE_AUTO, (int)wish->steps}))
            return false;
    return print_row(plate, (heat_case){last, CLEAVE_ROUTE_STAGED, (int)wish->steps});
}

static bool run(const options *wish)
{
    if (wish->size[0] > MOST_CELLS / wish->size[1])
        return FAILURE("--size may have at most %" PRIu64 " cells", MOST_CELLS);
    if (wish->steps == 0 || wish->steps > MOST_STEPS)
        return FAILURE("--steps must be from 1 to %" PRIu64, MOST_STEPS);
    field plate;
    if (!field_create(2, wish->size, &plate))
        return false;
    fill_with_noise(&plate);
    bool printed = print_table(&plate, wish);
    field_destroy(&plate);
    return printed;
}

int main(int argc, char **argv)
{
    (void)argc;
    options wish = {0};
    const flag table[] = {{"--size", "WxH", flag_size_2d, wish.size, "16384", "the plate"},
                          {"--steps", "N", flag_count, &wish.steps, "200", "steps in a round"},
                          {"--devices", "SEL", flag_text, &wish.devices, NULL,
                           "one selector to measure, in place of share:1, share:2 and share:8"},
                          {0}};
    if (flags_mention(argv + 1, "--help")) {
        puts("usage: cleave-bench [FLAGS]\n\n"
             "Times an unmodified kernel on cleave, beside its plain launch on GPU 0.\n");
        flags_print_help(table, stdout);
    } else if (flags_mention(argv + 1, "--version")) {
        printf("cleave-bench %s\n", cleave_version());
    } else if (!flags_parse(table, argv + 1) || !run(&wish)) {
        fprintf(stderr, "cleave-bench: %s\n", failure_message());
        return 1;
    }
    return 0;
}
