#include "support/testing.h"

#include "base/error.h"
#include "base/numbers.h"
#include "topology/selection.h"

#include <stdio.h>

static void no_gpus(gpu_list *list)
{
    list->count = 0;
    snprintf(list->why_none, sizeof list->why_none, "no NVIDIA driver is installed");
}

static void mixed_gpus(gpu_list *list)
{
    static const device_info gpus[] = {
        {.cuda_index = 0, .name = "Small", .architecture = 86, .multiprocessors = 4},
        {.cuda_index = 1, .name = "Old", .architecture = 61, .multiprocessors = 90},
        {.cuda_index = 2, .name = "Large", .architecture = 86, .multiprocessors = 80},
        {.cuda_index = 3, .name = "Locked", .architecture = 86, .prohibited = true},
    };
    for (list->count = 0; list->count < COUNT_OF(gpus); list->count++)
        list->gpus[list->count] = gpus[list->count];
}

static void assert_chooses(const char *selector, void (*machine)(gpu_list *), const char *words)
{
    selection chosen;
    assert_int_equal(selection_make(selector, machine, &chosen), CLEAVE_OK);
    assert_contains(chosen.description, words);
    selection_release(&chosen);
}

static void assert_refuses(const char *selector, void (*machine)(gpu_list *), cleave_status status,
                           const char *words)
{
    selection chosen;
    assert_int_equal(selection_make(selector, machine, &chosen), status);
    assert_contains(error_message(), words);
}

static void selectors_choose_what_they_say(void **state)
{
    (void)state;
    assert_chooses("auto", mixed_gpus, "2 GPUs: Small, Large");
    assert_chooses(" ALL ", mixed_gpus, "2 GPUs: Small, Large");
    assert_chooses("2, 0", mixed_gpus, "2 GPUs: Large, Small");
    assert_chooses("Share : 5", mixed_gpus, "5 partitions sharing one Large");
    assert_chooses("cpu:3", NULL, "3 CPU devices");
}

static void only_the_automatic_choice_falls_back_to_the_cpu(void **state)
{
    (void)state;
    assert_chooses("auto", no_gpus, "CPU device");
    static const char *const selectors[] = {"all", "0", "share:2"};
    for (size_t i = 0; i < COUNT_OF(selectors); i++)
        assert_refuses(selectors[i], no_gpus, CLEAVE_ERROR_NO_DEVICE, "no NVIDIA driver");
    assert_refuses("0,7", mixed_gpus, CLEAVE_ERROR_NO_DEVICE, "there is GPU 0 (Small), GPU 1");
    assert_refuses("1", mixed_gpus, CLEAVE_ERROR_NO_DEVICE, "older than compute capability 7.5");
}

static void bad_selectors_are_named(void **state)
{
    (void)state;
    static const char *const bad[] = {"",       "gpu",      "cpu:0", "cpu:1025", "cpu:-1",
                                      "share:", "share:2x", "0,",    ",0",       "cpu:99999999999"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_refuses(bad[i], mixed_gpus, CLEAVE_ERROR_ARGUMENT, "is not a device selector");
    assert_refuses("0,0", mixed_gpus, CLEAVE_ERROR_ARGUMENT, "names GPU 0 twice");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(selectors_choose_what_they_say),
        cmocka_unit_test(only_the_automatic_choice_falls_back_to_the_cpu),
        cmocka_unit_test(bad_selectors_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
