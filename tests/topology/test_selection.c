/* The automatic choice and the selector language, on invented lists of GPUs. */
#include "support/require.h"

#include "base/error.h"
#include "base/numbers.h"
#include "topology/selection.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static gpu_list machine;
static uint64_t taken_gpus, tried_gpus; /* a bit for each */

static void try_out(device_info *gpu)
{
    tried_gpus |= (uint64_t)1 << gpu->cuda_index;
    if (taken_gpus >> gpu->cuda_index & 1)
        snprintf(gpu->trouble, sizeof gpu->trouble, "it is taken");
}

static void list_gpus(gpu_list *list)
{
    *list = machine;
}

static int empty_machine(void **state)
{
    (void)state;
    machine = (gpu_list){.why_none = "no NVIDIA driver is installed", .try_out = try_out};
    taken_gpus = tried_gpus = 0;
    return unsetenv("CUDA_VISIBLE_DEVICES");
}

static device_info *add(const char *name, int multiprocessors, uint64_t memory_bytes)
{
    uint32_t index = machine.count++;
    device_info *gpu = &machine.gpus[index];
    *gpu = (device_info){.cuda_index = (int)index,
                         .smi_index = -1,
                         .pci = {.bus = 0x1a + index},
                         .architecture = 86,
                         .multiprocessors = multiprocessors,
                         .kilohertz = 1500000,
                         .memory_bytes = memory_bytes};
    snprintf(gpu->name, sizeof gpu->name, "%s", name);
    snprintf(gpu->uuid, sizeof gpu->uuid, "GPU-ab%02x00cd-0000-0000-0000-000000000000",
             index % 256);
    return gpu;
}

static void add_mixed_gpus(void)
{
    add("GeForce RTX 3060", 28, 12 * GIB)->display = CLEAVE_DISPLAY_ACTIVE;
    add("Tesla P100", 56, 16 * GIB)->architecture = 60;
    add("Tesla T4", 40, 15 * GIB)->architecture = 75;
    add("NVIDIA A40", 84, 48 * GIB);
    add("Quadro T400", 6, 2 * GIB)->architecture = 75;
}

static selection_request asking(const char *text)
{
    return (selection_request){.selector = text, .list_gpus = list_gpus};
}

static void assert_request_gives(selection_request request, const char *indices)
{
    selection chosen;
    require(selection_make(&request, &chosen));
    char found[256] = "";
    for (uint32_t i = 0; i < chosen.choice->chosen.count; i++)
        snprintf(found + strlen(found), sizeof found - strlen(found), "%s%d", i ? "," : "",
                 chosen.devices[i].cuda_index);
    for (uint32_t i = 0; i < chosen.choice->found.count; i++)
        assert_true(chosen.choice->reasons[i][0]);
    selection_release(&chosen);
    if (strcmp(found, indices) != 0)
        fail_msg("'%s' gives '%s', not '%s'", request.selector, found, indices);
}

static void assert_gives(const char *text, const char *indices)
{
    assert_request_gives(asking(text), indices);
}

static void assert_reason(const char *text, int index, const char *words)
{
    selection chosen;
    selection_request request = asking(text);
    assert_int_equal(selection_make(&request, &chosen), CLEAVE_OK);
    assert_contains(index < 0 ? chosen.description : chosen.choice->reasons[index], words);
    selection_release(&chosen);
}

static void assert_described(const char *text, const char *words)
{
    assert_reason(text, -1, words);
}

static void assert_refuses(const char *text, cleave_status status, const char *words)
{
    selection chosen;
    selection_request request = asking(text);
    if (selection_make(&request, &chosen) != status)
        fail_msg("'%s' gives another status: %s", text, error_message());
    assert_contains(error_message(), words);
}

