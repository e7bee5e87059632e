#include "ranks/trial.h"

#include <stdlib.h>

static const uint32_t CUTS[][3] = {{1, 1, 0}, {1, 0, 0}, {0, 0, 0}, {2, 1, 0}, {0, 0, 1}};

static void make_pair(trial *run, cleave_tile_desc tiles, uint64_t planes, cleave_array *pair[2])
{
    if (run->is_alone)
        memset(tiles.parts, 0, sizeof tiles.parts);
    cleave_array_desc desc = {.shape = {11, 10, planes}, .tiles = &tiles};
    pair[0] = trial_array(run, desc);
    pair[1] = trial_array(run, desc);
}

static void finish_pair(trial *run, cleave_array *pair[2])
{
    for (int i = 0; i < 2; i++) {
        trial_note_array(run, pair[i]);
        cleave_array_destroy(pair[i]);
    }
}

static uint64_t bytes_received(const trial *run)
{
    cleave_stats stats;
    DO(cleave_context_stats(run->context, &stats));
    return stats.received_bytes;
}

/* The deeper reach is wider than some tiles. */
void tiles_in_any_cut(trial *run)
{
    const uint32_t outside = 0xC0FFEE;
    for (size_t i = 0; i < 2 * sizeof CUTS / sizeof *CUTS; i++) {
        cleave_tile_desc tiles = {.halo = {3, 3, 3}, .constants = {&outside, &outside, &outside}};
        for (size_t axis = 0; axis < 3; axis++)
            tiles.edges[axis] = i % 2 ? (cleave_edge)((i / 2 + axis) % 5) : CLEAVE_EDGE_PERIODIC;
        memcpy(tiles.parts, CUTS[i / 2], sizeof tiles.parts);
        cleave_array *pair[2];
        make_pair(run, tiles, i == 1 ? 60 : 9, pair);
        const uint64_t before = bytes_received(run);
        for (int step = 0; step < 4; step++)
            trial_mix_tiles(run, pair, step == 2 ? 3 : 1);
        CHECK(run->is_alone || i > 1 || bytes_received(run) > before);
        DO(cleave_array_fill_with(
            pair[0], &outside,
            &(cleave_transfer_desc){.box = &(cleave_box){{0, 4, 3}, {6, 2, 2}}}));
        DO(cleave_exchange_begin(pair, 2, NULL));
        trial_mix_tiles(run, pair, 2);
        finish_pair(run, pair);
    }
}

static cleave_status mix_part(const cleave_part *part, void *user)
{
    const int64_t *size = part->box.size;
    return cleave_part_launch(
        part, *(cleave_kernel **)user,
        &(cleave_launch_desc){
            .grid = {(uint32_t)(size[0] + 7) / 8, (uint32_t)(size[1] + 3) / 4, (uint32_t)size[2]},
            .block = {8, 4},
            CLEAVE_ARGS(CLEAVE_VALUE(part->views[0]), CLEAVE_VALUE(part->views[1]),
                        CLEAVE_VALUE(1))});
}

void tiles_in_own_functions(trial *run)
{
    cleave_kernel *kernel = trial_kernel(run, "mix_box");
    const cleave_edge ring = CLEAVE_EDGE_PERIODIC;
    cleave_array *pair[2];
    make_pair(run, (cleave_tile_desc){.halo = {1, 1, 1}, .edges = {ring, ring, ring}}, 17, pair);
    for (int step = 0; step < 4; step++)
        DO(cleave_each(run->context,
                       &(cleave_each_desc){.function = mix_part,
                                           .user = &kernel,
                                           .user_size = sizeof(cleave_kernel *),
                                           .hides_exchange = step < 2,
                                           CLEAVE_ARGS(CLEAVE_READS(pair[step % 2]),
                                                       CLEAVE_WRITES(pair[1 - step % 2]))}));
    finish_pair(run, pair);
}

/* Several are in flight at once, and some concern only one rank's cells, or none. */
void reductions(trial *run)
{
    cleave_array *pair[2], *whole = trial_array(run, (cleave_array_desc){.shape = {11, 10, 13}});
    make_pair(run, (cleave_tile_desc){.halo = {1, 1, 1}}, 13, pair);
    const cleave_reduce_desc asked[] = {
        {CLEAVE_REDUCE_SUM, CLEAVE_UINT32, NULL, NULL, NULL},
        {CLEAVE_REDUCE_MIN, CLEAVE_INT32, .box = &(cleave_box){{9, 8, 11}, {2, 2, 2}}},
        {CLEAVE_REDUCE_MAX, CLEAVE_UINT32, .box = &(cleave_box){{0}, {0, 1, 1}}},
        {CLEAVE_REDUCE_DOT, CLEAVE_INT32, .other = whole},
    };
    enum {
        COUNT = sizeof asked / sizeof *asked
    };
    cleave_result results[COUNT];
    cleave_ticket *tickets[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        cleave_reduce_desc desc = asked[i];
        desc.ticket = &tickets[i];
        DO(cleave_array_reduce(pair[0], &desc, &results[i]));
        trial_mix_tiles(run, pair, 1);
    }
    for (size_t i = COUNT; i-- > 0;) {
        DO(cleave_ticket_wait(tickets[i]));
        cleave_ticket_destroy(tickets[i]);
    }
    trial_note(run, results, sizeof results);
    DO(cleave_array_reduce(whole, &asked[0], results));
    trial_note(run, results, sizeof *results);
    cleave_array_destroy(whole);
    finish_pair(run, pair);
}
