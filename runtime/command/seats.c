#include "seats.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127
};

/* In memory that the child shares. */
typedef struct answer {
    seating found;
    outcome result;
    char message[4096];
} answer;

/* From a list such as "0-7,16". */
static void read_cpus(const char *list, cpu_set_t *cpus)
{
    CPU_ZERO(cpus);
    while (*list) {
        char *end = NULL;
        unsigned long first = strtoul(list, &end, 10);
        unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        for (unsigned long cpu = first; cpu <= last && cpu < CPU_SETSIZE; cpu++)
            CPU_SET(cpu, cpus);
        list = end + (*end != '\0');
    }
}

static cleave_status read_seats(const cleave_devices *devices, seating *found)
{
    cleave_devices_info summary = {0};
    cleave_status status = cleave_devices_summary(devices, &summary);
    if (status != CLEAVE_OK)
        return status;
    snprintf(found->inner_selector, sizeof found->inner_selector, "%s", summary.inner_selector);
    for (; found->count < summary.chosen_count && found->count < MOST_SEATS; found->count++) {
        cleave_gpu_info gpu;
        status = cleave_devices_gpu(devices, summary.chosen[found->count], &gpu);
        if (status != CLEAVE_OK)
            return status;
        seat *place = &found->seats[found->count];
        snprintf(place->uuid, sizeof place->uuid, "%s", gpu.uuid);
        read_cpus(gpu.cpus, &place->cpus);
        place->architecture = (uint32_t)gpu.architecture;
    }
    return CLEAVE_OK;
}

static outcome choose(const cleave_devices_desc *wish, seating *found)
{
    cleave_devices *devices = NULL;
    cleave_status status = cleave_devices_create(wish, &devices);
    if (status == CLEAVE_OK)
        status = read_seats(devices, found);
    outcome result = outcome_of(status);
    cleave_devices_destroy(devices);
    return result;
}

static outcome choose_in_child(const cleave_devices_desc *wish, seating *found)
{
    answer *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        failure_record("out of host memory");
        return OUTCOME_FAILED;
    }
    shared->result = OUTCOME_FAILED;
    snprintf(shared->message, sizeof shared->message,
             "the process that lists the GPUs died: check that nvidia-smi works");
    pid_t child = fork();
    if (child == 0) {
        outcome result = choose(wish, &shared->found);
        snprintf(shared->message, sizeof shared->message, "%s", failure_message());
        shared->result = result;
        _exit(0);
    }
    if (child < 0)
        snprintf(shared->message, sizeof shared->message, "cannot fork: %s", strerror(errno));
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    *found = shared->found;
    outcome result = shared->result;
    failure_record("%s", shared->message);
    munmap(shared, sizeof *shared);
    return result;
}

outcome seats_find(const char *selector, seating *found)
{
    return choose_in_child(&(cleave_devices_desc){.devices = selector, .needs_gpu = true}, found);
}

outcome seats_find_if_any(const char *selector, seating *found)
{
    return choose_in_child(&(cleave_devices_desc){.devices = selector}, found);
}

/* Memory follows by first touch. A refusal leaves the program unbound, which is only slower. */
static void bind_near(const seating *found, uint32_t first, uint32_t end)
{
    cpu_set_t near;
    cpu_set_t given;
    CPU_ZERO(&near);
    for (uint32_t i = first; i < end; i++)
        CPU_OR(&near, &near, &found->seats[i].cpus);
    if (sched_getaffinity(0, sizeof given, &given) != 0)
        return;
    CPU_AND(&near, &near, &given);
    if (CPU_COUNT(&near) > 0)
        sched_setaffinity(0, sizeof near, &near);
}

void seats_enter(const seating *found, uint32_t first, uint32_t end, char *const *program)
{
    char visible[MOST_SEATS * SEAT_UUID_BYTES] = "";
    char *next = visible;
    for (uint32_t i = first; i < end; i++)
        next = stpcpy(stpcpy(next, i > first ? "," : ""), found->seats[i].uuid);
    bind_near(found, first, end);
    /* Applied again, the first selector would count among the GPUs that it has already chosen. */
    if (setenv("CUDA_VISIBLE_DEVICES", visible, 1) == 0 &&
        setenv("CLEAVE_DEVICES", found->inner_selector, 1) == 0)
        execvp(program[0], program);
    exit_unable_to_start(program[0], errno);
}

void exit_unable_to_start(const char *name, int error)
{
    fprintf(stderr, "cleave: cannot start '%s': %s\n", name, strerror(error));
    _exit(error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}
