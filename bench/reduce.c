#include "cases.h"

#include "contest.h"
#include "inputs.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct reducer {
    cleave_context *context;
    cleave_array *arrays[2];
    cleave_reduce_desc desc;
    cleave_result result;
} reducer;

static size_t size_of(cleave_number type)
{
    return type == CLEAVE_FLOAT32 ? sizeof(float) : sizeof(double);
}

/* Both signs, full mantissas and sixteen binades, since an exact sum has less to do without them.
 */
static void fill_with_numbers(void *numbers, uint64_t count, cleave_number type, uint64_t seed)
{
    for (uint64_t i = 0; i < count; i++) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        double value = ((double)(seed >> 11) * 0x1p-52 - 1) * (1 << (seed >> 24 & 15));
        if (type == CLEAVE_FLOAT32)
            ((float *)numbers)[i] = (float)value;
        else
            ((double *)numbers)[i] = value;
    }
}

static bool upload_numbers(reducer sides[2], uint64_t count, cleave_number type)
{
    void *numbers = calloc(count, size_of(type));
    bool uploaded = numbers || FAILURE("there is no memory for %" PRIu64 " numbers", count);
    cleave_array_desc desc = {.shape = {count}, .element_size = size_of(type)};
    for (uint64_t i = 0; uploaded && i < 2; i++) {
        fill_with_numbers(numbers, count, type, i);
        for (reducer *side = sides; uploaded && side < sides + 2; side++)
            uploaded = SUCCEEDS(cleave_array_create(side->context, &desc, &side->arrays[i])) &&
                       SUCCEEDS(cleave_array_upload(side->arrays[i], numbers));
    }
    free(numbers);
    return uploaded;
}

/* Each call blocks, as in a solver that needs the value to go on. */
static bool run_steps(void *work, int steps)
{
    reducer *side = work;
    for (int step = 0; step < steps; step++)
        if (!SUCCEEDS(cleave_array_reduce(side->arrays[0], &side->desc, &side->result)))
            return false;
    return true;
}

static bool print_row(reducer sides[2], cleave_reduction operation, cleave_number type,
                      const options *wish)
{
    bool dot = operation == CLEAVE_DOT;
    char name[32];
    snprintf(name, sizeof name, "%s, float%zu", dot ? "dot" : "sum", 8 * size_of(type));
    for (reducer *side = sides; side < sides + 2; side++) {
        side->desc = (cleave_reduce_desc){
            .operation = operation, .type = type, .other = dot ? side->arrays[1] : NULL};
        if (!run_steps(side, 1))
            return false;
    }
    if (sides[0].result.value != sides[1].result.value)
        return FAILURE("%s is %a on one partition, but %a when split", name, sides[0].result.value,
                       sides[1].result.value);
    contest_times times;
    if (!contest_time((contestant){run_steps, &sides[0]}, (contestant){run_steps, &sides[1]},
                      wish->steps, &times))
        return false;
    contest_print_rates(name, &times, (double)(wish->numbers * size_of(type) * (dot ? 2 : 1)),
                        cleave_context_describe(sides[1].context));
    return true;
}

static bool print_rows(cleave_number type, const options *wish)
{
    reducer sides[2] = {0};
    bool printed =
        contexts_create(wish->devices, CLEAVE_ROUTE_AUTO, &sides[0].context, &sides[1].context) &&
        upload_numbers(sides, wish->numbers, type) && print_row(sides, CLEAVE_SUM, type, wish) &&
        print_row(sides, CLEAVE_DOT, type, wish);
    cleave_context_destroy(sides[0].context);
    cleave_context_destroy(sides[1].context);
    return printed;
}

bool bench_reduce(const options *wish)
{
    char title[128];
    snprintf(title, sizeof title, "Exact reductions of %" PRIu64 " numbers, beside one partition",
             wish->numbers);
    contest_print_headings(title, wish->steps,
                           (const char *[]){"one us", "split us", "one GB/s", "split GB/s"});
    return print_rows(CLEAVE_FLOAT32, wish) && print_rows(CLEAVE_FLOAT64, wish);
}
