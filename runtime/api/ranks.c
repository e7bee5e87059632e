#include "api/ranks.h"

#include "base/numbers.h"
#include "plan/tiles.h"

#include <stdlib.h>
#include <unistd.h>

static const uint64_t MOST_GATHERED_BYTES = 64 * MIB;

static pthread_mutex_t watched_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, cleave_context) watched;
static pid_t watching_process;

/* The others may still need what this rank has yet to send. */
static void part_early(void *user)
{
    cleave_context *context = user;
    engine *core = &context->core;
    if (check_outside_callback() != CLEAVE_OK || pthread_mutex_trylock(&context->lock) != 0) {
        error_record("it stopped in the middle of a call");
        team_abort(core->ranks, EXIT_FAILURE);
    }
    engine_wait(core);
    team_part(core->ranks);
    core->trouble.ranks = NULL;
    failure_note(&core->trouble,
                 FAIL(CLEAVE_ERROR_ARGUMENT, "MPI has been finalized, which ended the context"));
    pthread_mutex_unlock(&context->lock);
}

static void part_at_exit(int exit_status, void *unused)
{
    (void)unused;
    if (getpid() != watching_process)
        return;
    pthread_mutex_lock(&watched_lock);
    for (cleave_context *left = LIST_FIRST(&watched); left; left = LIST_NEXT(left, exit_link)) {
        if (left->core.ranks->has_parted)
            continue;
        if (exit_status != 0) {
            error_record("it exits with the status %d", exit_status);
            team_abort(left->core.ranks, exit_status);
        }
        part_early(left);
    }
    pthread_mutex_unlock(&watched_lock);
}

cleave_status ranks_join(cleave_context *context, cleave_ranks ranks)
{
    engine *core = &context->core;
    TRY(team_open(ranks, part_early, context, &core->ranks));
    core->trouble.ranks = core->ranks && core->ranks->transport ? core->ranks : NULL;
    return CLEAVE_OK;
}

/* Handlers run last first, so this one finds CUDA and MPI still there. */
void ranks_watch_exit(cleave_context *context)
{
    if (!context->core.trouble.ranks)
        return;
    pthread_mutex_lock(&watched_lock);
    watching_process = getpid();
    on_exit(part_at_exit, NULL);
    LIST_INSERT_HEAD(&watched, context, exit_link);
    pthread_mutex_unlock(&watched_lock);
}

void ranks_forget_exit(cleave_context *context)
{
    if (!context->core.ranks)
        return;
    /* Other contexts write this one's link as they come and go. */
    pthread_mutex_lock(&watched_lock);
    if (context->exit_link.le_prev)
        LIST_REMOVE(context, exit_link);
    pthread_mutex_unlock(&watched_lock);
}

cleave_status ranks_refuse(const cleave_context *context, const char *why)
{
    if (!context->core.ranks)
        return CLEAVE_OK;
    return FAIL(CLEAVE_ERROR_UNSUPPORTED, "%s, which cannot be done across ranks", why);
}

uint32_t cleave_context_rank(const cleave_context *context)
{
    return context && context->core.ranks ? context->core.ranks->rank : 0;
}

uint32_t cleave_context_rank_count(const cleave_context *context)
{
    return context && context->core.ranks ? context->core.ranks->count : 1;
}

cleave_status cleave_context_gather(cleave_context *context, const void *own, size_t bytes_each,
                                    void *all)
{
    REQUIRE(context);
    REQUIRE(own);
    REQUIRE(all);
    if (bytes_each > MOST_GATHERED_BYTES / cleave_context_rank_count(context))
        return FAIL(CLEAVE_ERROR_LIMIT,
                    "%s from each rank is more than the %s that can be gathered",
                    bytes_in_words(bytes_each).text, bytes_in_words(MOST_GATHERED_BYTES).text);
    TRY(failure_status(&context->core.trouble));
    TRY(context_enter(context));
    memmove((char *)all + cleave_context_rank(context) * bytes_each, own, bytes_each);
    team_gather(context->core.ranks, (collective){.action = "gather"}, all, bytes_each);
    return context_leave(context, CLEAVE_OK);
}

static uint64_t cells_in(cell_box box)
{
    uint64_t cells = !box_is_empty(box);
    for (int axis = 0; axis < 3; axis++)
        cells *= (uint64_t)(box.high[axis] - box.low[axis]);
    return cells;
}

/* Returns whether the tiles fill it. */
static bool hull_of_tiles(const array_layout *layout, const uint32_t partitions[2], cell_box *hull)
{
    uint64_t cells = 0;
    *hull = (cell_box){0};
    for (uint32_t p = partitions[0]; p < partitions[1]; p++) {
        cell_box tile;
        tile_box(layout, p, &tile);
        for (int axis = 0; !box_is_empty(tile) && axis < 3; axis++) {
            hull->low[axis] = cells ? min_i64(hull->low[axis], tile.low[axis]) : tile.low[axis];
            hull->high[axis] = max_i64(hull->high[axis], tile.high[axis]);
        }
        cells += cells_in(tile);
    }
    return cells == cells_in(*hull);
}

static cell_box part_of_rank(const cleave_array *array, uint32_t rank)
{
    const engine *core = &array->context->core;
    const array_layout *layout = &array->base.layout;
    const uint32_t *starts = core->members.rank_starts;
    cell_box box;
    bool follows_tiles = layout->tiles != NULL;
    for (uint32_t i = 0; follows_tiles && i < cleave_context_rank_count(array->context); i++)
        follows_tiles = hull_of_tiles(layout, &starts[i], &box);
    if (follows_tiles && hull_of_tiles(layout, &starts[rank], &box))
        return box;
    const int axis = layout->shape[2] > 1 ? 2 : layout->shape[1] > 1;
    uint64_t cuts[CLEAVE_MAX_PARTITIONS + 1];
    shares_cut(planner_shares(core->plans), layout->shape[axis], cuts);
    box = layout_domain(layout);
    box.low[axis] = (int64_t)cuts[starts[rank]];
    box.high[axis] = (int64_t)cuts[starts[rank + 1]];
    return box;
}

cleave_status cleave_array_rank_part(const cleave_array *array, uint32_t rank, cleave_box *box)
{
    REQUIRE(array);
    REQUIRE(box);
    if (rank >= cleave_context_rank_count(array->context))
        return FAIL(CLEAVE_ERROR_ARGUMENT, "there is no rank %u: the context has %u", rank,
                    cleave_context_rank_count(array->context));
    TRY(context_enter(array->context));
    const cell_box part = part_of_rank(array, rank);
    *box = public_box(box_is_empty(part) ? (cell_box){0} : part);
    return context_leave(array->context, CLEAVE_OK);
}
