#include "simulator/machine.h"

#include "base/numbers.h"
#include "base/settings.h"

#include <ctype.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct key {
    const char *name;
    size_t offset;
    bool (*parse)(const char *text, void *field);
} key;

static bool parse_text(const char *text, void *field)
{
    return snprintf(field, MACHINE_TEXT_BYTES, "%s", text) < MACHINE_TEXT_BYTES;
}

static bool parse_count(const char *text, void *field)
{
    char *end = NULL;
    long value = strtol(text, &end, 10);
    *(int *)field = (int)value;
    return end > text && !*end && value >= 0 && value <= INT_MAX;
}

static bool parse_positive(const char *text, void *field)
{
    return parse_count(text, field) && *(int *)field > 0;
}

static bool parse_real(const char *text, void *field)
{
    char *end = NULL;
    *(double *)field = strtod(text, &end);
    return !*end && *(double *)field > 0 && *(double *)field < 1e6;
}

static bool parse_version(const char *text, void *field)
{
    double version = 0;
    if (strcmp(text, "none") != 0 && !parse_real(text, &version))
        return false;
    *(int *)field = (int)(version * 100 + 1) / 10;
    return true;
}

static bool parse_size(const char *text, void *field)
{
    *(uint64_t *)field = 0;
    return strcmp(text, "0") == 0 || parse_bytes(text, field);
}

static bool parse_page(const char *text, void *field)
{
    return parse_size(text, field) && *(uint64_t *)field % (uint64_t)sysconf(_SC_PAGESIZE) == 0;
}

static bool parse_flag(const char *text, void *field)
{
    *(bool *)field = strcmp(text, "yes") == 0;
    return *(bool *)field || strcmp(text, "no") == 0;
}

static bool parse_choice(const char *text, int *field, const char *const words[3])
{
    for (*field = 0; *field < 3; ++*field)
        if (strcmp(text, words[*field]) == 0)
            return true;
    return false;
}

static bool parse_nvml(const char *text, void *field)
{
    return parse_choice(text, field, (const char *[]){"yes", "missing", "unsupported"});
}

static bool parse_mode(const char *text, void *field)
{
    return parse_choice(text, field, (const char *[]){"default", "prohibited", "exclusive"});
}

static bool parse_fault(const char *text, void *field)
{
    return parse_choice(text, field, (const char *[]){"none", "drops", "hangs"});
}

static bool parse_uuid(const char *text, void *field)
{
    uint8_t *bytes = field;
    text += strncmp(text, "GPU-", 4) == 0 ? 4 : 0;
    for (int i = 0; i < UUID_BYTES; i++, text += 2) {
        text += *text == '-';
        if (!isxdigit((unsigned char)text[0]) || !isxdigit((unsigned char)text[1]))
            return false;
        bytes[i] = (uint8_t)strtol((char[]){text[0], text[1], 0}, NULL, 16);
    }
    return !*text;
}

bool pci_parse(const char *text, pci_place *place)
{
    int *parts[] = {&place->domain, &place->bus, &place->device};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        char *end = NULL;
        *parts[i] = (int)strtol(text, &end, 16);
        if (end == text || *end != "::."[i])
            return false;
        text = end + 1;
    }
    return strcmp(text, "0") == 0;
}

static bool parse_pci(const char *text, void *field)
{
    return pci_parse(text, field);
}

#define KEY(type, name, parser)                     \
    {                                               \
#name, offsetof(type, name), parse_##parser \
    }

static const key MACHINE_KEYS[] = {
    KEY(machine_file, driver, version),
    KEY(machine_file, start_error, count),
    KEY(machine_file, missing_call, text),
    KEY(machine_file, ptx, version),
    KEY(machine_file, nvml, nvml),
    KEY(machine_file, peer_limit, count),
    KEY(machine_file, host, text),
    KEY(machine_file, shared_host, text),
    {0},
};

