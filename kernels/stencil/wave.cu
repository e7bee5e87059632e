#include "wave_step.cuh"

extern "C" __global__ void __launch_bounds__(SWEEP_THREADS, 4)
    wave_step(source now, target other, source courant, wave_step_terms terms)
{
    wave_sweep{now, other, courant, terms}.run();
}

// Turns velocities into the cells that a wave travels in a step. None leaves a cell as it is.
extern "C" __global__ void to_courant(target velocity, free_box moving, double scale)
{
    const local_box free(moving, velocity);
    for_own_packs(velocity, [&](int x, int y, int z, int count) {
        pack cells = load_some(&velocity(x, y, z), count);
        UNROLLED (int i = 0; i < PACK; i++)
            cells[i] = free.has(x + i, y, z) ? real(cells[i] * scale) : 0;
        store_some(&velocity(x, y, z), cells, count);
    });
}

// Every partition tries every receiver, and takes those in its tile.
extern "C" __global__ void record(source field, const int3 *receivers, int count, target samples,
                                  int slot)
{
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count)
        return;
    int3 at = receivers[index];
    cleave::cell own = {at.x - field.origin[0], at.y - field.origin[1], at.z - field.origin[2]};
    if (field.contains(own))
        samples(slot, index) = field(own);
}
