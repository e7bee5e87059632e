// The C++ forms of the calls, as host code in a .cu or .cpp file uses them.
#include <cleave/cleave.h>

#include "kernels_ptx.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define EXPECT(condition) expect(condition, #condition)
#define OK(call) EXPECT((call) == CLEAVE_OK)

static void expect(bool holds, const char *what)
{
    if (!holds) {
        std::fprintf(stderr, "%s does not hold (%s)\n", what, cleave_error_message());
        std::exit(1);
    }
}

enum {
    BLOCK = 128
};

struct like_dim3 {
    unsigned x, y, z;
};

int main()
{
    const int count = 3000;
    std::vector<int> values(count, 4);
    cleave_context *context = nullptr;
    cleave_module *module = nullptr;
    cleave_kernel *sum = nullptr;
    cleave_array *a = nullptr, *b = nullptr, *tiled = nullptr;
    OK(cleave_context_create({.devices = "cpu:3"}, &context));
    OK(cleave_module_create(context, {.ptx = kernels_ptx}, &module));
    OK(cleave_module_kernel(module, "window_sum", &sum));
    const cleave_array_desc line = {.shape = {count}, .element_size = sizeof(int)};
    OK(cleave_array_create(context, line, &a));
    OK(cleave_array_create(context, line, &b));
    OK(cleave_array_upload(a, values.data()));

    cleave_launch_report report = {};
    OK(cleave_launch(sum, {.grid = {24}, .block = {128}, .report = &report},
                     CLEAVE_READS(a, .reach = {2}), CLEAVE_WRITES(b), count, 2));
    EXPECT(report.pieces == 3);
    const cleave_launch_desc kept = cleave_grid((count + 127) / 128, like_dim3{128, 1, 1});
    OK(cleave_launch(sum, kept, b, a, count, 0));
    OK(cleave_launch(sum, kept, a, b, count, 1));
    OK(cleave_array_download(b, values.data()));
    EXPECT(values[0] == 12 + 16 && values[count / 3] == 3 * 20);

    EXPECT(cleave_launch(sum, kept, a, b, count, 1.0F) == CLEAVE_ERROR_ARGUMENT);
    EXPECT(cleave_launch(sum, cleave_grid({24, 1 + (1LL << 32)}, BLOCK), a, b, count, 1) ==
           CLEAVE_ERROR_ARGUMENT);
    OK(cleave_launch(sum, kept, nullptr, nullptr, 0, 0));
    char *text = nullptr;
    OK(cleave_explain(sum, kept, &text, a, b, count, 1));
    EXPECT(strstr(text, "window_sum"));
    std::free(text);

    OK(cleave_array_create(context, line, {.halo = {1}}, &tiled));
    std::atomic<int> visits(0);
    OK(cleave_each(
        context,
        [&](const cleave_part *part) {
            visits++;
            for (int64_t x = 0; x < part->box.size[0]; x++)
                static_cast<int *>(part->views[0].data)[x] = 2;
            return CLEAVE_OK;
        },
        CLEAVE_WRITES(tiled)));
    EXPECT(visits == 3);
    cleave_result total;
    OK(cleave_array_reduce(tiled, {CLEAVE_REDUCE_SUM, CLEAVE_INT32}, &total));
    EXPECT(total.integer == 2 * count);
    cleave_context_destroy(context);
}
