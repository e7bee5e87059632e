#include "stencil/files/slabs.h"

#include "common/launcher.h"

#include <stdlib.h>

int64_t slab_cell_limit = 1 << 23;

cleave_box box_of_problem(const problem *posed)
{
    const uint64_t *shape = posed->shape;
    return (cleave_box){.size = {(int64_t)shape[0], (int64_t)shape[1], (int64_t)shape[2]}};
}

slab_walk slab_walk_of_field(cleave_context *context, const problem *posed, cleave_array *array)
{
    return (slab_walk){.context = context,
                       .array = array,
                       .whole = box_of_problem(posed),
                       .value_bytes = problem_value_bytes(posed)};
}

static int64_t lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

typedef struct slab_plan {
    int64_t full_size[3], along[3]; /* cells of a slab, and slabs, on each axis */
    int64_t most_cells;
    int64_t first, end; /* this rank's slabs */
    int64_t rounds;     /* the most that any rank has */
} slab_plan;

static slab_plan plan_slabs(const slab_walk *walk)
{
    const int64_t *size = walk->whole.size, rank = cleave_context_rank(walk->context),
                  takers = walk->is_for_first_rank ? 1 : cleave_context_rank_count(walk->context),
                  limit = lesser(slab_cell_limit, divide_up(size[0] * size[1] * size[2], takers));
    slab_plan plan = {.most_cells = 1};
    int64_t count = 1;
    /* Once an axis is cut, the limit leaves room for only one cell along the later ones. */
    for (int axis = 0; axis < 3; axis++) {
        plan.full_size[axis] = lesser(size[axis], limit / plan.most_cells);
        plan.along[axis] = divide_up(size[axis], plan.full_size[axis]);
        plan.most_cells *= plan.full_size[axis];
        count *= plan.along[axis];
    }
    plan.first = count * lesser(rank, takers) / takers;
    plan.end = count * lesser(rank + 1, takers) / takers;
    plan.rounds = divide_up(count, takers);
    return plan;
}

static void place_slab(const slab_walk *walk, const slab_plan *plan, int64_t index, slab *part)
{
    int64_t stride = 1;
    part->cells = 1;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t start = index % plan->along[axis] * plan->full_size[axis];
        part->box.origin[axis] = walk->whole.origin[axis] + start;
        part->box.size[axis] = lesser(plan->full_size[axis], walk->whole.size[axis] - start);
        part->cells *= (size_t)part->box.size[axis];
        part->first_cell += (uint64_t)(start * stride);
        stride *= walk->whole.size[axis];
        index /= plan->along[axis];
    }
}

/* A rank that has failed or run out of slabs goes on with empty ones, since all must make the same
 * calls. So lower ranks, whose slabs are earlier, still find their own failures. */
static bool move_slabs(const slab_walk *walk, bool is_upload, slab_visitor visit, void *user)
{
    static const cleave_box nothing;
    const slab_plan plan = plan_slabs(walk);
    void *values = malloc((size_t)plan.most_cells * walk->value_bytes);
    bool can_move = all_ranks_succeed(
             walk->context, values || FAILURE("there is no host memory for a slab of the field")),
         is_sound = true;
    for (int64_t index = plan.first; can_move && index < plan.first + plan.rounds; index++) {
        slab part = {.value_bytes = walk->value_bytes, .values = values};
        const bool has_slab = is_sound && index < plan.end;
        if (has_slab)
            place_slab(walk, &plan, index, &part);
        if (has_slab && is_upload)
            is_sound = visit(&part, user);
        const cleave_transfer_desc desc = {.box = is_sound ? &part.box : &nothing,
                                           .own_part = true};
        can_move = SUCCEEDS(is_upload ? cleave_array_upload_with(walk->array, values, &desc)
                                      : cleave_array_download_with(walk->array, values, &desc));
        if (has_slab && !is_upload && can_move)
            is_sound = visit(&part, user);
    }
    free(values);
    return can_move && all_ranks_succeed(walk->context, is_sound);
}

bool slabs_download(slab_walk walk, slab_visitor take, void *user)
{
    return move_slabs(&walk, false, take, user);
}

bool slabs_upload(slab_walk walk, slab_visitor fill, void *user)
{
    return move_slabs(&walk, true, fill, user);
}
