/* Sums and dot products, beside one partition. */
#include "cases/beside_one.h"

#include <inttypes.h>
#include <stdlib.h>

static const table_form FORM = {
    "reduce",
    "Blocking calls, in turns with one partition, after a check that both give the same bits.",
    BESIDE_ONE_COLUMNS};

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

static bool upload_to(reducer *side, uint64_t index, const cleave_array_desc *desc,
                      const void *numbers)
{
    return company_succeeds(
        !side->context ||
        (SUCCEEDS(cleave_array_create(side->context, desc, &side->arrays[index])) &&
         SUCCEEDS(cleave_array_upload(side->arrays[index], numbers))));
}

static bool upload_numbers(reducer sides[2], uint64_t count, cleave_number type,
                           uint64_t array_count)
{
    void *numbers = calloc(count, size_of(type));
    bool uploaded =
        company_succeeds(numbers || FAILURE("there is no memory for %" PRIu64 " numbers", count));
    cleave_array_desc desc = {.shape = {count}, .element_size = size_of(type)};
    for (uint64_t i = 0; uploaded && i < array_count; i++) {
        fill_with_numbers(numbers, count, type, i);
        uploaded =
            upload_to(&sides[0], i, &desc, numbers) && upload_to(&sides[1], i, &desc, numbers);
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

static bool results_agree(reducer sides[2], cleave_reduce_desc desc)
{
    for (reducer *side = sides; side < sides + 2; side++) {
        side->desc = desc;
        side->desc.other = side->arrays[1];
        if (!company_succeeds(!side->context || run_steps(side, 1)))
            return false;
    }
    return company_succeeds(!sides[0].context || sides[0].result.value == sides[1].result.value ||
                            FAILURE("it is %a on one partition, but %a when split",
                                    sides[0].result.value, sides[1].result.value));
}

static uint64_t number_count(const bench *run)
{
    return size_or(run, run->wish->numbers, 1 << 28, 1 << 16);
}

static bool fill_row(const bench *run, const void *subject, row *line)
{
    const cleave_reduce_desc *desc = subject;
    uint64_t count = number_count(run);
    uint64_t arrays = desc->operation == CLEAVE_REDUCE_DOT ? 2 : 1;
    reducer sides[2] = {0};
    bool measured =
        beside_one_open(run, CLEAVE_ROUTE_AUTO, &sides[0].context, &sides[1].context) &&
        upload_numbers(sides, count, desc->type, arrays) && results_agree(sides, *desc) &&
        beside_one_time(run, (contestant){run_steps, &sides[0]}, (contestant){run_steps, &sides[1]},
                        (double)(count * size_of(desc->type) * arrays), line);
    cleave_context_destroy(sides[0].context);
    cleave_context_destroy(sides[1].context);
    return measured;
}

bool bench_reduce(const bench *run)
{
    bool added = results_begin(run->out, &FORM, "Exact reductions of %" PRIu64 " numbers",
                               number_count(run));
    for (int i = 0; added && i < 4; i++) {
        cleave_reduce_desc desc = {.operation = i % 2 ? CLEAVE_REDUCE_DOT : CLEAVE_REDUCE_SUM,
                                   .type = i / 2 ? CLEAVE_FLOAT64 : CLEAVE_FLOAT32};
        row line = {0};
        SET_TEXT(line.name, "%s-float%zu", i % 2 ? "dot" : "sum", 8 * size_of(desc.type));
        added = measure_row(run, line, fill_row, &desc);
    }
    return added;
}
