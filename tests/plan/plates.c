#include "plates.h"

#include "base/numbers.h"

void create_plates(model *machine, uint32_t partitions)
{
    const array_layout plate = {.shape = {NX, NY, 1}, .element_size = 4};
    model_create(machine, 1, partitions, true, (array_layout[]){plate, plate, plate});
    for (uint32_t i = 0; i < 2; i++)
        model_transfer(machine, TRANSFER_UPLOAD, i, PLATE, i, NULL);
}

kernel stencil(uint64_t reach, uint32_t block_rows)
{
    reach_rule rule = {.cells_per_block = {8, block_rows}, .reach = {reach, reach}};
    return (kernel){.uses = {{.reads = true, .rule = rule}, {.writes = true, .rule = rule}},
                    .grid = {NX / 8, (uint32_t)divide_up(NY, block_rows), 1}};
}
