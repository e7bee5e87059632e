#include "plan/frame.h"

#include "base/numbers.h"

/* Takes a region apart into sets none of whose steps carries into the next row or plane. Such a
 * set is one copy in any frame. */
typedef struct mapping {
    arena *memory;
    frame own;
    void (*take)(struct mapping *map, const strided_set *set);

    frame to, from;
    thinning thin; /* at the `to` end */
    copy_list *copies;

    span *bounds;
} mapping;

static const thinning EVERY_CELL = {{1, 1, 1}};

region frame_region(arena *memory, frame place, frame_extent extent)
{
    return region_of_set(memory, &(strided_set){.start = place.start,
                                                .run = extent.size[0],
                                                .stride = {place.row, place.plane},
                                                .count = {extent.size[1], extent.size[2], 1}});
}

static uint64_t column_of(const mapping *map, uint64_t distance)
{
    return distance % map->own.row;
}

static uint64_t row_of(const mapping *map, uint64_t distance)
{
    return distance % map->own.plane / map->own.row;
}

static uint64_t distance_in(const mapping *map, frame other, const thinning *thin,
                            uint64_t distance)
{
    return column_of(map, distance) / thin->step[0] +
           row_of(map, distance) / thin->step[1] * other.row +
           distance / map->own.plane / thin->step[2] * other.plane;
}

static strided_end end_in(const mapping *map, frame other, const thinning *thin,
                          const strided_set *set)
{
    strided_end end = {.start = other.start + distance_in(map, other, thin, set->start)};
    for (int level = 0; level < STRIDED_LEVELS; level++)
        end.stride[level] = (int64_t)distance_in(map, other, thin, set->stride[level]);
    return end;
}

static void take_as_copy(mapping *map, const strided_set *set)
{
    strided_copy copy = {.to = end_in(map, map->to, &map->thin, set),
                         .from = end_in(map, map->from, &EVERY_CELL, set),
                         .run = set->run,
                         .count = {set->count[0], set->count[1], set->count[2]}};
    ARENA_PUSH(map->memory, map->copies, strided_simplify(copy));
}

static void take_into_bounds(mapping *map, const strided_set *set)
{
    uint64_t last = set->start + set->run - 1;
    for (int level = 0; level < STRIDED_LEVELS; level++)
        last += (set->count[level] - 1) * set->stride[level];
    const span spans[3] = {{column_of(map, set->start), column_of(map, last) + 1},
                           {row_of(map, set->start), row_of(map, last) + 1},
                           {set->start / map->own.plane, last / map->own.plane + 1}};
    for (int axis = 0; axis < 3; axis++)
        map->bounds[axis] = (span){min_u64(map->bounds[axis].start, spans[axis].start),
                                   max_u64(map->bounds[axis].end, spans[axis].end)};
}

static void map_set(mapping *map, strided_set set);

/* Maps `count` repeats of a set, unrolling them if it has no level to spare. */
static void map_repeats(mapping *map, strided_set set, uint64_t stride, uint64_t count)
{
    if (count == 0)
        return;
    if (set.count[STRIDED_LEVELS - 1] > 1) {
        for (; count && !map->memory->failed; count--, set.start += stride)
            map_set(map, set);
        return;
    }
    int level = STRIDED_LEVELS - 1;
    for (; level > 0 && (set.count[level - 1] == 1 || set.stride[level - 1] > stride); level--) {
        set.stride[level] = set.stride[level - 1];
        set.count[level] = set.count[level - 1];
    }
    set.stride[level] = stride;
    set.count[level] = count;
    map_set(map, set);
}

/* A run that crosses rows becomes the end of a row, whole rows, and the start of a row. */
static void split_run(mapping *map, strided_set set)
{
    uint64_t row = map->own.row;
    uint64_t head = (row - column_of(map, set.start)) % row;
    uint64_t rows = (set.run - head) / row;
    strided_set part = set;
    part.run = head;
    map_set(map, part);
    part.start += head;
    part.run = row;
    map_repeats(map, part, row, rows);
    part.start += rows * row;
    part.run = (set.run - head) % row;
    map_set(map, part);
}

