#include "survey.h"

#include "company.h"

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    USUAL_SHARES = 8,
    UUID_BYTES = 48,
};

typedef struct findings {
    host_hardware hardware;
    fleet devices;
    char uuids[MOST_LISTED_GPUS][UUID_BYTES];
    bool succeeded;
    char failure[4096];
} findings;

static void survey_host(host_hardware *hardware)
{
    SET_TEXT(hardware->cpu, "unknown model");
    FILE *facts = fopen("/proc/cpuinfo", "r");
    char line[256];
    while (facts && fgets(line, sizeof line, facts))
        if (sscanf(line, "model name : %127[^\n]", hardware->cpu) == 1)
            break;
    if (facts)
        fclose(facts);
    cpu_set_t allowed;
    hardware->cpu_count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                              ? CPU_COUNT(&allowed)
                              : (int)sysconf(_SC_NPROCESSORS_ONLN);
    hardware->memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

static void survey_settings(host_hardware *hardware)
{
    static const char *const names[] = {"CLEAVE_TRANSFERS",     "CLEAVE_SPLIT",
                                        "CLEAVE_OVERLAP",       "CLEAVE_REPLAY",
                                        "CLEAVE_BALANCE",       "CLEAVE_SHARES",
                                        "CLEAVE_SHARE_CAPS",    "CLEAVE_MEMORY_LIMIT",
                                        "CUDA_LAUNCH_BLOCKING", "CUDA_DEVICE_MAX_CONNECTIONS",
                                        "CLEAVE_TRACE"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *value = getenv(names[i]);
        if (value && *value)
            APPEND_TEXT(hardware->settings, "%s%s=%s", *hardware->settings ? " " : "", names[i],
                        value);
    }
}

static bool list_gpus(const cleave_devices *list, uint32_t count, findings *found)
{
    host_hardware *hardware = &found->hardware;
    for (int i = 0; i < (int)count && i < MOST_LISTED_GPUS; i++) {
        cleave_gpu_info info;
        if (!SUCCEEDS(cleave_devices_gpu(list, i, &info)))
            return false;
        struct listed_gpu *gpu = &hardware->gpus[hardware->gpu_count++];
        *gpu = (struct listed_gpu){"", info.memory_bytes, info.multiprocessors, info.architecture};
        SET_TEXT(gpu->name, "%s", info.name);
        SET_TEXT(found->uuids[i], "%s", info.uuid);
    }
    return true;
}

static bool survey_gpus(const char *selector, findings *found)
{
    cleave_devices *list = NULL;
    cleave_devices_info info;
    bool listed =
        SUCCEEDS(cleave_devices_create(&(cleave_devices_desc){.devices = selector}, &list)) &&
        SUCCEEDS(cleave_devices_summary(list, &info)) && list_gpus(list, info.gpu_count, found);
    if (listed)
        found->devices.kind = !info.chosen_count                      ? DEVICES_CPU
                              : strstr(info.inner_selector, "slices") ? DEVICES_SLICES
                              : strstr(info.inner_selector, "share")  ? DEVICES_SHARED
                                                                      : DEVICES_GPUS;
    cleave_devices_destroy(list);
    return listed;
}

static cleave_status note_member(const cleave_part *part, void *user)
{
    fleet *devices = user;
    devices->members[part->partition] =
        (struct member){.gpu = (int16_t)part->device->cuda_device,
                        .multiprocessors = (int16_t)part->device->multiprocessors};
    if (part->partition == 0)
        SET_TEXT(devices->first_name, "%s", part->device->name);
    return CLEAVE_OK;
}

typedef struct whereabouts {
    struct member member;
    char host[HOST_NAME_MAX + 1], uuid[UUID_BYTES];
} whereabouts;

static whereabouts locate(const findings *found, struct member member)
{
    whereabouts place = {.member = member};
    gethostname(place.host, sizeof place.host - 1);
    if (member.gpu >= 0 && member.gpu < MOST_LISTED_GPUS)
        SET_TEXT(place.uuid, "%s", found->uuids[member.gpu]);
    return place;
}

static void take_places(const whereabouts *places, findings *found)
{
    for (size_t i = 0; i < found->devices.count; i++) {
        struct member *member = &found->devices.members[i];
        *member = places[i].member;
        while (strcmp(places[member->node].host, places[i].host) != 0)
            member->node++;
        while (strcmp(places[member->physical_gpu].uuid, places[i].uuid) != 0)
            member->physical_gpu++;
        found->hardware.nodes += member->node == i;
    }
}

/* So far a rank knows only its own members. In each round, every rank tells of its next. */
static bool share_members(cleave_context *context, findings *found)
{
    static whereabouts places[CLEAVE_MAX_PARTITIONS], told[CLEAVE_MAX_PARTITIONS];
    const uint32_t ranks = cleave_context_rank_count(context), rank = cleave_context_rank(context);
    size_t next[CLEAVE_MAX_PARTITIONS] = {0}, ends[CLEAVE_MAX_PARTITIONS] = {0};
    for (size_t i = 0; i < found->devices.count; i++) {
        cleave_partition_info info;
        if (!SUCCEEDS(cleave_context_partition(context, i, &info)))
            return false;
        found->devices.members[i].rank = (uint16_t)info.rank;
        next[info.rank] = ends[info.rank] ? next[info.rank] : i;
        ends[info.rank] = i + 1;
    }
    for (size_t known = 0; known < found->devices.count;) {
        const whereabouts own =
            locate(found, found->devices.members[next[rank] < ends[rank] ? next[rank] : 0]);
        if (!SUCCEEDS(cleave_context_gather(context, &own, sizeof own, told)))
            return false;
        for (uint32_t teller = 0; teller < ranks; teller++) {
            if (next[teller] < ends[teller]) {
                places[next[teller]++] = told[teller];
                known++;
            }
        }
    }
    take_places(places, found);
    found->hardware.ranks = ranks;
    return true;
}

static bool survey_members(const char *selector, findings *found)
{
    fleet *devices = &found->devices;
    cleave_context *context = NULL;
    cleave_hardware_info info;
    cleave_context_desc desc = {.devices = selector};
    bool surveyed =
        launcher_ranks(&desc.ranks) && SUCCEEDS(cleave_context_create(&desc, &context)) &&
        SUCCEEDS(cleave_context_hardware(context, &info)) &&
        SUCCEEDS(
            cleave_each(context, &(cleave_each_desc){.function = note_member, .user = devices}));
    if (surveyed) {
        devices->count = cleave_context_partition_count(context);
        devices->is_simulated = info.is_simulated && devices->kind != DEVICES_CPU;
        SET_TEXT(devices->first_uuid, "%s", info.uuid);
        found->hardware.is_simulated = info.is_simulated;
        found->hardware.driver_version = info.driver_version;
        surveyed = !company_meeting() ||
                   (SUCCEEDS(cleave_context_wait(context)) && share_members(context, found));
    }
    cleave_context_destroy(context);
    return surveyed;
}

static bool survey(const char *selector, bool divides_one, findings *found)
{
    const char *inherited = getenv("CLEAVE_DEVICES");
    bool is_free = !selector && !(inherited && *inherited);
    survey_host(&found->hardware);
    survey_settings(&found->hardware);
    const char *cpus = company_meeting() ? "cpu:1" : "cpu:4";
    if (!company_succeeds(survey_gpus(selector, found)) ||
        !survey_members(is_free && found->devices.kind == DEVICES_CPU ? cpus : selector, found))
        return false;
    if (is_free && divides_one && found->devices.count == 1)
        found->devices = fleet_sharing(&found->devices, USUAL_SHARES);
    return true;
}

static bool survey_in_child(const char *selector, bool divides_one, findings *found)
{
    pid_t child = fork();
    if (child == 0) {
        found->succeeded = survey(selector, divides_one, found);
        SET_TEXT(found->failure, "%s", failure_message());
        _exit(0);
    }
    return ((child > 0 && waitpid(child, NULL, 0) == child) ||
            FAILURE("cannot list the devices: %s", strerror(errno))) &&
           (found->succeeded ||
            FAILURE("%s",
                    *found->failure ? found->failure : "the process that lists the devices died"));
}

bool survey_machine(const char *selector, bool divides_one, host_hardware *hardware, fleet *devices)
{
    findings *found =
        mmap(NULL, sizeof *found, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (found == MAP_FAILED)
        return FAILURE("out of memory");
    /* A child cannot take part in an MPI job. */
    bool surveyed = (company_meeting() ? survey : survey_in_child)(selector, divides_one, found);
    *hardware = found->hardware;
    *devices = found->devices;
    munmap(found, sizeof *found);
    return surveyed;
}