static const key GPU_KEYS[] = {
    KEY(machine_gpu, name, text),         KEY(machine_gpu, uuid, uuid),
    KEY(machine_gpu, pci, pci),           KEY(machine_gpu, capability, version),
    KEY(machine_gpu, sms, positive),      KEY(machine_gpu, clock, positive),
    KEY(machine_gpu, memory, size),       KEY(machine_gpu, used, size),
    KEY(machine_gpu, shared, size),       KEY(machine_gpu, registers, positive),
    KEY(machine_gpu, threads, positive),  KEY(machine_gpu, kernel_registers, positive),
    KEY(machine_gpu, display, flag),      KEY(machine_gpu, watchdog, flag),
    KEY(machine_gpu, integrated, flag),   KEY(machine_gpu, timeout_at, count),
    KEY(machine_gpu, fault_at, count),    KEY(machine_gpu, mode, mode),
    KEY(machine_gpu, taken, flag),        KEY(machine_gpu, mig, flag),
    KEY(machine_gpu, page, page),         KEY(machine_gpu, host_speed, real),
    KEY(machine_gpu, host_latency, real), {0},
};

static const key LINK_KEYS[] = {
    KEY(machine_link, capable, flag),     KEY(machine_link, speed, real),
    KEY(machine_link, latency, real),     KEY(machine_link, fault, fault),
    KEY(machine_link, mapped_only, flag), KEY(machine_link, enable_error, count),
    KEY(machine_link, enabled, flag),     {0},
};

static bool assign(const key *keys, void *target, const char *name, const char *value)
{
    while (keys->name && strcmp(keys->name, name) != 0)
        keys++;
    return keys->name && keys->parse(value, (char *)target + keys->offset);
}

/* Reads a list such as "0-3,6", and leaves `text` after it. Gives no GPUs if it is wrong. */
static gpu_set read_list(const char **text)
{
    gpu_set listed = 0;
    for (;;) {
        char *end = NULL;
        long first = strtol(*text, &end, 10);
        long last = end > *text && *end == '-' ? strtol(end + 1, &end, 10) : first;
        if (end == *text || first < 0 || last < first || last >= MACHINE_GPUS)
            return 0;
        for (long gpu = first; gpu <= last; gpu++)
            listed |= only_gpu((int)gpu);
        *text = end + strspn(end, " ");
        if (**text != ',')
            return listed;
        ++*text;
    }
}

static machine_gpu default_gpu(int number)
{
    machine_gpu gpu = {.name = "Simulated GPU",
                       .pci = {.bus = 0x10 + number},
                       .capability = 80,
                       .sms = 16,
                       .clock = 1400,
                       .registers = 65536,
                       .threads = 2048,
                       .kernel_registers = 32,
                       .memory = 4 * GIB,
                       .shared = 163 * KIB,
                       .page = 64 * KIB,
                       .host_speed = 12,
                       .host_latency = 5};
    for (int i = 0; i < UUID_BYTES; i++)
        gpu.uuid[i] = (uint8_t)(0xa0 + number + 0x11 * i);
    return gpu;
}

static bool assign_to_gpus(machine_file *machine, const char *list, const char *name,
                           const char *value)
{
    gpu_set listed = read_list(&list);
    bool is_good = listed && !*list;
    for (int gpu = 0; is_good && gpu < MACHINE_GPUS; gpu++) {
        if (!(listed & only_gpu(gpu)))
            continue;
        for (; machine->gpu_count <= gpu; machine->gpu_count++)
            machine->gpus[machine->gpu_count] = default_gpu(machine->gpu_count);
        is_good = assign(GPU_KEYS, &machine->gpus[gpu], name, value);
    }
    return is_good;
}

static bool assign_to_link(machine_link *link, const char *name, const char *value)
{
    if (link->speed == 0)
        *link = (machine_link){.capable = true, .speed = 24, .latency = 2};
    return assign(LINK_KEYS, link, name, value);
}

