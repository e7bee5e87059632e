#include "machine_model.h"

#include "base/numbers.h"
#include "plan/footprint.h"

#include <string.h>

/* One call, with what its steps should find and leave. */
typedef struct model_call {
    plan *steps;
    model_array *arrays[MODEL_ARRAYS];
    uint8_t *before[MODEL_ARRAYS], *after[MODEL_ARRAYS]; /* its plain writes */
    uint64_t seed;                                       /* of its atomics' operands */
    uint8_t *host, *expected_host;
    size_t host_bytes, steps_left;
} model_call;

typedef struct model_step {
    model_call *call;
    const plan_step *step;
    ARENA_LIST(size_t) waits;
    bool done;
} model_step;

static uint8_t *new_bytes(model *machine, uint64_t count)
{
    uint8_t *bytes = ARENA_NEW(&machine->memory, uint8_t, count);
    assert_non_null(bytes);
    return bytes;
}

static uint8_t fresh_byte(model *machine)
{
    return (uint8_t)test_random_between(&machine->rng, 1, 255);
}

void model_create(model *machine, uint64_t seed, uint32_t partitions, bool equal_weights,
                  const array_layout layouts[MODEL_ARRAYS])
{
    *machine = (model){.rng = {seed}};
    uint64_t *weights = ARENA_NEW(&machine->memory, uint64_t, partitions);
    for (uint32_t p = 0; p < partitions; p++)
        weights[p] = equal_weights ? 1 : (uint64_t)test_random_between(&machine->rng, 1, 5);
    machine->shares = (partition_shares){.count = partitions, .weights = weights};
    assert_int_equal(planner_create(&machine->shares, &machine->plans), CLEAVE_OK);
    for (int i = 0; i < MODEL_ARRAYS; i++) {
        model_array *array = &machine->arrays[i];
        array->layout = layouts[i];
        array->truth = new_bytes(machine, layout_bytes(&layouts[i]));
        array->copies = ARENA_NEW(&machine->memory, uint8_t *, partitions);
        for (uint32_t p = 0; p < partitions; p++)
            array->copies[p] = new_bytes(machine, layout_bytes(&layouts[i]));
        assert_int_equal(planner_first_state(machine->plans, &array->layout, 0, &array->state),
                         CLEAVE_OK);
    }
}

static bool has(region set, uint64_t offset)
{
    span run;
    return region_find(set, offset, &run);
}

static void expect_byte(model *machine, uint8_t found, uint8_t truth)
{
    machine->wrong_bytes += truth && found != truth;
}

/* For the integer types. */
static void apply_atomic(atomic_kind kind, uint8_t *element, uint64_t operand)
{
    uint64_t width = atomic_type_bytes(kind.type);
    uint64_t old = 0;
    memcpy(&old, element, width);
    operand &= UINT64_MAX >> (64 - 8 * width);
    bool less = kind.type == ATOMIC_S32   ? (int32_t)old < (int32_t)operand
                : kind.type == ATOMIC_S64 ? (int64_t)old < (int64_t)operand
                                          : old < operand;
    const uint64_t results[] = {
        [ATOMIC_ADD] = old + operand,        [ATOMIC_MIN] = less ? old : operand,
        [ATOMIC_MAX] = less ? operand : old, [ATOMIC_AND] = old & operand,
        [ATOMIC_OR] = old | operand,         [ATOMIC_XOR] = old ^ operand};
    memcpy(element, &results[kind.operation], width);
}

/* A piece updates most, but not all, of what it may. In the truth, an element that is partly
 * unknown becomes wholly so. */
