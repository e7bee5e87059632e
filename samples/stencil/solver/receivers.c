/* The receivers are listed tile by tile, so that each partition writes one run of rows of the
 * samples. Those gather on the devices for some steps before they are fetched. */
#include "stencil/solver/receivers.h"

#include "common/launcher.h"

#include <stdlib.h>

enum {
    THREADS = 128,
    MOST_SLOTS = 512,
    MOST_GATHERED_SAMPLES = 1 << 24,
};

typedef struct tile_run {
    cleave_box tile;
    size_t first, count;
} tile_run;

struct receivers {
    const grid *cells;
    size_t count, value_bytes, partitions;
    cleave_kernel *kernel;
    cleave_array *places, *samples;
    tile_run *runs;
    size_t *order; /* the receiver of each row */
    bool is_listed;
    uint64_t slots, slots_used;
    char *fetched;
    char *traces;
    uint64_t steps, room; /* of the traces */
};

static bool box_has(const cleave_box *box, const grid_cell *cell)
{
    for (int axis = 0; axis < 3; axis++)
        if (cell->at[axis] < box->origin[axis] ||
            cell->at[axis] >= box->origin[axis] + box->size[axis])
            return false;
    return true;
}

static bool list_by_tile(receivers *set)
{
    const grid_cell *given = set->cells->posed.wave.receivers;
    int32_t(*places)[3] = calloc(set->count, sizeof *places);
    bool done = places || FAILURE("there is no memory for the receivers");
    size_t row = 0;
    for (size_t p = 0; done && p < set->partitions; p++) {
        tile_run *run = &set->runs[p];
        done = SUCCEEDS(cleave_array_tile(set->cells->arrays[0], p, &run->tile));
        run->first = row;
        for (size_t i = 0; done && i < set->count; i++) {
            if (!box_has(&run->tile, &given[i]))
                continue;
            for (int axis = 0; axis < 3; axis++)
                places[row][axis] = (int32_t)given[i].at[axis];
            set->order[row++] = i;
        }
        run->count = row - run->first;
    }
    set->is_listed = done && SUCCEEDS(cleave_array_upload(set->places, places));
    free(places);
    return set->is_listed;
}

bool receivers_create(const grid *cells, cleave_module *module, receivers **made)
{
    receivers *set = *made = calloc(1, sizeof *set);
    if (!set)
        return FAILURE("there is no memory for the receivers");
    const size_t count = cells->posed.wave.receiver_count, most = MOST_GATHERED_SAMPLES / count;
    *set = (receivers){.cells = cells,
                       .count = count,
                       .value_bytes = problem_value_bytes(&cells->posed),
                       .partitions = cleave_context_partition_count(cells->context),
                       .slots = most < MOST_SLOTS ? most : MOST_SLOTS};
    set->runs = calloc(set->partitions, sizeof *set->runs);
    set->order = calloc(count, sizeof *set->order);
    set->fetched = calloc(count * set->slots, set->value_bytes);
    if (!set->runs || !set->order || !set->fetched)
        return FAILURE("there is no memory for the receivers");
    cleave_array_desc places = {
        .label = "receivers", .shape = {count}, .element_size = sizeof(int32_t[3])};
    cleave_array_desc samples = {
        .label = "samples", .shape = {set->slots, count}, .element_size = set->value_bytes};
    return SUCCEEDS(cleave_module_kernel(module, "record", &set->kernel)) &&
           SUCCEEDS(cleave_array_create(cells->context, &places, &set->places)) &&
           SUCCEEDS(cleave_array_create(cells->context, &samples, &set->samples));
}

void receivers_destroy(receivers *set)
{
    if (!set)
        return;
    cleave_array_destroy(set->places);
    cleave_array_destroy(set->samples);
    free(set->runs);
    free(set->order);
    free(set->fetched);
    free(set->traces);
    free(set);
}

static bool make_room(receivers *set, uint64_t steps)
{
    if (steps <= set->room)
        return true;
    char *larger = reallocarray(set->traces, steps + steps / 2, set->count * set->value_bytes);
    set->traces = larger ? larger : set->traces;
    if (!all_ranks_succeed(
            set->cells->context,
            larger || FAILURE("there is no memory for the traces of %zu receivers", set->count)))
        return false;
    set->room = steps + steps / 2;
    return true;
}

bool receivers_restore(receivers *set, const void *traces, uint64_t steps)
{
    if (!make_room(set, steps))
        return false;
    if (steps)
        memcpy(set->traces, traces, steps * set->count * set->value_bytes);
    set->steps = steps;
    return true;
}

static bool fetch_samples(receivers *set)
{
    const size_t bytes = set->value_bytes, used = set->slots_used;
    if (!used)
        return true;
    cleave_transfer_desc part = {.box =
                                     &(cleave_box){.size = {(int64_t)used, (int64_t)set->count}}};
    if (!make_room(set, set->steps + used) ||
        !SUCCEEDS(cleave_array_download_with(set->samples, set->fetched, &part)))
        return false;
    for (size_t row = 0; row < set->count; row++)
        for (size_t slot = 0; slot < used; slot++)
            memcpy(set->traces + ((set->steps + slot) * set->count + set->order[row]) * bytes,
                   set->fetched + (row * used + slot) * bytes, bytes);
    set->steps += used;
    set->slots_used = 0;

    /* Having asked for the tiles, we must say when they may follow the shares. */
    bool changed = false;
    if (!SUCCEEDS(cleave_context_retile(set->cells->context, &changed)))
        return false;
    set->is_listed = !changed;
    return true;
}

static size_t rows_of_piece(const cleave_piece *piece, void *user, cleave_box *boxes,
                            size_t capacity)
{
    const receivers *set = user;
    const grid_cell corner = {
        {piece->first_block[0], piece->first_block[1], piece->first_block[2]}};
    for (const tile_run *run = set->runs; run < set->runs + set->partitions; run++) {
        if (!run->count || !box_has(&run->tile, &corner))
            continue;
        if (capacity)
            *boxes = (cleave_box){.origin = {0, (int64_t)run->first},
                                  .size = {(int64_t)set->slots, (int64_t)run->count}};
        return 1;
    }
    return 0;
}

bool receivers_record(receivers *set, cleave_array *field)
{
    if (!set->is_listed && !list_by_tile(set))
        return false;
    cleave_launch_desc desc = {
        .grid = {(uint32_t)((set->count + THREADS - 1) / THREADS), 1, 1},
        .block = {THREADS},
        .trusts_declarations = true,
        CLEAVE_ARGS(READS_TILE(field), CLEAVE_READS(set->places, .all = true),
                    CLEAVE_VALUE((int)set->count),
                    CLEAVE_WRITES(set->samples, .boxes = rows_of_piece, .user = set),
                    CLEAVE_VALUE((int)set->slots_used))};
    return SUCCEEDS(cleave_launch(set->kernel, &desc)) &&
           (++set->slots_used < set->slots || fetch_samples(set));
}

bool receivers_traces(receivers *set, const void **traces)
{
    if (!fetch_samples(set))
        return false;
    *traces = set->traces;
    return true;
}
