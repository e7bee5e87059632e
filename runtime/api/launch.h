/* One launch on its way from the caller's words to the planner's. Its stages run in the order in
 * which they are declared here. */
#ifndef API_LAUNCH_H
#define API_LAUNCH_H

#include "api/module.h"
#include "plan/reach.h"

/* One footprint in one of the launch's arrays. */
typedef struct array_use {
    uint32_t array;
    cleave_access access;
    bool all;
    cleave_footprint_fn boxes;
    void *user;
    reach_rule rule;
} array_use;

typedef struct launch_job {
    cleave_kernel *kernel;
    cleave_context *context;
    cleave_launch_desc desc; /* with no zero in its grid or block, and lists of our struct size */
    arena scratch;

    unsigned char *parameters;

    ARENA_LIST(exec_array *) arrays;
    ARENA_LIST(array_use) uses;
    ARENA_LIST(relocation) relocations;
    ARENA_LIST(span) host_buffers;
    bool synchronous;

    launch_placement placement;
    const char *why_not_split;
    bool misdeclared; /* that reason is a mistake in the declarations */
} launch_job;

/* Checks the grid, the block and the shared memory against the kernel and the devices. */
cleave_status launch_check_shape(launch_job *job);

/* Checks the arguments, and lays them out as the kernel takes them. */
cleave_status launch_pack_arguments(launch_job *job);

/* Finds the arrays that the kernel reaches, their footprints, and where it may run. */
cleave_status launch_find_arrays(launch_job *job);

/* Checks a declaration, and adds it as a use of the launch's array with this number. */
cleave_status launch_declare(launch_job *job, uint32_t array, const cleave_arg *declaration);

/* Fills in the request's footprints and its key. */
void launch_describe_footprints(launch_job *job, launch_request *request);

#endif
