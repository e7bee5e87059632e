#include "api/explain/loops.h"

#include "compile/text.h"
#include "plan/tiles.h"

#include <string.h>

static bool laid_out_alike(const array_layout *a, const array_layout *b)
{
    if (a->element_size != b->element_size || memcmp(a->shape, b->shape, sizeof a->shape) != 0)
        return false;
    if (!a->tiles || !b->tiles)
        return a->tiles == b->tiles;
    return tiles_cut_alike(a->tiles, b->tiles) &&
           memcmp(a->tiles, b->tiles, tiles_bytes(a->tiles->parts)) == 0;
}

static cleave_status begin_loop(rehearsal *run, launch_loop *loop)
{
    *loop = (launch_loop){ARENA_NEW(&run->memory, uint32_t, rehearsal_array_count(run)), ""};
    if (!loop->successors)
        return FAIL_NO_HOST_MEMORY();
    for (uint32_t i = 0; i < rehearsal_array_count(run); i++)
        loop->successors[i] = i;
    return CLEAVE_OK;
}

static void add_ring(rehearsal *run, launch_loop *loop, const uint32_t *ring, size_t count)
{
    const char *words = *loop->words ? text_format(&run->memory, "%s, and ", loop->words) : "";
    for (size_t i = 0; i < count; i++) {
        const char *joint = i + 1 < count ? ", " : " and ";
        loop->successors[ring[i]] = ring[(i + 1) % count];
        words = text_format(&run->memory, "%s%s`%s`", words, i ? joint : "",
                            rehearsal_array(run, ring[i])->label);
    }
    loop->words = text_format(&run->memory, "%s %s", words, count > 2 ? "rotated" : "swapped");
}

static cleave_status number_of(const rehearsal *run, const cleave_array *array, uint32_t *number)
{
    for (*number = 0; *number < rehearsal_array_count(run); ++*number)
        if (rehearsal_array(run, *number) == &array->base)
            return CLEAVE_OK;
    return FAIL(CLEAVE_ERROR_ARGUMENT, "`%s` is to be swapped, but the launch does not use it",
                array->base.label);
}

static cleave_status add_given_ring(rehearsal *run, launch_loop *loop, cleave_array *const *arrays,
                                    size_t count)
{
    uint32_t *ring = ARENA_NEW(&run->memory, uint32_t, count);
    if (!ring)
        return FAIL_NO_HOST_MEMORY();
    if (count == 1)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "`%s` has no other array to be swapped with",
                    arrays[0]->base.label);
    for (size_t i = 0; i < count; i++) {
        const exec_array *array = &arrays[i]->base;
        TRY(number_of(run, arrays[i], &ring[i]));
        if (loop->successors[ring[i]] != ring[i])
            return FAIL(CLEAVE_ERROR_ARGUMENT, "`%s` is to be swapped twice", array->label);
        if (!laid_out_alike(&arrays[0]->base.layout, &array->layout))
            return FAIL(CLEAVE_ERROR_ARGUMENT,
                        "`%s` and `%s` are to be swapped, but differ in shape, elements or tiles",
                        arrays[0]->base.label, array->label);
        loop->successors[ring[i]] = PLAN_NO_ARRAY;
    }
    add_ring(run, loop, ring, count);
    return CLEAVE_OK;
}

static cleave_status add_given_loop(rehearsal *run, const cleave_explain_desc *desc,
                                    loop_list *loops)
{
    REQUIRE(desc->swaps);
    launch_loop loop;
    TRY(begin_loop(run, &loop));
    for (size_t start = 0, end = 0; start < desc->swap_count; start = ++end) {
        while (end < desc->swap_count && desc->swaps[end])
            end++;
        if (end > start)
            TRY(add_given_ring(run, &loop, desc->swaps + start, end - start));
    }
    if (*loop.words)
        ARENA_PUSH(&run->memory, loops, loop);
    return CLEAVE_OK;
}

static uint64_t bytes_read(const plan_cut *cut, uint32_t array)
{
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < cut->piece_count; i++)
        bytes += region_bytes(cut->pieces[i].footprints[array].reads);
    return bytes;
}

/* The input that an array's contents most likely become: one like it that is only read, and of
 * those the one with the widest reads, or else the nearest. */
static uint32_t likely_input(const rehearsal *run, const launch_loop *loop, uint32_t from)
{
    uint32_t best = PLAN_NO_ARRAY;
    uint64_t most = 0;
    int64_t count = rehearsal_array_count(run);
    for (int64_t turn = 1; turn < 2 * count; turn++) {
        int64_t at = turn % 2 ? from - (turn + 1) / 2 : from + turn / 2;
        if (at < 0 || at >= count || loop->successors[at] != at || run->first->effects[at].writes)
            continue;
        const exec_array *array = rehearsal_array(run, (uint32_t)at);
        uint64_t bytes = bytes_read(&run->first->cut, (uint32_t)at);
        if (bytes > most && !((const cleave_array *)array)->is_variable &&
            laid_out_alike(&array->layout, &rehearsal_array(run, from)->layout)) {
            best = (uint32_t)at;
            most = bytes;
        }
    }
    return best;
}

static bool is_output(const rehearsal *run, uint32_t number)
{
    return run->first->effects[number].writes &&
           !((const cleave_array *)rehearsal_array(run, number))->is_variable;
}

static cleave_status add_likely_loops(rehearsal *run, loop_list *loops)
{
    launch_loop swaps;
    TRY(begin_loop(run, &swaps));
    uint32_t pairs = 0;
    uint32_t ring[3] = {0}; /* previous, current, next */
    for (uint32_t i = 0; i < rehearsal_array_count(run); i++) {
        uint32_t input = is_output(run, i) ? likely_input(run, &swaps, i) : PLAN_NO_ARRAY;
        if (input == PLAN_NO_ARRAY)
            continue;
        ring[1] = input;
        ring[2] = i;
        add_ring(run, &swaps, ring + 1, 2);
        pairs++;
    }
    if (pairs)
        ARENA_PUSH(&run->memory, loops, swaps);
    ring[0] = pairs == 1 ? likely_input(run, &swaps, ring[1]) : PLAN_NO_ARRAY;
    if (ring[0] == PLAN_NO_ARRAY)
        return CLEAVE_OK;
    launch_loop rotation;
    TRY(begin_loop(run, &rotation));
    add_ring(run, &rotation, ring, 3);
    ARENA_PUSH(&run->memory, loops, rotation);
    return CLEAVE_OK;
}

cleave_status loops_find(rehearsal *run, const cleave_explain_desc *desc, loop_list *loops)
{
    launch_loop repeat;
    TRY(begin_loop(run, &repeat));
    ARENA_PUSH(&run->memory, loops, repeat);
    TRY(desc->swap_count ? add_given_loop(run, desc, loops) : add_likely_loops(run, loops));
    return run->memory.failed ? FAIL_NO_HOST_MEMORY() : CLEAVE_OK;
}
