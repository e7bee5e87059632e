// The headers and the argument macros, as host code in a .cu or .cpp file uses them.
#include <cleave/cleave.h>

#include "kernels_ptx.h"

#include <cstdio>
#include <vector>

static cleave_status launch_by_name(cleave_kernel *sum, cleave_array *in, cleave_array *out,
                                    int count)
{
    const cleave_launch_desc first = {
        .grid = {24},
        .block = {128},
        CLEAVE_ARGS(CLEAVE_READS(in), CLEAVE_WRITES(out), CLEAVE_VALUE(count), CLEAVE_VALUE(0))};
    const cleave_launch_desc second = {.grid = {24},
                                       .block = {128},
                                       CLEAVE_ARGS(CLEAVE_READS(out, .reach = {1}),
                                                   CLEAVE_WRITES(in), CLEAVE_VALUE(count),
                                                   CLEAVE_VALUE(1))};
    cleave_status status = cleave_launch(sum, first);
    return status == CLEAVE_OK ? cleave_launch(sum, &second) : status;
}

int main()
{
    const int count = 3000;
    std::vector<int> values(count, 4);
    cleave_context_desc context_desc = {};
    context_desc.devices = "cpu:3";
    cleave_module_desc module_desc = {};
    module_desc.ptx = kernels_ptx;
    cleave_array_desc array_desc = {"values", {count}, sizeof(int), nullptr};
    cleave_context *context = nullptr;
    cleave_module *module = nullptr;
    cleave_kernel *sum = nullptr;
    cleave_array *in = nullptr;
    cleave_array *out = nullptr;
    cleave_launch_report report = {};
    bool failed =
        cleave_context_create(&context_desc, &context) ||
        cleave_module_create(context, &module_desc, &module) ||
        cleave_module_kernel(module, "window_sum", &sum) ||
        cleave_array_create(context, &array_desc, &in) ||
        cleave_array_create(context, &array_desc, &out) || cleave_array_upload(in, values.data()) ||
        cleave_launch(sum, {.grid = {24},
                            .block = {128},
                            CLEAVE_ARGS(CLEAVE_READS(in, .reach = {2}), CLEAVE_WRITES(out),
                                        CLEAVE_VALUE(count), CLEAVE_VALUE(2)),
                            .report = &report}) ||
        launch_by_name(sum, out, in, count) || cleave_array_download(out, values.data());
    cleave_context_destroy(context);
    if (failed)
        std::fprintf(stderr, "%s\n", cleave_error_message());
    return failed || report.pieces != 3 || values[0] != 12 + 16 || values[count / 3] != 3 * 20;
}
