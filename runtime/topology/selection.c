#include "topology/selection.h"

#include "base/error.h"
#include "base/log.h"
#include "base/numbers.h"

#include <cleave/context.h>

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_SELECTOR = 1024,
    MOST_DEFAULT_CPU_DEVICES = 8
};

typedef struct request {
    const char *original;
    char text[LONGEST_SELECTOR + 1]; /* in lower case, without spaces */
    gpu_list found;
} request;

static cleave_status not_understood(const request *wish)
{
    return FAIL(CLEAVE_ERROR_ARGUMENT,
                "'%s' is not a device selector: use auto, all, CUDA indices such as 0,2, share:N "
                "or cpu:N, with N from 1 to %d",
                wish->original, CLEAVE_MAX_PARTITIONS);
}

static bool read_number(const char **text, uint32_t *number)
{
    size_t digits = strspn(*text, "0123456789");
    if (digits == 0 || digits > 9)
        return false;
    *number = (uint32_t)strtoul(*text, NULL, 10);
    *text += digits;
    return true;
}

/* Reads "prefix:N". */
static bool read_count(const char *text, const char *prefix, uint32_t *count)
{
    if (strncmp(text, prefix, strlen(prefix)) != 0)
        return false;
    text += strlen(prefix);
    return read_number(&text, count) && !*text && *count >= 1 && *count <= CLEAVE_MAX_PARTITIONS;
}

static const char *why_unusable(const device_info *gpu)
{
    if (gpu->prohibited)
        return "its compute mode prohibits use";
    if (gpu->architecture < OLDEST_ARCHITECTURE)
        return "it is older than compute capability 7.5";
    return NULL;
}

static void list_in_words(const gpu_list *found, char *words, size_t room)
{
    size_t used = (size_t)snprintf(words, room, "%s", found->count ? "there is" : found->why_none);
    for (uint32_t i = 0; i < found->count && used < room; i++) {
        const char *why = why_unusable(&found->gpus[i]);
        used += (size_t)snprintf(words + used, room - used, "%s GPU %u (%s%s%s)", i ? "," : "", i,
                                 found->gpus[i].name, why ? ", but " : "", why ? why : "");
    }
}

static cleave_status not_there(const request *wish)
{
    char words[ERROR_MESSAGE_BYTES / 2];
    list_in_words(&wish->found, words, sizeof words);
    return FAIL(CLEAVE_ERROR_NO_DEVICE, "'%s' asks for a GPU that cannot be used: %s",
                wish->original, words);
}

static void choose_cpus(uint32_t count, selection *chosen)
{
    for (chosen->device_count = 0; chosen->device_count < count; chosen->device_count++)
        chosen->devices[chosen->device_count] = cpu_device(count);
}

static uint32_t default_cpu_count(void)
{
    return (uint32_t)min_u64(cpus_allowed(), MOST_DEFAULT_CPU_DEVICES);
}

static void choose_usable(const request *wish, selection *chosen)
{
    for (uint32_t i = 0; i < wish->found.count; i++)
        if (!why_unusable(&wish->found.gpus[i]))
            chosen->devices[chosen->device_count++] = wish->found.gpus[i];
}

static void choose_automatically(const request *wish, selection *chosen)
{
    choose_usable(wish, chosen);
    if (chosen->device_count)
        return;
    char words[ERROR_MESSAGE_BYTES / 2];
    list_in_words(&wish->found, words, sizeof words);
    log_line(LOG_WARNING, "no GPU is usable, so the CPU runs the kernels, slowly: %s", words);
    choose_cpus(default_cpu_count(), chosen);
}

static void keep_strongest(selection *chosen)
{
    for (uint32_t i = 1; i < chosen->device_count; i++)
        if (chosen->devices[i].multiprocessors > chosen->devices[0].multiprocessors)
            chosen->devices[0] = chosen->devices[i];
    chosen->device_count = chosen->device_count ? 1 : 0;
}