static void the_automatic_choice_takes_what_helps_best_first(void **state)
{
    (void)state;
    add_mixed_gpus();
    assert_gives("auto", "3,2");
    assert_reason("auto", 0, "it drives a display, and GPU 3 can do the work");
    assert_reason("auto", 1, "older than compute capability 7.5");
    assert_reason("auto", 4, "too weak to help, with about 8% of GPU 3's speed");
    assert_described("auto", "2 GPUs: NVIDIA A40, Tesla T4");
    add("Fast but small", 84, 4 * GIB);
    assert_reason("auto", 5, "too weak to help, with 4");
}

static void a_display_card_is_kept_if_no_other_can_do_the_work(void **state)
{
    (void)state;
    add("Large", 128, 24 * GIB)->display = CLEAVE_DISPLAY_ACTIVE;
    assert_gives("auto", "0");
    add("Tiny", 6, 2 * GIB);
    assert_gives("auto", "0");
    assert_reason("auto", 0, "no GPU without one can do the work");
    add("Middling", 60, 16 * GIB);
    assert_gives("auto", "2");
}

static void watchdogs_alone_leave_no_gpu_out(void **state)
{
    (void)state;
    add("First", 40, 8 * GIB)->display = CLEAVE_DISPLAY_WATCHDOG;
    add("Second", 40, 8 * GIB)->display = CLEAVE_DISPLAY_WATCHDOG;
    assert_gives("auto", "0,1");
    machine.gpus[0].display = CLEAVE_DISPLAY_ACTIVE;
    assert_gives("auto", "1");
}

static void busy_gpus_come_last_and_full_ones_are_left_out(void **state)
{
    (void)state;
    add("A", 40, 16 * GIB)->used_bytes = 15 * GIB;
    assert_gives("auto", "0");
    add("A", 40, 16 * GIB)->used_bytes = 8 * GIB;
    add("A", 40, 16 * GIB)->used_bytes = 300 * MIB;
    add("A", 40, 16 * GIB);
    assert_gives("auto", "2,3,1");
    assert_reason("auto", 0, "nearly full");
    assert_gives("best:4", "2,3,1,0");
}

static void only_exclusive_gpus_that_would_be_chosen_are_tried(void **state)
{
    (void)state;
    for (int i = 0; i < 4; i++)
        add("A", 40, 16 * GIB)->exclusive = true;
    taken_gpus = 1;
    assert_gives("best:2", "1,2");
    assert_int_equal(tried_gpus, 7);
    assert_reason("auto", 0, "it is taken");
    assert_refuses("0", CLEAVE_ERROR_NO_DEVICE, "GPU 0, which cannot be used: it is taken");
}

static void the_code_can_ask_for_an_architecture(void **state)
{
    (void)state;
    add_mixed_gpus();
    selection_request request = asking("all");
    request.least_architecture = 80;
    assert_request_gives(request, "0,3");
    selection chosen;
    request.least_architecture = 90;
    assert_int_equal(selection_make(&request, &chosen), CLEAVE_ERROR_NO_DEVICE);
    assert_contains(error_message(), "older than compute capability 9.0, which the code needs");
    request.least_architecture = 8;
    assert_int_equal(selection_make(&request, &chosen), CLEAVE_ERROR_ARGUMENT);

    request = asking("auto");
    assert_int_equal(selection_make(&request, &chosen), CLEAVE_OK);
    assert_int_equal(selection_check_target(&chosen, "k.ptx", 75, "sm_75"), CLEAVE_OK);
    assert_int_equal(selection_check_target(&chosen, "k.ptx", 80, "sm_80"),
                     CLEAVE_ERROR_UNSUPPORTED);
    assert_contains(error_message(),
                    "GPU 2 (Tesla T4) cannot run: compile it with -arch=compute_75");
    assert_contains(error_message(), "'cc>=8.0'");
    for (uint32_t i = 0; i < chosen.device_count; i++)
        chosen.devices[i].architecture = 103;
    assert_int_equal(selection_check_target(&chosen, "k.ptx", 100, "sm_100f"), CLEAVE_OK);
    chosen.devices[0].architecture = 120;
    assert_int_equal(selection_check_target(&chosen, "k.ptx", 100, "sm_100f"),
                     CLEAVE_ERROR_UNSUPPORTED);
    selection_release(&chosen);
}

