/* The boxes and views that cleave_each gives. Its functions run on the workers, where cmocka cannot
 * assert, so they keep notes or return cleave_fail. */
#include "tiles/fixture.h"

enum {
    PARTITIONS = 6,
    MOST_CALLS = 7 /* of a partition: an interior and six edges */
};

typedef struct call_log {
    size_t counts[PARTITIONS];
    cleave_box boxes[PARTITIONS][MOST_CALLS];
    cleave_phase phases[PARTITIONS][MOST_CALLS];
    cleave_box views[PARTITIONS][3]; /* in the latest call */
} call_log;

static cleave_status log_call(const cleave_part *part, void *user)
{
    call_log *log = user;
    if (part->partition_count != PARTITIONS || part->partition >= PARTITIONS)
        return cleave_fail("partition %u of %u", part->partition, part->partition_count);
    size_t call = log->counts[part->partition]++;
    if (call >= MOST_CALLS)
        return cleave_fail("too many calls");
    log->boxes[part->partition][call] = part->box;
    log->phases[part->partition][call] = part->phase;
    for (size_t i = 0; i < part->view_count; i++)
        log->views[part->partition][i] = view_box(&part->views[i]);
    return CLEAVE_OK;
}

static void assert_calls_cover_once(const call_log *log, cleave_box all)
{
    cleave_box boxes[PARTITIONS * MOST_CALLS];
    memcpy(boxes, log->boxes, sizeof boxes);
    assert_boxes_cover_once(boxes, COUNT(boxes), all);
}

static void partitions_with_a_tile_are_called_once(void **state)
{
    (void)state;
    cleave_tile_desc tiles = {
        .halo = {1, 1}, .parts = {5, 1}, .sizes = {(uint64_t[]){3, 0, 9, 1, 7}}};
    model array = model_of_ints(fixture_context(PARTITIONS), (point){{20, 9}}, &tiles);
    call_log log = {0};
    OK(cleave_each(fixture_context(PARTITIONS),
                   &(cleave_each_desc){.function = log_call,
                                       .user = &log,
                                       CLEAVE_ARGS(CLEAVE_READS(array.array))}));
    for (size_t p = 0; p < PARTITIONS; p++) {
        assert_int_equal(log.counts[p], p != 1 && p != 5);
        assert_true(boxes_equal(log.boxes[p][0], array.tiles[p]));
        assert_int_equal(log.phases[p][0], CLEAVE_PHASE_ALL);
    }
    assert_calls_cover_once(&log, array.all);
    model_destroy(&array);
}

static void without_tiles_the_written_array_is_cut(void **state)
{
    (void)state;
    static const point shapes[] = {{{1000}}, {{31, 23}}, {{9, 8, 13}}, {{50, 2}}, {{2}}};
    cleave_context *context = fixture_context(PARTITIONS);
    model table = model_of_ints(context, (point){{7}}, NULL);
    for (size_t i = 0; i < 2 * COUNT(shapes); i++) {
        model array = model_of_ints(context, shapes[i / 2], NULL);
        cleave_arg all = CLEAVE_READS(table.array, .all = true);
        const cleave_arg args[2][2] = {{all, CLEAVE_WRITES(array.array)},
                                       {CLEAVE_READS(array.array), all}};
        call_log log = {0};
        OK(cleave_each(
            context, &(cleave_each_desc){
                         .function = log_call, .user = &log, .args = args[i % 2], .arg_count = 2}));
        assert_calls_cover_once(&log, array.all);
        for (size_t p = 0; i / 2 < 3 && p < PARTITIONS; p++)
            assert_int_equal(log.counts[p], 1);
        assert_model_holds(&array);
        model_destroy(&array);
    }
    model_destroy(&table);
}

