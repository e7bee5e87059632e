/* The functions that the driver would link into a kernel. */
#include "base/error.h"
#include "base/numbers.h"
#include "interpreter/heap.h"
#include "interpreter/machine.h"

cleave_status library_read_text(warp *w, const op *o, unsigned lane, uint64_t address, char *text,
                                size_t room)
{
    size_t length = 0;
    for (; length + 1 < room; length++) {
        memory_access read = {PTX_SPACE_GENERIC, address + length, 1, INTERPRETER_READ};
        uint8_t *host;
        TRY(locate_access(w, o, lane, read, NULL, &host));
        if (!*host)
            break;
        text[length] = (char)*host;
    }
    text[length] = '\0';
    return CLEAVE_OK;
}

static cleave_status fail_assertion(warp *w, const op *o, unsigned lane, const uint64_t *arguments,
                                    uint64_t *result)
{
    *result = 0;
    char condition[1024], file[1024];
    TRY(library_read_text(w, o, lane, arguments[0], condition, sizeof condition));
    TRY(library_read_text(w, o, lane, arguments[1], file, sizeof file));
    return FAULT(w, NULL, lane, "failed the assertion `%s` (%s:%u)", condition, file,
                 (unsigned)arguments[2]);
}

static cleave_status allocate(warp *w, const op *o, unsigned lane, const uint64_t *arguments,
                              uint64_t *result)
{
    (void)o;
    (void)lane;
    interpreter_module *module = w->machine->kernel->module;
    if (!module->heap)
        module->heap = heap_create(w->machine->launch->heap_bytes ? w->machine->launch->heap_bytes
                                                                  : INTERPRETER_HEAP_BYTES);
    if (!module->heap)
        return FAIL_NO_HOST_MEMORY();
    *result = heap_allocate(module->heap, arguments[0]);
    return CLEAVE_OK;
}

static cleave_status release(warp *w, const op *o, unsigned lane, const uint64_t *arguments,
                             uint64_t *result)
{
    *result = 0;
    if (arguments[0] && !heap_free(w->machine->kernel->module->heap, arguments[0]))
        return FAULT(w, o, lane, "freed %#llx, which malloc has not given out",
                     (unsigned long long)arguments[0]);
    return CLEAVE_OK;
}

const library_function *library_function_named(const char *name)
{
    static const library_function functions[] = {
        {"vprintf", 2, library_printf},
        {"__assertfail", 5, fail_assertion},
        {"malloc", 1, allocate},
        {"free", 1, release},
    };
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (strcmp(functions[i].name, name) == 0)
            return &functions[i];
    return NULL;
}
