/* What the interpreter refuses to prepare, and how a launch fails. */
#include "base/error.h"
#include "base/numbers.h"
#include "sandbox.h"
#include "snippet.h"
#include "support/testing.h"

#include <string.h>

typedef struct bad_case {
    const char *declarations, *body, *message;
} bad_case;

static void assert_each_fails(const bad_case *cases, size_t count, cleave_status expected)
{
    for (const bad_case *c = cases; c < cases + count; c++) {
        sandbox box;
        snippet_open(c->declarations, c->body, &box);
        cleave_status status = sandbox_run(&box, "test", (interpreter_launch){.block = {64}});
        if (status != expected)
            fail_msg("%s gave status %d: %s", c->body, status, error_message());
        assert_contains(error_message(), c->message);
        assert_int_equal(sandbox_run(&box, "idle", (interpreter_launch){0}), CLEAVE_OK);
        sandbox_close(&box);
    }
}

static void what_is_not_known_is_refused_by_name(void **state)
{
    (void)state;
    static const bad_case cases[] = {
        {"", "frobnicate.u32 %r0, %r1;", "the instruction `frobnicate.u32` (line "},
        {"", "ldmatrix.sync.aligned.m8n8.x1.b16 {%r0}, [%d0];", "`ldmatrix.sync"},
        {"", "add.fast.f32 %r0, %r1, %r2;", "the modifier .fast of `add.fast.f32`"},
        {"", "add.rn.rz.f32 %r0, %r1, %r2;", "the modifier .rz"},
        {"", "add.u32.u32 %r0, %r1, %r2;", "the types of"},
        {"", "add.shared.u32 %r0, %r1, %r2;", "the state space of"},
        {"", "add.v2.u32 %r0, %r1, %r2;", "the vector width of"},
        {"", "add.u32 %r0, %r1;", "so few operands"},
        {"", "add.u32 %r0, %r1, %r2, %r3;", "so many operands"},
        {"", "add.u32 1, %r1, %r2;", "that kind of operand"},
        {"", "mul.u32 %r0, %r1, %r2;", "the form `mul.u32`"},
        {"", "ld.shared::cluster.u32 %r0, [%r1];", "the state space of"},
        {"", "mov.u32 %r0, %clusterid.x;", "the special register %clusterid"},
        {".extern .func missing();", "call missing;", "the external function missing"},
        {".extern .global .u32 elsewhere;", "ld.global.u32 %r0, [elsewhere];",
         "the external variable elsewhere"},
        {".func inner() { brkpt; } .func outer() { call inner; }", "call outer;", "`brkpt`"},
    };
    assert_each_fails(cases, COUNT_OF(cases), CLEAVE_ERROR_UNSUPPORTED);
}

static void variables_past_the_limits_are_refused(void **state)
{
    (void)state;
    static const bad_case cases[] = {
        {"", ".local .b8 vast[600000];", "512 KiB of local memory"},
        {".shared .b8 vast[300000];", "mov.u32 %r0, vast;", "vast does not fit"},
    };
    assert_each_fails(cases, COUNT_OF(cases), CLEAVE_ERROR_LIMIT);
}

static void bad_accesses_are_faults(void **state)
{
    (void)state;
    const char *tile = ".shared .align 4 .b8 tile[252];";
    const bad_case cases[] = {
        {tile, "mov.u32 %r0, tile; mad.lo.u32 %r0, %thread, 4, %r0; st.shared.u32 [%r0], 1;",
         "thread (63,0,0) wrote 4 bytes at offset 252, outside the 252 bytes of shared memory"},
        {tile, "cvta.shared.u64 %d0, tile; ld.u32 %r0, [%d0+-4];", "read 4 bytes at offset -4"},
        {tile, "atom.shared.add.u32 %r0, [tile+2], 1;", "misaligned"},
        {"", "ld.shared.u32 %r0, [0];", "outside the 0 bytes of shared memory"},
        {"", ".local .u32 own[2]; st.local.u32 [own+8], 1;", "outside the 8 bytes of local"},
        {"", "ld.param.u32 %r0, [buffer+8];", "outside the 8 bytes of parameters"},
        {"", "st.param.u32 [buffer], 1;", "wrote a parameter of the kernel"},
        {"", "ld.global.v4.u32 {%r0, %r1, %r2, %r3}, [%buffer+8];", "16 bytes at the misaligned"},
        /* In the second warp, whose window is cached. */
        {"",
         "setp.eq.u32 %p0, %thread, 50; selp.u64 %d0, 2, 0, %p0; add.u64 %d0, %d0, %buffer;"
         "ld.global.u32 %r0, [%d0];",
         "thread (50,0,0) read 4 bytes at the misaligned"},
        {"", "st.u32 [0], 1;", "left the sandbox"},
        {"", "mbarrier.init.b64 [%buffer], 1;", "barrier object outside shared memory"},
        {tile, "cp.async.ca.shared.global [tile], [%buffer], 4, 5;", "copied 5 bytes into 4"},
    };
    assert_each_fails(cases, COUNT_OF(cases), CLEAVE_ERROR_KERNEL);
}

