/* A launch's time and the shares of its pieces, from its shape, its kernel and the devices. */
#include "api/launch/launch.h"

#include "base/numbers.h"
#include "plan/footprint.h"

#include <math.h>

enum {
    /* A loop whose turns the analysis didn't count. */
    USUAL_TURNS = 8,
    /* Fewer leave a multiprocessor waiting, so that halving them saves no time. */
    BUSY_THREADS_A_MULTIPROCESSOR = 512,
    /* An access of 16 bytes needs some three more instructions for its address. */
    MOST_BYTES_AN_INSTRUCTION = 4,
};

/* Rough figures for one multiprocessor. Timings correct them. */
static const double INSTRUCTIONS_A_CYCLE = 64;
static const double BYTES_A_SECOND = 15e9;
/* CPU devices stand in for GPUs, so they decide as such a GPU would. */
static const device_info USUAL_GPU = {.multiprocessors = 100, .kilohertz = 1500000};

static const device_info *gpu_of(const launch_job *job, uint32_t index)
{
    const device_info *slice = job->call.context->core.partitions[index].slice;
    return device_is_gpu(slice) && slice->kilohertz ? slice : &USUAL_GPU;
}

static double cycles_a_second(const device_info *gpu)
{
    return 1e3 * gpu->kilohertz * gpu->multiprocessors;
}

/* As many as fill the GPU take no longer than fewer do. */
static double paid_threads(const device_info *gpu, double threads)
{
    return fmax(threads, (double)gpu->multiprocessors * BUSY_THREADS_A_MULTIPROCESSOR);
}

void model_count_bytes(launch_job *job, const plan_cut *cut, cut_bytes *bytes)
{
    if (bytes->pieces == cut->piece_count && bytes->analysis == job->call.analysis.serial)
        return;
    *bytes = (cut_bytes){.analysis = job->call.analysis.serial, .pieces = cut->piece_count};
    for (uint32_t array = 0; array < job->call.arrays.count; array++) {
        arena scratch = {.limit = 16 * MIB};
        region all = {0};
        uint64_t apart = 0;
        for (uint32_t i = 0; i < cut->piece_count; i++) {
            region own = footprint_touches(&scratch, &cut->pieces[i].footprints[array]);
            apart += region_bytes(own);
            all = region_union(&scratch, all, own);
        }
        uint64_t together = scratch.failed ? apart : region_bytes(all);
        bytes->touched += together;
        bytes->shared[min_u64(array, WEIGHED_ARRAYS - 1)] += apart - together;
        arena_release(&scratch);
    }
}

static double most_bytes(const launch_job *job, double instructions)
{
    double bytes = 0;
    for (size_t i = 0; i < job->call.arrays.count; i++)
        bytes += (double)layout_bytes(&job->call.arrays.items[i]->layout);
    return fmin(bytes,
                launch_threads(job, job->desc.grid) * instructions * MOST_BYTES_AN_INSTRUCTION);
}

double model_seconds(const launch_job *job, const cut_bytes *bytes)
{
    const device_info *gpu = gpu_of(job, 0);
    const infer_summary *summary = job->call.analysis.summary;
    ptx_weight weight = job->kernel->weight;
    double turns = fmax(USUAL_TURNS, summary ? infer_most_turns(summary) : 0);
    double instructions = 1 + weight.straight + turns * weight.in_loops;
    double cycles = paid_threads(gpu, launch_threads(job, job->desc.grid)) * instructions /
                    INSTRUCTIONS_A_CYCLE;
    double touched = bytes->pieces ? (double)bytes->touched : most_bytes(job, instructions);
    return fmax(cycles / cycles_a_second(gpu), touched / (BYTES_A_SECOND * gpu->multiprocessors));
}

uint64_t model_bytes_in(const launch_job *job, double seconds)
{
    return (uint64_t)(seconds * BYTES_A_SECOND * gpu_of(job, 0)->multiprocessors);
}

static double relative_time(const launch_job *job, uint32_t index, const uint32_t blocks[3])
{
    const device_info *gpu = gpu_of(job, index);
    return paid_threads(gpu, launch_threads(job, blocks)) / cycles_a_second(gpu);
}

double model_busiest_share(const launch_job *job, const plan_cut *cut)
{
    double busiest = 0;
    for (uint32_t i = 0; i < cut->piece_count; i++)
        busiest = fmax(busiest,
                       relative_time(job, cut->pieces[i].partition, cut->pieces[i].blocks.count));
    return busiest / relative_time(job, 0, job->desc.grid);
}

double model_least_share(const launch_job *job)
{
    const device_info *first = gpu_of(job, 0);
    double fillings = launch_threads(job, job->desc.grid) / paid_threads(first, 0);
    if (fillings <= 1)
        return 1;
    double speed = 0;
    for (uint32_t p = 0; p < job->call.context->core.partition_count; p++)
        speed += cycles_a_second(gpu_of(job, p)) / cycles_a_second(first);
    return 1 / fmin(speed, fillings);
}
