#include "invented_kernel.h"

#include "base/numbers.h"

static region used_region(arena *memory, const kernel *code, int array, const reach_rule *rule,
                          block_range blocks)
{
    const array_layout *layout = &code->layouts[array];
    if (code->uses[array].transposed)
        blocks = (block_range){{blocks.first[1], blocks.first[0], blocks.first[2]},
                               {blocks.count[1], blocks.count[0], blocks.count[2]}};
    if (!code->uses[array].grid_stride)
        return reach_region(memory, layout, rule, &blocks);
    strided_set turns = {.start = 3 * (uint64_t)blocks.first[0],
                         .run = 3 * (uint64_t)blocks.count[0],
                         .stride = {3 * (uint64_t)code->grid[0]},
                         .count = {layout_bytes(layout), 1, 1}};
    return region_intersect(memory, region_of_set(memory, &turns),
                            region_of_span(memory, 0, layout_bytes(layout)));
}

/* Runs of `run` bytes, one in each `period`, as far as they lie wholly in the array. */
static region comb(arena *memory, const array_layout *layout, uint64_t start, uint64_t run,
                   uint64_t period)
{
    uint64_t count = (layout_bytes(layout) + period - start - run) / period;
    return region_of_set(
        memory,
        &(strided_set){.start = start, .run = run, .stride = {period}, .count = {count, 1, 1}});
}

static void add_updates(arena *memory, const kernel *code, int array, block_range blocks,
                        footprint *print)
{
    const use *how = &code->uses[array];
    atomic_update *updates = ARENA_NEW(memory, atomic_update, COUNT_OF(how->atomics));
    print->updates = updates;
    for (size_t i = 0; i < COUNT_OF(how->atomics) && how->atomics[i].members; i++) {
        const atomic_use *atomics = &how->atomics[i];
        region reached =
            region_snapped(memory, used_region(memory, code, array, &how->rule, blocks),
                           atomic_type_bytes(atomics->kind.type));
        region members =
            comb(memory, &code->layouts[array], 8 * atomics->member, 8, 8 * atomics->members);
        updates[print->update_count++] =
            (atomic_update){atomics->kind.operation, atomics->kind.type,
                            region_intersect(memory, reached, members)};
    }
}

static cleave_status kernel_footprints(void *user, arena *memory, const block_range *blocks,
                                       footprint *prints)
{
    kernel *code = user;
    code->times_asked++;
    for (int i = 0; i < MODEL_ARRAYS; i++) {
        reach_rule own = code->uses[i].rule;
        own.reach[0] = own.reach[1] = own.reach[2] = 0;
        if (code->uses[i].reads)
            prints[i].reads = used_region(memory, code, i, &code->uses[i].rule, *blocks);
        if (code->uses[i].writes)
            prints[i].writes = used_region(memory, code, i, &own, *blocks);
        uint64_t cell = code->layouts[i].element_size;
        if (code->uses[i].sparsity > 1)
            prints[i].writes = region_intersect(
                memory, prints[i].writes,
                comb(memory, &code->layouts[i], 0, cell, cell * code->uses[i].sparsity));
        add_updates(memory, code, i, *blocks, &prints[i]);
    }
    return CLEAVE_OK;
}

const plan *launch(model *machine, kernel *code, const uint32_t *order, launch_placement placement)
{
    for (int i = 0; i < MODEL_ARRAYS; i++)
        code->layouts[i] = machine->arrays[order[i]].layout;
    return model_launch(machine,
                        (launch_request){.grid = {code->grid[0], code->grid[1], code->grid[2]},
                                         .placement = placement,
                                         .overlap_from_bytes = code->overlap_from_bytes,
                                         .footprints = kernel_footprints,
                                         .user = code,
                                         .footprints_may_vary = true},
                        order);
}
