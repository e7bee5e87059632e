/* How a launch is cut, its arrays, and what each piece touches. */
#include "api/boxes.h"
#include "api/explain/text.h"
#include "api/explain/words.h"

#include "plan/footprint.h"
#include "plan/tiles.h"

#include <inttypes.h>

enum {
    MOST_PIECES = 8,
    MOST_ARRAYS = 24
};

/* Leaves out the last axes where they are 1. */
static void print_extent(FILE *out, uint64_t x, uint64_t y, uint64_t z, const char *noun)
{
    fprintf(out, "%" PRIu64, x);
    if (y > 1 || z > 1)
        fprintf(out, " x %" PRIu64, y);
    if (z > 1)
        fprintf(out, " x %" PRIu64, z);
    fprintf(out, " %s%s", noun, x == 1 && y == 1 ? plural(z) : "s");
}

void explain_heading(const explanation *text)
{
    const rehearsal *run = text->run;
    const array_call *call = &run->job.call;
    const engine *core = &call->context->core;
    const uint32_t *grid = run->job.desc.grid;
    const uint32_t *block = run->job.desc.block;
    FILE *out = text->out;
    fprintf(out, "Kernel %s: ", run->kernel->name.text);
    if (call->by_boxes)
        fputs("views, in blocks", out);
    else
        print_extent(out, grid[0], grid[1], grid[2], "block");
    fputs(" of ", out);
    print_extent(out, block[0], block[1], block[2], "thread");
    fprintf(out, ", on %s\n", core->chosen.description);

    const cleave_launch_report *report = &run->report;
    if (report->why_not_split[0])
        fprintf(out, "Not split: %s.\n", report->why_not_split);
    else if (core->partition_count == 1)
        fputs("Not split: there is only one partition.\n", out);
    else if (call->is_fixed || report->axis < 0)
        fprintf(out, "Split by tiles into %u piece%s.\n", report->pieces, plural(report->pieces));
    else
        fprintf(out, "Split along %c into %u piece%s.\n", axis_name(report->axis), report->pieces,
                plural(report->pieces));
}

static void print_array(const explanation *text, uint32_t number)
{
    const exec_array *array = rehearsal_array(text->run, number);
    const array_layout *layout = &array->layout;
    const uint64_t *shape = layout->shape;
    FILE *out = text->out;
    fprintf(out, "  %-*s  %s", text->label_width, array->label,
            bytes_in_words(layout_bytes(layout)).text);
    if (((const cleave_array *)array)->is_variable) {
        fputs(", a variable of the module", out);
    } else if (layout_bytes(layout) > shape[0]) {
        fputs(", ", out);
        print_extent(out, shape[0], shape[1], shape[2], "element");
        fprintf(out, " of %s",
                layout->element_size > 1 ? bytes_in_words(layout->element_size).text : "1 byte");
    }
    if (layout->tiles) {
        const int64_t *parts = layout->tiles->parts;
        fputs(", in ", out);
        print_extent(out, (uint64_t)parts[0], (uint64_t)parts[1], (uint64_t)parts[2], "tile");
    }
    fputs(text->run->supposed_uploaded[number] ? ", supposed uploaded\n" : "\n", out);
}

void explain_arrays(const explanation *text)
{
    uint32_t count = rehearsal_array_count(text->run);
    span left_out = items_left_out(text, count, MOST_ARRAYS);
    if (count)
        fputs("\nArrays:\n", text->out);
    for (uint32_t i = 0; i < count; i++) {
        if (!is_left_out(left_out, i))
            print_array(text, i);
        else if (i == left_out.start)
            fprintf(text->out, "  ... %" PRIu64 " more arrays\n", left_out.end - left_out.start);
    }
}

static void print_range(FILE *out, const char **joint, int axis, int64_t first, int64_t end)
{
    fprintf(out, "%s%c %" PRId64, *joint, axis_name(axis), first);
    if (end - first > 1)
        fprintf(out, "-%" PRId64, end - 1);
    *joint = ", ";
}

