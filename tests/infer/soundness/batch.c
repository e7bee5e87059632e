#include "batch.h"

#include "base/numbers.h"
#include "compile/compile.h"
#include "compile/text.h"
#include "fuel.h"
#include "ptx/shift.h"
#include "support/require.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The counts have no common factor, so that every pair comes up. */
static const char *const targets[] = {"-arch=compute_75", "-arch=compute_90", "-arch=compute_120",
                                      "-arch=compute_80", "-arch=compute_100"};
static const char *const modes[] = {NULL, "-G", "-lineinfo"};

/* The path is part of the compile cache's key, so every run uses the same, and several may run. */
static const char *write_source(batch *loaded, uint64_t number)
{
    arena *memory = &loaded->memory;
    const char *text = "#include \"prelude.cuh\"\n";
    for (size_t i = 0; i < BATCH_KERNELS; i++)
        text = text_format(memory, "%s\n%s", text, loaded->kernels[i].source);
    const char *path =
        text_format(memory, "%s/batch_%" PRIu64 ".cu", test_build_path("tests/generated"), number);
    const char *draft = text_format(memory, "%s.%d", path, (int)getpid());
    test_write_text(draft, text);
    assert_int_equal(rename(draft, path), 0);
    return path;
}

static void make_runnable(batch *loaded)
{
    ptx_shifted *shifted = NULL;
    ptx_module *endless = NULL;
    require(ptx_shift(loaded->module, &shifted));
    require(ptx_parse(shifted->text, shifted->length, loaded->path, &endless));
    char *text = add_fuel(endless);
    require(ptx_parse(text, strlen(text), loaded->path, &loaded->runnable));
    require(interpreter_load(loaded->runnable, &loaded->instance));
    free(text);
    ptx_module_destroy(endless);
    ptx_shifted_destroy(shifted);
}

void batch_load(batch *loaded, uint64_t number, const char *edited_path)
{
    *loaded = (batch){0};
    for (size_t i = 0; i < BATCH_KERNELS; i++)
        loaded->kernels[i] = generate_kernel(&loaded->memory, number * BATCH_KERNELS + i);
    loaded->path = edited_path ? edited_path : write_source(loaded, number);
    loaded->options[0] =
        text_format(&loaded->memory, "-I%s", test_source_path("tests/infer/soundness"));
    loaded->options[1] = targets[number % COUNT_OF(targets)];
    loaded->options[2] = modes[number % COUNT_OF(modes)];

    compile_request request = {.path = loaded->path,
                               .options = loaded->options,
                               .cache_dir = test_build_path("tests/cache")};
    compile_result compiled;
    require(compile_file(&request, &compiled));
    require(ptx_parse(compiled.ptx, compiled.length, loaded->path, &loaded->module));
    free(compiled.ptx);
    make_runnable(loaded);
}

void batch_unload(batch *loaded)
{
    interpreter_unload(loaded->instance);
    ptx_module_destroy(loaded->runnable);
    ptx_module_destroy(loaded->module);
    arena_release(&loaded->memory);
    *loaded = (batch){0};
}
