/* Turns private objects that are only ever named, in whole cells, into registers. Most are the
 * arguments of inlined calls. */
#include "infer/program.h"

#include <stdlib.h>

typedef struct cell_use {
    uint32_t object, bytes;
    uint64_t offset;
    step *user;
} cell_use;

static int by_cell(const void *first, const void *second)
{
    const cell_use *a = first;
    const cell_use *b = second;
    if (a->object != b->object)
        return a->object < b->object ? -1 : 1;
    return a->offset < b->offset ? -1 : a->offset > b->offset;
}

static bool cells_are_distinct(const cell_use *uses, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        uint64_t gap = uses[i].offset - uses[i - 1].offset;
        if (gap ? gap < uses[i - 1].bytes : uses[i].bytes != uses[i - 1].bytes)
            return false;
    }
    return true;
}

static void use_registers(infer_program *program, const cell_use *uses, size_t count)
{
    uint32_t reg = NOTHING;
    for (size_t i = 0; i < count; i++) {
        step *user = uses[i].user;
        if (!i || uses[i].offset != uses[i - 1].offset)
            reg = program_new_register(program, 8 * uses[i].bytes);
        operand value = user->code == DO_LOAD ? in_register(reg) : user->from[2];
        *user = (step){.code = value.is_given ? DO_MOVE : DO_UNKNOWN,
                       .to = user->code == DO_LOAD ? user->to : reg,
                       .from = {value}};
    }
}

void program_promote(infer_program *program, arena *scratch)
{
    private_object *objects = program->objects.items;
    bool *is_forgotten = ARENA_NEW(scratch, bool, program->objects.count);
    ARENA_LIST(cell_use) uses = {0};
    for (size_t i = 0; is_forgotten && i < program->steps.count; i++) {
        step *each = &program->steps.items[i];
        if (each->code == DO_OBJECT)
            objects[each->detail].escapes = true;
        if (each->code == DO_FORGET && each->detail != NOTHING)
            is_forgotten[each->detail] = true;
        if ((each->code == DO_LOAD || each->code == DO_STORE) && each->detail != NOTHING)
            ARENA_PUSH(scratch, &uses,
                       (cell_use){each->detail, each->touch.bytes, each->from[1].constant, each});
    }
    if (scratch->failed || !uses.count)
        return;
    qsort(uses.items, uses.count, sizeof *uses.items, by_cell);
    for (size_t first = 0, end = 0; first < uses.count; first = end) {
        uint32_t index = uses.items[first].object;
        while (end < uses.count && uses.items[end].object == index)
            end++;
        if (!objects[index].escapes && !is_forgotten[index] &&
            objects[index].parameter_offset == NOTHING &&
            cells_are_distinct(&uses.items[first], end - first))
            use_registers(program, &uses.items[first], end - first);
    }
}