static void run_updates(const model_call *call, const plan_piece *piece, uint32_t array,
                        uint8_t *bytes)
{
    const footprint *print = &piece->footprints[array];
    test_rng rng = {call->seed + piece->partition};
    for (uint32_t i = 0; i < print->update_count; i++) {
        uint64_t width = atomic_type_bytes(print->updates[i].type);
        for (uint64_t at = 0; at < layout_bytes(&call->arrays[array]->layout); at += width) {
            if (!has(print->updates[i].bytes, at) || test_random(&rng) % 4 == 0)
                continue;
            uint64_t operand = test_random(&rng);
            if (bytes == call->arrays[array]->truth && memchr(bytes + at, 0, width))
                memset(bytes + at, 0, width);
            else
                apply_atomic(update_kind(&print->updates[i]), bytes + at, operand);
        }
    }
}

/* Blocks have no order, so where a piece runs in portions, one may see what another wrote. */
static bool may_see_written(const model_call *call, const plan_piece *portion, uint32_t array,
                            uint64_t at)
{
    const plan_cut *cut = &call->steps->cut;
    for (const plan_piece *whole = cut->pieces; whole < cut->pieces + cut->piece_count; whole++)
        if (whole != portion && whole->partition == portion->partition)
            return has(whole->footprints[array].writes, at);
    return false;
}

static void run_piece(model *machine, const model_call *call, const plan_step *step)
{
    const plan_piece *piece = step->piece;
    assert_int_equal(piece->partition, step->partition);
    for (uint32_t i = 0; i < call->steps->array_count; i++) {
        uint8_t *local = call->arrays[i]->copies[step->partition];
        for (uint64_t at = 0; at < layout_bytes(&call->arrays[i]->layout); at++) {
            bool writes = has(piece->footprints[i].writes, at);
            if (!writes && !has(piece->footprints[i].reads, at))
                continue;
            assert_true(has(call->steps->effects[i].touched[step->partition], at));
            if (local[at] != call->after[i][at] || !may_see_written(call, piece, i, at))
                expect_byte(machine, local[at], call->before[i][at]);
            if (writes && call->after[i][at] != call->before[i][at])
                local[at] = call->after[i][at];
        }
        region changes = footprint_changes(&machine->memory, &piece->footprints[i]);
        assert_true(region_is_empty(region_subtract(
            &machine->memory, changes, call->steps->effects[i].touched[step->partition])));
        run_updates(call, piece, i, local);
    }
}

static uint64_t base_of(const model_call *call, uint32_t array, uint32_t partition)
{
    return address_of(array == PLAN_NO_ARRAY ? call->host : call->arrays[array]->copies[partition]);
}

static void fold(const strided_copy *copy, atomic_kind kind)
{
    uint64_t width = atomic_type_bytes(kind.type);
    for (uint64_t done = 0; done < strided_bytes(copy); done += width) {
        strided_copy element = strided_part(copy, done, width);
        assert_int_equal(element.run, width);
        assert_int_equal(element.to.start % width, 0);
        uint64_t operand = 0;
        memcpy(&operand, pointer_at(element.from.start), width);
        apply_atomic(kind, pointer_at(element.to.start), operand);
    }
}

static void run_moves(const model_call *call, const plan_step *step)
{
    for (size_t m = 0; m < step->moves.count; m++) {
        const plan_move *move = &step->moves.items[m];
        uint64_t bytes = 0;
        for (size_t i = 0; i < move->copies.count; i++) {
            strided_copy copy = move->copies.items[i];
            copy.to.start += base_of(call, move->to_array, step->partition);
            copy.from.start += base_of(call, move->from_array, move->source);
            bytes += strided_bytes(&copy);
            if (step->fills_zeros)
                strided_fill_on_host(&copy, "", 1);
            else if (step->kind == STEP_FILL)
                strided_fill_on_host(&copy, call->host, call->arrays[0]->layout.element_size);
            else if (step->kind == STEP_IDENTITY)
                strided_fill_on_host(&copy, &(uint64_t){atomic_identity(step->atomic)},
                                     atomic_type_bytes(step->atomic.type));
            else if (step->kind == STEP_FOLD)
                fold(&copy, step->atomic);
            else
                strided_copy_on_host(&copy);
        }
        assert_int_equal(bytes, move->bytes);
    }
}

