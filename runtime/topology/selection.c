#include "topology/selection.h"

#include "base/error.h"
#include "base/log.h"
#include "base/numbers.h"
#include "driver/cuda_table.h"
#include "topology/slices.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_DEFAULT_CPU_DEVICES = 8,
    NEWEST_ARCHITECTURE = 999
};

static cleave_status take_cpus(const selection_request *request, uint32_t count, selection *chosen)
{
    count = count ? count : (uint32_t)min_u64(cpus_allowed(), MOST_DEFAULT_CPU_DEVICES);
    chosen->devices = calloc(count, sizeof *chosen->devices);
    if (!chosen->devices)
        return FAIL_NO_HOST_MEMORY();
    device_info cpu = cpu_device(count);
    cpu.architecture = (int)max_i64(cpu.architecture, request->least_architecture);
    while (chosen->device_count < count)
        chosen->devices[chosen->device_count++] = cpu;
    return CLEAVE_OK;
}

static cleave_status take_gpus(const selector *wish, selection *chosen)
{
    const gpu_choice *choice = chosen->choice;
    chosen->devices = calloc(choice->chosen.count, sizeof *chosen->devices);
    if (!chosen->devices)
        return FAIL_NO_HOST_MEMORY();
    for (uint32_t i = 0; i < choice->chosen.count; i++)
        chosen->devices[chosen->device_count++] = choice->found.gpus[choice->chosen.items[i]];
    if (wish->division != DIVISION_NONE)
        chosen->partitions_each = wish->parts;
    if (wish->division != DIVISION_SLICES)
        return CLEAVE_OK;
    chosen->slices = calloc(wish->parts, sizeof *chosen->slices);
    if (!chosen->slices)
        return FAIL_NO_HOST_MEMORY();
    return slices_cut(chosen->devices, wish->slice_sizes, wish->parts, chosen->slices);
}

static cleave_status choose_cpus(const selection_request *request, const selector *wish,
                                 selection *chosen)
{
    if (request->needs_gpu)
        return FAIL(CLEAVE_ERROR_NO_DEVICE, "'%s' asks for CPU devices, but a GPU is needed",
                    wish->stand_in);
    if (request->always_list)
        request->list_gpus(&chosen->choice->found);
    for (uint32_t i = 0; i < chosen->choice->found.count; i++)
        snprintf(chosen->choice->reasons[i], REASON_BYTES, "the selector asks for CPU devices");
    return take_cpus(request, wish->parts, chosen);
}

static cleave_status choose(const selection_request *request, selector *wish, selection *chosen)
{
    gpu_choice *choice = chosen->choice;
    cleave_status status = selector_parse(request->selector, wish);
    if (status == CLEAVE_OK && wish->stand_in) {
        chosen->stand_in = strdup(wish->stand_in);
        if (!chosen->stand_in)
            return FAIL_NO_HOST_MEMORY();
    }
    if (status == CLEAVE_OK && wish->base == BASE_CPU)
        return choose_cpus(request, wish, chosen);

    /* Listing may record failures of its own. */
    char complaint[ERROR_MESSAGE_BYTES];
    snprintf(complaint, sizeof complaint, "%s", error_message());
    request->list_gpus(&choice->found);
    error_record("%s", complaint);
    /* Advice on drivers would not mend a selector that makes no sense. */
    if (status != CLEAVE_OK && !choice->found.count)
        return status;
    if (status == CLEAVE_OK) {
        wish->best = request->best_only ? 1 : wish->best;
        status = choice_make(wish, (int)request->least_architecture, choice);
    }
    if (status != CLEAVE_OK) {
        choice_extend_message(choice, false);
        return status;
    }
    if (choice->chosen.count)
        return take_gpus(wish, chosen);

    chosen->fell_back = wish->base == BASE_AUTO && !wish->term_count && !wish->best &&
                        wish->division == DIVISION_NONE && !request->needs_gpu;
    if (chosen->fell_back)
        return take_cpus(request, 0, chosen);
    error_record("'%.200s' matches no usable GPU", request->selector);
    choice_extend_message(choice, true);
    return CLEAVE_ERROR_NO_DEVICE;
}

__attribute__((format(printf, 2, 3))) static void say(selection *chosen, const char *format, ...)
{
    size_t used = strlen(chosen->description);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(chosen->description + used, sizeof chosen->description - used, format, arguments);
    va_end(arguments);
}

static void describe_slices(selection *chosen)
{
    uint32_t count = chosen->partitions_each;
    bool equal = true;
    for (uint32_t i = 1; i < count; i++)
        equal = equal && chosen->slices[i].multiprocessors == chosen->slices[0].multiprocessors;
    say(chosen, "%u slice%s of one %s, with ", count, count == 1 ? "" : "s", chosen->devices->name);
    for (uint32_t i = 0; i < (equal ? 1 : count); i++)
        say(chosen, "%s%d", i ? "+" : "", chosen->slices[i].multiprocessors);
    say(chosen, " SMs%s", equal && count > 1 ? " each" : "");
}