static cleave_status choose_indices(const request *wish, selection *chosen)
{
    uint64_t named = 0;
    bool absent = false;
    for (const char *text = wish->text;; text++) {
        uint32_t index = 0;
        if (!read_number(&text, &index) || (*text && *text != ','))
            return not_understood(wish);
        if (index >= wish->found.count || why_unusable(&wish->found.gpus[index])) {
            absent = true;
        } else if (named >> index & 1) {
            return FAIL(CLEAVE_ERROR_ARGUMENT,
                        "'%s' names GPU %u twice: share:N puts several partitions on one GPU",
                        wish->original, index);
        } else {
            named |= (uint64_t)1 << index;
            chosen->devices[chosen->device_count++] = wish->found.gpus[index];
        }
        if (!*text)
            return absent ? not_there(wish) : CLEAVE_OK;
    }
}

static cleave_status choose(request *wish, void (*list_gpus)(gpu_list *list), selection *chosen)
{
    uint32_t count = default_cpu_count();
    if (strcmp(wish->text, "cpu") == 0 || read_count(wish->text, "cpu:", &count)) {
        choose_cpus(count, chosen);
        return CLEAVE_OK;
    }
    list_gpus(&wish->found);
    if (strcmp(wish->text, "auto") == 0) {
        choose_automatically(wish, chosen);
    } else if (strcmp(wish->text, "all") == 0) {
        choose_usable(wish, chosen);
    } else if (read_count(wish->text, "share:", &count)) {
        choose_usable(wish, chosen);
        keep_strongest(chosen);
        chosen->partitions_each = count;
    } else {
        TRY(choose_indices(wish, chosen));
    }
    return chosen->device_count ? CLEAVE_OK : not_there(wish);
}

static void describe(selection *chosen)
{
    const device_info *first = &chosen->devices[0];
    char *words = chosen->description;
    size_t room = sizeof chosen->description;
    uint32_t count = chosen->device_count;
    if (!device_is_gpu(first)) {
        snprintf(words, room, "%u CPU device%s", count, count == 1 ? "" : "s");
        return;
    }
    if (chosen->partitions_each > 1) {
        snprintf(words, room, "%u partitions sharing one %s", chosen->partitions_each, first->name);
        return;
    }
    size_t used = (size_t)snprintf(words, room, "%u GPU%s:", count, count == 1 ? "" : "s");
    for (uint32_t i = 0; i < count && used < room; i++)
        used += (size_t)snprintf(words + used, room - used, "%s %s", i ? "," : "",
                                 chosen->devices[i].name);
}

static void warn_if_mixed(const selection *chosen)
{
    for (uint32_t i = 1; i < chosen->device_count; i++) {
        if (chosen->devices[i].architecture == chosen->devices[0].architecture)
            continue;
        log_line(LOG_WARNING,
                 "%s and %s differ in architecture, so the last bits of floating-point results "
                 "may depend on how the work is split",
                 chosen->devices[0].name, chosen->devices[i].name);
        return;
    }
}

cleave_status selection_make(const char *selector, void (*list_gpus)(gpu_list *list),
                             selection *chosen)
{
    if (strnlen(selector, LONGEST_SELECTOR + 1) > LONGEST_SELECTOR)
        return FAIL(CLEAVE_ERROR_LIMIT, "a device selector may have at most %d characters",
                    LONGEST_SELECTOR);
    request wish = {.original = selector};
    for (size_t length = 0; *selector; selector++)
        if (!isspace((unsigned char)*selector))
            wish.text[length++] = (char)tolower((unsigned char)*selector);

    *chosen = (selection){.devices = calloc(CLEAVE_MAX_PARTITIONS, sizeof(device_info)),
                          .partitions_each = 1};
    if (!chosen->devices)
        return FAIL_NO_HOST_MEMORY();
    cleave_status status = choose(&wish, list_gpus, chosen);
    if (status != CLEAVE_OK) {
        selection_release(chosen);
        return status;
    }
    describe(chosen);
    warn_if_mixed(chosen);
    return CLEAVE_OK;
}

void selection_release(selection *chosen)
{
    free(chosen->devices);
    *chosen = (selection){0};
}