static void run_step(model *machine, model_step *waiting)
{
    model_call *call = waiting->call;
    if (waiting->step->kind == STEP_PIECE)
        run_piece(machine, call, waiting->step);
    else
        run_moves(call, waiting->step);
    waiting->done = true;
    if (--call->steps_left == 0)
        for (size_t i = 0; call->expected_host && i < call->host_bytes; i++)
            expect_byte(machine, call->host[i], call->expected_host[i]);
}

static bool is_ready(const model *machine, size_t index)
{
    const model_step *waiting = machine->steps.items[index];
    for (size_t i = machine->first_waiting; i < index; i++) {
        const model_step *earlier = machine->steps.items[i];
        if (!earlier->done && earlier->step->partition == waiting->step->partition &&
            earlier->step->lane == waiting->step->lane)
            return false;
    }
    for (size_t i = 0; !machine->ignores_edges && i < waiting->waits.count; i++)
        if (!machine->steps.items[waiting->waits.items[i]]->done)
            return false;
    return !waiting->done;
}

static void run_waiting_steps(model *machine)
{
    while (machine->first_waiting < machine->steps.count) {
        size_t index = (size_t)test_random_between(&machine->rng, (int64_t)machine->first_waiting,
                                                   (int64_t)machine->steps.count - 1);
        while (!is_ready(machine, index)) {
            assert_true(index > machine->first_waiting);
            index--;
        }
        run_step(machine, machine->steps.items[index]);
        while (machine->first_waiting < machine->steps.count &&
               machine->steps.items[machine->first_waiting]->done)
            machine->first_waiting++;
    }
}

void model_drain(model *machine)
{
    run_waiting_steps(machine);
    for (int i = 0; i < MODEL_ARRAYS; i++) {
        const model_array *array = &machine->arrays[i];
        for (uint64_t at = 0; at < layout_bytes(&array->layout); at++) {
            bool held = false;
            for (uint32_t p = 0; p < machine->shares.count; p++) {
                if (!has(array->state->contents.held[p], at))
                    continue;
                held = true;
                expect_byte(machine, array->copies[p][at], array->truth[at]);
            }
            assert_true(held || !array->truth[at]);
        }
    }
}

void model_destroy(model *machine)
{
    for (size_t i = 0; i < machine->steps.count; i++)
        plan_release(machine->steps.items[i]->call->steps);
    for (int i = 0; i < MODEL_ARRAYS; i++)
        planner_release_state(machine->plans, machine->arrays[i].state);
    planner_destroy(machine->plans);
    arena_release(&machine->memory);
}

void model_finish(model *machine)
{
    model_drain(machine);
    assert_int_equal(machine->wrong_bytes, 0);
    model_destroy(machine);
}

static size_t step_behind(const model_call *call, size_t first_step, step_ref ref)
{
    return ref.array == PLAN_NO_ARRAY ? first_step + ref.index
                                      : call->arrays[ref.array]->marks[ref.index];
}

static void enqueue(model *machine, model_call *call, const planned *result)
{
    size_t first_step = machine->steps.count;
    call->steps = result->steps;
    call->steps_left = call->steps->step_count;
    for (size_t s = 0; s < call->steps->step_count; s++) {
        model_step *waiting = ARENA_NEW(&machine->memory, model_step, 1);
        *waiting = (model_step){.call = call, .step = &plan_retain(call->steps)->steps[s]};
        for (size_t e = 0; e < waiting->step->edges.count; e++)
            ARENA_PUSH(&machine->memory, &waiting->waits,
                       step_behind(call, first_step, waiting->step->edges.items[e].after));
        ARENA_PUSH(&machine->memory, &machine->steps, waiting);
    }
    for (uint32_t i = 0; i < call->steps->array_count; i++) {
        model_array *array = call->arrays[i];
        size_t count = result->after[i]->contents.record_count;
        size_t *marks = ARENA_NEW(&machine->memory, size_t, count);
        for (size_t r = 0; r < count; r++)
            marks[r] = step_behind(call, first_step, call->steps->effects[i].records[r]);
        array->marks = marks;
        state_retain(result->after[i]);
        planner_release_state(machine->plans, array->state);
        array->state = result->after[i];
    }
}

