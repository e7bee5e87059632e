/* What is known of a thread's private memory, of the parameters and of constant variables. */
#include "infer/machine.h"

#include "base/numbers.h"

#include <string.h>

/* The first cell that ends after a byte. */
static uint32_t cell_after(cell_list cells, uint32_t object, uint64_t offset)
{
    uint32_t low = 0;
    for (uint32_t high = cells.count; low < high;) {
        const cell *middle = &cells.items[(low + high) / 2];
        if (middle->object < object ||
            (middle->object == object && middle->offset + middle->bytes <= offset))
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    }
    return low;
}

const cell *cell_like(cell_list cells, const cell *wanted)
{
    uint32_t index = cell_after(cells, wanted->object, wanted->offset);
    const cell *found = index < cells.count ? &cells.items[index] : NULL;
    return found && found->object == wanted->object && found->offset == wanted->offset &&
                   found->bytes == wanted->bytes
               ? found
               : NULL;
}

/* Replaces some cells by room for `added` others. */
static cell *make_room(machine *run, uint32_t first, uint32_t end, uint32_t added)
{
    cell_list *cells = &run->cells;
    if (!run->owns_cells || first + added > end) {
        cell *own = ARENA_NEW(&run->scratch, cell, cells->count + added);
        if (!own)
            return NULL;
        if (cells->count)
            memcpy(own, cells->items, cells->count * sizeof *own);
        cells->items = own;
        run->owns_cells = true;
    }
    memmove(&cells->items[first + added], &cells->items[end], (cells->count - end) * sizeof(cell));
    cells->count = cells->count - (end - first) + added;
    return &cells->items[first];
}

static uint32_t end_of_overlap(cell_list cells, uint32_t first, uint32_t object, uint64_t end)
{
    while (first < cells.count && cells.items[first].object == object &&
           cells.items[first].offset < end)
        first++;
    return first;
}

void forget_cells(machine *run, uint32_t object, span bytes)
{
    uint32_t first = object == NOTHING ? 0 : cell_after(run->cells, object, bytes.start);
    uint32_t end =
        object == NOTHING ? run->cells.count : end_of_overlap(run->cells, first, object, bytes.end);
    if (first < end)
        make_room(run, first, end, 0);
}

void write_cell(machine *run, cell fresh)
{
    uint32_t first = cell_after(run->cells, fresh.object, fresh.offset);
    uint32_t end = end_of_overlap(run->cells, first, fresh.object, fresh.offset + fresh.bytes);
    cell *room =
        first < end || run->cells.count < MOST_CELLS ? make_room(run, first, end, 1) : NULL;
    if (room)
        *room = fresh;
}

static bool is_pointer_word(const infer_launch *launch, const input *which)
{
    return which->array == PLAN_NO_ARRAY && launch->word_arrays[which->offset / 8] != PLAN_NO_ARRAY;
}

uint64_t input_value(const infer_launch *launch, const input *which)
{
    const unsigned char *bytes =
        which->array == PLAN_NO_ARRAY ? launch->parameters : launch->arrays[which->array].contents;
    uint64_t found = 0;
    memcpy(&found, bytes + which->offset, which->bytes);
    return is_pointer_word(launch, which)
               ? found - launch->arrays[launch->word_arrays[which->offset / 8]].address
               : found;
}

static tracked read_input(machine *run, input which)
{
    infer_summary *summary = run->summary;
    which.value = input_value(run->launch, &which);
    size_t index = 0;
    while (index < summary->inputs.count &&
           memcmp(&summary->inputs.items[index], &which, sizeof which) != 0)
        index++;
    if (index == summary->inputs.count)
        ARENA_PUSH(&run->math->memory, &summary->inputs, which);
    run->steps_left -= (int64_t)index / 64;
    const sum *number = sum_constant(run->math, wide_signed(which.value, 8 * which.bytes));
    if (is_pointer_word(run->launch, &which))
        number =
            sum_add(run->math, number, array_base(run, run->launch->word_arrays[which.offset / 8]));
    return (tracked){number, input_bit(index)};
}

/* Adds the part of a cell that lies within the bytes being read to their value. */
static tracked add_part(machine *run, tracked total, const cell *part, span wanted)
{
    uint64_t start = max_u64(part->offset, wanted.start);
    const sum *bits = part->held.number;
    if (start > part->offset || part->offset + part->bytes < wanted.end)
        bits = floor_divide(&run->at,
                            interpret(&run->at, bits, (integer_type){8 * part->bytes, false}),
                            power_of_two(8 * (unsigned)(start - part->offset)));
    if (bits != part->held.number && part->held.number && part->held.number->from.places)
        run->summary->deciding_inputs |= part->held.inputs;
    return (tracked){sum_add_times(run->math, total.number,
                                   power_of_two(8 * (unsigned)(start - wanted.start)), bits),
                     total.inputs | part->held.inputs};
}

static tracked read_parameters(machine *run, span wanted)
{
    tracked total = {sum_constant(run->math, 0), 0};
    for (uint64_t at = wanted.start; at < wanted.end;) {
        input which = {PLAN_NO_ARRAY, (uint32_t)(min_u64(wanted.end, at / 8 * 8 + 8) - at), at, 0};
        if (is_pointer_word(run->launch, &which))
            which = (input){PLAN_NO_ARRAY, 8, at / 8 * 8, 0};
        cell part = {.bytes = which.bytes, .offset = which.offset, .held = read_input(run, which)};
        total = add_part(run, total, &part, wanted);
        at = which.offset + which.bytes;
    }
    return total;
}

tracked read_private(machine *run, uint32_t object, uint64_t offset, uint32_t bytes)
{
    const private_object *owner = &run->program->objects.items[object];
    if (offset > owner->bytes || bytes > owner->bytes - offset)
        return (tracked){0};
    uint64_t start = owner->parameter_offset + offset;
    if (owner->parameter_offset != NOTHING)
        return read_parameters(run, (span){start, start + bytes});
    tracked total = {sum_constant(run->math, 0), 0};
    uint32_t index = cell_after(run->cells, object, offset);
    for (uint64_t at = offset; at < offset + bytes; index++) {
        const cell *part = index < run->cells.count ? &run->cells.items[index] : NULL;
        if (!part || part->object != object || part->offset > at)
            return (tracked){0};
        total = add_part(run, total, part, (span){offset, offset + bytes});
        at = part->offset + part->bytes;
    }
    return total;
}

tracked read_contents(machine *run, uint32_t array, uint64_t offset, uint32_t bytes)
{
    const infer_array *owner = &run->launch->arrays[array];
    if (!owner->contents || offset > owner->bytes || bytes > owner->bytes - offset)
        return (tracked){0};
    return read_input(run, (input){array, bytes, offset, 0});
}