static void gpus_are_named_in_the_order_written(void **state)
{
    (void)state;
    add_mixed_gpus();
    memcpy(machine.gpus[4].uuid, "MIG", 3);
    machine.gpus[4].pci = (pci_address){.domain = 0x35, .bus = 0x1a};
    assert_refuses("smi:0", CLEAVE_ERROR_NO_DEVICE, "needs NVML");
    for (int i = 0; i < 5; i++)
        machine.gpus[i].smi_index = 4 - i;
    assert_gives(" 3 , 0 ", "3,0");
    assert_gives("3 0", "3,0");
    assert_gives("2-4,0", "2,3,4,0");
    assert_gives("SMI:0-1", "3,4");
    assert_gives("GPU-AB03, gpu-ab0000cd-0000-0000-0000-000000000000, ab02", "3,0,2");
    assert_gives("MIG-a", "4");
    assert_gives("1D:00.0, 00000000:1c:00.0, 0035:1a:00", "3,2,4");
    assert_refuses("GPU-ab", CLEAVE_ERROR_ARGUMENT, "fits more than one GPU");
    assert_refuses("1a:00.0", CLEAVE_ERROR_ARGUMENT, "fits more than one GPU");
    assert_refuses("0,GPU-ab00", CLEAVE_ERROR_ARGUMENT, "names GPU 0 twice");
    assert_refuses("GPU-ab04", CLEAVE_ERROR_NO_DEVICE, "not there");
    assert_refuses("3-5", CLEAVE_ERROR_NO_DEVICE, "'3-5' asks for a GPU that is not there");
    assert_refuses("1", CLEAVE_ERROR_NO_DEVICE, "older than compute capability 7.5");
}

static void conditions_narrow_the_choice(void **state)
{
    (void)state;
    add_mixed_gpus();
    assert_gives(" ALL ", "0,2,3,4");
    assert_gives("name~TESLA", "2");
    assert_gives("Name ~ rtx 30 60", "0");
    assert_gives("mem >= 15 GiB", "2,3");
    assert_gives("mem>15G", "3");
    assert_gives("mem<12g", "4");
    assert_gives("cc>=8.0", "0,3");
    assert_gives("cc=7.5,sms<=6", "4");
    assert_gives("!0", "2,3,4");
    assert_gives("^name~t4,!9", "0,3");
    assert_gives("0-3,!1", "0,2,3");
    assert_gives("auto,!3", "2");
    assert_gives("auto,name~geforce", "0");
    assert_reason("!0", 0, "'!0' rules it out");
    assert_reason("0", 3, "does not name it");
}

static void best_and_share_take_from_what_is_left(void **state)
{
    (void)state;
    add_mixed_gpus();
    assert_gives("best:1", "3");
    assert_gives("best:3", "3,2,0");
    assert_gives("auto,best:3", "3,2");
    assert_gives("best:1,cc<8", "2");
    assert_described("Share : 5", "5 partitions sharing one NVIDIA A40");
    assert_described("4,share:2", "2 partitions sharing one Quadro T400");
    assert_described("cpu:3", "3 CPU devices");
}