static uint64_t offset_in(frame place, uint64_t x, uint64_t y, uint64_t z)
{
    return place.start + x + y * place.row + z * place.plane;
}

static void transfer_truth(model_call *call, const transfer_request *request)
{
    uint8_t *truth = call->arrays[0]->truth;
    const uint8_t *source = call->arrays[request->array_count - 1]->truth;
    for (uint64_t z = 0; z < request->extent.size[2]; z++)
        for (uint64_t y = 0; y < request->extent.size[1]; y++)
            for (uint64_t x = 0; x < request->extent.size[0]; x++) {
                uint64_t at = offset_in(request->box, x, y, z);
                uint64_t other = offset_in(request->other, x, y, z);
                if (request->kind == TRANSFER_UPLOAD)
                    truth[at] = call->host[other];
                else if (request->kind == TRANSFER_FILL)
                    truth[at] = call->host[x % call->arrays[0]->layout.element_size];
                else if (request->kind == TRANSFER_COPY)
                    truth[at] = source[other];
                else
                    call->expected_host[other] = truth[at];
            }
}

const plan *model_transfer(model *machine, transfer_kind kind, uint32_t array, cell_box box,
                           uint32_t other, const int64_t origin[3])
{
    model_call *call = ARENA_NEW(&machine->memory, model_call, 1);
    call->arrays[0] = &machine->arrays[array];
    call->arrays[1] = &machine->arrays[other];
    transfer_request request = {.kind = kind,
                                .array_count = kind == TRANSFER_COPY && other != array ? 2 : 1,
                                .extent = layout_extent(&call->arrays[0]->layout, box),
                                .box = layout_frame(&call->arrays[0]->layout, box.low)};
    for (uint32_t i = 0; i < request.array_count; i++)
        request.arrays[i] = (plan_array){&call->arrays[i]->layout, call->arrays[i]->state};
    if (kind == TRANSFER_COPY) {
        request.other = layout_frame(&call->arrays[1]->layout, origin);
    } else {
        request.other.row = request.extent.size[0] + test_random(&machine->rng) % 2;
        request.other.plane = request.other.row * request.extent.size[1];
        request.other.plane += test_random(&machine->rng) % 2;
        call->host_bytes = request.other.plane * request.extent.size[2];
        call->host = new_bytes(machine, call->host_bytes);
        for (size_t i = 0; i < call->host_bytes; i++)
            call->host[i] = fresh_byte(machine);
        if (kind == TRANSFER_DOWNLOAD)
            call->expected_host = arena_copy(&machine->memory, call->host, call->host_bytes, 1);
    }
    transfer_truth(call, &request);
    planned result;
    assert_int_equal(planner_transfer(machine->plans, &request, &result), CLEAVE_OK);
    enqueue(machine, call, &result);
    return result.steps;
}