static void describe(selection *chosen)
{
    const device_info *first = &chosen->devices[0];
    uint32_t count = chosen->device_count;
    if (device_is_gpu(first) && cuda()->is_simulated)
        say(chosen, "(simulated) ");
    if (!device_is_gpu(first)) {
        say(chosen, "%u CPU device%s", count, count == 1 ? "" : "s");
    } else if (chosen->slices) {
        describe_slices(chosen);
    } else if (chosen->partitions_each > 1) {
        say(chosen, "%u partitions sharing one %s", chosen->partitions_each, first->name);
    } else {
        say(chosen, "%u GPU%s:", count, count == 1 ? "" : "s");
        for (uint32_t i = 0, run = 0; i < count; i += run) {
            for (run = 1; i + run < count && strcmp(first[i + run].name, first[i].name) == 0;)
                run++;
            say(chosen, "%s ", i ? "," : "");
            if (run > 1 && run < count)
                say(chosen, "%u x ", run);
            say(chosen, "%s", first[i].name);
        }
    }
}

cleave_status selection_make(const selection_request *request, selection *chosen)
{
    uint32_t least = request->least_architecture;
    if (least && (least < 10 || least > NEWEST_ARCHITECTURE))
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "`least_architecture` is %u, but must be 0, or such as 80 for compute "
                    "capability 8.0",
                    least);
    *chosen = (selection){.choice = calloc(1, sizeof(gpu_choice)), .partitions_each = 1};
    selector *wish = malloc(sizeof *wish);
    cleave_status status =
        wish && chosen->choice ? choose(request, wish, chosen) : FAIL_NO_HOST_MEMORY();
    free(wish);
    if (status == CLEAVE_OK)
        describe(chosen);
    else
        selection_release(chosen);
    return status;
}

void selection_release(selection *chosen)
{
    free(chosen->devices);
    free(chosen->slices);
    free(chosen->choice);
    free(chosen->stand_in);
    *chosen = (selection){0};
}

void selection_warn_of_mix(const device_info *one, const device_info *other)
{
    log_line(LOG_WARNING,
             "%s and %s differ in architecture, so the last bits of floating-point results may "
             "depend on how the work is split",
             one->name, other->name);
}

static void warn_if_mixed(const selection *chosen)
{
    for (uint32_t i = 1; i < chosen->device_count; i++) {
        if (chosen->devices[i].architecture != chosen->devices[0].architecture) {
            selection_warn_of_mix(&chosen->devices[0], &chosen->devices[i]);
            return;
        }
    }
}

void selection_announce(const selection *chosen)
{
    const gpu_choice *choice = chosen->choice;
    if (chosen->fell_back) {
        error_record("no GPU is usable, so the CPU runs the kernels, slowly");
        choice_extend_message(choice, true);
        log_line(LOG_WARNING, "%s", error_message());
        return;
    }
    for (uint32_t i = 0; i < choice->found.count; i++)
        log_line(LOG_INFO, "GPU %u (%s) is %s: %s", i, choice->found.gpus[i].name,
                 order_position(&choice->chosen, i) >= 0 ? "chosen" : "left out",
                 choice->reasons[i]);
    warn_if_mixed(chosen);
}

cleave_status selection_check_target(const selection *chosen, const char *label, uint32_t target,
                                     const char *target_name)
{
    /* A target such as sm_90a runs on that architecture and on no later one, and one such as
     * sm_100f within its family. CUDA 13 renumbered 10.1 as 11.0. */
    const char *last = target_name && *target_name ? strchr(target_name, '\0') - 1 : "";
    const bool is_exact = *last == 'a', is_family = *last == 'f' && target != 101;
    for (uint32_t i = 0; i < chosen->device_count && device_is_gpu(chosen->devices); i++) {
        const device_info *gpu = &chosen->devices[i];
        uint32_t has = (uint32_t)gpu->architecture;
        if (has < target || (is_exact && has != target) || (is_family && has / 10 != target / 10))
            return FAIL(CLEAVE_ERROR_UNSUPPORTED,
                        "%s is compiled for %s, which GPU %d (%s) cannot run: compile it with "
                        "-arch=compute_%u, or choose other GPUs with the selector 'cc%s%u.%u'%s",
                        label, target_name, gpu->cuda_index, gpu->name, has,
                        is_exact || is_family ? "=" : ">=", target / 10, target % 10,
                        is_exact || is_family ? "" : " or the context's `least_architecture`");
    }
    return CLEAVE_OK;
}
