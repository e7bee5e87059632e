/* Measures the interpreter's speed on one core, with every access checked.
 *
 * A copy of the PTX with a counter before each instruction gives the number that the threads
 * execute. The time is that of the PTX as it is: the best of several launches. */
#include "base/clock.h"
#include "base/error.h"
#include "base/numbers.h"
#include "interpreter/program.h"
#include "sandbox.h"
#include "speed_kernels.h"

#include <math.h>
#include <stdlib.h>

enum {
    SIDE = 512,
    CELLS = SIDE * SIDE,
    TILE = 16,
    LAUNCHES = 7,
};

/* The caller frees the text. */
static char *with_counters(const ptx_module *source)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return NULL;
    const char *header = ".address_size 64";
    const char *copied = strstr(source->text, header) + strlen(header);
    fprintf(out, "%.*s\n.global .u64 executed;\n", (int)(copied - source->text), source->text);
    for (uint32_t f = 0; f < source->function_count; f++) {
        const ptx_function *function = &source->functions[f];
        for (uint32_t i = 0; i < function->instruction_count; i++) {
            const char *start = source->text + function->instructions[i].text_offset;
            fprintf(out, "%.*s red.global.add.u64 [executed], 1; ", (int)(start - copied), copied);
            copied = start;
        }
    }
    fputs(copied, out);
    fclose(out);
    return text;
}

static cleave_status time_launch(sandbox *box, const char *kernel, double *seconds)
{
    float *cells = box->buffer;
    for (int i = 0; i < 2 * CELLS; i++)
        cells[i] = (float)(i % 1000) / 100;
    struct {
        float *in, *out;
        int side;
    } parameters = {cells, cells + CELLS, SIDE};
    double started = clock_seconds();
    TRY(sandbox_run(box, kernel,
                    (interpreter_launch){.grid = {SIDE / TILE, SIDE / TILE},
                                         .block = {TILE, TILE},
                                         .parameters = &parameters,
                                         .parameter_bytes = sizeof parameters}));
    *seconds = clock_seconds() - started;
    return CLEAVE_OK;
}

static cleave_status measure(sandbox *plain, sandbox *counting, const char *kernel)
{
    uint64_t address, bytes;
    double seconds, best = INFINITY;
    TRY(interpreter_variable(counting->module, "executed", &address, &bytes));
    uint64_t *executed = pointer_at(address);
    *executed = 0;
    TRY(time_launch(counting, kernel, &seconds));
    for (int i = 0; i < LAUNCHES; i++) {
        TRY(time_launch(plain, kernel, &seconds));
        best = fmin(best, seconds);
    }
    printf("%-14s %12.1f %10.2f %12.0f\n", kernel, (double)*executed / CELLS, best * 1e3,
           (double)*executed / best / 1e6);
    return CLEAVE_OK;
}

static cleave_status measure_all(sandbox *plain, sandbox *counting, bool portable)
{
    TRY(sandbox_open(speed_kernels, 2 * CELLS * sizeof(float), plain));
    plain->module->portable = portable;
    char *text = with_counters(plain->source);
    cleave_status status =
        text ? sandbox_open(text, plain->bytes, counting) : FAIL_NO_HOST_MEMORY();
    free(text);
    TRY(status);
    printf("%-14s %12s %10s %12s\n", "kernel", "per thread", "ms", "million/s");
    for (uint32_t i = 0; i < plain->source->function_count; i++)
        if (plain->source->functions[i].is_entry)
            TRY(measure(plain, counting, plain->source->functions[i].name));
    return CLEAVE_OK;
}

int main(int argc, char **argv)
{
    bool portable = argc == 2 && strcmp(argv[1], "--portable") == 0;
    if (argc > 1 && !portable) {
        fprintf(stderr, "usage: %s [--portable]\n", argv[0]);
        return EXIT_FAILURE;
    }
    sandbox plain = {0}, counting = {0};
    cleave_status status = measure_all(&plain, &counting, portable);
    if (status != CLEAVE_OK)
        fprintf(stderr, "%s\n", error_message());
    sandbox_close(&counting);
    sandbox_close(&plain);
    return status == CLEAVE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
