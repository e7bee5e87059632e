#include "simulator/checks/bench.h"
#include "simulator/simulator.h"

#include <stdlib.h>

void find_calls(void)
{
    unsetenv("CUDA_VISIBLE_DEVICES");
    unsetenv("CUDA_DEVICE_ORDER");
    assert_int_equal(cleave_sim_load("one-gpu"), CLEAVE_SIM_LOADED);
    calls = cleave_sim_table();
}

void forgive_violations(void)
{
    cleave_sim_take_violations(NULL, 0);
}
