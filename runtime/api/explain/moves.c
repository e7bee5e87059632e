/* What a plan moves between partitions. */
#include "api/explain/text.h"
#include "api/explain/words.h"

#include "base/numbers.h"
#include "plan/tiles.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_MOVES_OF_AN_ARRAY = 16,
    MOST_ARRAYS = 16
};

typedef struct crossing {
    const plan_step *step;
    const plan_move *move;
} crossing;

static int in_reading_order(const void *first, const void *second)
{
    const crossing *a = first;
    const crossing *b = second;
    const uint32_t keys[][2] = {{a->move->to_array, b->move->to_array},
                                {a->step->kind, b->step->kind},
                                {a->move->source, b->move->source},
                                {a->step->partition, b->step->partition}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

/* Joins halves, so that many copies don't cost their count squared. */
static region join_copies(arena *memory, strided_copy *copies, size_t count)
{
    if (count < 2)
        return copies_region(memory, &(copy_list){copies, count, count});
    region first = join_copies(memory, copies, count / 2);
    return region_union(memory, first, join_copies(memory, copies + count / 2, count - count / 2));
}

/* Where the bytes land, in the array's global offsets. */
static region bytes_of(arena *memory, const array_layout *layout, crossing item)
{
    region local = join_copies(memory, item.move->copies.items, item.move->copies.count);
    if (!layout->tiles)
        return local;
    tile_storage store = tile_storage_of(layout, item.step->partition);
    return frame_translate(memory, local, store.place, layout_frame(layout, store.stored.low));
}

static cleave_status print_crossing(const explanation *text, crossing item)
{
    const exec_array *array = rehearsal_array(text->run, item.move->to_array);
    arena scratch = {0};
    region bytes = bytes_of(&scratch, &array->layout, item);
    bool failed = scratch.failed;
    if (!failed)
        fprintf(text->out, "  %-*s  %u -> %u  %s (%s)%s\n", text->label_width, array->label,
                item.move->source, item.step->partition,
                region_in_words(&array->layout, bytes).text, bytes_in_words(item.move->bytes).text,
                item.step->kind == STEP_FOLD ? ", to be combined" : "");
    arena_release(&scratch);
    return failed ? FAIL_NO_HOST_MEMORY() : CLEAVE_OK;
}

static void print_rest(const explanation *text, const char *label, const crossing *items,
                       span left_out)
{
    uint64_t bytes = 0;
    for (uint64_t i = left_out.start; i < left_out.end; i++)
        bytes += items[i].move->bytes;
    uint64_t count = left_out.end - left_out.start;
    fprintf(text->out, "  %-*s  ... %" PRIu64 " more move%s (%s)\n", text->label_width, label,
            count, plural(count), bytes_in_words(bytes).text);
}

static cleave_status print_crossings(const explanation *text, const crossing *items, size_t count)
{
    for (size_t start = 0, end = 0, arrays = 0; start < count; start = end, arrays++) {
        if (arrays == MOST_ARRAYS && !text->unabridged) {
            print_rest(text, "", items, (span){start, count});
            break;
        }
        uint32_t number = items[start].move->to_array;
        while (end < count && items[end].move->to_array == number)
            end++;
        span left_out = items_left_out(text, end - start, MOST_MOVES_OF_AN_ARRAY);
        for (size_t i = 0; i < end - start; i++) {
            if (!is_left_out(left_out, i))
                TRY(print_crossing(text, items[start + i]));
            else if (i == left_out.start)
                print_rest(text, rehearsal_array(text->run, number)->label, items + start,
                           left_out);
        }
    }
    return CLEAVE_OK;
}

cleave_status explain_moves(const explanation *text, const plan *steps)
{
    arena scratch = {0};
    ARENA_LIST(crossing) crossings = {0};
    for (const plan_step *step = steps->steps; step != steps->steps + steps->step_count; step++)
        for (size_t i = 0; i < step->moves.count; i++)
            if (step->moves.items[i].source != step->partition)
                ARENA_PUSH(&scratch, &crossings, (crossing){step, &step->moves.items[i]});
    if (crossings.count)
        qsort(crossings.items, crossings.count, sizeof(crossing), in_reading_order);
    cleave_status status = scratch.failed ? FAIL_NO_HOST_MEMORY()
                                          : print_crossings(text, crossings.items, crossings.count);
    arena_release(&scratch);
    return status;
}
