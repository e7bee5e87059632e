/* Runs a launch a block at a time, giving the warps of a block turns. */
#include "base/error.h"
#include "base/numbers.h"
#include "interpreter/machine.h"

#include <fenv.h>

#define RUNNING_BYTES_LIMIT (2 * GIB)

static uint64_t volume(const uint32_t size[3])
{
    return (uint64_t)size[0] * size[1] * size[2];
}

static bool fits(const uint32_t size[3], uint32_t x, uint32_t y, uint32_t z)
{
    return size[0] - 1 < x && size[1] - 1 < y && size[2] - 1 < z;
}

static cleave_status check_launch(const interpreter_kernel *kernel,
                                  const interpreter_launch *launch)
{
    const ptx_function *entry = kernel->entry->source;
    const uint32_t *grid = launch->grid, *block = launch->block, *needed = entry->required_threads;
    if (!fits(grid, INT32_MAX, UINT16_MAX, UINT16_MAX))
        return FAIL(CLEAVE_ERROR_ARGUMENT, "a grid cannot be %u x %u x %u blocks", grid[0], grid[1],
                    grid[2]);
    uint64_t most = INTERPRETER_BLOCK_THREADS;
    if (entry->max_threads[0])
        most = min_u64(most, volume(entry->max_threads));
    if (!fits(block, INTERPRETER_BLOCK_THREADS, INTERPRETER_BLOCK_THREADS, 64) ||
        volume(block) > most)
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "a block cannot be %u x %u x %u threads: the most is %u, and 64 along z",
                    block[0], block[1], block[2], (unsigned)most);
    if (needed[0] && memcmp(needed, block, sizeof launch->block) != 0)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "a block must be %u x %u x %u threads, not %u x %u x %u",
                    needed[0], needed[1], needed[2], block[0], block[1], block[2]);
    uint64_t shared = (uint64_t)kernel->static_shared_bytes + launch->dynamic_shared_bytes;
    if (shared > INTERPRETER_SHARED_BYTES)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "a block needs %s of shared memory, but has only %s",
                    bytes_in_words(shared).text, bytes_in_words(INTERPRETER_SHARED_BYTES).text);
    if (launch->parameter_bytes < entry->param_bytes)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "the parameters take %u bytes, but %zu were given",
                    entry->param_bytes, launch->parameter_bytes);
    if (!launch->guard.allow)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "the launch has no memory guard");
    return CLEAVE_OK;
}

static void set_up_warp(machine *m, uint32_t index)
{
    const uint32_t *block = m->launch->block;
    warp *w = &m->warps[index];
    w->machine = m;
    w->constants = m->kernel->constants;
    w->index = index;
    for (unsigned lane = 0; lane < WARP_LANES; lane++) {
        uint32_t thread = index * WARP_LANES + lane;
        w->thread[0].lane[lane] = thread % block[0];
        w->thread[1].lane[lane] = thread / block[0] % block[1];
        w->thread[2].lane[lane] = thread / block[0] / block[1];
    }
}

static cleave_status set_up(machine *m)
{
    const interpreter_kernel *kernel = m->kernel;
    arena *memory = &m->memory;
    uint32_t shared_bytes = kernel->static_shared_bytes + m->launch->dynamic_shared_bytes;
    uint32_t parameter_bytes = kernel->entry->source->param_bytes;
    void *shared = arena_allocate(memory, shared_bytes, 1);
    /* A copy, for its alignment. */
    void *parameters = arena_copy(memory, m->launch->parameters, parameter_bytes, 1);
    m->warp_count = (uint32_t)divide_up(volume(m->launch->block), WARP_LANES);
    m->warps = ARENA_NEW(memory, warp, m->warp_count);
    m->sites = ARENA_NEW(memory, view, kernel->site_count);
    m->spare_frames = ARENA_NEW(memory, frame *, kernel->module->source->function_count);
    if (memory->failed)
        return FAIL_NO_HOST_MEMORY();

    m->shared = (view){SHARED_START, shared_bytes, address_of(shared) - SHARED_START};
    m->parameters = (view){0, parameter_bytes, address_of(parameters)};
    for (uint32_t i = 0; i < m->warp_count; i++)
        set_up_warp(m, i);
    return CLEAVE_OK;
}

static void reset_block(machine *m)
{
    memset(pointer_at(m->shared.low + m->shared.shift), POISON_BYTE, m->shared.bytes);
    memset(m->barriers, 0, sizeof m->barriers);
    m->live_warps = m->warp_count;
    uint64_t threads = volume(m->launch->block);
    for (uint32_t i = 0; i < m->warp_count; i++) {
        warp *w = &m->warps[i];
        w->live = (lane_mask)low_bits(ALL_LANES, (unsigned)(threads - i * WARP_LANES));
        w->started = false;
    }
}

static cleave_status report_deadlock(const machine *m)
{
    const warp *w = m->warps;
    while (!w->live)
        w++;
    const path *waiting = &w->paths[0];
    return FAULT(w, waiting->at, first_lane(waiting->lanes),
                 "is deadlocked at barrier %u, which the threads that it waits for never reach",
                 w->barrier);
}

static cleave_status give_turn(machine *m, warp *w)
{
    const atomic_bool *cancel = m->launch->cancel;
    if (cancel && atomic_load_explicit(cancel, memory_order_relaxed))
        return FAIL(CLEAVE_ERROR_KERNEL, "the launch was cancelled");
    /* Started late, so that it can take over the registers of one that has finished. */
    if (!w->started)
        TRY(warp_start(w));
    TRY(warp_take_turn(w));
    if (!w->live) {
        m->live_warps--;
        barriers_release_completed(m);
    }
    return CLEAVE_OK;
}

static cleave_status run_block(machine *m)
{
    reset_block(m);
    while (m->live_warps) {
        bool any_ran = false;
        for (warp *w = m->warps; w < m->warps + m->warp_count; w++) {
            if (w->live && !w->at_barrier) {
                TRY(give_turn(m, w));
                any_ran = true;
            }
        }
        if (!any_ran)
            return report_deadlock(m);
    }
    return CLEAVE_OK;
}

static cleave_status run_grid(machine *m)
{
    TRY(set_up(m));
    const uint32_t *grid = m->launch->grid;
    for (m->block[2] = 0; m->block[2] < grid[2]; m->block[2]++)
        for (m->block[1] = 0; m->block[1] < grid[1]; m->block[1]++)
            for (m->block[0] = 0; m->block[0] < grid[0]; m->block[0]++)
                TRY(run_block(m));
    return CLEAVE_OK;
}

cleave_status interpreter_run(interpreter_kernel *kernel, const interpreter_launch *launch)
{
    TRY(check_launch(kernel, launch));
    /* The caller may round otherwise, flush subnormals or trap on exceptions. */
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    machine m = {.kernel = kernel, .launch = launch, .memory.limit = RUNNING_BYTES_LIMIT};
    cleave_status status = run_grid(&m);
    arena_release(&m.memory);
    fesetenv(&callers);
    return status;
}