/* Rows that cross planes are split likewise; any other level that crosses is halved. */
static void split_level(mapping *map, strided_set set, int level)
{
    uint64_t rows = map->own.plane / map->own.row;
    uint64_t count = set.count[level];
    uint64_t head = (rows - row_of(map, set.start)) % rows;
    uint64_t planes = 0;
    if (set.stride[level] == map->own.row && row_of(map, set.start) + count > rows)
        planes = (count - head) / rows;
    else
        head = count / 2;

    strided_set part = set;
    part.count[level] = head;
    map_set(map, part);
    part.start += head * set.stride[level];
    part.count[level] = rows;
    map_repeats(map, part, map->own.plane, planes);
    part.start += planes * map->own.plane;
    part.count[level] = count - head - planes * rows;
    map_set(map, part);
}

static void map_set(mapping *map, strided_set set)
{
    if (map->memory->failed || !set.run || !set.count[0] || !set.count[1] || !set.count[2])
        return;
    uint64_t column_end = column_of(map, set.start) + set.run;
    uint64_t last_row = row_of(map, set.start);
    if (column_end > map->own.row) {
        split_run(map, set);
        return;
    }
    for (int level = 0; level < STRIDED_LEVELS; level++) {
        column_end += (set.count[level] - 1) * column_of(map, set.stride[level]);
        last_row += (set.count[level] - 1) * row_of(map, set.stride[level]);
        if (column_end > map->own.row || last_row >= map->own.plane / map->own.row) {
            split_level(map, set, level);
            return;
        }
    }
    map->take(map, &set);
}

static void visit_set(void *user, const strided_set *set)
{
    mapping *map = user;
    strided_set relative = *set;
    relative.start -= map->own.start;
    map_set(map, relative);
}

static bool same_pitches(frame a, frame b)
{
    return a.row == b.row && a.plane == b.plane;
}

void frame_thinned_copies(arena *memory, region part, frame own, frame to, frame from,
                          const thinning *thin, copy_list *copies)
{
    mapping map = {memory, own, take_as_copy, to, from, *thin, copies, NULL};
    region_each_set(part, visit_set, &map);
}

void frame_copies(arena *memory, region part, frame own, frame to, frame from, copy_list *copies)
{
    if (same_pitches(own, to) && same_pitches(own, from)) {
        /* Rows don't matter, so a long run can stay whole. */
        own.row = to.row = from.row = LINEAR_FRAME.row;
        own.plane = to.plane = from.plane = LINEAR_FRAME.plane;
    }
    frame_thinned_copies(memory, part, own, to, from, &EVERY_CELL, copies);
}

void frame_bounds(arena *memory, region part, frame own, span bounds[3])
{
    bounds[0] = bounds[1] = bounds[2] = (span){UINT64_MAX, 0};
    mapping map = {.memory = memory, .own = own, .take = take_into_bounds, .bounds = bounds};
    region_each_set(part, visit_set, &map);
}

region copies_region(arena *memory, const copy_list *copies)
{
    region result = {0};
    for (size_t i = 0; i < copies->count; i++) {
        const strided_copy *copy = &copies->items[i];
        strided_set set = {.start = copy->to.start, .run = copy->run};
        for (int level = 0; level < STRIDED_LEVELS; level++) {
            set.stride[level] = (uint64_t)copy->to.stride[level];
            set.count[level] = copy->count[level];
        }
        result = region_union(memory, result, region_of_set(memory, &set));
    }
    return result;
}

region frame_translate(arena *memory, region part, frame own, frame other)
{
    if (same_pitches(own, other))
        return region_shift(memory, part, other.start - own.start);
    copy_list copies = {0};
    frame_copies(memory, part, own, other, other, &copies);
    return copies_region(memory, &copies);
}
