#include "simulator/checks/bench.h"

#include <stdio.h>
#include <stdlib.h>

#define LINKED(name) .name = (name),

void find_calls(void)
{
    static const more_calls linked = {MORE_CALLS(LINKED)};
    calls = cuda();
    more = &linked;
    int count = 0;
    if (calls->cudaGetDeviceCount(&count) != cudaSuccess || calls->missing_driver_call) {
        puts("skipped: no GPU");
        exit(TEST_SKIPPED);
    }
}

void forgive_violations(void)
{
    /* A GPU keeps no list of them. */
}
