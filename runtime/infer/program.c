#include "infer/program.h"

#include "base/error.h"
#include "base/numbers.h"

#include <stdlib.h>

static const size_t PREPARING_BYTES = 256 * MIB;

cleave_status infer_prepare(const ptx_module *module, const ptx_function *kernel,
                            infer_program **program)
{
    static void (*const stages[])(infer_program *, arena *) = {
        program_lower, program_promote, program_slice, program_find_loops, program_find_live};
    infer_program *made = malloc(sizeof *made);
    if (!made)
        return FAIL_NO_HOST_MEMORY();
    *made = (infer_program){.module = module, .kernel = kernel, .memory.limit = PREPARING_BYTES};
    for (size_t i = 0; i < COUNT_OF(stages) && !made->why_unknown; i++) {
        arena scratch = {.limit = PREPARING_BYTES};
        stages[i](made, &scratch);
        if (scratch.failed || made->memory.failed)
            made->why_unknown = "it is too large to analyse";
        arena_release(&scratch);
    }
    if (made->why_unknown) {
        arena_release(&made->memory);
        *made =
            (infer_program){.module = module, .kernel = kernel, .why_unknown = made->why_unknown};
    }
    *program = made;
    return CLEAVE_OK;
}

void infer_program_destroy(infer_program *program)
{
    if (program)
        arena_release(&program->memory);
    free(program);
}
