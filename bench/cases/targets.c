/* The figures that cleave is held to, all on the first GPU. */
#include "cases/rows.h"

enum {
    SHARES = 8,
    STENCIL_SHARES = 4,
};

/* The first GPU, in the forms that the targets need. */
typedef struct target_runs {
    bench whole, shared, sliced, uneven;
} target_runs;

static bool set_up(const bench *run, target_runs *on)
{
    const options *wish = run->wish;
    if (wish->plate[0] || wish->mebibytes || wish->rules.steps || wish->counts.count ||
        wish->example || wish->cube)
        return FAILURE("the targets have fixed sizes: name a case, such as heat, to change them");
    static const int equal[SHARES] = {16, 16, 16, 16, 16, 16, 16, 16}, unequal[] = {16, 96};
    on->whole = skipping_if(run, !fleet_has_real_gpus(&run->devices), NEEDS_A_GPU);
    on->whole.has_targets = true;
    on->shared = on->whole;
    bool is_large =
        !on->whole.why_skipped && run->devices.members[0].gpu < MOST_LISTED_GPUS &&
        run->out->hardware.gpus[run->devices.members[0].gpu].multiprocessors >= SHARES * equal[0];
    on->sliced = on->uneven = skipping_if(&on->whole, !is_large, "it needs a GPU with 128 SMs");
    if (run->devices.kind != DEVICES_CPU) {
        on->whole.devices = fleet_sharing(&run->devices, 1);
        on->shared.devices = fleet_sharing(&run->devices, SHARES);
        on->sliced.devices = fleet_slicing(&run->devices, equal, SHARES);
        on->uneven.devices = fleet_slicing(&run->devices, unequal, 2);
    }
    return true;
}

bool bench_targets(const bench *run)
{
    target_runs on;
    return set_up(run, &on) && bench_heat(&on.shared) && bench_jacobi(&on.shared) &&
           bench_strong(&on.sliced) && bench_balance(&on.uneven) && bench_copies(&on.shared) &&
           bench_soak(&on.shared) && bench_loops(&on.shared) && bench_run(&on.shared);
}

bool bench_recon_targets(const bench *run)
{
    target_runs on;
    return set_up(run, &on) && bench_recon_speeds(&on.whole) && bench_recon_scaling(&on.sliced);
}

bool bench_stencil_targets(const bench *run)
{
    target_runs on;
    if (!set_up(run, &on))
        return false;
    if (on.shared.devices.count == SHARES)
        on.shared.devices = fleet_part(&on.shared.devices, 0, STENCIL_SHARES);
    return bench_stencil_speeds(&on.whole) && bench_stencil_split(&on.shared);
}
