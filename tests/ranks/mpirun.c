#include "ranks/mpirun.h"

#include <cleave/devices.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef LAUNCHER
#define LAUNCHER ""
#endif

void mpirun_set_up(void)
{
    if (!*LAUNCHER) {
        puts("skipped: this build has no MPI, or has sanitizers");
        exit(TEST_SKIPPED);
    }
    /* As variables, so that other launchers pass over them. All ranks are on this machine. */
    static const char *const settings[][2] = {
        {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
        {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
        {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
        {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},
        {"OMPI_MCA_hwloc_base_binding_policy", "none"},
        {"OMPI_MCA_pml", "ob1"},
        {"OMPI_MCA_btl", "self,vader"},
        {"OMPI_MCA_btl_vader_single_copy_mechanism", "none"},
        {"OMPI_MCA_odls_base_sigkill_timeout", "0"},
    };
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        setenv(settings[i][0], settings[i][1], 0);
}

bool mpirun_set_up_for(int argc, char **argv)
{
    mpirun_set_up();
    if (argc < 2 || strcmp(argv[1], "gpu") != 0)
        return false;
    cleave_devices *found = NULL;
    if (cleave_devices_create(&(cleave_devices_desc){.devices = "0", .needs_gpu = true}, &found) !=
        CLEAVE_OK)
        exit(TEST_SKIPPED);
    cleave_devices_destroy(found);
    return true;
}

const char *on_ranks(unsigned ranks, const char *format, ...)
{
    static char line[4096];
    int used = snprintf(line, sizeof line, "timeout 120 %s -n %u ", LAUNCHER, ranks);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + used, sizeof line - (size_t)used, format, arguments);
    va_end(arguments);
    return line;
}
