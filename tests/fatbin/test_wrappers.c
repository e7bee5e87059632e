/* Modules from made-up wrappers. */
#include "made_up.h"
#include "stored.h"

#include <cleave/extension.h>

#include <pthread.h>

static cleave_context *context;

static int set_up(void **state)
{
    (void)state;
    made_up_reset();
    context = test_context(2);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    cleave_context_destroy(context);
    return 0;
}

static cleave_module *module_of(const void *wrapper, const char *name)
{
    cleave_module *module = NULL;
    OK(cleave_fatbin_module(context, wrapper, name, &module));
    return module;
}

static int run(const void *wrapper, const char *name)
{
    return stored_by(context, test_kernel(module_of(wrapper, name), name));
}

#define REFUSED(status, words, wrapper, name) \
    FAILS((status), (words),                  \
          cleave_fatbin_module(context, (wrapper), (name), &(cleave_module *){0}))

static void every_packing_is_read(void **state)
{
    (void)state;
    const uint32_t packings[] = {0, WITH_LZ4, WITH_ZSTD};
    for (size_t i = 0; i < COUNT(packings); i++) {
        made_bytes code = made_machine_code("k");
        made_wrapper *wrapper = made_plain_wrapper(
            IMAGE({.kind = KIND_MACHINE_CODE, .code = code, .flags = packings[i]},
                  {.kind = 99, .code = code},
                  {.ptx = ".global .u32 v;\n" KERNEL_OF("k", 5), .flags = packings[i]}));
        assert_int_equal(run(wrapper, "k"), 5);
        assert_ptr_equal(module_of(wrapper, "v"), module_of(wrapper, "k"));
        REFUSED(CLEAVE_ERROR_NOT_FOUND, "other is not in the PTX", wrapper, "other");
    }
}

static void the_newest_ptx_that_compiles_is_taken(void **state)
{
    (void)state;
    cleave_partition_info part;
    OK(cleave_context_partition(context, 0, &part));
    made_wrapper *wrapper = made_plain_wrapper(
        IMAGE({.ptx = KERNEL_OF("k", 1), .architecture = 70},
              {.ptx = KERNEL_OF("k", 2), .architecture = 75},
              {.ptx = KERNEL_OF("k", 3), .architecture = 72},
              {.ptx = KERNEL_OF("k", 4), .architecture = part.architecture + 1}));
    assert_int_equal(run(wrapper, "k"), 2);

    wrapper = made_plain_wrapper(IMAGE({.ptx = KERNEL_OF("k", 6), .architecture = 990}));
    if (test_on_cuda())
        REFUSED(CLEAVE_ERROR_UNSUPPORTED, "k has PTX for sm_990, but none for", wrapper, "k");
    else
        assert_int_equal(run(wrapper, "k"), 6);
}

static void code_with_no_ptx_is_refused_for_its_own_kernels_alone(void **state)
{
    (void)state;
    made_bytes code = made_machine_code("_Z4stepPi");
    made_bytes units[] = {IMAGE({.kind = KIND_MACHINE_CODE, .code = code}),
                          IMAGE({.kind = KIND_LTO, .code = code}),
                          IMAGE({.ptx = KERNEL_OF("k", 3)})};
    REFUSED(CLEAVE_ERROR_UNSUPPORTED, "step has no PTX", made_plain_wrapper(units[0]), "_Z4stepPi");
    made_wrapper *linked = made_linked_wrapper(units + 1, 2);
    REFUSED(CLEAVE_ERROR_UNSUPPORTED, "link-time optimisation", linked, "_Z4stepPi");
    assert_int_equal(run(linked, "k"), 3);
    REFUSED(CLEAVE_ERROR_NOT_FOUND, "k is not in", made_linked_wrapper(NULL, 0), "k");
}

static void linked_units_give_what_is_self_contained(void **state)
{
    (void)state;
    made_bytes units[] = {IMAGE({.ptx = first_linked_unit, .flags = WITH_ZSTD}),
                          IMAGE({.ptx = second_linked_unit, .flags = WITH_LZ4})};
    made_wrapper *wrapper = made_linked_wrapper(units, COUNT(units));
    assert_int_equal(run(wrapper, "owner"), 41);
    assert_int_equal(run(wrapper, "template_owner"), 50);
    assert_int_equal(run(wrapper, "instance"), 40);
    assert_int_equal(run(wrapper, "late_instance"), 6);
    assert_int_equal(run(wrapper, "inliner"), 8);
    assert_int_equal(run(wrapper, "alone"), 2);
    assert_ptr_equal(module_of(wrapper, "shared_count"), module_of(wrapper, "owner"));
    assert_ptr_equal(module_of(wrapper, "template_count"), module_of(wrapper, "owner"));

    const char *const needs[][2] = {
        {"caller", "caller needs helper from another"}, {"borrower", "needs shared_count"},
        {"template_borrower", "needs template_count"},  {"outranked", "needs replaced"},
        {"by_pointer", "needs a function's address"},   {"pointer", "needs shared_count"}};
    cleave_module *second = module_of(wrapper, "alone");
    for (size_t i = 0; i < COUNT(needs); i++) {
        REFUSED(CLEAVE_ERROR_UNSUPPORTED, needs[i][1], wrapper, needs[i][0]);
        FAILS(CLEAVE_ERROR_NOT_FOUND, "has no kernel",
              cleave_module_kernel(second, needs[i][0], &(cleave_kernel *){0}));
    }
    FAILS(CLEAVE_ERROR_NOT_FOUND, "has no variable",
          cleave_module_variable(second, "template_count", &(cleave_array *){0}));
}

