/* One launch on its way from the caller's words to the planner's. Its stages run in the order in
 * which they are declared here. */
#ifndef API_LAUNCH_LAUNCH_H
#define API_LAUNCH_LAUNCH_H

#include "api/module.h"
#include "api/uses.h"

/* The same on every GPU that cleave runs on. */
static const uint32_t LARGEST_GRID[3] = {INT32_MAX, 65535, 65535};

static const char TOO_FEW_BLOCKS[] = "it has too few blocks";

typedef struct view_argument {
    uint32_t offset; /* in the parameters */
    size_t use;
} view_argument;

/* A pointer argument or a module variable, by which the kernel may touch an array. */
typedef struct array_way {
    uint32_t array;
    uint32_t variable; /* or PTX_NONE */
    unsigned access;
    bool is_declared;
} array_way;

typedef struct launch_job {
    array_call call; /* first, so that its check_cut is given the job */
    cleave_kernel *kernel;
    /* With lists of our struct size, and no zero in its block, or without views in its grid. */
    cleave_launch_desc desc;

    unsigned char *parameters;

    ARENA_LIST(array_way) ways;
    ARENA_LIST(view_argument) views;
    ARENA_LIST(relocation) relocations;
    ARENA_LIST(span) host_buffers;
    bool synchronous;
    bool has_stray_pointer;
    bool lets_arrays_rest;     /* see resting.h */
    bool uses_hidden_variable; /* which only the order of the compute lane protects */

    uint64_t shape; /* as the kernel's latest_shape */
    launch_placement placement;
    const char *why_not_split;
    launch_history *history; /* if it is split only where that pays */
    uint64_t recurring_bytes, bytes_elsewhere;
    double utmost_gain, look_began;
    bool is_whole_by_choice;
    bool is_explained; /* and not run */
} launch_job;

static inline uint64_t launch_volume(const uint32_t size[3])
{
    return (uint64_t)size[0] * size[1] * size[2];
}

/* In some of its blocks. There can be more than 2^64. */
static inline double launch_threads(const launch_job *job, const uint32_t blocks[3])
{
    return (double)launch_volume(blocks) * (double)launch_volume(job->desc.block);
}

/* Checks the grid, the block and the shared memory against the kernel and the devices. */
cleave_status launch_check_shape(launch_job *job);

/* Checks the arguments, and lays them out as the kernel takes them. */
cleave_status launch_pack_arguments(launch_job *job);

/* Finds the arrays that the kernel reaches, how it uses them, and where it may run. */
cleave_status launch_find_arrays(launch_job *job);

/* Finds the summary that the footprints of its inferred uses come from. */
cleave_status launch_infer(launch_job *job);

/* After that: the planner's overlap_from_bytes. */
uint64_t launch_overlap_threshold(const launch_job *job);

/* Reads the lists of a descriptor, and runs the first two stages. */
cleave_status launch_read(launch_job *job, size_t arg_size);

/* Runs all the stages and has the launch planned, which changes no array. */
cleave_status launch_plan(launch_job *job, size_t arg_size, planned *decided);
void launch_write_report(const launch_job *job, const plan *steps, cleave_launch_report *report);

bool launch_has_declarations(const launch_job *job);
bool launch_takes_view(const launch_job *job, uint32_t parameter);
/* For a launch with views: has a cut refused if one of its pieces would need too large a grid. */
void launch_watch_view_grids(launch_job *job);
/* Once it is planned. */
void launch_adapt_to_views(launch_job *job, kernel_call *launch);

#endif
