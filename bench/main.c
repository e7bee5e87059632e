/* cleave-bench: what splitting costs. */
#include "cases.h"
#include "common/flags.h"

#include <cleave/cleave.h>

#include <inttypes.h>

static const uint64_t MOST_STEPS = 1000000;

static const struct {
    const char *name;
    bool (*run)(const options *wish);
    int steps;
    const char *help;
} CASES[] = {
    {"heat", bench_heat, 200, "an unmodified 5-point kernel, beside its plain launch on GPU 0"},
    {"tiles", bench_tiles, 50, "a 27-point stencil on tiles, beside one partition"},
    {"reduce", bench_reduce, 20, "sums and dot products, beside one partition"},
    {"links", bench_links, 0, "the speed and latency of each link, direct and staged"},
    {"infer", bench_infer, 0, "the time to infer footprints, for a first launch and a repeat"},
    {"run", bench_run, 0, "ordinary programs under `cleave run`, beside themselves alone"},
};

enum {
    CASE_COUNT = sizeof CASES / sizeof *CASES
};

static bool flag_positive(const char *text, void *value)
{
    return (flag_count(text, value) && *(uint64_t *)value > 0) ||
           FAILURE("a whole number, 1 or more");
}

static bool flag_steps(const char *text, void *value)
{
    uint64_t steps = 0;
    if (!flag_positive(text, &steps) || steps > MOST_STEPS)
        return FAILURE("from 1 to %" PRIu64, MOST_STEPS);
    *(int *)value = (int)steps;
    return true;
}

static void print_help(const flag *table)
{
    puts("usage: cleave-bench [CASE] [FLAGS]\n\nTimes one of these cases, or all of them.\n");
    for (size_t i = 0; i < CASE_COUNT; i++) {
        printf("  %-16s %s", CASES[i].name, CASES[i].help);
        if (CASES[i].steps)
            printf(" (%d steps)", CASES[i].steps);
        putchar('\n');
    }
    putchar('\n');
    flags_print_help(table, stdout);
}

/* With no name, all of them. */
static bool run_cases(const char *name, const options *wish)
{
    bool found = false;
    for (size_t i = 0; i < CASE_COUNT; i++) {
        if (name && strcmp(name, CASES[i].name) != 0)
            continue;
        if (found)
            putchar('\n');
        found = true;
        options settled = *wish;
        settled.steps = wish->steps ? wish->steps : CASES[i].steps;
        if (!CASES[i].run(&settled))
            return false;
    }
    return found || FAILURE("there is no case '%s'; --help lists them", name);
}

int main(int argc, char **argv)
{
    options wish = {0};
    const flag table[] = {
        {"--size", "WxH", flag_size_2d, wish.plate, "16384", "heat: the plate"},
        {"--cube", "N", flag_positive, &wish.cube, "768", "tiles: the cube's side"},
        {"--numbers", "N", flag_positive, &wish.numbers, "268435456", "reduce: an array's length"},
        {"--program", "NAME", flag_text, &wish.program, NULL, "run: only this program"},
        {"--steps", "N", flag_steps, &wish.steps, NULL, "steps in a round"},
        {"--devices", "SEL", flag_text, &wish.devices, NULL,
         "the devices to split over, in place of partitions that share a GPU"},
        {0}};
    const char *name = argc > 1 && argv[1][0] != '-' ? argv[1] : NULL;
    if (flags_mention(argv + 1, "--help")) {
        print_help(table);
    } else if (flags_mention(argv + 1, "--version")) {
        printf("cleave-bench %s\n", cleave_version());
    } else if (!flags_parse(table, argv + (name ? 2 : 1)) || !run_cases(name, &wish)) {
        fprintf(stderr, "cleave-bench: %s\n", failure_message());
        return 1;
    }
    return 0;
}
