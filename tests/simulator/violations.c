#include "simulator/world.h"

#include "base/numbers.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* One mistake in a loop would otherwise bury the first report. */
enum {
    KEPT_VIOLATIONS = 32
};

static cleave_sim_violation kept[KEPT_VIOLATIONS];
static size_t untaken;

void violation(cleave_sim_rule rule, const char *format, ...)
{
    if (untaken++ >= KEPT_VIOLATIONS)
        return;
    cleave_sim_violation *found = &kept[untaken - 1];
    found->rule = rule;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(found->text, sizeof found->text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "simulator: violation: %s\n", found->text);
}

size_t cleave_sim_take_violations(cleave_sim_violation *violations, size_t room)
{
    LOCKED();
    size_t count = untaken;
    for (size_t i = 0; i < min_u64(count, room); i++)
        violations[i] = kept[min_u64(i, KEPT_VIOLATIONS - 1)];
    untaken = 0;
    return count;
}

__attribute__((destructor)) static void fail_the_process(void)
{
    size_t count = cleave_sim_take_violations(NULL, 0);
    if (count == 0)
        return;
    fprintf(stderr, "simulator: CUDA's rules were broken %zu times, with seed %llu\n", count,
            (unsigned long long)world.seed);
    fflush(NULL);
    _exit(CLEAVE_SIM_EXIT_STATUS);
}