/* (1 + 2^-12)^2 - (1 + 2^-11) is 2^-24 if it is fused, and otherwise 0. */
#define FUSABLE                                                                   \
    ".global .f32 x = 0f3F800800;\n" STORING(                                     \
        ".visible", "k",                                                          \
        "ld.global.f32 %f, [x]; mul.f32 %f, %f, %f; sub.f32 %f, %f, 0f3F801000; " \
        "mov.b32 %r, %f;")

static void recorded_options_are_followed(void **state)
{
    (void)state;
    made_wrapper *plain = made_plain_wrapper(IMAGE({.ptx = FUSABLE}));
    made_wrapper *limited = made_plain_wrapper(
        IMAGE({.ptx = FUSABLE, .options = "-dlcm=cg -O2 --fmad false -maxrregcount=24 "}));
    assert_int_equal(run(limited, "k"), 0);
    if (test_on_gpu())
        assert_int_equal(run(plain, "k"), 0x33800000);
    if (test_simulated_cuda()) {
        assert_int_equal(registers_of(test_kernel(module_of(limited, "k"), "k")), 24);
        assert_true(registers_of(test_kernel(module_of(plain, "k"), "k")) > 24);
    }
    cleave_module *module = NULL;
    FAILS(CLEAVE_ERROR_ARGUMENT, "`max_registers` is 256",
          cleave_module_create(context, &(cleave_module_desc){.ptx = "", .max_registers = 256},
                               &module));
    FAILS(CLEAVE_ERROR_ARGUMENT, "`optimization`",
          cleave_module_create(context, &(cleave_module_desc){.ptx = "", .optimization = 4},
                               &module));
}

