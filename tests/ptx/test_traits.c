#include "modules.h"

#include "ptx/traits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct expected {
    const char *kernel; /* or, for a hand-written one, its body */
    const char *reason; /* part of it; NULL if the kernel splits */
    bool touches_everything;
} expected;

static ptx_traits traits_of(const ptx_module *module, const char *kernel)
{
    ptx_traits traits;
    assert_int_equal(ptx_kernel_traits(module, function_named(module, kernel), &traits), CLEAVE_OK);
    return traits;
}

static void check(ptx_traits traits, const expected *wanted)
{
    if (wanted->reason ? !strstr(traits.why_never_split, wanted->reason) : *traits.why_never_split)
        fail_msg("%s: the reason is '%s'", wanted->kernel, traits.why_never_split);
    assert_int_equal(traits.touches_everything, wanted->touches_everything);
    assert_int_equal(traits.needs_cooperative_launch, strcmp(wanted->kernel, "syncs_grid") == 0);
}

static void compiled_kernels_agree_in_every_build(void **state)
{
    (void)state;
    static const char *const builds[] = {"traits.optimised", "traits.lineinfo", "traits.debug"};
    static const expected cases[] = {
        {"counts", NULL, false},
        {"takes_shared_and_counts_global", NULL, false},
        {"volatile_shared", NULL, false},
        {"grid_rank", NULL, false},
        {"takes_global", "result of an atomic", false},
        {"branches_on_atomic", "result of an atomic", false},
        {"keeps_atomics_in_local_memory", "result of an atomic", false},
        {"indexes_shared_by_atomic", "result of an atomic", false},
        {"volatile_global", "volatile", false},
        {"volatile_either", "volatile", false},
        {"acquires", "acquire", false},
        {"fences", "device-wide fence", false},
        {"syncs_grid", "synchronises the whole grid", false},
        {"clustered", "clusters", false},
        {"allocates", "malloc", false},
        {"samples", "texture", true},
    };
    for (size_t b = 0; b < COUNT_OF(builds); b++) {
        ptx_module *module = parse_compiled(builds[b]);
        for (size_t i = 0; i < COUNT_OF(cases); i++)
            check(traits_of(module, cases[i].kernel), &cases[i]);
        assert_int_equal(traits_of(module, "counts").static_shared_bytes, 0);
        assert_in_range(traits_of(module, "volatile_shared").static_shared_bytes, 257, 260);
        ptx_module_destroy(module);
    }
}

static void reasons_point_at_the_users_line(void **state)
{
    (void)state;
    char *source = test_read_file(test_source_path("tests/ptx/kernels/traits.cu"), NULL);
    int line = 1;
    for (const char *c = strstr(source, "atomicCAS"); c > source; c--)
        line += *c == '\n';
    free(source);
    char place[32];
    snprintf(place, sizeof place, " (traits.cu:%d)", line);

    static const char *const builds[] = {"traits.lineinfo", "traits.debug"};
    for (size_t b = 0; b < COUNT_OF(builds); b++) {
        ptx_module *module = parse_compiled(builds[b]);
        ptx_traits traits = traits_of(module, "branches_on_atomic");
        assert_contains(traits.why_never_split, place);
        ptx_module_destroy(module);
    }
}

static void rare_instructions_are_judged(void **state)
{
    (void)state;
    static const expected cases[] = {
        {"red.relaxed.gpu.global.add.u32 [a], 1; fence.acq_rel.cta;", NULL, false},
        {"ld.volatile.shared.u32 r, [r]; atom.shared.inc.u32 r, [r], 9;", NULL, false},
        {"cp.async.ca.shared.global [r], [a], 4; cp.async.wait_all;", NULL, false},
        {"red.release.gpu.add.u32 [a], 1;", "release", false},
        {"st.relaxed.sys.u32 [a], 1;", "relaxed", false},
        {"ld.u64 a, [a]; ld.volatile.u32 r, [a];", "volatile", false},
        {"fence.sc.sys;", "fence", false},
        {"mov.u32 r, %cluster_ctarank;", "clusters", false},
        {"barrier.cluster.arrive;", "clusters", false},
        {"mov.u64 a, %gridid;", "%gridid", false},
        {"mov.u32 r, %pm3;", "unknown register '%pm3'", true},
        {"teleport.far.u32 r, [a];", "unknown instruction 'teleport.far.u32'", true},
        {"call _Z6helperv;", "external function 'helper'", true},
        {"call __cudaCDP2LaunchDeviceV2;", "launches kernels", true},
        {"mov.u64 a, fenced; call a, (), any;", "fence", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text = repeat_text(HEADER ".extern .func _Z6helperv(); .func fenced() { membar.gl; }"
                                        ".extern .func __cudaCDP2LaunchDeviceV2();"
                                        ".entry k(.param .u64 p) { .reg .u64 a; .reg .u32 r;"
                                        "any: .callprototype _ (); ld.param.u64 a, [p];",
                                 cases[i].kernel, 1, "}");
        ptx_module *module = parse_text(text);
        check(traits_of(module, "k"), &cases[i]);
        ptx_module_destroy(module);
        free(text);
    }
}

static void a_kernel_too_deep_to_follow_is_not_split(void **state)
{
    (void)state;
    char *text = repeat_text(HEADER ".func f0() { .reg .u32 r; atom.add.u32 r, [8], 1; }",
                             ".func f?() { call f#; }", 5000, ".entry k() { call f5000; }");
    ptx_module *module = parse_text(text);
    check(traits_of(module, "k"), &(expected){"k", "too large", false});
    ptx_module_destroy(module);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compiled_kernels_agree_in_every_build),
        cmocka_unit_test(reasons_point_at_the_users_line),
        cmocka_unit_test(rare_instructions_are_judged),
        cmocka_unit_test(a_kernel_too_deep_to_follow_is_not_split),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
