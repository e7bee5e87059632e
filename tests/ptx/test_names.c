#include "modules.h"

#include "ptx/names.h"

#include <stdio.h>
#include <string.h>

static const char *const builds[] = {"names.oldest", "names.separate"};

static void kernels_are_found_by_source_name(void **state)
{
    (void)state;
    /* The name asked for, part of the symbol, and the name to display. */
    static const char *const cases[][3] = {
        {"diffuse", "_Z7diffusePf", "diffuse"},
        {"_Z7diffusePf", "_Z7diffusePf", "diffuse"},
        {"unmangled", "unmangled", "unmangled"},
        {"unmangled(int *)", "unmangled", "unmangled"},
        {"step", "_Z4stepv", "step"},
        {"::step", "_Z4stepv", "step"},
        {"solver :: step", "6solver4step", "solver::step"},
        {"relax", "5relax", "solver::detail::relax"},
        {"detail::relax", "5relax", "solver::detail::relax"},
        {"hidden", "6hidden", "hidden"},
        {"file_local", "10file_local", "file_local"},
        {"multiplyAdd", "11multiplyAdd", "multiplyAdd<float, 16>"},
        {" multiplyAdd < float,16 > ", "11multiplyAdd", "multiplyAdd<float, 16>"},
        {"scale<unsigned, 4, true>", "5scaleIj", "scale<unsigned int, 4u, true>"},
        {"scale<Pair<double>,8u,false>", "4Pair", "scale<Pair<double>, 8u, false>"},
        {"fill(float*, int)", "_Z4fillPfi", "fill"},
        {"void fill(float *__restrict__, int)", "_Z4fillPfi", "fill"},
        {"fill(const uint8_t *, size_t, unsigned)", "_Z4fillPKhmj", "fill"},
        {"fill(unsigned char const*, unsigned long, unsigned int)", "_Z4fillPKhmj", "fill"},
        {"fill()", "_Z4fillv", "fill"},
        {"fill(void)", "_Z4fillv", "fill"},
    };
    for (size_t b = 0; b < COUNT_OF(builds); b++) {
        ptx_module *module = parse_compiled(builds[b]);
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            const ptx_function *kernel = NULL;
            require(ptx_find_kernel(module, cases[i][0], &kernel));
            assert_contains(kernel->name, cases[i][1]);
            assert_string_equal(ptx_display_name(kernel->name).text, cases[i][2]);
        }
        ptx_module_destroy(module);
    }
}

static void variables_are_found_by_source_name(void **state)
{
    (void)state;
    static const char *const names[] = {"weights", "solver::iterations", "hidden_count",
                                        "private_count"};
    for (size_t b = 0; b < COUNT_OF(builds); b++) {
        ptx_module *module = parse_compiled(builds[b]);
        const ptx_variable *variable = NULL;
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            assert_int_equal(ptx_find_variable(module, names[i], &variable), CLEAVE_OK);
            assert_string_equal(ptx_display_name(variable->name).text, names[i]);
        }
        assert_int_equal(ptx_find_variable(module, "count", &variable), CLEAVE_ERROR_NOT_FOUND);
        assert_contains(error_message(), "no variable 'count'. It has: weights; ");
        ptx_module_destroy(module);
    }
}

static void failures_list_the_candidates(void **state)
{
    (void)state;
    ptx_module *module = parse_compiled("names.oldest");
    const ptx_function *kernel = NULL;
    assert_int_equal(ptx_find_kernel(module, "fill", &kernel), CLEAVE_ERROR_ARGUMENT);
    assert_contains(error_message(), "'fill' names 3 kernels of test.ptx: fill(float*, int); ");
    assert_int_equal(ptx_find_kernel(module, "scale", &kernel), CLEAVE_ERROR_ARGUMENT);
    assert_int_equal(ptx_find_kernel(module, "multiplyAdd<int, 16>", &kernel),
                     CLEAVE_ERROR_NOT_FOUND);
    assert_contains(error_message(), "It has: multiplyAdd<float, 16>(float const*, float*)");

    static const char *const absent[] = {"fuse", "::relax", "", "(", ">", "<>()", "fill(int)"};
    for (size_t i = 0; i < COUNT_OF(absent); i++)
        assert_int_equal(ptx_find_kernel(module, absent[i], &kernel), CLEAVE_ERROR_NOT_FOUND);
    assert_null(kernel);
    ptx_module_destroy(module);
}

static void a_symbol_with_a_vast_expansion_is_shown_as_it_is(void **state)
{
    (void)state;
    /* Each parameter is a pair of the one before. */
    char symbol[512] = "_Z1f1PIiiE";
    for (int i = 0; i < 12; i++) {
        size_t length = strlen(symbol);
        snprintf(symbol + length, sizeof symbol - length, "S_IS%X_S%X_E", i, i);
    }
    assert_contains(ptx_display_name(symbol).text, "_Z1f1PIiiES_IS0_S0_E");
    assert_string_equal(ptx_display_name("_Z1f1PIiiES_IS0_S0_E").text, "f");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_are_found_by_source_name),
        cmocka_unit_test(variables_are_found_by_source_name),
        cmocka_unit_test(failures_list_the_candidates),
        cmocka_unit_test(a_symbol_with_a_vast_expansion_is_shown_as_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
