// Work on whole fields that every solver needs.
#include "places.cuh"

extern "C" __global__ void copy(source from, target to)
{
    for_own_packs(to, [&](int x, int y, int z, int count) {
        store_some(&to(x, y, z), load_some(&from(x, y, z), count), count);
    });
}

// A later ball covers an earlier one. The cells that never change keep the backdrop.
extern "C" __global__ void paint(target field, backdrop behind, const ball *balls)
{
    const local_box free(behind.free, field);
    for_own_packs(field, [&](int x, int y, int z, int count) {
        const float row = y + field.origin[1], plane = z + field.origin[2];
        float depth = behind.axis == 1 ? row / field.shape[1] : plane / field.shape[2];
        pack cells;
        UNROLLED (int i = 0; i < PACK; i++)
            cells[i] = behind.top + behind.rise * depth * depth;
        for (const ball *one = balls; one < balls + behind.ball_count; one++) {
            float down = row - one->centre[1], deep = plane - one->centre[2];
            float left = one->radius * one->radius - down * down - deep * deep;
            if (left < 0)
                continue;
            UNROLLED (int i = 0; i < PACK; i++) {
                float across = float(x + i + field.origin[0]) - one->centre[0];
                if (across * across <= left && free.has(x + i, y, z))
                    cells[i] = one->value;
            }
        }
        store_some(&field(x, y, z), cells, count);
    });
}
