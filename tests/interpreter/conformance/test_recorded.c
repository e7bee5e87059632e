/* Holds the interpreter to the results that a GPU gave, without needing one. */
#include "base/numbers.h"
#include "interpreter/decoder.h"
#include "interpreter/sandbox.h"
#include "suite.h"
#include "support/testing.h"

#include <fenv.h>
#include <stdlib.h>

#ifdef __x86_64__
#include <pmmintrin.h>
#endif

static suite cases;

static void assert_digests_match(sample_row *rows)
{
    char *text =
        test_read_file(test_source_path("tests/interpreter/conformance/digests.txt"), NULL);
    char *rest = text, *line = strsep(&rest, "\n");
    while (line && line[0] == '#')
        line = strsep(&rest, "\n");
    bool same_nvcc = line && strcmp(line, "nvcc " NVCC_VERSION) == 0;
    if (!same_nvcc)
        printf("The maths library's digests are another nvcc's, and are left out.\n");

    size_t differing = 0;
    for (const suite_case *c = cases.cases.items; c < cases.cases.items + cases.cases.count; c++) {
        char own[256];
        snprintf(own, sizeof own, "%08x %c %s", suite_digest(c, rows),
                 suite_case_is_exact(c) ? '=' : '~', c->name);
        line = strsep(&rest, "\n");
        if ((line && strcmp(line, own) == 0) || (c->from_maths_library && !same_nvcc))
            continue;
        if (++differing <= 20)
            printf("got \"%s\", but the file has \"%s\"\n", own, line ? line : "");
    }
    free(text);
    free(rows);
    assert_int_equal(differing, 0);
}

static void results_are_those_of_the_gpu(void **state)
{
    (void)state;
    assert_digests_match(suite_interpret(&cases, false));
}

static void results_are_the_same_without_vector_code_and_in_another_float_environment(void **state)
{
    (void)state;
    fenv_t usual;
    fegetenv(&usual);
    fesetround(FE_UPWARD);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
#ifdef __x86_64__
    _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#endif
    sample_row *rows = suite_interpret(&cases, true);
    int rounding_afterwards = fegetround();
    fesetenv(&usual);
    assert_digests_match(rows);
    assert_int_equal(rounding_afterwards, FE_UPWARD);
}

static ptx_module *parse_forms(void)
{
    const char *text = cases.modules.items[0].ptx;
    ptx_module *parsed;
    assert_int_equal(ptx_parse(text, strlen(text), "forms", &parsed), CLEAVE_OK);
    return parsed;
}

static void every_supported_opcode_has_a_form(void **state)
{
    (void)state;
    static const char *const names[] = {
#define X(name, text) [PTX_OP_##name] = (text),
        PTX_OPCODES(X)
#undef X
    };
    bool has_form[COUNT_OF(names)] = {0};
    ptx_module *parsed = parse_forms();
    for (const ptx_function *f = parsed->functions; f < parsed->functions + parsed->function_count;
         f++)
        for (uint32_t i = 0; i < f->instruction_count; i++)
            has_form[f->instructions[i].opcode] = true;
    ptx_module_destroy(parsed);
    for (size_t opcode = 1; opcode < COUNT_OF(names); opcode++)
        if (decoder_knows((ptx_opcode)opcode) && !has_form[opcode])
            fail_msg("no form in forms.c runs %s", names[opcode]);
}

static int create_cases(void **state)
{
    (void)state;
    suite_create(&cases);
    return 0;
}

static int destroy_cases(void **state)
{
    (void)state;
    suite_destroy(&cases);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_are_those_of_the_gpu),
        cmocka_unit_test(results_are_the_same_without_vector_code_and_in_another_float_environment),
        cmocka_unit_test(every_supported_opcode_has_a_form),
    };
    return cmocka_run_group_tests(tests, create_cases, destroy_cases);
}
