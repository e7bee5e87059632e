#include "suite.h"

#include "base/error.h"
#include "interpreter/program.h"
#include "interpreter/sandbox.h"
#include "support/require.h"

#include "behaviour_debug.h"
#include "behaviour_hopper.h"
#include "behaviour_turing.h"
#include "maths_hopper.h"

#include <math.h>
#include <stdlib.h>

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

suite_launch suite_plain_launch(const suite *s, const char *kernel)
{
    return (suite_launch){kernel,
                          {SAMPLES / CASE_BLOCK_THREADS, 1, 1},
                          {CASE_BLOCK_THREADS, 1, 1},
                          .first_row = s->row_count};
}

/* The maths kernels are named TYPE_ULPS_FUNCTION. */
static void take_tolerance(const char *kernel, suite_case *c)
{
    char type[8];
    snprintf(type, sizeof type, "%.*s", (int)strcspn(kernel, "_"), kernel);
    c->type = ptx_type_named(type);
    /* Each side is within the documented error of the true value. */
    c->ulps = 2 * strtoull(kernel + strlen(type) + 1, NULL, 10);
    c->from_maths_library = true;
}

static void add_compiled(suite *s, const char *label, const char *ptx)
{
    ptx_module *parsed;
    require(ptx_parse(ptx, strlen(ptx), label, &parsed));
    suite_module module = {.ptx = ptx};
    for (uint32_t i = 0; i < parsed->function_count; i++) {
        if (!parsed->functions[i].is_entry)
            continue;
        char name[128];
        int length = snprintf(name, sizeof name, "%s: %s", label, parsed->functions[i].name);
        suite_case added = {arena_text(&s->memory, name, (size_t)length), s->row_count,
                            .row_count = 1};
        assert_non_null(added.name);
        suite_launch launch = suite_plain_launch(s, added.name + strlen(label) + 2);
        if (starts_with(launch.kernel, "ragged_"))
            launch = (suite_launch){launch.kernel, {3, 2, 2}, {7, 5, 3}, .first_row = s->row_count};
        launch.prints = starts_with(launch.kernel, "print_");
        launch.row_count = 1;
        if (ptx == maths_hopper)
            take_tolerance(launch.kernel, &added);
        ARENA_PUSH(&s->memory, &module.launches, launch);
        ARENA_PUSH(&s->memory, &s->cases, added);
        s->row_count++;
    }
    ARENA_PUSH(&s->memory, &s->modules, module);
    ptx_module_destroy(parsed);
}

void suite_create(suite *s)
{
    *s = (suite){0};
    s->samples = ARENA_NEW(&s->memory, sample_row, SAMPLE_ROWS);
    assert_non_null(s->samples);
    samples_fill(s->samples);
    suite_add_forms(s);
    add_compiled(s, "sm_75", behaviour_turing);
    add_compiled(s, "sm_90 -lineinfo", behaviour_hopper);
    add_compiled(s, "sm_80 -G", behaviour_debug);
    add_compiled(s, "maths", maths_hopper);
    assert_false(s->memory.failed);
}

void suite_destroy(suite *s)
{
    arena_release(&s->memory);
}

void suite_take_output(FILE *output, sample_row text)
{
    assert_int_equal(fseek(output, 0, SEEK_SET), 0);
    assert_in_range(fread(text, 1, sizeof(sample_row), output), 1, sizeof(sample_row) - 1);
    fclose(output);
}

static void interpret_launch(sandbox *box, const suite_launch *launch, sample_row *rows)
{
    sample_row *parameters[] = {box->buffer, (sample_row *)box->buffer + SAMPLE_ROWS};
    size_t bytes = launch->row_count * sizeof(sample_row);
    memset(parameters[1], 0, bytes);
    interpreter_launch run = {
        .dynamic_shared_bytes = CASE_DYNAMIC_SHARED_BYTES,
        .parameters = parameters,
        .parameter_bytes = sizeof parameters,
        .output = launch->prints ? tmpfile() : NULL,
    };
    memcpy(run.grid, launch->grid, sizeof run.grid);
    memcpy(run.block, launch->block, sizeof run.block);
    if (sandbox_run(box, launch->kernel, run) != CLEAVE_OK)
        fail_msg("%s: %s", launch->kernel, error_message());
    memcpy(rows[launch->first_row], parameters[1], bytes);
    if (launch->prints)
        suite_take_output(run.output, rows[launch->first_row]);
}

sample_row *suite_interpret(const suite *s, bool portable)
{
    sample_row *rows = calloc(s->row_count, sizeof *rows);
    assert_non_null(rows);
    for (const suite_module *m = s->modules.items; m < s->modules.items + s->modules.count; m++) {
        sandbox box;
        require(sandbox_open(m->ptx, (SAMPLE_ROWS + MOST_LAUNCH_ROWS) * sizeof(sample_row), &box));
        box.module->portable = portable;
        memcpy(box.buffer, s->samples, SAMPLE_ROWS * sizeof(sample_row));
        for (size_t i = 0; i < m->launches.count; i++)
            interpret_launch(&box, &m->launches.items[i], rows);
        sandbox_close(&box);
    }
    return rows;
}

static bool elements_agree(const suite_case *c, uint64_t a, uint64_t b)
{
    const float_format *format = float_format_of(c->type);
    double x = float_widen(format, a), y = float_widen(format, b);
    if (isnan(x) || isnan(y))
        return isnan(x) && isnan(y);
    uint64_t sign = float_sign(format), from = a & (sign - 1), to = b & (sign - 1);
    uint64_t distance = (a ^ b) & sign ? from + to : from > to ? from - to : to - from;
    return distance <= c->ulps || fabs(x - y) <= c->absolute;
}

static bool values_agree(const suite_case *c, uint64_t a, uint64_t b)
{
    if (suite_case_is_exact(c))
        return a == b;
    return elements_agree(c, a, b) &&
           (!float_is_packed(c->type) || elements_agree(c, a >> 16, b >> 16));
}

bool suite_results_agree(const suite_case *c, sample_row *interpreted, sample_row *on_gpu)
{
    size_t differences = 0;
    for (size_t r = c->first_row; r < c->first_row + c->row_count; r++)
        for (size_t i = 0; i < SAMPLES; i++)
            if (!values_agree(c, interpreted[r][i], on_gpu[r][i]) && ++differences <= 3)
                printf("%s, result %zu, sample %zu: %#llx here, %#llx on the GPU\n", c->name,
                       r - c->first_row, i, (unsigned long long)interpreted[r][i],
                       (unsigned long long)on_gpu[r][i]);
    if (differences)
        printf("%s: %zu differences\n", c->name, differences);
    return !differences;
}

uint32_t suite_digest(const suite_case *c, sample_row *rows)
{
    test_rng mixer = {0};
    for (size_t r = c->first_row; r < c->first_row + c->row_count; r++) {
        for (size_t i = 0; i < SAMPLES; i++) {
            mixer.state ^= rows[r][i];
            mixer.state = test_random(&mixer);
        }
    }
    return (uint32_t)mixer.state;
}
