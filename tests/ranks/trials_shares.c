#include "ranks/trial.h"

typedef struct fields {
    cleave_array *whole[2], *tiled[2];
} fields;

static fields make_fields(trial *run)
{
    fields made;
    const cleave_tile_desc strips = {
        .halo = {1, 1, 1}, .parts = {1}, .edges = {0, CLEAVE_EDGE_PERIODIC}};
    for (int i = 0; i < 2; i++) {
        made.whole[i] = trial_array(run, (cleave_array_desc){.shape = {16, 128}});
        made.tiled[i] = trial_array(run, (cleave_array_desc){.shape = {16, 128}, .tiles = &strips});
    }
    return made;
}

static void step_fields(trial *run, fields *all, int steps)
{
    for (int step = 0; step < steps; step++) {
        trial_launch_flat(run, "mix_cross", all->whole);
        trial_mix_tiles(run, all->tiled, 1);
    }
}

static void finish_fields(trial *run, const fields *all)
{
    for (int i = 0; i < 2; i++) {
        trial_note_array(run, all->whole[i]);
        trial_note_array(run, all->tiled[i]);
        cleave_array_destroy(all->whole[i]);
        cleave_array_destroy(all->tiled[i]);
    }
    DO(cleave_context_set_shares(run->context, NULL));
}

static int64_t rows_of_first(cleave_array *array)
{
    cleave_box tile;
    DO(cleave_array_tile(array, 0, &tile));
    return tile.size[1];
}

void given_shares(trial *run)
{
    const size_t count = cleave_context_partition_count(run->context);
    double shares[CLEAVE_MAX_PARTITIONS] = {1};
    fields all = make_fields(run);
    step_fields(run, &all, 2);
    DO(cleave_context_set_shares(run->context,
                                 &(cleave_shares_desc){.shares = shares, .count = count}));
    step_fields(run, &all, 2);
    /* That one rank has seen the tiles keeps them on all. */
    CHECK(cleave_context_rank(run->context) != 0 || rows_of_first(all.tiled[0]) == 128);
    shares[count - 1] = 3;
    DO(cleave_context_set_shares(run->context,
                                 &(cleave_shares_desc){.shares = shares, .count = count}));
    step_fields(run, &all, 2);
    CHECK(rows_of_first(all.tiled[0]) == 128);
    DO(cleave_context_retile(run->context, NULL));
    CHECK(run->is_alone || rows_of_first(all.tiled[0]) == 32);
    step_fields(run, &all, 2);
    finish_fields(run, &all);
}

/* For two equal GPUs, which start from unequal shares. */
void measured_shares(trial *run)
{
    double shares[2] = {1, 3}, everyones[2][2];
    cleave_shares_desc desc = {.shares = shares,
                               .count = cleave_context_partition_count(run->context),
                               .balance = CLEAVE_BALANCE_AUTO};
    DO(cleave_context_set_shares(run->context, &desc));
    fields all = make_fields(run);
    step_fields(run, &all, 40);
    if (!run->is_alone) {
        DO(cleave_context_shares(run->context, shares, 2));
        DO(cleave_context_gather(run->context, shares, sizeof shares, everyones));
        CHECK(everyones[0][0] == everyones[1][0] && shares[0] > 0.4 && shares[0] < 0.6);
    }
    finish_fields(run, &all);
}
