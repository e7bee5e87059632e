/* Reading PTX, and compiling with each compiler. */
#include "compile/fixture.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void ptx_is_read_as_it_is(void **state)
{
    (void)state;
    static const char saved[] = "\xef\xbb\xbf.version 8.0\r\n\0";
    test_write_file("KERNEL.PTX", saved, sizeof saved);
    compile_result result;
    assert_int_equal(compile_file(&(compile_request){.path = "KERNEL.PTX"}, &result), CLEAVE_OK);
    assert_string_equal(result.ptx, ".version 8.0\r\n");
    assert_int_equal(result.length, 14);
    assert_int_equal(result.origin, COMPILE_READ);
    free(result.ptx);
}

static void unusable_files_are_named(void **state)
{
    (void)state;
    assert_refused(NULL, CLEAVE_ERROR_NOT_FOUND, "cannot read 'absent.cu'", .path = "absent.cu");
    assert_int_equal(mkdir("folder.cu", 0700), 0);
    assert_refused(NULL, CLEAVE_ERROR_ARGUMENT, "is a folder", .path = "folder.cu");
    assert_int_equal(mkfifo("pipe.ptx", 0600), 0);
    assert_refused(NULL, CLEAVE_ERROR_ARGUMENT, "is a pipe", .path = "pipe.ptx");
    test_write_text("big.ptx", "");
    assert_refused(NULL, CLEAVE_ERROR_COMPILE, "is empty", .path = "big.ptx");
    assert_int_equal(truncate("big.ptx", MOST_FILE_BYTES + 1), 0);
    assert_refused(NULL, CLEAVE_ERROR_LIMIT, "the limit is 256 MiB", .path = "big.ptx");
    test_write_file("wide.cu", "\xff\xfei\0n\0t\0", 8);
    assert_refused(NULL, CLEAVE_ERROR_COMPILE, "not ASCII or UTF-8", .path = "wide.cu");
    test_write_text("old.cu", "// A comment.\r__global__ void k() {}\r");
    assert_refused(NULL, CLEAVE_ERROR_COMPILE, "'old.cu' end in CR alone", .path = "old.cu");
    test_write_text("old.ptx", "// A comment.\r.version 8.0\r");
    assert_refused(NULL, CLEAVE_ERROR_COMPILE, "'old.ptx' end in CR alone", .path = "old.ptx");
    test_write_text("notes.txt", "text");
    assert_refused(NULL, CLEAVE_ERROR_ARGUMENT, "not a .cu or .ptx", .path = "notes.txt");
}

static void host_code_decides_the_compiler(void **state)
{
    (void)state;
    const toolchain *nvrtc = only(COMPILE_NVRTC);
    test_write_text("kernels.cu", "#include <cuda_fp16.h>\n#include <cuda/std/cstdint>\n"
                                  "__global__ void twice(__half *h) { *h = __hadd(*h, *h); }\n");
    assert_compiles(NULL, COMPILE_NVRTC, "add.f16", .path = "kernels.cu", .architecture = 75);
    assert_compiles(NULL, COMPILE_CACHE, "add.f16", .path = "kernels.cu", .architecture = 75);

    const char *program = test_source_path("samples/programs/heat2d.cu");
    assert_compiles(NULL, COMPILE_NVCC, ".entry _Z7diffusePKfPfiif", .path = program);
    assert_refused(nvrtc, CLEAVE_ERROR_COMPILE, "nvcc was not found", .path = program);
    assert_refused(&(toolchain){0}, CLEAVE_ERROR_NOT_FOUND, "no NVRTC", .path = program);
}