static bool assign_to_links(machine_file *machine, const char *lists, const char *name,
                            const char *value)
{
    gpu_set left = read_list(&lists);
    bool both_ways = *lists == ':';
    if (!left || (!both_ways && *lists != '>'))
        return false;
    lists++;
    gpu_set right = read_list(&lists);
    bool is_good = right && !*lists && (uint64_t)(left | right) >> machine->gpu_count == 0;
    for (int a = 0; a < machine->gpu_count; a++)
        for (int b = 0; b < machine->gpu_count; b++)
            if (is_good && a != b && left & only_gpu(a) && right & only_gpu(b))
                is_good = assign_to_link(&machine->links[a][b], name, value) &&
                          (!both_ways || assign_to_link(&machine->links[b][a], name, value));
    return is_good;
}

static int take_line(void *machine, const char *section, const char *name, const char *value)
{
    if (strncmp(section, "gpu ", 4) == 0)
        return assign_to_gpus(machine, section + 4, name, value);
    if (strncmp(section, "link ", 5) == 0)
        return assign_to_links(machine, section + 5, name, value);
    return strcmp(section, "machine") == 0 && assign(MACHINE_KEYS, machine, name, value);
}

static bool report(const char *label, int bad_line)
{
    if (bad_line < 0)
        fprintf(stderr, "simulator: cannot read %s\n", label);
    else if (bad_line > 0)
        fprintf(stderr, "simulator: %s:%d: unknown section, key or value\n", label, bad_line);
    return bad_line == 0;
}

/* The same variables move the places of all tests' files. */
static const char *variable_or(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

bool machine_read(const char *name_or_path, machine_file *machine)
{
    *machine = (machine_file){.driver = 130, .ptx = 999, .peer_limit = 8};
    char *path = machine->folder;
    if (strpbrk(name_or_path, "/."))
        snprintf(path, PATH_MAX, "%s%s", strchr(name_or_path, '/') ? "" : "./", name_or_path);
    else
        snprintf(path, PATH_MAX, "%s/tests/simulator/machines/%s.ini",
                 variable_or("TEST_SOURCE_DIR", SOURCE_DIR), name_or_path);
    if (!report(path, ini_parse(path, take_line, machine)))
        return false;
    *strrchr(path, '/') = '\0';
    return true;
}

bool machine_amend(const char *lines, machine_file *machine)
{
    return report("the added lines", ini_parse_string(lines, take_line, machine));
}

cleave_sim_loaded machine_find_host(const machine_file *machine, char path[PATH_MAX])
{
    int length = 0;
    path[0] = '\0';
    if (machine->host[0])
        length = snprintf(path, PATH_MAX, "%s/%s", machine->host[0] == '/' ? "" : machine->folder,
                          machine->host);
    else if (machine->shared_host[0])
        length =
            snprintf(path, PATH_MAX, "%s/topologies/%s",
                     variable_or("TEST_SHARED_DIR", SOURCE_DIR "/../shared"), machine->shared_host);
    /* hwloc would silently take the real host in place of a missing file. */
    if (length == 0 || (length < PATH_MAX && access(path, R_OK) == 0))
        return CLEAVE_SIM_LOADED;
    report(path, -1);
    return machine->host[0] ? CLEAVE_SIM_BAD_FILE : CLEAVE_SIM_HOST_ABSENT;
}

int pci_compare(pci_place a, pci_place b)
{
    return a.domain != b.domain ? a.domain - b.domain
           : a.bus != b.bus     ? a.bus - b.bus
                                : a.device - b.device;
}

void uuid_in_words(const machine_gpu *gpu, char text[UUID_TEXT_BYTES])
{
    text = stpcpy(text, gpu->mig ? "MIG" : "GPU");
    for (int i = 0; i < UUID_BYTES; i++) {
        if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10)
            *text++ = '-';
        text += snprintf(text, 3, "%02x", gpu->uuid[i]);
    }
}
