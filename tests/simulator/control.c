#include "simulator/memory.h"
#include "simulator/objects.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    EXIT_BAD_SETTING = 2,
    EXIT_SKIPPED = 77
};

static void reset(void)
{
    work_abandon();
    objects_destroy_all();
    regions_reset();
    reservations_reset();
    work_reset();
    world_restart();
    enable_peers_of_application();
}

static void name_host(const char *path)
{
    static bool named_by_us;
    if (path[0])
        setenv("HWLOC_XMLFILE", path, 1);
    else if (named_by_us)
        unsetenv("HWLOC_XMLFILE");
    named_by_us = path[0];
}

static cleave_sim_loaded change_machine(bool (*read)(const char *, machine_file *),
                                        const char *text)
{
    LOCKED();
    static machine_file changed;
    char host[PATH_MAX];
    changed = world.machine;
    cleave_sim_loaded loaded =
        read(text, &changed) ? machine_find_host(&changed, host) : CLEAVE_SIM_BAD_FILE;
    if (loaded != CLEAVE_SIM_LOADED)
        return loaded;
    world.machine = changed;
    name_host(host);
    table_fill();
    reset();
    return loaded;
}

cleave_sim_loaded cleave_sim_load(const char *machine)
{
    return change_machine(machine_read, machine);
}

cleave_sim_loaded cleave_sim_amend(const char *lines)
{
    return change_machine(machine_amend, lines);
}

void cleave_sim_reset(void)
{
    LOCKED();
    reset();
}

void cleave_sim_seed(uint64_t seed)
{
    LOCKED();
    world.seed = world.run.random = seed;
}

uint64_t cleave_sim_call_count(void)
{
    LOCKED();
    return world.run.calls;
}

void cleave_sim_fail_call(uint64_t ordinal)
{
    LOCKED();
    world.run.call_to_fail = ordinal;
    world.run.failed_call = NULL;
}

const char *cleave_sim_failed_call(void)
{
    LOCKED();
    return world.run.failed_call;
}

cleave_sim_objects cleave_sim_live_objects(void)
{
    LOCKED();
    cleave_sim_objects live = {.allocations = allocations_count(),
                               .reservations = reservations_count(),
                               .mappings = regions_count(REGION_MAPPED),
                               .pinned_buffers = regions_count(REGION_PINNED),
                               .streams = objects_count(OBJECT_STREAM),
                               .events = objects_count(OBJECT_EVENT),
                               .libraries = objects_count(OBJECT_LIBRARY),
                               .green_contexts = objects_count(OBJECT_GREEN_CONTEXT),
                               .graphs =
                                   objects_count(OBJECT_GRAPH) + objects_count(OBJECT_GRAPH_EXEC)};
    live.total = live.allocations + live.reservations + live.mappings + live.pinned_buffers +
                 live.streams + live.events + live.libraries + live.green_contexts + live.graphs;
    live.pinned_bytes = regions_bytes(REGION_PINNED);
    return live;
}

static bool exists(int gpu)
{
    return gpu >= 0 && gpu < world.machine.gpu_count;
}

uint64_t cleave_sim_peak_bytes(int gpu)
{
    LOCKED();
    return exists(gpu) ? world.run.gpus[gpu].peak_bytes : 0;
}

bool cleave_sim_has_context(int gpu)
{
    LOCKED();
    return exists(gpu) && world.run.gpus[gpu].retained;
}

bool cleave_sim_peer_enabled(int gpu, int peer)
{
    LOCKED();
    return exists(gpu) && exists(peer) && world.run.gpus[gpu].peers & only_gpu(peer);
}

int cleave_sim_current_device(void)
{
    LOCKED();
    return current_gpu();
}

static uint64_t number_in(const char *variable, uint64_t otherwise)
{
    const char *text = getenv(variable);
    if (!text || !*text)
        return otherwise;
    char *end = NULL;
    uint64_t number = strtoull(text, &end, 10);
    if (*end) {
        fprintf(stderr, "simulator: %s must be a number, not '%s'\n", variable, text);
        exit(EXIT_BAD_SETTING);
    }
    return number;
}

/* Before main, while the environment can be changed safely. */
__attribute__((constructor)) static void obey_variables(void)
{
    const char *machine = getenv("SIM_MACHINE");
    cleave_sim_loaded loaded = cleave_sim_load(machine && *machine ? machine : "two-equal");
    if (loaded != CLEAVE_SIM_LOADED)
        exit(loaded == CLEAVE_SIM_HOST_ABSENT ? EXIT_SKIPPED : EXIT_BAD_SETTING);
    cleave_sim_seed(number_in("SIM_SEED", 1));
    cleave_sim_fail_call(number_in("SIM_FAIL_CALL", 0));
}
