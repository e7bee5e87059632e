/* The cache of compiled code: never stale, and never the cause of a failure. */
#include "base/numbers.h"
#include "compile/cache.h"
#include "compile/fixture.h"

#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static size_t count_files(const char *pattern)
{
    glob_t found = {0};
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static void all_of_a_request_is_in_the_key(void **state)
{
    (void)state;
    const toolchain *tools = only(COMPILE_NVRTC);
    test_write_text("k.cu", STORES("1000 + N"));
    for (int round = 0; round < 2; round++) {
        compile_origin origin = round ? COMPILE_CACHE : COMPILE_NVRTC;
        assert_compiles(tools, origin, "1001", .path = "k.cu", .options = WORDS("-DN=1"));
        assert_compiles(tools, origin, "1002", .path = "k.cu", .options = WORDS("-DN=2"));
        assert_compiles(tools, origin, "sm_90", .path = "k.cu", .options = WORDS("-DN=2"),
                        .architecture = 90);
        assert_compiles(tools, origin, ".loc", .path = "k.cu",
                        .options = WORDS("-DN=2", "-lineinfo"));
    }
    test_write_text("k.cu", STORES("2000 + N"));
    assert_compiles(tools, COMPILE_NVRTC, "2001", .path = "k.cu", .options = WORDS("-DN=1"));
}

static void headers_that_change_or_appear_are_noticed(void **state)
{
    (void)state;
    const toolchain *tools = only(COMPILE_NVRTC);
    const char *const *options = WORDS("-Iearly", "-Ilate");
    assert_int_equal(mkdir("early", 0700) | mkdir("late", 0700) | mkdir("late/deep", 0700), 0);
    test_write_text(
        "k.cu", "/* */ #  include <outer.h>\n"
                "#if __has_include(\"extra.h\")\n#undef N\n#define N 4444\n#endif\n" STORES("N"));
    test_write_text("late/outer.h", "#pragma once\n#include \"deep/inner.h\"\n");
    test_write_text("late/deep/inner.h",
                    "#if 0\n#include \"../outer.h\"\n#endif\n#define N 1111\n");
    assert_compiles(tools, COMPILE_NVRTC, "1111", .path = "k.cu", .options = options);
    assert_compiles(tools, COMPILE_CACHE, "1111", .path = "k.cu", .options = options);
    test_write_text("late/deep/inner.h", "#define N 2222\n");
    assert_compiles(tools, COMPILE_NVRTC, "2222", .path = "k.cu", .options = options);
    test_write_text("early/outer.h", "#define N 3333\n");
    assert_compiles(tools, COMPILE_NVRTC, "3333", .path = "k.cu", .options = options);
    test_write_text("extra.h", "\n");
    assert_compiles(tools, COMPILE_NVRTC, "4444", .path = "k.cu", .options = options);
}

static void a_header_named_by_a_macro_is_noticed(void **state)
{
    (void)state;
    test_write_text("k.cu", "#define HEADER \"value.h\"\n#include HEADER\n" STORES("N"));
    test_write_text("value.h", "#define N 1111\n");
    assert_compiles(NULL, COMPILE_NVCC, "1111", .path = "k.cu");
    assert_compiles(NULL, COMPILE_CACHE, "1111", .path = "k.cu");
    test_write_text("value.h", "#define N 2222\n");
    assert_compiles(NULL, COMPILE_NVCC, "2222", .path = "k.cu");
    for (int round = 0; round < 2; round++)
        assert_compiles(only(COMPILE_NVRTC), COMPILE_NVRTC, "2222", .path = "k.cu");
}

static void code_that_reads_the_clock_is_not_kept(void **state)
{
    (void)state;
    test_write_text("k.cu", STORES("__TIME__[7]"));
    for (int round = 0; round < 2; round++)
        assert_compiles(only(COMPILE_NVRTC), COMPILE_NVRTC, ".entry", .path = "k.cu");
}

/* Stands before the real nvcc, and runs a command after it. */
static const toolchain *nvcc_followed_by(const char *command)
{
    char script[1024];
    unsetenv("CLEAVE_NVCC");
    snprintf(script, sizeof script, "#!/bin/sh\n'%s' \"$@\" && %s\n", only(COMPILE_NVCC)->nvcc,
             command);
    test_write_text("wrapper", script);
    assert_int_equal(chmod("wrapper", 0700), 0);
    setenv("CLEAVE_NVCC", "./wrapper", 1);
    return only(COMPILE_NVCC);
}

static void a_hit_starts_no_compiler_and_a_new_compiler_misses(void **state)
{
    (void)state;
    test_write_text("k.cu", STORES("1111"));
    const toolchain *tools = nvcc_followed_by("touch ran");
    assert_compiles(tools, COMPILE_NVCC, "1111", .path = "k.cu");
    assert_int_equal(unlink("ran"), 0);
    assert_compiles(tools, COMPILE_CACHE, "1111", .path = "k.cu");
    assert_int_equal(count_files("ran"), 0);
    assert_compiles(nvcc_followed_by("true"), COMPILE_NVCC, "1111", .path = "k.cu");
}

static void a_header_saved_during_a_compile_is_not_missed(void **state)
{
    (void)state;
    test_write_text("k.cu", "#define HEADER \"value.h\"\n#include HEADER\n" STORES("N"));
    test_write_text("value.h", "#define N 1111\n");
    const toolchain *tools =
        nvcc_followed_by("if [ \"$1\" = -ptx ]; then echo '#define N 2222' >value.h; fi");
    assert_compiles(tools, COMPILE_NVCC, "1111", .path = "k.cu");
    assert_int_equal(count_files("cache/*"), 0);
}

static void a_damaged_entry_is_rebuilt(void **state)
{
    (void)state;
    const toolchain *tools = only(COMPILE_NVRTC);
    test_write_text("k.cu", STORES("1111"));
    assert_compiles(tools, COMPILE_NVRTC, "1111", .path = "k.cu");
    glob_t found;
    assert_int_equal(glob("cache/*", 0, NULL, &found), 0);
    size_t count = 0;
    char *entry = test_read_file(found.gl_pathv[0], &count);

    const size_t places[] = {0, 16, 24, 47, count / 2, count - 1};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        test_write_file(found.gl_pathv[0], entry, places[i]);
        assert_compiles(tools, COMPILE_NVRTC, "1111", .path = "k.cu");
        entry[places[i]] ^= 0x40;
        test_write_file(found.gl_pathv[0], entry, count);
        entry[places[i]] ^= 0x40;
        assert_compiles(tools, COMPILE_NVRTC, "1111", .path = "k.cu");
    }
    assert_compiles(tools, COMPILE_CACHE, "1111", .path = "k.cu");
    free(entry);
    globfree(&found);
}

