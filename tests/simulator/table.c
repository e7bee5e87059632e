/* Takes the place of driver/cuda_table.c. A call that calls.h lacks does not compile. */
#include "simulator/world.h"

#include <string.h>

#define SIMULATION(name) .name = sim_##name,
#define LACKED(name)                                                   \
    if (lacks_all || strcmp(#name, world.machine.missing_call) == 0) { \
        table.name = NULL;                                             \
        *missing = *missing ? *missing : #name;                        \
    }

static cuda_table table;

void table_fill(void)
{
    table = (cuda_table){CUDA_RUNTIME_CALLS(SIMULATION) CUDA_DRIVER_CALLS(SIMULATION)
                             CUDA_GREEN_CONTEXT_CALLS(SIMULATION) CUDA_GRAPH_CALLS(SIMULATION)
                                 NVML_CALLS(SIMULATION)};
    table.is_simulated = true;
    bool lacks_all = !world.machine.driver;
    const char **missing = &table.missing_driver_call;
    CUDA_DRIVER_CALLS(LACKED)
    missing = &table.missing_green_context_call;
    CUDA_GREEN_CONTEXT_CALLS(LACKED)
    missing = &table.missing_graph_call;
    CUDA_GRAPH_CALLS(LACKED)
    lacks_all = lacks_all || world.machine.nvml == NVML_MISSING;
    missing = &table.missing_nvml_call;
    NVML_CALLS(LACKED)
}

const cuda_table *cuda(void)
{
    return &table;
}

const cuda_table *cleave_sim_table(void)
{
    return &table;
}