static void check_options(compile_origin compiler)
{
    const toolchain *tools = only(compiler);
    assert_int_equal(mkdir("one", 0700) | mkdir("t, w$o", 0700) | mkdir("system", 0700), 0);
    test_write_text("one/a.h", "#define A 1\n");
    test_write_text("t, w$o/b.h", "#define B 20\n");
    test_write_text("system/c.h", "#define C 300\n");
    test_write_text("first.h", "#define D 4000\n");
    test_write_text("k.cu",
                    "#include <a.h>\n#include \"b.h\"\n#include <c.h>\n"
                    "#if defined(GONE) || __cplusplus != 201402L\n#error options lost\n#endif\n"
                    "static_assert(sizeof(TEXT) == sizeof(\"a \\\"$b\"), \"\");\n"
                    "__device__ int add(int a, int b) { return a + b; }\n" STORES(
                        "A + B + C + D + E + add(PAIR)"));
    assert_compiles(tools, compiler, "654321", .path = "k.cu",
                    .options =
                        WORDS("-Ione", "-I", "t, w$o", "-isystem", "system", "-include", "first.h",
                              "-D", "E=50000", "-DPAIR=200000, 400000", "-DTEXT=\"a \\\"$b\"",
                              "-DGONE", "-UGONE", "-std", "c++14", "-O3"));

    test_write_text("sine.cu", "__global__ void sine(float *x) { *x = sinf(*x); }\n");
    compile_request request = {
        .path = "sine.cu",
        .architecture = 90,
        .options = WORDS("--use_fast_math", "-lineinfo", "-arch", "sm_80"),
    };
    check_compiles(tools, &request, compiler, "sin.approx", __FILE__, __LINE__);
    check_compiles(tools, &request, COMPILE_CACHE, ".target sm_80", __FILE__, __LINE__);
    check_compiles(tools, &request, COMPILE_CACHE, "sine.cu\"", __FILE__, __LINE__);
    assert_compiles(tools, compiler, "sm_90, debug", .path = "sine.cu", .architecture = 90,
                    .options = WORDS("-G"));
    assert_refused(tools, CLEAVE_ERROR_ARGUMENT, "'-I' needs a value", .path = "sine.cu",
                   .options = WORDS("-I"));
    assert_refused(tools, CLEAVE_ERROR_COMPILE, "--no-such-option", .path = "sine.cu",
                   .options = WORDS("--no-such-option"));
}

static void check_templates(compile_origin compiler)
{
    const toolchain *tools = only(compiler);
    test_write_text("k.cu",
                    "namespace ns {\n"
                    "template <class T, int N> __global__ void scale(T *x) { *x *= N; }\n}");
    const char *const *names = WORDS("ns::scale<float, 4>", "ns::scale<int, 7>");
    assert_compiles(tools, compiler, ".entry _ZN2ns5scaleIfLi4EEEvPT_", .path = "k.cu",
                    .instantiate = names);
    assert_compiles(tools, COMPILE_CACHE, ".entry _ZN2ns5scaleIiLi7EEEvPT_", .path = "k.cu",
                    .instantiate = names);
    assert_refused(tools, CLEAVE_ERROR_COMPILE, "\"shift\" is undefined", .path = "k.cu",
                   .instantiate = WORDS("shift<float>"));
}

static void check_odd_files(compile_origin compiler)
{
    const toolchain *tools = only(compiler);
    const char *path = "-a 'b' $(c) `d`,#\\/-\"\xc3\xa9\" $HOME.cu";
    assert_int_equal(mkdir("-a 'b' $(c) `d`,#\\", 0700), 0);
    test_write_text("value.h", "#define VALUE \\\r\n 4242\r\n");
    test_write_text(path, "\xef\xbb\xbf#include \"../value.h\"\r\n" STORES("VALUE"));
    /* No compiler knows this architecture yet, and each knows one past 100. */
    assert_compiles(tools, compiler, ".target sm_1", .path = path, .architecture = 990);
    assert_compiles(tools, COMPILE_CACHE, "4242", .path = path, .architecture = 990);
}

#define WITH_EACH_COMPILER(name)                \
    static void name##_with_nvrtc(void **state) \
    {                                           \
        (void)state;                            \
        check_##name(COMPILE_NVRTC);            \
    }                                           \
    static void name##_with_nvcc(void **state)  \
    {                                           \
        (void)state;                            \
        check_##name(COMPILE_NVCC);             \
    }

WITH_EACH_COMPILER(options)
WITH_EACH_COMPILER(templates)
WITH_EACH_COMPILER(odd_files)

