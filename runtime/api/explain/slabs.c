#include "api/explain/slabs.h"

enum {
    UNION_LEVELS = 13,
    MOST_SETS = (1 << UNION_LEVELS) - 1
};

typedef struct gathering {
    arena *memory;
    uint64_t slab, count;
    size_t sets;
    /* A union of 2^i sets for each bit i of that count, so that many don't cost their square. */
    region unions[UNION_LEVELS];
} gathering;

static void gather(gathering *all, const strided_set *set)
{
    all->memory->failed |= all->sets == MOST_SETS;
    if (all->memory->failed)
        return;
    region carry = region_of_set(all->memory, set);
    int level = 0;
    for (; all->sets >> level & 1; level++) {
        carry = region_union(all->memory, all->unions[level], carry);
        all->unions[level] = (region){0};
    }
    all->unions[level] = carry;
    all->sets++;
}

static region gathered(const gathering *all)
{
    region result = {0};
    for (int level = 0; level < UNION_LEVELS; level++)
        result = region_union(all->memory, all->unions[level], result);
    return result;
}

/* A level either steps by whole slabs, or leaves gaps too narrow to hold one. */
static void gather_numbers(void *user, const strided_set *set)
{
    gathering *all = user;
    strided_set numbers = {.start = set->start / all->slab, .count = {1, 1, 1}};
    uint64_t extent = set->run;
    for (int level = 0; level < STRIDED_LEVELS; level++) {
        uint64_t stride = set->stride[level];
        if (set->count[level] == 1)
            continue;
        if (stride % all->slab == 0) {
            numbers.stride[level] = stride / all->slab;
            numbers.count[level] = set->count[level];
        } else if (stride < extent + all->slab) {
            extent += (set->count[level] - 1) * stride;
        } else {
            strided_set part = *set;
            part.count[level] = 1;
            for (uint64_t i = 0; i < set->count[level] && !all->memory->failed; i++) {
                gather_numbers(all, &part);
                part.start += stride;
            }
            return;
        }
    }
    numbers.run = (set->start + extent - 1) / all->slab - numbers.start + 1;
    gather(all, &numbers);
}

region slabs_touched(arena *memory, region set, uint64_t slab)
{
    if (slab == 1)
        return set;
    gathering all = {.memory = memory, .slab = slab};
    region_each_set(set, gather_numbers, &all);
    return gathered(&all);
}

region slabs_clip(arena *memory, region set, uint64_t start, uint64_t end)
{
    return region_intersect(memory, set, region_of_span(memory, start, end));
}

region slabs_section(arena *memory, region set, uint64_t slab, uint64_t number)
{
    uint64_t start = number * slab;
    return region_shift(memory, slabs_clip(memory, set, start, start + slab), -start);
}

static void gather_repeats(void *user, const strided_set *set)
{
    gathering *all = user;
    strided_set repeats = *set;
    all->memory->failed |= repeats.count[STRIDED_LEVELS - 1] > 1;
    repeats.stride[STRIDED_LEVELS - 1] = all->slab;
    repeats.count[STRIDED_LEVELS - 1] = all->count;
    gather(all, &repeats);
}

region slabs_repeated(arena *memory, region section, uint64_t slab, uint64_t count)
{
    gathering all = {.memory = memory, .slab = slab, .count = count};
    region_each_set(section, gather_repeats, &all);
    return gathered(&all);
}