static void only_the_automatic_choice_falls_back_to_the_cpu(void **state)
{
    (void)state;
    assert_described("auto", "CPU device");
    static const char *const others[] = {"all", "0", "share:2", "slices:2", "best:1", "auto,!0"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_refuses(others[i], CLEAVE_ERROR_NO_DEVICE, "no NVIDIA driver");
}

static void a_refusal_lists_what_there_is(void **state)
{
    (void)state;
    add_mixed_gpus();
    assert_refuses("mem>=1T", CLEAVE_ERROR_NO_DEVICE, "'mem>=1t' rules it out");
    assert_contains(error_message(), "GPU 3 (NVIDIA A40, 48");
    assert_refuses("fastest", CLEAVE_ERROR_ARGUMENT, "GPU 4 (Quadro T400");
    setenv("CUDA_VISIBLE_DEVICES", "3,4,5,6,7", 1);
    assert_refuses("7", CLEAVE_ERROR_NO_DEVICE,
                   "CUDA_VISIBLE_DEVICES='3,4,5,6,7', numbered from 0");
}

static void bad_selectors_are_named(void **state)
{
    (void)state;
    static const char *const bad[] = {"",
                                      "gpu",
                                      "cpu:0",
                                      "cpu:1025",
                                      "cpu:-1",
                                      "share:",
                                      "share:2x",
                                      "0,",
                                      ",0",
                                      "cpu:99999999999",
                                      "-1",
                                      "3-1",
                                      "mem>4X",
                                      "mem",
                                      "mem<0",
                                      "cc>=80.55",
                                      "name~",
                                      "name=t4",
                                      "!",
                                      "!auto",
                                      "!!0",
                                      "auto,0",
                                      "all,all",
                                      "cpu,0",
                                      "best:0",
                                      "best:1,best:2",
                                      "share:2,slices:2",
                                      "slices:0",
                                      "slices:16+",
                                      "slices:8+0",
                                      "slices:0x8",
                                      "slices:2x0",
                                      "slices:2x8+8",
                                      "slices:9999x8",
                                      "gpu-",
                                      "gpu-xyz",
                                      "0:1:2:3",
                                      "1a:00.1"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_refuses(bad[i], CLEAVE_ERROR_ARGUMENT, "is not a device selector");
    char text[LONGEST_SELECTOR + 2] = "";
    for (size_t i = 0; i <= MOST_TERMS; i++)
        snprintf(text + 2 * i, sizeof "0,", "0,");
    assert_refuses(text, CLEAVE_ERROR_ARGUMENT, "more than 128 terms");
    memset(text, '0', sizeof text - 1);
    assert_refuses(text, CLEAVE_ERROR_LIMIT, "at most");
}

static void some_gpu_is_chosen_on_any_machine(void **state)
{
    test_rng rng = {1};
    for (int round = 0; round < 2000; round++) {
        empty_machine(state);
        for (int64_t left = test_random_between(&rng, 1, 6); left > 0; left--) {
            device_info *gpu = add("A", 1 << test_random_between(&rng, 1, 7),
                                   GIB << test_random_between(&rng, 0, 6));
            gpu->display = (cleave_display)test_random_between(&rng, 0, 2);
            gpu->used_bytes = gpu->memory_bytes / 16 * (uint64_t)test_random_between(&rng, 0, 16);
        }
        selection chosen;
        selection_request request = asking("auto");
        assert_int_equal(selection_make(&request, &chosen), CLEAVE_OK);
        char best[16];
        snprintf(best, sizeof best, "%d", chosen.devices[0].cuda_index);
        selection_release(&chosen);
        assert_gives("best:1", best);
    }
}

#define ON_EMPTY_MACHINE(test) cmocka_unit_test_setup(test, empty_machine)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EMPTY_MACHINE(the_automatic_choice_takes_what_helps_best_first),
        ON_EMPTY_MACHINE(a_display_card_is_kept_if_no_other_can_do_the_work),
        ON_EMPTY_MACHINE(watchdogs_alone_leave_no_gpu_out),
        ON_EMPTY_MACHINE(busy_gpus_come_last_and_full_ones_are_left_out),
        ON_EMPTY_MACHINE(only_exclusive_gpus_that_would_be_chosen_are_tried),
        ON_EMPTY_MACHINE(the_code_can_ask_for_an_architecture),
        ON_EMPTY_MACHINE(gpus_are_named_in_the_order_written),
        ON_EMPTY_MACHINE(conditions_narrow_the_choice),
        ON_EMPTY_MACHINE(best_and_share_take_from_what_is_left),
        ON_EMPTY_MACHINE(only_the_automatic_choice_falls_back_to_the_cpu),
        ON_EMPTY_MACHINE(a_refusal_lists_what_there_is),
        ON_EMPTY_MACHINE(bad_selectors_are_named),
        ON_EMPTY_MACHINE(some_gpu_is_chosen_on_any_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
