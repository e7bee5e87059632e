/* What the tests of the compile layer share. Each test works in a folder of its own. */
#ifndef TESTS_COMPILE_FIXTURE_H
#define TESTS_COMPILE_FIXTURE_H

#include "base/error.h"
#include "compile/unit.h"
#include "support/testing.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A kernel whose PTX shows the value of an integer expression. */
#define STORES(value) "__global__ void store(int *out) { *out = " value "; }\n"
#define HOST_CODE "#include <cstdio>\nint main() { puts(\"host\"); }\n"

/* Enters a new, empty folder, with the cache in "cache". */
int enter_empty_folder(void **state);
#define folder_test(test) cmocka_unit_test_setup(test, enter_empty_folder)

/* The machine's compilers, less the other one. Skips the test if that leaves none. */
const toolchain *only(compile_origin compiler);

/* Asserts success, where the PTX came from, and a part of its text. `tools` may be NULL. */
#define assert_compiles(tools, origin, part, ...) \
    check_compiles((tools), &(compile_request){__VA_ARGS__}, (origin), (part), __FILE__, __LINE__)
void check_compiles(const toolchain *tools, const compile_request *request, compile_origin origin,
                    const char *part, const char *file, int line);

/* Asserts the status, and a part of the message. */
#define assert_refused(tools, status, part, ...) \
    check_refused((tools), &(compile_request){__VA_ARGS__}, (status), (part), __FILE__, __LINE__)
void check_refused(const toolchain *tools, const compile_request *request, cleave_status status,
                   const char *part, const char *file, int line);

#endif
