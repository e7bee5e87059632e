/* cleave devices: the GPUs as a table, as JSON, or as a list for another program's flags. */
#include "cli/json_output.h"
#include "command.h"

#include <string.h>
#include <strings.h>

typedef enum list_kind {
    LIST_NONE,
    LIST_INDICES,
    LIST_SMI_INDICES,
    LIST_UUIDS,
} list_kind;

static bool read_list_kind(const char *text, void *value)
{
    static const char *const names[] = {
        [LIST_INDICES] = "indices", [LIST_SMI_INDICES] = "smi", [LIST_UUIDS] = "uuids"};
    for (list_kind kind = LIST_INDICES; kind <= LIST_UUIDS; kind++) {
        if (strcasecmp(text, names[kind]) == 0) {
            *(list_kind *)value = kind;
            return true;
        }
    }
    return FAILURE("indices, smi or uuids");
}

static bool print_list(const cleave_devices *devices, const cleave_devices_info *summary,
                       list_kind kind)
{
    cleave_gpu_info gpu;
    /* Half a list would be taken for the whole. */
    for (uint32_t i = 0; kind == LIST_SMI_INDICES && i < summary->chosen_count; i++)
        if (cleave_devices_gpu(devices, summary->chosen[i], &gpu) != CLEAVE_OK || gpu.smi_index < 0)
            return FAILURE("nvidia-smi's numbers come from NVML, which does not answer here: use "
                           "--list uuids");
    for (uint32_t i = 0; i < summary->chosen_count; i++) {
        if (!SUCCEEDS(cleave_devices_gpu(devices, summary->chosen[i], &gpu)))
            return false;
        if (kind == LIST_UUIDS)
            fputs(gpu.uuid, stdout);
        else
            printf("%d", kind == LIST_INDICES ? gpu.cuda_device : gpu.smi_index);
        putchar(i + 1 < summary->chosen_count ? ',' : '\n');
    }
    return true;
}

static json_t *number_if_known(int64_t number)
{
    return number < 0 ? json_null() : json_integer(number);
}

static json_t *peers_of(const cleave_devices *devices, int reader, int count)
{
    json_t *peers = json_array();
    for (int owner = 0; owner < count; owner++) {
        bool capable = false;
        if (cleave_devices_peer(devices, reader, owner, &capable) != CLEAVE_OK ||
            (capable && json_array_append_new(peers, json_integer(owner)) != 0)) {
            json_decref(peers);
            return json_null();
        }
    }
    return peers;
}

/* These two give false if memory ran out. */
static bool put(json_t *object, const char *key, json_t *value)
{
    return json_object_set_new(object, key, value) == 0;
}

static bool add_gpu(json_t *list, const cleave_devices *devices, int index, int count)
{
    cleave_gpu_info gpu;
    if (cleave_devices_gpu(devices, index, &gpu) != CLEAVE_OK)
        return false;
    json_t *item = json_object();
    return json_array_append_new(list, item) == 0 &&
           put(item, "cuda_index", json_integer(gpu.cuda_device)) &&
           put(item, "smi_index", number_if_known(gpu.smi_index)) &&
           put(item, "name", json_any_text(gpu.name)) && put(item, "uuid", json_string(gpu.uuid)) &&
           put(item, "pci_address", json_string(gpu.pci_address)) &&
           put(item, "memory_bytes", json_integer((json_int_t)gpu.memory_bytes)) &&
           put(item, "free_bytes", number_if_known(gpu.free_bytes)) &&
           put(item, "multiprocessors", json_integer(gpu.multiprocessors)) &&
           put(item, "compute_capability",
               json_sprintf("%d.%d", gpu.architecture / 10, gpu.architecture % 10)) &&
           put(item, "display", json_boolean(gpu.display != CLEAVE_DISPLAY_NONE)) &&
           put(item, "numa_node", number_if_known(gpu.numa_node)) &&
           put(item, "cpus", json_string(gpu.cpus)) &&
           put(item, "chosen", json_boolean(gpu.order >= 0)) &&
           put(item, "order", number_if_known(gpu.order)) &&
           put(item, "reason", json_any_text(gpu.reason)) &&
           put(item, "peers", peers_of(devices, index, count));
}

static bool print_json(const cleave_devices *devices, const cleave_devices_info *summary)
{
    json_t *root = json_object();
    bool built =
        put(root, "devices", json_array()) && put(root, "chosen", json_array()) &&
        put(root, "description", json_any_text(summary->description)) &&
        put(root, "why_none", summary->why_none ? json_any_text(summary->why_none) : json_null());
    for (int i = 0; built && i < (int)summary->gpu_count; i++)
        built = add_gpu(json_object_get(root, "devices"), devices, i, (int)summary->gpu_count);
    for (uint32_t i = 0; built && i < summary->chosen_count; i++)
        built = json_array_append_new(json_object_get(root, "chosen"),
                                      json_integer(summary->chosen[i])) == 0;
    /* A failure to write shows when the output is flushed. */
    bool written = built && (json_print(root, stdout) || ferror(stdout));
    json_decref(root);
    return written || FAILURE("out of host memory");
}

static bool print(const cleave_devices *devices, bool as_json, list_kind list)
{
    cleave_devices_info summary;
    if (!SUCCEEDS(cleave_devices_summary(devices, &summary)))
        return false;
    if (list != LIST_NONE)
        return print_list(devices, &summary, list);
    return as_json ? print_json(devices, &summary)
                   : SUCCEEDS(cleave_devices_print(devices, stdout));
}

outcome devices_command(char **words)
{
    cleave_devices_desc desc = {0};
    list_kind list = LIST_NONE;
    const flag flags[] = {
        {"--devices", "SEL", flag_text, &desc.devices, NULL,
         "a selector, such as 0,2 or 'mem>=8G' (default: CLEAVE_DEVICES, else auto)"},
        {"--list", "WHAT", read_list_kind, &list, NULL,
         "only the chosen, in order, on one line: indices, smi or uuids"},
        {0}};
    if (take_help(words)) {
        puts("Usage: cleave devices [--devices SEL] [--json | --list WHAT]\n\n"
             "Lists the GPUs, and says which are chosen and why.\n");
        flags_print_help(flags, stdout);
        puts("  --json           an object with a \"devices\" list");
        return OUTCOME_DONE;
    }
    bool as_json = take_switch(words, "--json");
    if (!flags_parse(flags, words))
        return OUTCOME_MISUSED;
    if (as_json && list != LIST_NONE) {
        failure_record("give either --json or --list, and not both");
        return OUTCOME_MISUSED;
    }
    /* To many programs an empty list means every GPU. */
    desc.needs_gpu = list != LIST_NONE;
    cleave_devices *devices = NULL;
    outcome result = outcome_of(cleave_devices_create(&desc, &devices));
    if (result == OUTCOME_DONE && !print(devices, as_json, list))
        result = OUTCOME_FAILED;
    cleave_devices_destroy(devices);
    return result;
}
