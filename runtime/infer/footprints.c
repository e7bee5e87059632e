/* Gathers a summary's accesses into footprints. */

#include "base/numbers.h"
#include "infer/cases.h"

/* Bounds the time as well. Bytes that are scattered more finely count with all between them. */
static const size_t SCRATCH_OF_READS = 3 * MIB;
static const size_t SCRATCH_OF_WRITES = 12 * MIB;

static bool are_alike(const array_access *a, const array_access *b)
{
    return a->array == b->array && a->touch.how == b->touch.how &&
           (a->touch.how != PTX_ATOMIC ||
            (a->touch.operation == b->touch.operation && a->touch.type == b->touch.type));
}

/* Of the accesses that are like the one at `first`. */
static region gather(const infer_summary *summary, const infer_launch *launch, arena *memory,
                     const block_range *blocks, size_t first)
{
    const array_access *accesses = summary->accesses.items;
    uint32_t array = accesses[first].array;
    for (int attempt = 0; attempt < 2; attempt++) {
        arena scratch = {.limit = accesses[first].touch.how == PTX_READS ? SCRATCH_OF_READS
                                                                         : SCRATCH_OF_WRITES};
        access_query query = query_for_blocks(launch, blocks, array, &scratch);
        query.only_hulls = attempt > 0;
        query.work_left = attempt ? 0 : query.work_left;
        for (size_t i = first; i < summary->accesses.count && !scratch.failed; i++)
            if (are_alike(&accesses[i], &accesses[first]))
                query.covered =
                    region_union(&scratch, query.covered, access_region(&query, &accesses[i]));
        bool failed = scratch.failed;
        region kept = failed ? (region){0} : region_copy(memory, query.covered);
        arena_release(&scratch);
        if (!failed)
            return kept;
    }
    return region_of_span(memory, 0, launch->arrays[array].bytes);
}

static void add_update(arena *memory, footprint *print, const touch *what, region bytes)
{
    span hull = region_hull(bytes);
    uint64_t unit = atomic_type_bytes(what->type);
    if (!region_is_aligned(bytes, unit)) {
        region whole_units =
            region_of_span(memory, round_up(hull.start, unit), hull.end / unit * unit);
        region inner = region_intersect(memory, bytes, whole_units);
        bytes = region_is_aligned(inner, unit) ? inner : whole_units;
    }
    atomic_update *updates = ARENA_NEW(memory, atomic_update, print->update_count + 1);
    if (!updates || region_is_empty(bytes))
        return;
    for (uint32_t i = 0; i < print->update_count; i++)
        updates[i] = print->updates[i];
    updates[print->update_count++] = (atomic_update){what->operation, what->type, bytes};
    print->updates = updates;
}

static void add_everything(const infer_array *array, arena *memory, footprint *print)
{
    region all = region_of_span(memory, 0, array->bytes);
    if (array->access & PTX_READS)
        print->reads = all;
    if (array->access & (PTX_WRITES | PTX_ATOMIC))
        print->writes = all;
}

static bool is_first_of_its_kind(const infer_summary *summary, size_t index)
{
    for (size_t i = index; i-- > 0;)
        if (are_alike(&summary->accesses.items[i], &summary->accesses.items[index]))
            return false;
    return true;
}

void infer_array_footprint(const infer_summary *summary, const infer_launch *launch, uint32_t array,
                           arena *memory, const block_range *blocks, footprint *print)
{
    if (summary->why_unknown)
        add_everything(&launch->arrays[array], memory, print);
    for (size_t i = 0; i < summary->accesses.count; i++) {
        const array_access *each = &summary->accesses.items[i];
        if (each->array != array || !is_first_of_its_kind(summary, i))
            continue;
        region bytes = gather(summary, launch, memory, blocks, i);
        region *plain = each->touch.how == PTX_READS ? &print->reads : &print->writes;
        if (each->touch.how == PTX_ATOMIC)
            add_update(memory, print, &each->touch, bytes);
        else
            *plain = region_union(memory, *plain, bytes);
    }
}

void infer_footprints(const infer_summary *summary, const infer_launch *launch, arena *memory,
                      const block_range *blocks, footprint *footprints)
{
    for (uint32_t array = 0; array < launch->array_count; array++)
        infer_array_footprint(summary, launch, array, memory, blocks, &footprints[array]);
}