static void a_box_has_the_cells_of_every_staggered_tile(void **state)
{
    (void)state;
    cleave_context *context = fixture_context(PARTITIONS);
    model fields[3] = {
        model_of_ints(context, (point){{12, 10}}, &(cleave_tile_desc){.parts = {3, 2}})};
    fields[1] =
        model_of_ints(context, (point){{13, 9}}, &(cleave_tile_desc){.cut_like = fields[0].array});
    fields[2] =
        model_of_ints(context, (point){{12, 14}}, &(cleave_tile_desc){.cut_like = fields[0].array});
    call_log log = {0};
    OK(cleave_each(context, &(cleave_each_desc){.function = log_call,
                                                .user = &log,
                                                CLEAVE_ARGS(CLEAVE_WRITES(fields[0].array),
                                                            CLEAVE_READS(fields[1].array),
                                                            CLEAVE_UPDATES(fields[2].array))}));
    assert_calls_cover_once(&log, (cleave_box){.size = {13, 14, 1}});
    for (size_t i = 0; i < COUNT(fields); i++) {
        for (size_t p = 0; p < PARTITIONS; p++)
            assert_true(boxes_equal(log.views[p][i], fields[i].tiles[p]));
        model_destroy(&fields[i]);
    }
}

typedef struct corner_copy {
    point corners[2];
    call_log *log;
} corner_copy;

/* Shifts the first view into the other two, by the two corners of its halo. */
static cleave_status copy_from_corners(const cleave_part *part, void *user)
{
    const corner_copy *job = user;
    margins current = view_margins(&part->views[0]);
    cleave_status status = log_call(part, job->log);
    for (size_t i = 0; i < 2 && status == CLEAVE_OK; i++) {
        cleave_view source = view_shifted(part->views[0], job->corners[i]);
        if (!box_holds(box_with_margins(view_box(&source), &current), part->box))
            return cleave_fail("the view does not hold the halo of the box");
        status = view_copy(part, &part->views[1 + i], &source, part->box);
    }
    return status;
}

static size_t count_interiors(const call_log *log, const model *array)
{
    size_t interiors = 0;
    for (size_t p = 0; p < PARTITIONS; p++)
        for (size_t call = 0; call < log->counts[p]; call++) {
            cleave_box box = log->boxes[p][call];
            assert_true(box_cells(box) > 0 && box_holds(array->tiles[p], box));
            if (log->phases[p][call] == CLEAVE_PHASE_ALL)
                assert_int_equal(log->counts[p], 1);
            if (log->phases[p][call] == CLEAVE_PHASE_INTERIOR) {
                assert_true(box_holds(array->tiles[p], box_with_margins(box, &array->halo)));
                interiors++;
            }
        }
    return interiors;
}

static size_t interiors_of_steps(cleave_context *context, point shape, cleave_tile_desc tiles,
                                 bool apart)
{
    model fields[3];
    for (size_t i = 0; i < COUNT(fields); i++)
        fields[i] = model_of_ints(context, shape, &tiles);
    corner_copy job;
    for (int axis = 0; axis < 3; axis++) {
        job.corners[0].on[axis] = -fields[0].halo.before[axis];
        job.corners[1].on[axis] = fields[0].halo.after[axis];
    }
    call_log logs[5] = {0};
    for (size_t step = 0; step < COUNT(logs); step++) {
        model *in = &fields[step * 2 % 3];
        model *near = &fields[(step * 2 + 1 + step % 2) % 3];
        model *far = &fields[(step * 2 + 2 - step % 2) % 3];
        job.log = &logs[step];
        OK(cleave_each(context, &(cleave_each_desc){.function = copy_from_corners,
                                                    .user = &job,
                                                    .user_size = sizeof job,
                                                    CLEAVE_ARGS(CLEAVE_READS(in->array),
                                                                CLEAVE_WRITES(near->array),
                                                                CLEAVE_WRITES(far->array)),
                                                    .hides_exchange = apart}));
        model_shift_truth(near, in, job.corners[0]);
        model_shift_truth(far, in, job.corners[1]);
    }
    OK(cleave_context_wait(context));
    size_t interiors = 0;
    for (size_t step = 0; step < COUNT(logs); step++) {
        assert_calls_cover_once(&logs[step], fields[0].all);
        interiors += count_interiors(&logs[step], &fields[0]);
    }
    for (size_t i = 0; i < COUNT(fields); i++) {
        assert_model_holds(&fields[i]);
        model_destroy(&fields[i]);
    }
    return interiors;
}

