#include "sandbox.h"

#include "base/error.h"
#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

enum {
    BUFFER_ALIGNMENT = 256
};

cleave_status sandbox_open(const char *ptx, size_t buffer_bytes, sandbox *box)
{
    *box = (sandbox){.bytes = buffer_bytes};
    box->buffer = aligned_alloc(BUFFER_ALIGNMENT, round_up(buffer_bytes + 1, BUFFER_ALIGNMENT));
    if (!box->buffer)
        return FAIL_NO_HOST_MEMORY();
    memset(box->buffer, 0, buffer_bytes);
    cleave_status status = ptx_parse(ptx, strlen(ptx), "test.ptx", &box->source);
    if (status == CLEAVE_OK)
        status = interpreter_load(box->source, &box->module);
    if (status != CLEAVE_OK)
        sandbox_close(box);
    return status;
}

void sandbox_close(sandbox *box)
{
    interpreter_unload(box->module);
    ptx_module_destroy(box->source);
    free(box->buffer);
    *box = (sandbox){0};
}

static bool allow_within(uint64_t start, uint64_t bytes, const interpreter_access *access,
                         interpreter_window *window)
{
    *window = (interpreter_window){start, start + bytes};
    return access->address - start < bytes && access->address - start + access->bytes <= bytes;
}

cleave_status sandbox_allow(void *box, const interpreter_access *access, interpreter_window *window)
{
    const sandbox *own = box;
    if (allow_within(address_of(own->buffer), own->bytes, access, window))
        return CLEAVE_OK;
    for (uint32_t i = 0; i < own->source->variable_count; i++) {
        uint64_t start, bytes;
        const char *name = own->source->variables[i].name;
        if (interpreter_variable(own->module, name, &start, &bytes) == CLEAVE_OK &&
            allow_within(start, bytes, access, window))
            return CLEAVE_OK;
    }
    return FAIL(CLEAVE_ERROR_KERNEL, "block (%u,%u,%u), thread (%u,%u,%u) left the sandbox",
                access->block[0], access->block[1], access->block[2], access->thread[0],
                access->thread[1], access->thread[2]);
}

cleave_status sandbox_run(sandbox *box, const char *kernel, interpreter_launch launch)
{
    for (int axis = 0; axis < 3; axis++) {
        launch.grid[axis] += !launch.grid[axis];
        launch.block[axis] += !launch.block[axis];
    }
    if (!launch.guard.allow)
        launch.guard = (interpreter_guard){sandbox_allow, box};
    if (!launch.parameters) {
        launch.parameters = &box->buffer;
        launch.parameter_bytes = sizeof box->buffer;
    }
    interpreter_kernel *prepared;
    TRY(interpreter_prepare(box->module, kernel, &prepared));
    return interpreter_run(prepared, &launch);
}