static void bad_control_is_a_fault(void **state)
{
    (void)state;
    static const bad_case cases[] = {
        {"", "setp.eq.u32 %p0, %thread, 37; @%p0 trap;", "thread (37,0,0) executed a trap (line "},
        {"", "setp.lt.u32 %p0, %thread, 32; selp.u32 %r0, 0, 1, %p0; bar.sync %r0;",
         "is deadlocked at barrier 0"},
        {"", "bar.sync 1, 96;", "is deadlocked at barrier 1"},
        {"", "bar.sync 16;", "used barrier 16"},
        {"", "setp.eq.u32 %p0, %thread, 3; @%p0 bar.warp.sync -1; bar.sync 0;",
         "other threads of its warp wait elsewhere"},
        {"", "vote.sync.any.pred %p0, %p1, 0xffff;",
         "thread (16,0,0) is not in its own member mask"},
        {"", "list: .branchtargets out; brx.idx %thread, list; out: ret;",
         "entry 1 of a table of 1"},
        {".func again() { call again; }", "call again;", "nested calls more than 1024 deep"},
        {".func again() { .local .b8 pad[4096]; call again; }", "call again;", "overflowed its"},
        {"", "alloca.u64 %d0, -1;", "overflowed its"},
        {"", "stackrestore.u64 64;", "restored a stack pointer"},
        {"", "shape: .callprototype _ (); call %buffer, shape;", "there is no device function"},
        {".func unary(.param .u32 a) { ret; }",
         "mov.u64 %d0, unary; shape: .callprototype _ (); call %d0, shape;",
         "called unary with the wrong signature"},
    };
    assert_each_fails(cases, COUNT_OF(cases), CLEAVE_ERROR_KERNEL);
}

static void misuse_of_the_library_is_a_fault(void **state)
{
    (void)state;
    const char *library =
        ".extern .func (.param .b64 p) malloc(.param .b64 n); .extern .func free(.param .b64 p);"
        ".extern .func (.param .b32 n) vprintf(.param .b64 f, .param .b64 a);"
        ".extern .func __assertfail(.param .b64 m, .param .b64 f, .param .b32 l, .param .b64 n,"
        "                           .param .b64 c);"
        ".global .b8 claim[4] = {110, 62, 48}; .global .b8 file[5] = {97, 46, 99, 117};"
        ".global .b8 endless[2] = {104, 105}; .global .b8 percent_s[3] = {37, 115};";
    const bad_case cases[] = {
        {library, "call __assertfail, (claim, file, 12, claim, 1);",
         "thread (0,0,0) failed the assertion `n>0` (a.cu:12)"},
        {library, "call (%d0), malloc, (20); st.u32 [%d0+16], 1; st.u32 [%d0+20], 1;",
         "wrote 4 bytes of the heap that malloc has not given out"},
        {library, "call (%d0), malloc, (8); call free, (%d0); ld.u32 %r0, [%d0];", "of the heap"},
        {library, "call (%d0), malloc, (8); call free, (%d0); call free, (%d0);", "freed 0x"},
        {library, "call (%d0), malloc, (64); add.u64 %d0, %d0, 16; call free, (%d0);", "freed 0x"},
        {library, "call (%r0), vprintf, (endless, 0);", "left the sandbox"},
        {library, "st.u64 [%buffer], 8; call (%r0), vprintf, (percent_s, %buffer);",
         "left the sandbox"},
    };
    assert_each_fails(cases, COUNT_OF(cases), CLEAVE_ERROR_KERNEL);
}

static void a_fault_names_the_shifted_block_and_the_source_line(void **state)
{
    (void)state;
    sandbox box;
    snippet_open(".file 1 \"heat.cu\"\n",
                 "mov.u32 %r0, %ctaid.y; mov.u32 %r1, %tid.y; mul.lo.u32 %r0, %r0, %r1;"
                 "setp.eq.u32 %p0, %r0, 2;\n.loc 1 12 5\n@%p0 trap;",
                 &box);
    interpreter_launch launch = {.grid = {1, 2}, .block = {4, 3}, .block_offset = {0, 8, 0}};
    assert_int_equal(sandbox_run(&box, "test", launch), CLEAVE_ERROR_KERNEL);
    assert_string_equal(error_message(),
                        "block (0,9,0), thread (0,2,0) executed a trap (heat.cu:12)");
    sandbox_close(&box);
}

static void shapes_that_a_gpu_refuses_are_refused(void **state)
{
    (void)state;
    sandbox box;
    snippet_open(".entry small() .maxntid 64 { ret; } .entry exact() .reqntid 8, 2 { ret; }", "",
                 &box);
    const struct {
        const char *kernel;
        interpreter_launch launch;
        const char *message;
    } cases[] = {
        {"test", {.block = {33, 32}}, "33 x 32 x 1 threads"},
        {"test", {.block = {1, 1, 65}}, "1 x 1 x 65 threads"},
        {"test", {.grid = {1, 65536}}, "1 x 65536 x 1 blocks"},
        {"test", {.dynamic_shared_bytes = UINT32_MAX}, "of shared memory"},
        {"test", {.parameters = &box, .parameter_bytes = 4}, "take 8 bytes, but 4"},
        {"small", {.block = {65}}, "the most is 64"},
        {"exact", {.block = {16}}, "must be 8 x 2 x 1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(sandbox_run(&box, cases[i].kernel, cases[i].launch),
                         CLEAVE_ERROR_ARGUMENT);
        assert_contains(error_message(), cases[i].message);
    }
    assert_int_equal(sandbox_run(&box, "absent", (interpreter_launch){0}), CLEAVE_ERROR_NOT_FOUND);
    sandbox_close(&box);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_not_known_is_refused_by_name),
        cmocka_unit_test(variables_past_the_limits_are_refused),
        cmocka_unit_test(bad_accesses_are_faults),
        cmocka_unit_test(bad_control_is_a_fault),
        cmocka_unit_test(misuse_of_the_library_is_a_fault),
        cmocka_unit_test(a_fault_names_the_shifted_block_and_the_source_line),
        cmocka_unit_test(shapes_that_a_gpu_refuses_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