static void edges_and_interior_apart_give_the_same_bytes(void **state)
{
    (void)state;
    static const struct {
        point shape;
        cleave_tile_desc tiles;
        bool has_interior;
    } cases[] = {
        {{{500}}, {.halo = {3}, .edges = {CLEAVE_EDGE_PERIODIC}}, true},
        {{{61, 47}},
         {.halo = {1, 2}, .halo_after = {3}, .edges = {CLEAVE_EDGE_MIRROR, CLEAVE_EDGE_PERIODIC}},
         true},
        {{{25, 22, 14}},
         {.halo = {1, 1, 1},
          .parts = {3, 1, 2},
          .edges = {CLEAVE_EDGE_PERIODIC, CLEAVE_EDGE_PERIODIC, CLEAVE_EDGE_CLAMP}},
         true},
        {{{20, 30}}, {.halo = {2, 2}, .parts = {6, 1}, .edges = {CLEAVE_EDGE_PERIODIC}}, false},
    };
    for (size_t i = 0; i < 2 * COUNT(cases); i++) {
        cleave_context *context =
            fixture_of(PARTITIONS, i % 2 ? CLEAVE_ROUTE_STAGED : CLEAVE_ROUTE_AUTO)->context;
        point shape = cases[i / 2].shape;
        assert_int_equal(interiors_of_steps(context, shape, cases[i / 2].tiles, false), 0);
        assert_int_equal(interiors_of_steps(context, shape, cases[i / 2].tiles, true) > 0,
                         cases[i / 2].has_interior);
    }
}

/* A box's cells that have another `by` further on in an array. */
static cleave_box clipped_for_shift(cleave_box box, const long long shape[3], point by)
{
    for (int axis = 0; axis < 3; axis++) {
        int64_t room = shape[axis] - by.on[axis] - box.origin[axis];
        box.size[axis] = room < box.size[axis] ? room : box.size[axis];
    }
    return box;
}

static cleave_status copy_from_further_on(const cleave_part *part, void *user)
{
    point by = *(const point *)user;
    margins current = view_margins(&part->views[0]);
    cleave_view source = view_shifted(part->views[0], by);
    cleave_box box = clipped_for_shift(part->box, source.shape, by);
    if (!box_holds(box_with_margins(view_box(&source), &current), box))
        return cleave_fail("the view does not hold what was declared");
    return view_copy(part, &part->views[1], &source, box);
}

static void copy_with_each(cleave_arg reads, const model *from, model *to, point by)
{
    OK(cleave_each(fixture_context(PARTITIONS),
                   &(cleave_each_desc){.function = copy_from_further_on,
                                       .user = &by,
                                       .user_size = sizeof by,
                                       CLEAVE_ARGS(reads, CLEAVE_WRITES(to->array))}));
    cleave_view source = view_shifted(from->truth, by);
    OK(view_copy(NULL, &to->truth, &source, clipped_for_shift(to->all, from->truth.size, by)));
    assert_model_holds(to);
}

static void whole_arrays_and_tables_work_beside_tiles(void **state)
{
    (void)state;
    cleave_context *context = fixture_context(PARTITIONS);
    const point shape = {{45, 38}};
    model tiled =
        model_of_ints(context, shape, &(cleave_tile_desc){.halo = {1, 1}, .parts = {3, 2}});
    model whole = model_of_ints(context, shape, NULL);
    model other = model_of_ints(context, shape, NULL);
    model table = model_of_ints(context, (point){{120, 90}}, NULL);
    copy_with_each(CLEAVE_READS(whole.array), &whole, &tiled, (point){0});
    copy_with_each(CLEAVE_READS(table.array, .all = true), &table, &tiled, (point){{70, 50}});
    copy_with_each(CLEAVE_READS(tiled.array), &tiled, &whole, (point){{1, 1}});
    copy_with_each(CLEAVE_READS(whole.array, .reach = {2, 3}), &whole, &tiled, (point){{2, 3}});
    copy_with_each(CLEAVE_READS(whole.array, .reach = {0, 4}), &whole, &other, (point){{0, 4}});
    model_destroy(&tiled);
    model_destroy(&whole);
    model_destroy(&other);
    model_destroy(&table);
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(partitions_with_a_tile_are_called_once),
        cmocka_unit_test(without_tiles_the_written_array_is_cut),
        cmocka_unit_test(a_box_has_the_cells_of_every_staggered_tile),
        cmocka_unit_test(edges_and_interior_apart_give_the_same_bytes),
        cmocka_unit_test(whole_arrays_and_tables_work_beside_tiles),
    };
    return cmocka_run_group_tests(tests, NULL, fixtures_destroy);
}