/* NVRTC refuses such a header. */
static void a_header_may_have_a_byte_order_mark(void **state)
{
    (void)state;
    test_write_text("value.h", "\xef\xbb\xbf#define VALUE 4242\r\n");
    test_write_text("k.cu", "#include \"value.h\"\n" STORES("VALUE"));
    compile_result result;
    assert_int_equal(compile_file(&(compile_request){.path = "k.cu"}, &result), CLEAVE_OK);
    assert_contains(result.ptx, "4242");
    free(result.ptx);
}

static void the_nearest_architecture_is_taken(void **state)
{
    (void)state;
    const int known[] = {80, 75, 110, 90, 103};
    assert_int_equal(toolchain_nearest_architecture(known, 5, 90), 90);
    assert_int_equal(toolchain_nearest_architecture(known, 5, 107), 103);
    assert_int_equal(toolchain_nearest_architecture(known, 5, 990), 110);
    assert_int_equal(toolchain_nearest_architecture(known, 5, 0), 75);
}

static void the_log_leads_with_the_real_error(void **state)
{
    (void)state;
    FILE *file = fopen("k.cu", "w");
    assert_non_null(file);
    fputs(HOST_CODE, file);
    for (int i = 0; i < 100; i++)
        fprintf(file, "#warning noise that would fill the message, number %d\n", i);
    fputs(STORES("missing"), file);
    assert_int_equal(fclose(file), 0);
    assert_refused(NULL, CLEAVE_ERROR_COMPILE,
                   "k.cu(103): error: identifier \"missing\" is undefined", .path = "k.cu");
    assert_null(strstr(error_message(), "cstdio"));
}

static void a_broken_nvcc_is_reported_where_it_is_needed(void **state)
{
    (void)state;
    only(COMPILE_NVRTC);
    test_write_text("kernels.cu", STORES("4242"));
    test_write_text("program.cu", HOST_CODE);
    setenv("CLEAVE_NVCC", "./nvcc", 1);
    assert_compiles(NULL, COMPILE_NVRTC, "4242", .path = "kernels.cu");
    assert_refused(NULL, CLEAVE_ERROR_COMPILE, "CLEAVE_NVCC is './nvcc'", .path = "program.cu");

    test_write_text("nvcc", "#!/bin/sh\necho no host compiler; exit 1\n");
    assert_int_equal(chmod("nvcc", 0700), 0);
    test_write_text("typo.cu", STORES("missing"));
    assert_refused(NULL, CLEAVE_ERROR_COMPILE, "no host compiler", .path = "typo.cu");
    assert_contains(error_message(), "\"missing\" is undefined");
}

static void nvcc_copes_with_the_programs_settings(void **state)
{
    (void)state;
    test_write_text("k.cu", STORES("4242"));
    assert_int_equal(symlink(only(COMPILE_NVCC)->nvcc, "link"), 0);
    setenv("CLEAVE_NVCC", "./link", 1);
    setenv("TMPDIR", "/no/such/folder", 1);
    signal(SIGCHLD, SIG_IGN);
    assert_compiles(only(COMPILE_NVCC), COMPILE_NVCC, "4242", .path = "k.cu");
    signal(SIGCHLD, SIG_DFL);
    unsetenv("TMPDIR");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        folder_test(ptx_is_read_as_it_is),
        folder_test(unusable_files_are_named),
        folder_test(host_code_decides_the_compiler),
        folder_test(options_with_nvrtc),
        folder_test(options_with_nvcc),
        folder_test(templates_with_nvrtc),
        folder_test(templates_with_nvcc),
        folder_test(odd_files_with_nvrtc),
        folder_test(odd_files_with_nvcc),
        folder_test(a_header_may_have_a_byte_order_mark),
        folder_test(the_nearest_architecture_is_taken),
        folder_test(the_log_leads_with_the_real_error),
        folder_test(a_broken_nvcc_is_reported_where_it_is_needed),
        folder_test(nvcc_copes_with_the_programs_settings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
