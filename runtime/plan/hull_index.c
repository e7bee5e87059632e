#include "plan/hull_index.h"

#include "base/numbers.h"

static const span NOTHING = {UINT64_MAX, 0};

static span leaf_for(region bytes)
{
    return region_is_empty(bytes) ? NOTHING : region_hull(bytes);
}

static void join_children(span *nodes, size_t node)
{
    const span left = nodes[2 * node], right = nodes[2 * node + 1];
    nodes[node] = (span){min_u64(left.start, right.start), max_u64(left.end, right.end)};
}

hull_index hull_index_of(arena *memory, const region *regions, uint32_t count)
{
    uint32_t leaves = 1;
    while (leaves < count)
        leaves *= 2;
    span *nodes = ARENA_NEW(memory, span, 2 * (size_t)leaves);
    if (!nodes)
        return (hull_index){0};
    for (uint32_t i = 0; i < leaves; i++)
        nodes[leaves + i] = i < count ? leaf_for(regions[i]) : NOTHING;
    for (size_t node = leaves - 1; node > 0; node--)
        join_children(nodes, node);
    return (hull_index){nodes, leaves};
}

void hull_index_set(hull_index *index, uint32_t number, region bytes)
{
    if (number >= index->leaves)
        return;
    index->nodes[index->leaves + number] = leaf_for(bytes);
    for (size_t node = (index->leaves + number) / 2; node > 0; node /= 2)
        join_children(index->nodes, node);
}

/* Walks from a leaf, over whole subtrees where it can. */
static uint32_t search(const hull_index *index, span wanted, uint32_t start, bool downwards)
{
    size_t node = (size_t)index->leaves + start;
    while (wanted.start < wanted.end) {
        if (spans_meet(index->nodes[node], wanted)) {
            if (node >= index->leaves)
                return (uint32_t)(node - index->leaves);
            node = 2 * node + downwards;
            continue;
        }
        while (node > 1 && node % 2 != downwards)
            node /= 2;
        if (node == 1)
            break;
        node ^= 1;
    }
    return HULL_NONE;
}

uint32_t hull_index_next(const hull_index *index, region bytes, uint32_t from)
{
    return from < index->leaves ? search(index, region_hull(bytes), from, false) : HULL_NONE;
}

uint32_t hull_index_previous(const hull_index *index, region bytes, uint32_t end)
{
    return end > 0 && end <= index->leaves ? search(index, region_hull(bytes), end - 1, true)
                                           : HULL_NONE;
}