/* Asks for the footprints afresh, and checks that the pieces cover the grid once. */
static void check_pieces(model *machine, const launch_request *request, const plan_cut *cut)
{
    int axis = cut->axis < 0 ? 0 : cut->axis;
    uint32_t next = 0;
    for (uint32_t i = 0; i < cut->piece_count; i++) {
        const plan_piece *piece = &cut->pieces[i];
        for (int each = 0; each < 3; each++) {
            assert_int_equal(piece->blocks.first[each], each == axis ? next : 0);
            assert_true(each == axis || piece->blocks.count[each] == request->grid[each]);
        }
        assert_true(piece->blocks.count[axis] > 0);
        next += piece->blocks.count[axis];
        footprint prints[MODEL_ARRAYS] = {0};
        request->footprints(request->user, &machine->memory, &piece->blocks, prints);
        for (int a = 0; a < MODEL_ARRAYS; a++) {
            const footprint *kept = &piece->footprints[a];
            assert_true(region_equal(&machine->memory, prints[a].reads, kept->reads));
            assert_true(region_equal(&machine->memory, prints[a].writes, kept->writes));
            assert_true(footprint_equal(&machine->memory, &prints[a], kept));
        }
    }
    assert_int_equal(next, request->grid[axis]);
}

static void check_contenders(model *machine, const launch_request *request, const plan_cut *cut)
{
    footprint prints[2][MODEL_ARRAYS] = {0};
    for (int i = 0; i < 2; i++)
        request->footprints(request->user, &machine->memory, &cut->contenders[i], prints[i]);
    const footprint *first = &prints[0][cut->contested_array];
    const footprint *second = &prints[1][cut->contested_array];
    uint64_t at = cut->contested_offset;
    assert_memory_not_equal(&cut->contenders[0], &cut->contenders[1], sizeof(block_range));
    if (cut->obstacle == SPLIT_WRITES_MEET) {
        assert_true(has(first->writes, at) && has(second->writes, at));
        return;
    }
    bool mixed = false;
    for (uint32_t i = 0; i < first->update_count; i++) {
        bool other_use = has(second->reads, at) || has(second->writes, at);
        for (uint32_t j = 0; j < second->update_count; j++)
            other_use |= has(second->updates[j].bytes, at) &&
                         !update_is_of(&second->updates[j], update_kind(&first->updates[i]));
        mixed |= other_use && has(first->updates[i].bytes, at);
    }
    assert_true(mixed);
}

/* A kernel writes most, but not all, of what it may. */
static void launch_truth(model *machine, model_call *call, const plan_cut *cut, uint32_t index)
{
    model_array *array = call->arrays[index];
    uint64_t bytes = layout_bytes(&array->layout);
    call->before[index] = arena_copy(&machine->memory, array->truth, bytes, 1);
    for (uint64_t at = 0; at < bytes; at++) {
        int writers = 0;
        for (uint32_t i = 0; i < cut->piece_count; i++)
            writers += has(cut->pieces[i].footprints[index].writes, at);
        assert_in_range(writers, 0, 1);
        if (writers && test_random(&machine->rng) % 4)
            array->truth[at] = fresh_byte(machine);
    }
    call->after[index] = arena_copy(&machine->memory, array->truth, bytes, 1);
    for (uint32_t i = 0; i < cut->piece_count; i++)
        run_updates(call, &cut->pieces[i], index, array->truth);
}

const plan *model_launch(model *machine, launch_request request, const uint32_t order[MODEL_ARRAYS])
{
    model_call *call = ARENA_NEW(&machine->memory, model_call, 1);
    plan_array arrays[MODEL_ARRAYS];
    for (int i = 0; i < MODEL_ARRAYS; i++) {
        call->arrays[i] = &machine->arrays[order[i]];
        arrays[i] = (plan_array){&call->arrays[i]->layout, call->arrays[i]->state};
    }
    request.arrays = arrays;
    request.array_count = MODEL_ARRAYS;
    planned result;
    assert_int_equal(planner_launch(machine->plans, &request, &result), CLEAVE_OK);
    check_pieces(machine, &request, &result.steps->cut);
    if (result.steps->cut.obstacle >= SPLIT_WRITES_MEET)
        check_contenders(machine, &request, &result.steps->cut);
    call->seed = test_random(&machine->rng);
    for (uint32_t i = 0; i < MODEL_ARRAYS; i++)
        launch_truth(machine, call, &result.steps->cut, i);
    enqueue(machine, call, &result);
    return result.steps;
}