/* Names only the axes on which the piece has less than the launch. */
static void print_work(const explanation *text, const plan_piece *piece)
{
    const array_call *call = &text->run->job.call;
    const block_range *blocks = &piece->blocks;
    cell_box own = {0};
    cell_box all = {0};
    if (call->by_boxes && call->arrays.count) {
        own = boxes_hull(call, blocks);
        all = layout_domain(&call->arrays.items[call->lead]->layout);
    }
    for (int axis = 0; !call->by_boxes && axis < 3; axis++) {
        own.low[axis] = blocks->first[axis];
        own.high[axis] = own.low[axis] + blocks->count[axis];
        all.high[axis] = call->grid[axis];
    }
    const char *first = call->by_boxes ? "cells " : "blocks ";
    const char *joint = first;
    for (int axis = 0; axis < 3; axis++)
        if (own.low[axis] > 0 || own.high[axis] < all.high[axis])
            print_range(text->out, &joint, axis, own.low[axis], own.high[axis]);
    if (joint == first)
        fputs(call->by_boxes ? "all cells" : "all blocks", text->out);
}

static void print_access(const explanation *text, const exec_array *array, const char *verb,
                         region bytes, const char *manner)
{
    if (!region_is_empty(bytes))
        fprintf(text->out, "  %-*s  %s %s%s\n", text->label_width, array->label, verb,
                region_in_words(&array->layout, bytes).text, manner);
}

static void print_update(const explanation *text, const exec_array *array,
                         const atomic_update *update)
{
    static const char *const manners[] = {
        [ATOMIC_ADD] = ", by atomic add", [ATOMIC_MIN] = ", by atomic min",
        [ATOMIC_MAX] = ", by atomic max", [ATOMIC_AND] = ", by atomic and",
        [ATOMIC_OR] = ", by atomic or",   [ATOMIC_XOR] = ", by atomic xor"};
    print_access(text, array, "updates", update->bytes, manners[update->operation]);
}

/* What a piece writes to its halo is scratch, and no write to the array. */
static region lasting_writes(arena *scratch, const array_layout *layout, uint32_t index,
                             region writes)
{
    cell_box tile;
    if (!layout->tiles || !tile_box(layout, index, &tile))
        return writes;
    region kept = region_intersect(scratch, writes, layout_region(scratch, layout, tile));
    return scratch->failed ? writes : kept;
}

static void print_footprint(const explanation *text, const plan_piece *piece, uint32_t number)
{
    const exec_array *array = rehearsal_array(text->run, number);
    const footprint *print = &piece->footprints[number];
    arena scratch = {0};
    region writes = lasting_writes(&scratch, &array->layout, piece->partition, print->writes);
    if (region_equal(&scratch, print->reads, writes) && !scratch.failed) {
        print_access(text, array, "reads and writes", writes, "");
    } else {
        print_access(text, array, "reads", print->reads, "");
        print_access(text, array, "writes", writes, "");
    }
    for (uint32_t i = 0; i < print->update_count; i++)
        print_update(text, array, &print->updates[i]);
    arena_release(&scratch);
}

static uint64_t bytes_touched(const plan_piece *piece, uint32_t array_count)
{
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < array_count; i++) {
        arena scratch = {0};
        bytes += region_bytes(footprint_touches(&scratch, &piece->footprints[i]));
        arena_release(&scratch);
    }
    return bytes;
}

static void print_piece(const explanation *text, const plan_piece *piece)
{
    uint32_t count = rehearsal_array_count(text->run);
    uint64_t bytes = bytes_touched(piece, count);
    fprintf(text->out, "Partition %u runs ", piece->partition);
    print_work(text, piece);
    if (bytes)
        fprintf(text->out, " and may touch %s:\n", bytes_in_words(bytes).text);
    else
        fputs(" and touches no array.\n", text->out);
    span left_out = items_left_out(text, count, MOST_ARRAYS);
    for (uint32_t i = 0; i < count; i++) {
        if (!is_left_out(left_out, i))
            print_footprint(text, piece, i);
        else if (i == left_out.start)
            fputs("  ...\n", text->out);
    }
}

void explain_pieces(const explanation *text)
{
    const plan_cut *cut = &text->run->first->cut;
    span left_out = items_left_out(text, cut->piece_count, MOST_PIECES);
    fputc('\n', text->out);
    for (uint32_t i = 0; i < cut->piece_count; i++) {
        if (!is_left_out(left_out, i))
            print_piece(text, &cut->pieces[i]);
        else if (i == left_out.start)
            fprintf(text->out, "... %" PRIu64 " more pieces\n", left_out.end - left_out.start);
    }
}
