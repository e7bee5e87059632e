#include "plan/deal.h"

deal deal_begin(arena *scratch, const partition_shares *shares, plan_array array, region bytes)
{
    const region *homes = layout_homes(scratch, array.layout, shares);
    return (deal){scratch, shares, array,
                  homes,   bytes,  homes ? ARENA_NEW(scratch, region, shares->count) : NULL};
}

void deal_to(deal *dealing, uint32_t partition, region claim)
{
    region part = region_intersect(dealing->scratch, dealing->left, claim);
    if (region_is_empty(part) || !dealing->parts)
        return;
    dealing->parts[partition] = region_union(dealing->scratch, dealing->parts[partition], part);
    dealing->left = region_subtract(dealing->scratch, dealing->left, part);
}

void deal_to_homes(deal *dealing)
{
    for (uint32_t p = 0; dealing->parts && p < dealing->shares->count; p++)
        deal_to(dealing, p, dealing->homes[p]);
}

/* Tiles cover the array and don't meet, so what is left need not be worked out after each. */
static void deal_to_tiles(deal *dealing)
{
    for (uint32_t p = 0; dealing->parts && p < dealing->shares->count; p++)
        dealing->parts[p] =
            region_union(dealing->scratch, dealing->parts[p],
                         region_intersect(dealing->scratch, dealing->left, dealing->homes[p]));
    dealing->left = (region){0};
}

void deal_to_holders(deal *dealing)
{
    if (dealing->array.layout->tiles) {
        deal_to_tiles(dealing);
        return;
    }
    const region *held = dealing->array.state->contents.held;
    for (uint32_t p = 0; dealing->parts && p < dealing->shares->count; p++)
        deal_to(dealing, p, region_intersect(dealing->scratch, held[p], dealing->homes[p]));
    for (uint32_t p = 0; dealing->parts && p < dealing->shares->count; p++)
        deal_to(dealing, p, held[p]);
}

region *deal_among_holders(arena *scratch, const partition_shares *shares, plan_array array,
                           region bytes)
{
    deal dealing = deal_begin(scratch, shares, array, bytes);
    deal_to_holders(&dealing);
    return dealing.parts;
}

bool deal_keeps_elements(const deal *dealing)
{
    for (uint32_t p = 0; !dealing->array.layout->tiles && p < dealing->shares->count; p++)
        if (!region_is_aligned(dealing->array.state->contents.held[p],
                               dealing->array.layout->element_size))
            return false;
    return true;
}
