/* Kernels by address, in this program and in libraries that nvcc built from the same two units. */
#include "kernels.h"
#include "stored.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static cleave_context *context;

static int set_up(void **state)
{
    (void)state;
    context = test_context(2);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    cleave_context_destroy(context);
    return 0;
}

static cleave_kernel *kernel_at(const void *function)
{
    cleave_kernel *kernel = NULL;
    OK(cleave_kernel_at(context, function, &kernel));
    return kernel;
}

static int run(const void *function)
{
    return stored_by(context, kernel_at(function));
}

#define REFUSED(status, words, function) \
    FAILS((status), (words), cleave_kernel_at(context, (function), &(cleave_kernel *){0}))

static void assert_unit_runs(const unit_kernels *unit, int base)
{
    assert_int_equal(run(unit->twin), base + 1);
    assert_int_equal(run(unit->anonymous), base + 2);
    assert_int_equal(run(unit->namesake), base + 3);
    assert_int_equal(run(unit->instance), 4);
    assert_int_equal(run(unit->unmangled), base + 5);
    assert_ptr_equal(kernel_at(unit->twin), kernel_at(unit->twin));

    cleave_array *count = NULL;
    OK(cleave_module_variable(cleave_kernel_module(kernel_at(unit->unmangled)), "count", &count));
    assert_array_holds(count, &(int){1});
    OK(cleave_array_upload(count, &(int){1000}));
    assert_int_equal(run(unit->unmangled), base + 1005);
}

static const char *library_path(const char *name)
{
    char relative[64];
    snprintf(relative, sizeof relative, "tests/fatbin/lib%s.so", name);
    return test_build_path(relative);
}

typedef struct library {
    void *handle;
    const unit_kernels *first, *second;
} library;

static library load(const char *path)
{
    void *handle = dlopen(path, RTLD_NOW);
    if (!handle)
        fail_msg("%s", dlerror());
    return (library){handle, dlsym(handle, "first_kernels"), dlsym(handle, "second_kernels")};
}

static library assert_library_runs(const char *name)
{
    library loaded = load(library_path(name));
    assert_unit_runs(loaded.second, 100);
    assert_unit_runs(loaded.first, 0);
    return loaded;
}

static void the_programs_own_kernels_are_found(void **state)
{
    (void)state;
    assert_unit_runs(&first_kernels, 0);
    assert_unit_runs(&second_kernels, 100);
    REFUSED(CLEAVE_ERROR_NOT_FOUND, "takes a lambda, link it with", first_kernels.of_lambda);
}

static void the_limit_on_registers_reaches_the_driver(void **state)
{
    (void)state;
    if (!test_on_cuda())
        skip();
    assert_in_range(registers_of(kernel_at(first_kernels.hungry)), 1, 24);
    assert_true(registers_of(kernel_at(second_kernels.hungry)) > 24);
}

static void what_is_no_kernel_is_refused(void **state)
{
    (void)state;
    REFUSED(CLEAVE_ERROR_NOT_FOUND, "set_up is not among the kernels of test_fatbin_kernel_at",
            __extension__(const void *) set_up);
    REFUSED(CLEAVE_ERROR_NOT_FOUND, "names no function at", &first_kernels);
    REFUSED(CLEAVE_ERROR_NOT_FOUND, "is not in the program", context);
    REFUSED(CLEAVE_ERROR_ARGUMENT, "function is NULL", NULL);
    assert_null(cleave_kernel_module(NULL));
}

static void a_library_serves_and_stays_loaded(void **state)
{
    (void)state;
    library loaded = assert_library_runs("plain");
    assert_true(loaded.handle && dlclose(loaded.handle) == 0);
    assert_int_equal(run(loaded.first->twin), 1);
}

static void a_stripped_library_needs_the_record(void **state)
{
    (void)state;
    REFUSED(CLEAVE_ERROR_NOT_FOUND, "do not strip libstripped.so, or link it with",
            load(library_path("stripped")).first->twin);
    library recorded = assert_library_runs("recorded");
    assert_ptr_not_equal(kernel_at(recorded.first->of_lambda),
                         kernel_at(recorded.second->of_lambda));
}

static void twins_are_never_guessed_at(void **state)
{
    (void)state;
    library loaded = load(library_path("without_files"));
    REFUSED(CLEAVE_ERROR_NOT_FOUND, "several functions named twin", loaded.first->twin);
    REFUSED(CLEAVE_ERROR_NOT_FOUND, "several functions named twin", loaded.second->twin);
    REFUSED(CLEAVE_ERROR_NOT_FOUND, "several functions named namesake", loaded.first->namesake);
    assert_int_equal(run(loaded.second->namesake), 103);
    assert_int_equal(run(loaded.first->unmangled), 5);
}

static void copy_library(const char *name, const char *path)
{
    size_t size = 0;
    char *bytes = test_read_file(library_path(name), &size);
    remove(path);
    test_write_file(path, bytes, size);
    free(bytes);
}

static void a_replaced_file_is_not_believed(void **state)
{
    (void)state;
    copy_library("plain", test_scratch_path("libcopy.so"));
    library loaded = load(test_scratch_path("libcopy.so"));
    copy_library("recorded", test_scratch_path("libcopy.so"));
    REFUSED(CLEAVE_ERROR_NOT_FOUND, "no longer what was loaded", loaded.first->twin);
}

static cleave_binary *open_binary(const char *path, cleave_binary_info *info)
{
    cleave_binary *binary = NULL;
    OK(cleave_binary_open(path, 80, &binary));
    OK(cleave_binary_describe(binary, info));
    return binary;
}

static void separable_builds_give_what_is_self_contained(void **state)
{
    (void)state;
    if (!HAS_SEPARABLE_BUILD)
        skip();
    library loaded = assert_library_runs("separable");
    const void *const *borrower = dlsym(loaded.handle, "borrower_address");
    REFUSED(CLEAVE_ERROR_UNSUPPORTED, "borrower needs shared_total from another", *borrower);
    cleave_binary_info info;
    cleave_binary *binary = open_binary(library_path("separable"), &info);
    assert_contains(info.why_no_ptx, "the kernel borrower needs shared_total");
    cleave_binary_close(binary);
}

static void what_nvcc_wrote_is_surveyed(void **state)
{
    (void)state;
    const char *const names[] = {"plain", "stripped"};
    for (uint32_t is_static = 0; is_static < 2; is_static++) {
        cleave_binary_info info;
        cleave_binary *binary = open_binary(library_path(names[is_static]), &info);
        assert_int_equal(info.kernel_count, 14);
        assert_int_equal(info.has_static_cudart, is_static);
        assert_null(info.why_no_ptx);
        cleave_binary_close(binary);
    }
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
#define IN_CONTEXT(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        IN_CONTEXT(the_programs_own_kernels_are_found),
        IN_CONTEXT(the_limit_on_registers_reaches_the_driver),
        IN_CONTEXT(what_is_no_kernel_is_refused),
        IN_CONTEXT(a_library_serves_and_stays_loaded),
        IN_CONTEXT(a_stripped_library_needs_the_record),
        IN_CONTEXT(twins_are_never_guessed_at),
        IN_CONTEXT(a_replaced_file_is_not_believed),
        IN_CONTEXT(separable_builds_give_what_is_self_contained),
        cmocka_unit_test(what_nvcc_wrote_is_surveyed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