static void the_folder_is_chosen_in_order(void **state)
{
    (void)state;
    arena memory = {0};
    setenv("XDG_CACHE_HOME", "/caches", 1);
    setenv("HOME", "/home/user", 1);
    assert_string_equal(cache_folder(&memory, "asked"), "asked");
    assert_string_equal(cache_folder(&memory, NULL), "cache");
    unsetenv("CLEAVE_CACHE_DIR");
    assert_string_equal(cache_folder(&memory, NULL), "/caches/cleave");
    unsetenv("XDG_CACHE_HOME");
    assert_string_equal(cache_folder(&memory, NULL), "/home/user/.cache/cleave");
    unsetenv("HOME");
    assert_null(cache_folder(&memory, NULL));
    arena_release(&memory);

    test_write_text("k.cu", STORES("1111"));
    assert_compiles(only(COMPILE_NVRTC), COMPILE_NVRTC, "1111", .path = "k.cu");
    assert_compiles(only(COMPILE_NVRTC), COMPILE_NVRTC, "1111", .path = "k.cu",
                    .cache_dir = "a/b/c/");
    assert_int_equal(count_files("a/b/c/*"), 1);
}

static void a_disk_that_refuses_does_no_harm(void **state)
{
    (void)state;
    const toolchain *tools = only(COMPILE_NVRTC);
    test_write_text("k.cu", STORES("1111"));
    assert_compiles(tools, COMPILE_NVRTC, "1111", .path = "k.cu", .cache_dir = "k.cu/cache");

    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, usual.rlim_max}), 0);
    compile_result result = {0};
    cleave_status status = compile_file_using(tools, &(compile_request){.path = "k.cu"}, &result);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_int_equal(status, CLEAVE_OK);
    assert_contains(result.ptx, "1111");
    assert_int_equal(count_files("cache/*"), 0);
    free(result.ptx);
}

static void *compile_repeatedly(void *failures)
{
    for (int round = 0; round < 4; round++) {
        compile_result result = {0};
        if (compile_file(&(compile_request){.path = "k.cu"}, &result) != CLEAVE_OK ||
            !strstr(result.ptx, "1111"))
            ++*(int *)failures;
        free(result.ptx);
    }
    return NULL;
}

static void threads_that_race_leave_one_entry(void **state)
{
    (void)state;
    test_write_text("k.cu", STORES("1111"));
    pthread_t threads[4];
    int failures[COUNT_OF(threads)] = {0};
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, compile_repeatedly, &failures[i]), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(failures[i], 0);
    }
    assert_int_equal(count_files("cache/*"), 1);
    assert_compiles(NULL, COMPILE_CACHE, "1111", .path = "k.cu");
}

static bool is_kept(arena *memory, uint64_t number)
{
    file_bytes ptx = {0};
    bool kept = cache_load(memory, "cache", (digest){number, 0}, &ptx);
    free(ptx.bytes);
    return kept;
}

static void trimming_keeps_what_was_used_last(void **state)
{
    (void)state;
    arena memory = {0};
    char text[] = "ptx";
    for (uint64_t number = 0; number < 4; number++)
        cache_store(&memory, "cache", (digest){number, 0}, &(file_bytes){text, 3}, &(text_list){0},
                    (struct timespec){0});
    test_write_text("cache/notes.txt", "not ours");
    glob_t found;
    assert_int_equal(glob("cache/*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct timespec times[2] = {{.tv_sec = (time_t)i}, {.tv_sec = (time_t)i}};
        assert_int_equal(utimensat(AT_FDCWD, found.gl_pathv[i], times, 0), 0);
    }
    globfree(&found);

    assert_true(is_kept(&memory, 0));
    cache_trim(&memory, "cache", 8 * KIB);
    assert_true(is_kept(&memory, 0) && is_kept(&memory, 3));
    assert_false(is_kept(&memory, 1) || is_kept(&memory, 2));
    assert_int_equal(count_files("cache/notes.txt"), 1);
    arena_release(&memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        folder_test(all_of_a_request_is_in_the_key),
        folder_test(headers_that_change_or_appear_are_noticed),
        folder_test(a_header_named_by_a_macro_is_noticed),
        folder_test(code_that_reads_the_clock_is_not_kept),
        folder_test(a_hit_starts_no_compiler_and_a_new_compiler_misses),
        folder_test(a_header_saved_during_a_compile_is_not_missed),
        folder_test(a_damaged_entry_is_rebuilt),
        folder_test(the_folder_is_chosen_in_order),
        folder_test(a_disk_that_refuses_does_no_harm),
        folder_test(threads_that_race_leave_one_entry),
        folder_test(trimming_keeps_what_was_used_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
