/* Loading modules from files, and finding what is in them. */
#include "api/harness.h"

#include "heat2d_ptx.h"
#include "kernels_ptx.h"

#include <stdlib.h>

static const char *write_text(const char *name, const char *text)
{
    const char *path = test_scratch_path(name);
    test_write_text(path, text);
    return path;
}

static void assert_kernel_writes(cleave_context *context, cleave_kernel *kernel, int factor)
{
    int expected[1280];
    for (int i = 0; i < (int)COUNT(expected); i++)
        expected[i] = factor * i;
    cleave_array *out = test_array(
        context, (cleave_array_desc){.shape = {COUNT(expected)}, .element_size = 4}, NULL);
    cleave_launch_report report;
    OK(cleave_launch(kernel, &(cleave_launch_desc){.grid = {10},
                                                   .block = {128},
                                                   CLEAVE_ARGS(CLEAVE_WRITES(out)),
                                                   .report = &report}));
    assert_int_equal(report.pieces, 3);
    assert_array_holds(out, expected);
}

static void source_files_take_options_and_template_instances(void **state)
{
    cleave_context *context = *state;
    write_text("factor.h", "#define FACTOR (BASE + 1)\n");
    cleave_module_desc desc = {
        .path =
            write_text("ramp.cu", "#include <factor.h>\n"
                                  "namespace demo {\n"
                                  "template <typename T, int N> __global__ void ramp(T *out) {\n"
                                  "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                                  "    out[i] = N * FACTOR * i;\n"
                                  "}}\n"),
        .options = (const char *[]){"-I", test_scratch_path(""), "-DBASE=4", NULL},
        .instantiate = (const char *[]){"demo::ramp<int, 2>", "demo::ramp<int, 3>", NULL}};
    cleave_module *module = NULL;
    OK(cleave_module_create(context, &desc, &module));
    assert_kernel_writes(context, test_kernel(module, "demo::ramp<int,2>"), 10);
    assert_kernel_writes(context, test_kernel(module, "ramp<int, 3>"), 15);
    cleave_kernel *kernel = NULL;
    FAILS(CLEAVE_ERROR_ARGUMENT, "ramp<int, 3>", cleave_module_kernel(module, "ramp", &kernel));
    FAILS(CLEAVE_ERROR_NOT_FOUND, "ramp<int, 2>", cleave_module_kernel(module, "lamp", &kernel));
    assert_null(kernel);
    cleave_module_destroy(module);
}

static void a_whole_program_and_a_ptx_file_load(void **state)
{
    cleave_context *context = *state;
    cleave_module *module = NULL;
    OK(cleave_module_load(context, test_source_path("samples/programs/heat2d.cu"), &module));
    assert_ptr_equal(test_kernel(module, "diffuse"), test_kernel(module, "_Z7diffusePKfPfiif"));
    OK(cleave_module_load(context, write_text("kernels.ptx", kernels_ptx), &module));
    cleave_array *variable = NULL;
    OK(cleave_module_variable(module, "launches_seen", &variable));
    cleave_array_destroy(variable);
    assert_array_holds(variable, &(unsigned){40});
    FAILS(CLEAVE_ERROR_NOT_FOUND, "launches_seen", cleave_module_variable(module, "x", &variable));
}

static void bad_modules_are_refused_with_the_place(void **state)
{
    cleave_context *context = *state;
    cleave_module *module = NULL;
    FAILS(CLEAVE_ERROR_NOT_FOUND, "absent.cu",
          cleave_module_load(context, test_scratch_path("absent.cu"), &module));
    FAILS(CLEAVE_ERROR_COMPILE, "undeclared_name",
          cleave_module_load(
              context,
              write_text("bad.cu", "__global__ void k(int *p) { *p = undeclared_name; }\n"),
              &module));
    char *cut = strndup(kernels_ptx, (size_t)(strstr(kernels_ptx, "ret;") - kernels_ptx));
    FAILS(CLEAVE_ERROR_COMPILE,
          "cut.ptx:", cleave_module_load(context, write_text("cut.ptx", cut), &module));
    free(cut);
    FAILS(CLEAVE_ERROR_ARGUMENT, "either a `path` or `ptx`",
          cleave_module_create(context, &(cleave_module_desc){0}, &module));
    assert_null(module);
    OK(cleave_context_wait(context));
}

/* A GPU's compiler refuses the module, and a CPU device the kernel. */
static void an_unknown_instruction_is_refused_by_name(void **state)
{
    cleave_module_desc desc = {.ptx = ".version 8.0\n.target sm_75\n.address_size 64\n"
                                      ".visible .entry odd() {\n.reg .b32 %r;\n"
                                      "frobnicate.u32 %r, 1;\nret;\n}\n"};
    cleave_module *module = NULL;
    cleave_kernel *kernel = NULL;
    if (test_on_cuda()) {
        FAILS(CLEAVE_ERROR_COMPILE, "frobnicate", cleave_module_create(*state, &desc, &module));
    } else {
        OK(cleave_module_create(*state, &desc, &module));
        OK(cleave_module_kernel(module, "odd", &kernel));
        FAILS(CLEAVE_ERROR_UNSUPPORTED, "frobnicate",
              cleave_launch(kernel, &(cleave_launch_desc){.grid = {1}, .block = {1}}));
    }
    OK(cleave_context_wait(*state));
}

static void kernels_and_their_parameters_are_listed(void **state)
{
    cleave_context *context = *state;
    cleave_module *module = test_module(context, heat2d_ptx);
    cleave_kernel_info info;
    assert_int_equal(cleave_module_kernel_count(module), 1);
    OK(cleave_module_describe_kernel(module, 0, &info));
    assert_string_equal(info.signature, "diffuse(float const*, float*, int, int, float)");
    cleave_kernel *kernel = test_kernel(module, info.symbol);
    OK(cleave_kernel_describe(kernel, &info));
    assert_int_equal(info.parameter_count, 5);
    assert_int_equal(info.parameter_bytes, 28);
    const cleave_parameter_info wanted[] = {{CLEAVE_ARG_ARRAY, 8, 8, 0, "float const*"},
                                            {CLEAVE_ARG_ARRAY, 8, 8, 8, "float*"},
                                            {CLEAVE_ARG_INTEGER, 4, 4, 16, "int"},
                                            {CLEAVE_ARG_INTEGER, 4, 4, 20, "int"},
                                            {CLEAVE_ARG_FLOAT, 4, 4, 24, "float"}};
    cleave_parameter_info parameter;
    for (size_t i = 0; i < COUNT(wanted); i++) {
        OK(cleave_kernel_parameter(kernel, i, &parameter));
        assert_memory_equal(&parameter, &wanted[i], sizeof parameter);
    }
    FAILS(CLEAVE_ERROR_ARGUMENT, "no parameter 5", cleave_kernel_parameter(kernel, 5, &parameter));
    FAILS(CLEAVE_ERROR_ARGUMENT, "no kernel 1", cleave_module_describe_kernel(module, 1, &info));
}

static int set_up(void **state)
{
    *state = test_context(3);
    return 0;
}

static int tear_down(void **state)
{
    cleave_context_destroy(*state);
    return 0;
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(source_files_take_options_and_template_instances),
        cmocka_unit_test(a_whole_program_and_a_ptx_file_load),
        cmocka_unit_test(bad_modules_are_refused_with_the_place),
        cmocka_unit_test(an_unknown_instruction_is_refused_by_name),
        cmocka_unit_test(kernels_and_their_parameters_are_listed),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