static void damage_is_refused(void **state)
{
    (void)state;
    const struct {
        uint32_t flags;
        size_t place, size;
        uint64_t value;
        cleave_status status;
        const char *words;
    } cases[] = {
        {0, 0, 4, 7, CLEAVE_ERROR_ARGUMENT, "does not start as one does"},
        {0, AT_VERSION, 2, 2, CLEAVE_ERROR_UNSUPPORTED, "unknown version 2"},
        {0, AT_ENTRIES_SIZE, 8, 1 << 30, CLEAVE_ERROR_ARGUMENT, "more bytes than there are"},
        {0, AT_ENTRIES_SIZE, 8, UINT64_MAX - 8, CLEAVE_ERROR_ARGUMENT, "more bytes than there are"},
        {0, AT_HEADER_SIZE, 4, 0, CLEAVE_ERROR_ARGUMENT, "does not fit"},
        {0, AT_PADDED_SIZE, 8, UINT64_MAX - 71, CLEAVE_ERROR_ARGUMENT, "does not fit"},
        {0, AT_OPTIONS_PLACE, 4, 70, CLEAVE_ERROR_ARGUMENT, "options lie outside"},
        {0, AT_OPTIONS_SIZE, 4, UINT32_MAX, CLEAVE_ERROR_ARGUMENT, "options lie outside"},
        {WITH_ZSTD, AT_PACKED_SIZE, 4, 5000, CLEAVE_ERROR_ARGUMENT, "do not fit"},
        {WITH_ZSTD, AT_PACKED_SIZE, 4, 30, CLEAVE_ERROR_ARGUMENT, "does not decompress"},
        {WITH_ZSTD, AT_UNPACKED_SIZE, 8, 1 << 20, CLEAVE_ERROR_ARGUMENT, "size does not match"},
        {WITH_ZSTD, AT_UNPACKED_SIZE, 8, UINT64_MAX, CLEAVE_ERROR_LIMIT, "limit of 128 MiB"},
        {WITH_LZ4, AT_UNPACKED_SIZE, 8, 1 << 26, CLEAVE_ERROR_ARGUMENT, "size does not match"},
        {WITH_LZ4, AT_UNPACKED_SIZE, 8, 1000, CLEAVE_ERROR_ARGUMENT, "does not decompress"},
        {WITH_LZ4, AT_UNPACKED_SIZE, 8, 20, CLEAVE_ERROR_ARGUMENT, "does not decompress"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        made_bytes image = IMAGE({.ptx = KERNEL_OF("k", 1), .flags = cases[i].flags});
        memcpy(image.start + cases[i].place, &cases[i].value, cases[i].size);
        REFUSED(cases[i].status, cases[i].words, made_plain_wrapper(image), "k");
    }
    REFUSED(CLEAVE_ERROR_COMPILE, "the end of a declaration",
            made_plain_wrapper(IMAGE({.ptx = ".entry k() {"})), "k");
    REFUSED(CLEAVE_ERROR_COMPILE, "the PTX in test_fatbin_wrappers:4",
            made_plain_wrapper(IMAGE({.ptx = ".entry k() { mov.u32 %nothing, 1; }"})), "k");

    made_wrapper *wrapper = made_plain_wrapper(IMAGE({.ptx = KERNEL_OF("k", 1)}));
    made_wrapper on_the_stack = *wrapper;
    REFUSED(CLEAVE_ERROR_ARGUMENT, "is not the wrapper", &on_the_stack, "k");
    REFUSED(CLEAVE_ERROR_ARGUMENT, "is not the wrapper", wrapper->image, "k");
    REFUSED(CLEAVE_ERROR_ARGUMENT, "wrapper is NULL", NULL, "k");
    REFUSED(CLEAVE_ERROR_ARGUMENT, "symbol is NULL", wrapper, NULL);
    wrapper->image = &on_the_stack;
    REFUSED(CLEAVE_ERROR_ARGUMENT, "fat binary lies outside", wrapper, "k");
    wrapper->version = 2;
    REFUSED(CLEAVE_ERROR_ARGUMENT, "list lies outside", wrapper, "k");
    wrapper->version = 3;
    REFUSED(CLEAVE_ERROR_UNSUPPORTED, "unknown version 3", wrapper, "k");
}

static void what_is_kept_dies_with_its_context_or_when_forgotten(void **state)
{
    made_wrapper *wrapper = made_plain_wrapper(IMAGE({.ptx = KERNEL_OF("k", 1)}));
    assert_int_equal(run(wrapper, "k"), 1);
    wrapper->image = IMAGE({.ptx = KERNEL_OF("k", 2)}).start;
    assert_int_equal(run(wrapper, "k"), 1);
    OK(cleave_fatbin_forget(context, wrapper));
    OK(cleave_fatbin_forget(context, wrapper));
    assert_int_equal(run(wrapper, "k"), 2);
    wrapper->image = IMAGE({.ptx = KERNEL_OF("k", 3)}).start;
    tear_down(state);
    context = test_context(1);
    assert_int_equal(run(wrapper, "k"), 3);
}

static void *ask_for_module(void *wrapper)
{
    cleave_module *module = NULL;
    cleave_fatbin_module(context, wrapper, "k", &module);
    return module;
}

static void threads_get_one_module(void **state)
{
    (void)state;
    made_wrapper *wrapper = made_plain_wrapper(IMAGE({.ptx = KERNEL_OF("k", 1)}));
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, ask_for_module, wrapper), 0);
    for (size_t i = 0; i < COUNT(threads); i++) {
        void *module = NULL;
        pthread_join(threads[i], &module);
        assert_ptr_equal(module, module_of(wrapper, "k"));
    }
}

static int starts, releases;

static cleave_status start_at_the_second_try(cleave_context *owner, void *bytes)
{
    *(size_t *)bytes = cleave_context_partition_count(owner);
    cleave_set_error_message("not yet");
    return starts++ ? CLEAVE_OK : CLEAVE_ERROR_CALLBACK;
}

static void count_release(void *bytes)
{
    releases += *(size_t *)bytes == 3;
}

static void an_extension_starts_once_and_ends_with_its_context(void **state)
{
    (void)state;
    static const cleave_extension counted = {
        .size = sizeof(size_t), .start = start_at_the_second_try, .release = count_release};
    cleave_context *owner = test_context(3);
    void *bytes[2] = {NULL};
    FAILS(CLEAVE_ERROR_CALLBACK, "not yet", cleave_context_extension(owner, &counted, &bytes[0]));
    OK(cleave_context_extension(owner, &counted, &bytes[0]));
    OK(cleave_context_extension(owner, &counted, &bytes[1]));
    assert_ptr_equal(bytes[0], bytes[1]);
    cleave_context_destroy(owner);
    assert_int_equal(starts, 2);
    assert_int_equal(releases, 1);
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
#define IN_CONTEXT(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        IN_CONTEXT(every_packing_is_read),
        IN_CONTEXT(the_newest_ptx_that_compiles_is_taken),
        IN_CONTEXT(code_with_no_ptx_is_refused_for_its_own_kernels_alone),
        IN_CONTEXT(linked_units_give_what_is_self_contained),
        IN_CONTEXT(recorded_options_are_followed),
        IN_CONTEXT(damage_is_refused),
        IN_CONTEXT(what_is_kept_dies_with_its_context_or_when_forgotten),
        IN_CONTEXT(threads_get_one_module),
        cmocka_unit_test(an_extension_starts_once_and_ends_with_its_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
