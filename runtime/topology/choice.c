#include "topology/choice.h"

#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_usable(const device_info *gpu, int least_architecture, char *why_not)
{
    bool for_code = least_architecture > OLDEST_ARCHITECTURE;
    int least = for_code ? least_architecture : OLDEST_ARCHITECTURE;
    if (gpu->trouble[0])
        memmove(why_not, gpu->trouble, strlen(gpu->trouble) + 1);
    else if (gpu->architecture < least)
        snprintf(why_not, REASON_BYTES, "it is older than compute capability %d.%d, which %s needs",
                 least / 10, least % 10, for_code ? "the code" : "cleave");
    else
        return true;
    return false;
}

static bool passes_conditions(const selector *wish, const device_info *gpu, char *why_not)
{
    for (const selector_term *term = wish->terms; term < wish->terms + wish->term_count; term++) {
        if (!term_names_gpus(term) && term_matches(term, gpu) == term->negated) {
            snprintf(why_not, REASON_BYTES, "'%.100s' rules it out", term->text);
            return false;
        }
    }
    return true;
}

static cleave_status add_named(const selector *wish, const selector_term *term,
                               const gpu_list *found, gpu_order *named)
{
    uint64_t matches = 0;
    for (uint32_t i = 0; i < found->count; i++) {
        if (!term_matches(term, &found->gpus[i]))
            continue;
        if (order_position(named, i) >= 0)
            return FAIL(CLEAVE_ERROR_ARGUMENT,
                        "'%.200s' names GPU %u twice: share:N puts several partitions on one GPU",
                        wish->original, i);
        named->items[named->count++] = i;
        matches++;
    }
    if (term->kind == TERM_SMI_INDEX && found->count && found->gpus[0].smi_index < 0)
        return FAIL(CLEAVE_ERROR_NO_DEVICE,
                    "'%s' needs NVML, which does not answer here: use a UUID or a PCI address",
                    term->text);
    if (matches <= term->most - term->least)
        return FAIL(CLEAVE_ERROR_NO_DEVICE, "'%.200s' asks for a GPU that is not there",
                    term->text);
    if (matches > 1 && (term->kind == TERM_UUID || term->kind == TERM_PCI))
        return FAIL(CLEAVE_ERROR_ARGUMENT, "'%.200s' fits more than one GPU: write more of it",
                    term->text);
    return CLEAVE_OK;
}

static cleave_status list_candidates(const selector *wish, const gpu_list *found, gpu_order *listed)
{
    for (uint32_t i = 0; wish->base != BASE_NAMED && i < found->count; i++)
        listed->items[listed->count++] = i;
    for (uint32_t i = 0; i < wish->term_count; i++)
        if (term_names_gpus(&wish->terms[i]))
            TRY(add_named(wish, &wish->terms[i], found, listed));
    return CLEAVE_OK;
}

static void keep_best(gpu_choice *choice, uint32_t count)
{
    gpu_order *chosen = &choice->chosen;
    ranking_sort(&choice->found, chosen);
    for (uint32_t i = 0; i < chosen->count; i++) {
        char *reason = choice->reasons[chosen->items[i]];
        if (count == 1)
            snprintf(reason, REASON_BYTES, "it is %sthe best", i ? "not " : "");
        else
            snprintf(reason, REASON_BYTES, "it is %samong the best %u", i < count ? "" : "not ",
                     count);
    }
    chosen->count = count < chosen->count ? count : chosen->count;
}

static cleave_status choose(const selector *wish, int least_architecture, gpu_choice *choice)
{
    gpu_order listed = {0};
    choice->chosen.count = 0;
    TRY(list_candidates(wish, &choice->found, &listed));
    for (uint32_t i = 0; i < choice->found.count; i++)
        snprintf(choice->reasons[i], REASON_BYTES, "the selector does not name it");
    for (uint32_t i = 0; i < listed.count; i++) {
        const device_info *gpu = &choice->found.gpus[listed.items[i]];
        char *reason = choice->reasons[listed.items[i]];
        if (!passes_conditions(wish, gpu, reason))
            continue;
        if (is_usable(gpu, least_architecture, reason)) {
            snprintf(reason, REASON_BYTES, "the selector asks for it");
            choice->chosen.items[choice->chosen.count++] = listed.items[i];
        } else if (wish->base == BASE_NAMED) {
            return FAIL(CLEAVE_ERROR_NO_DEVICE,
                        "'%.200s' asks for GPU %d, which cannot be used: %s", wish->original,
                        gpu->cuda_index, reason);
        }
    }
    if (wish->base == BASE_AUTO)
        ranking_keep_helpful(&choice->found, &choice->chosen, choice->reasons);
    if (wish->division != DIVISION_NONE || wish->best)
        keep_best(choice, wish->division != DIVISION_NONE ? 1 : wish->best);
    return CLEAVE_OK;
}

/* Only GPUs that are about to be chosen are tried, since trying one creates a context on it. */
static bool all_can_be_had(gpu_choice *choice, bool *tried)
{
    for (uint32_t i = 0; i < choice->chosen.count; i++) {
        uint32_t index = choice->chosen.items[i];
        device_info *gpu = &choice->found.gpus[index];
        if (!gpu->exclusive || tried[index])
            continue;
        tried[index] = true;
        choice->found.try_out(gpu);
        if (gpu->trouble[0])
            return false;
    }
    return true;
}

cleave_status choice_make(const selector *wish, int least_architecture, gpu_choice *choice)
{
    bool tried[MOST_GPUS] = {0};
    do {
        TRY(choose(wish, least_architecture, choice));
    } while (!all_can_be_had(choice, tried));
    return CLEAVE_OK;
}

void choice_extend_message(const gpu_choice *choice, bool with_reasons)
{
    const gpu_list *found = &choice->found;
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (!found->count)
        error_record("%s; %s", error_message(), found->why_none);
    else if (visible)
        error_record("%s. Within CUDA_VISIBLE_DEVICES='%.200s', numbered from 0, there is:",
                     error_message(), visible);
    else
        error_record("%s. There is:", error_message());
    for (uint32_t i = 0; i < found->count; i++) {
        const device_info *gpu = &found->gpus[i];
        error_record("%s\n  GPU %u (%s, %s, cc %d.%d, %d SMs, %s, %.12s)%s%s", error_message(), i,
                     gpu->name, bytes_in_words(gpu->memory_bytes).text, gpu->architecture / 10,
                     gpu->architecture % 10, gpu->multiprocessors, pci_in_words(gpu->pci).text,
                     gpu->uuid, with_reasons ? ": " : "", with_reasons ? choice->reasons[i] : "");
    }
}
