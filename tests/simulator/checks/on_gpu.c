#include "simulator/checks/bench.h"

#include <stdio.h>
#include <stdlib.h>

void find_calls(void)
{
    calls = cuda();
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
