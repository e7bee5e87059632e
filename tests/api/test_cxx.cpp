// The headers and the argument macros, as host code in a .cu or .cpp file uses them.
#include <cleave/cleave.h>

#include "kernels_ptx.h"

#include <cstdio>
#include <vector>

int main()
{
    const int count = 3000;
    std::vector<int> values(count, 4);
    cleave_context_desc context_desc = {};
    context_desc.devices = "cpu:3";
    cleave_module_desc module_desc = {};
    module_desc.ptx = kernels_ptx;
    cleave_array_desc array_desc = {"values", {count}, sizeof(int)};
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
        cleave_array_download(out, values.data());
    cleave_context_destroy(context);
    if (failed)
        std::fprintf(stderr, "%s\n", cleave_error_message());
    return failed || report.pieces != 3 || values[0] != 12 || values[count / 3] != 20;
}
