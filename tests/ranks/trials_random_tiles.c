/* Random calls on tiles of random shapes, whose halos may be wider than a tile or the array. */
#include "ranks/trial.h"

enum {
    LONGEST = 14,
    MOST_STAGGER = 2,
    MOST_CELLS = (LONGEST + MOST_STAGGER) * (LONGEST + MOST_STAGGER) * (LONGEST + MOST_STAGGER),
    CUT_ALIKE = 3,  /* the last of them is staggered */
    ARRAY_COUNT = 5 /* then one that is cut otherwise, and one in the whole layout */
};

typedef struct family {
    cleave_array *arrays[ARRAY_COUNT];
    int64_t shared_shape[3];
    int reach;
} family;

static int64_t between(trial *run, int64_t low, int64_t high)
{
    return test_random_between(&run->rng, low, high);
}

static cleave_tile_desc random_halo(trial *run, int64_t least)
{
    static const uint32_t outside = 0xC0FFEE;
    cleave_tile_desc tiles = {.constants = {&outside, &outside, &outside}};
    for (int axis = 0; axis < 3; axis++) {
        tiles.edges[axis] = (cleave_edge)between(run, 0, 4);
        uint32_t *wider_side = between(run, 0, 1) ? tiles.halo_before : tiles.halo_after;
        tiles.halo[axis] = (uint32_t)least;
        wider_side[axis] = between(run, 0, 3) ? 0 : (uint32_t)between(run, 1, LONGEST);
    }
    return tiles;
}

static void choose_cut(trial *run, cleave_tile_desc *tiles)
{
    static const uint32_t cuts[][3] = {{1, 1, 0}, {1, 0, 1}, {0, 1, 1}, {1, 0, 0},
                                       {0, 0, 0}, {2, 1, 0}, {0, 2, 1}, {1, 2, 1}};
    const int64_t which = between(run, 0, sizeof cuts / sizeof *cuts - 1);
    if (!run->is_alone)
        memcpy(tiles->parts, cuts[which], sizeof tiles->parts);
}

static family random_family(trial *run)
{
    family made = {.reach = (int)between(run, 1, 2)};
    const int64_t stagger = between(run, 0, 1) * between(run, 1, MOST_STAGGER);
    cleave_array_desc desc = {0}, staggered = {0};
    for (int axis = 0; axis < 3; axis++) {
        const int64_t size = between(run, 1 + stagger, LONGEST);
        const int64_t change = between(run, -stagger, stagger);
        desc.shape[axis] = (uint64_t)size;
        staggered.shape[axis] = (uint64_t)(size + change);
        made.shared_shape[axis] = change < 0 ? size + change : size;
    }
    for (int i = 0; i < ARRAY_COUNT; i++) {
        cleave_tile_desc tiles = random_halo(run, made.reach + stagger);
        if (i > 0 && i < CUT_ALIKE)
            tiles.cut_like = made.arrays[0];
        else
            choose_cut(run, &tiles);
        cleave_array_desc own = i == CUT_ALIKE - 1 ? staggered : desc;
        own.tiles = i <= CUT_ALIKE ? &tiles : NULL;
        made.arrays[i] = trial_array(run, own);
    }
    return made;
}

static void mix(trial *run, const family *all)
{
    const int64_t in = between(run, 0, CUT_ALIKE - 1);
    const int64_t out = (in + between(run, 1, CUT_ALIKE - 1)) % CUT_ALIKE;
    const bool is_staggered = in == CUT_ALIKE - 1 || out == CUT_ALIKE - 1;
    const int reach = (int)between(run, 1, all->reach);
    const uint64_t narrowed = between(run, 0, 1) && !is_staggered ? (uint64_t)reach : 0;
    const int64_t manner = between(run, 0, 2);
    DO(cleave_launch(
        trial_kernel(run, "mix_box"),
        &(cleave_launch_desc){
            .block = {8, 4, 1},
            .hides_exchange = manner == 2,
            CLEAVE_ARGS(CLEAVE_READS(all->arrays[in], .reach = {narrowed, narrowed, narrowed}),
                        CLEAVE_WRITES(all->arrays[out], .no_halo = manner > 0),
                        CLEAVE_VALUE(reach))}));
}

static void random_call(trial *run, const family *all)
{
    const int64_t first = between(run, 0, ARRAY_COUNT - 1);
    cleave_array *array = all->arrays[first];
    cleave_array *other = all->arrays[(first + between(run, 1, ARRAY_COUNT - 1)) % ARRAY_COUNT];
    cleave_box box;
    cleave_transfer_desc part = {.box = &box};
    for (int axis = 0; axis < 3; axis++) {
        box.size[axis] = between(run, 1, all->shared_shape[axis]);
        box.origin[axis] = between(run, 0, all->shared_shape[axis] - box.size[axis]);
        part.destination_origin[axis] = between(run, 0, all->shared_shape[axis] - box.size[axis]);
    }
    uint32_t values[MOST_CELLS];
    test_random_bytes(&run->rng, values, sizeof values);
    const int64_t kind = between(run, 0, 7);
    if (kind == 0)
        DO(cleave_array_fill_with(array, values, &part));
    else if (kind == 1)
        DO(cleave_array_upload_with(array, values, &part));
    else if (kind <= 3)
        DO(cleave_array_copy_with(array, other, &part));
    else if (kind == 4)
        DO(cleave_exchange_begin(&all->arrays[first % (CUT_ALIKE + 1)], 1, NULL));
    else
        mix(run, all);
}

void random_tiles(trial *run)
{
    for (int round = 0; round < 2; round++) {
        const family all = random_family(run);
        for (int call = 0; call < 30; call++)
            random_call(run, &all);
        for (int i = ARRAY_COUNT; i-- > 0;) {
            trial_note_array(run, all.arrays[i]);
            cleave_array_destroy(all.arrays[i]);
        }
    }
}
