#include "plan/conflict.h"

#include "plan/footprint.h"

static void add_update(arena *scratch, update_list *list, atomic_update update)
{
    for (size_t i = 0; i < list->count; i++) {
        if (update_is_of(&list->items[i], update_kind(&update))) {
            list->items[i].bytes = region_union(scratch, list->items[i].bytes, update.bytes);
            return;
        }
    }
    if (!region_is_empty(update.bytes))
        ARENA_PUSH(scratch, list, update);
}

update_list conflict_shared_updates(arena *scratch, const plan_cut *cut, uint32_t array)
{
    update_list shared = {0};
    update_list earlier = {0}; /* by the partitions before this piece's */
    for (uint32_t i = 0, joined = 0; i < cut->piece_count; i++) {
        for (; cut->pieces[joined].partition != cut->pieces[i].partition; joined++)
            for (uint32_t u = 0; u < cut->pieces[joined].footprints[array].update_count; u++)
                add_update(scratch, &earlier, cut->pieces[joined].footprints[array].updates[u]);
        const footprint before = {.updates = earlier.items,
                                  .update_count = (uint32_t)earlier.count};
        const footprint *print = &cut->pieces[i].footprints[array];
        for (uint32_t u = 0; u < print->update_count; u++) {
            atomic_update both = print->updates[u];
            both.bytes = region_intersect(scratch, both.bytes,
                                          footprint_updates(&before, update_kind(&both)));
            add_update(scratch, &shared, both);
        }
    }
    return shared;
}

/* Two pieces of different partitions, in one array. */
typedef struct pairing {
    arena *scratch;
    plan_cut *cut;
    uint32_t array;
    update_list shared; /* by any two partitions */
    const plan_piece *first, *second;
} pairing;

static bool clash(const pairing *pair, split_obstacle obstacle, region of_first, region of_second)
{
    region both = region_intersect(pair->scratch, of_first, of_second);
    if (region_is_empty(both))
        return false;
    plan_cut *cut = pair->cut;
    cut->obstacle = obstacle;
    cut->contested_array = pair->array;
    cut->contested_offset = region_hull(both).start;
    cut->contenders[0] = pair->first->blocks;
    cut->contenders[1] = pair->second->blocks;
    return true;
}

static bool writes_meet(const pairing *pair)
{
    return pair->first < pair->second &&
           clash(pair, SPLIT_WRITES_MEET, pair->first->footprints[pair->array].writes,
                 pair->second->footprints[pair->array].writes);
}

static bool update_is_mixed(const pairing *pair, const atomic_update *update)
{
    const footprint *other = &pair->second->footprints[pair->array];
    if (clash(pair, SPLIT_ATOMICS_MIXED, update->bytes, other->writes))
        return true;
    for (uint32_t i = 0; i < other->update_count; i++) {
        /* Unaligned elements may overlap in part. */
        bool alike = update_is_of(&other->updates[i], update_kind(update)) &&
                     region_is_aligned(update->bytes, atomic_type_bytes(update->type));
        if (!alike && clash(pair, SPLIT_ATOMICS_MIXED, update->bytes, other->updates[i].bytes))
            return true;
    }
    return false;
}

static bool atomics_are_mixed(const pairing *pair)
{
    const footprint *print = &pair->first->footprints[pair->array];
    for (uint32_t i = 0; i < print->update_count; i++)
        if (update_is_mixed(pair, &print->updates[i]))
            return true;
    return false;
}

/* What only one partition updates is as good as written, and others may read its earlier value. */
static bool private_copy_is_read(const pairing *pair)
{
    const footprint *print = &pair->first->footprints[pair->array];
    for (size_t i = 0; i < pair->shared.count; i++) {
        region read = region_intersect(pair->scratch, pair->shared.items[i].bytes,
                                       pair->second->footprints[pair->array].reads);
        if (clash(pair, SPLIT_ATOMICS_MIXED,
                  footprint_updates(print, update_kind(&pair->shared.items[i])), read))
            return true;
    }
    return false;
}

static bool any_pair(pairing pair, bool (*clashes)(const pairing *pair))
{
    const plan_piece *end = pair.cut->pieces + pair.cut->piece_count;
    for (pair.first = pair.cut->pieces; pair.first < end; pair.first++)
        for (pair.second = pair.cut->pieces; pair.second < end; pair.second++)
            if (pair.first->partition != pair.second->partition && clashes(&pair))
                return true;
    return false;
}

/* Comparing all pairs is slow, and is needed only to name two that clash. */
static bool writes_may_meet(const pairing *pair, region *all_writes)
{
    const plan_cut *cut = pair->cut;
    region *writes = ARENA_NEW(pair->scratch, region, cut->piece_count);
    uint64_t bytes = 0;
    for (uint32_t i = 0; writes && i < cut->piece_count; i++) {
        writes[i] = cut->pieces[i].footprints[pair->array].writes;
        if (__builtin_add_overflow(bytes, region_bytes(writes[i]), &bytes))
            bytes = UINT64_MAX;
    }
    *all_writes = region_union_of(pair->scratch, writes, writes ? cut->piece_count : 0);
    return region_bytes(*all_writes) != bytes;
}

static bool atomics_may_be_mixed(const pairing *pair, region all_writes)
{
    const atomic_update *first = NULL;
    for (uint32_t i = 0; i < pair->cut->piece_count; i++) {
        const footprint *print = &pair->cut->pieces[i].footprints[pair->array];
        for (uint32_t u = 0; u < print->update_count; u++) {
            const atomic_update *update = &print->updates[u];
            first = first ? first : update;
            if (!update_is_of(update, update_kind(first)) ||
                !region_is_aligned(update->bytes, atomic_type_bytes(update->type)) ||
                region_meets(pair->scratch, update->bytes, all_writes))
                return true;
        }
    }
    return false;
}

static bool shared_updates_are_read(const pairing *pair)
{
    for (size_t u = 0; u < pair->shared.count; u++)
        for (uint32_t i = 0; i < pair->cut->piece_count; i++)
            if (region_meets(pair->scratch, pair->shared.items[u].bytes,
                             pair->cut->pieces[i].footprints[pair->array].reads))
                return true;
    return false;
}

void conflict_find(arena *scratch, const launch_request *request, plan_cut *cut)
{
    for (uint32_t array = 0; cut->piece_count && array < request->array_count; array++) {
        /* Tiles never conflict: what a piece writes outside its own is thrown away. */
        if (request->arrays[array].layout->tiles)
            continue;
        pairing pair = {.scratch = scratch,
                        .cut = cut,
                        .array = array,
                        .shared = conflict_shared_updates(scratch, cut, array)};
        region writes = {0};
        if ((writes_may_meet(&pair, &writes) && any_pair(pair, writes_meet)) ||
            (atomics_may_be_mixed(&pair, writes) && any_pair(pair, atomics_are_mixed)) ||
            (shared_updates_are_read(&pair) && any_pair(pair, private_copy_is_read)))
            return;
    }
}
