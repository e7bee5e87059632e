/* Watches the shares settle. Try CLEAVE_DEVICES=slices:16+96 with the arguments 8192 0 400. */
#include "react_ptx.h"

#include <cleave/cleave.h>
#include <stdio.h>
#include <stdlib.h>

static void check(cleave_status status)
{
    if (status != CLEAVE_OK) {
        fprintf(stderr, "sample-balance: %s\n", cleave_error_message());
        exit(1);
    }
}

static int read_number(int argc, char **argv, int index, int least, int usual)
{
    char *end = NULL;
    long number = index < argc ? strtol(argv[index], &end, 10) : usual;
    if (argc > 5 || (end && (*end || end == argv[index])) || number < least || number > 40000) {
        fputs("Usage: sample-balance [SIDE [FIRST_TURNS [LAST_TURNS [STEPS]]]], each up to 40000\n",
              stderr);
        exit(2);
    }
    return (int)number;
}

static void print_shares(cleave_context *context)
{
    double shares[CLEAVE_MAX_PARTITIONS];
    size_t count = cleave_context_partition_count(context);
    cleave_stats stats;
    check(cleave_context_shares(context, shares, count));
    check(cleave_context_stats(context, &stats));
    printf("%llu timed, %llu changes, shares", (unsigned long long)stats.timed_launches,
           (unsigned long long)stats.rebalances);
    for (size_t p = 0; p < count; p++)
        printf(" %.3f", shares[p]);
    putchar('\n');
}

int main(int argc, char **argv)
{
    int side = read_number(argc, argv, 1, 3, 48);
    int first_turns = read_number(argc, argv, 2, 0, 0);
    int last_turns = read_number(argc, argv, 3, 0, 8);
    int steps = read_number(argc, argv, 4, 1, 50);
    cleave_context *context;
    cleave_module *module;
    cleave_kernel *react;
    check(cleave_context_create(NULL, &context));
    check(cleave_module_create(context, &(cleave_module_desc){.ptx = react_ptx}, &module));
    check(cleave_module_kernel(module, "react", &react));

    cleave_array *u[2];
    cleave_array_desc desc = {.shape = {(uint64_t)side, (uint64_t)side}, .element_size = 4};
    for (int i = 0; i < 2; i++) {
        check(cleave_array_create(context, &desc, &u[i]));
        check(cleave_array_fill(u[i], &(float){0.3F}));
    }
    printf("%s: ", cleave_context_description(context));
    print_shares(context);
    for (int step = 0; step < 3 * steps;) {
        cleave_ticket *marks[2];
        check(cleave_context_mark(context, &marks[0]));
        do {
            check(cleave_launch(
                react, &(cleave_launch_desc){
                           .grid = {((uint32_t)side + 31) / 32, ((uint32_t)side + 7) / 8},
                           .block = {32, 8},
                           CLEAVE_ARGS(CLEAVE_ARRAY(u[step % 2]), CLEAVE_ARRAY(u[1 - step % 2]),
                                       CLEAVE_VALUE(side), CLEAVE_VALUE(first_turns),
                                       CLEAVE_VALUE(last_turns))}));
        } while (++step % steps);
        double seconds = 0;
        check(cleave_context_mark(context, &marks[1]));
        check(cleave_ticket_seconds_between(marks[0], marks[1], &seconds));
        printf("up to step %d: %.4f ms a step, ", step, 1e3 * seconds / steps);
        print_shares(context);
    }
    cleave_result sum;
    check(cleave_array_reduce(
        u[3 * steps % 2],
        &(cleave_reduce_desc){.operation = CLEAVE_REDUCE_SUM, .type = CLEAVE_FLOAT32}, &sum));
    printf("the sum is %.17g\n", sum.value);
    cleave_context_destroy(context);
    return 0;
}
