#include "compile/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int enter_empty_folder(void **state)
{
    static int count;
    (void)state;
    char name[32];
    snprintf(name, sizeof name, "test%d", count++);
    const char *folder = test_scratch_path(name);
    return mkdir(folder, 0700) || chdir(folder) || setenv("CLEAVE_CACHE_DIR", "cache", 1) ||
           unsetenv("CLEAVE_NVCC");
}

const toolchain *only(compile_origin compiler)
{
    static arena memory;
    static toolchain tools[2];
    toolchain *chosen = &tools[compiler == COMPILE_NVCC];
    *chosen = toolchain_find(&memory);
    *(compiler == COMPILE_NVCC ? &chosen->nvrtc : &chosen->nvcc) = NULL;
    if (!chosen->nvcc && !chosen->nvrtc)
        skip();
    return chosen;
}

void check_compiles(const toolchain *tools, const compile_request *request, compile_origin origin,
                    const char *part, const char *file, int line)
{
    compile_result result = {0};
    if (compile_file_using(tools, request, &result) != CLEAVE_OK) {
        print_error("%s\n", error_message());
        _fail(file, line);
        return;
    }
    _assert_int_equal(result.origin, origin, file, line);
    _assert_int_equal(result.length, strlen(result.ptx), file, line);
    test_assert_contains(result.ptx, part, file, line);
    free(result.ptx);
}

void check_refused(const toolchain *tools, const compile_request *request, cleave_status status,
                   const char *part, const char *file, int line)
{
    compile_result result = {0};
    _assert_int_equal(compile_file_using(tools, request, &result), status, file, line);
    test_assert_contains(error_message(), part, file, line);
    assert_null(result.ptx);
}
