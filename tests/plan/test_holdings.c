/* Sparse and scattered writes leave an array's holdings simple. */
#include "plates.h"

#include "base/numbers.h"

static void assert_holds_one_run(const model *machine, uint32_t array, uint32_t partition)
{
    region held = machine->arrays[array].state->contents.held[partition];
    assert_false(region_is_empty(held) || region_has_gap_over(held, 0));
}

static void sparse_writes_keep_holdings_in_one_run(void **state)
{
    (void)state;
    model machine;
    create_plates(&machine, 2);
    /* The cut falls four rows from where the data is cut, and the third array is unwritten. */
    kernel code = stencil(0, 12);
    code.uses[1].sparsity = 7;
    code.uses[2] = code.uses[1];
    launch(&machine, &code, IN_ORDER, PLACE_SPLIT);
    for (uint32_t p = 0; p < 2; p++) {
        assert_holds_one_run(&machine, 1, p);
        assert_holds_one_run(&machine, 2, p);
    }
    assert_int_equal(launch(&machine, &code, IN_ORDER, PLACE_SPLIT)->moved_bytes, 0);
    model_finish(&machine);
}

static void sparse_writes_leave_others_their_bytes(void **state)
{
    (void)state;
    model machine;
    create_plates(&machine, 2);
    kernel code = stencil(1, 4);
    code.uses[1].sparsity = 4;
    code.uses[1].reads = true;
    launch(&machine, &code, IN_ORDER, PLACE_SPLIT);
    assert_int_equal(launch(&machine, &code, IN_ORDER, PLACE_SPLIT)->moved_bytes, 2 * ROW / 4);

    kernel all_on_one = {.uses = {{.writes = true}}, .grid = {1, 1, 1}};
    launch(&machine, &all_on_one, IN_ORDER, PLACE_ON_THE_FIRST);
    code = stencil(0, 4);
    code.uses[0] = (use){0};
    code.uses[1].rule.cells_per_block[0] = 0;
    code.uses[1].sparsity = 4;
    assert_int_equal(launch(&machine, &code, SWAPPED, PLACE_SPLIT)->moved_bytes, NY / 2 * ROW / 4);
    model_finish(&machine);
}

static void scatter_small_writes(model *machine, transfer_kind kind)
{
    for (int i = 0; i < 400; i++) {
        int64_t start = test_random_between(&machine->rng, 0,
                                            (int64_t)layout_bytes(&machine->arrays[0].layout) - 9);
        cell_box box = {{start}, {start + test_random_between(&machine->rng, 1, 9), 1, 1}};
        model_transfer(machine, kind, 0, box, 1, (int64_t[3]){start / 2});
        for (uint32_t p = 0; p < machine->shares.count; p++)
            assert_in_range(machine->arrays[0].state->contents.held[p].count, 0, 40);
    }
}

static void scattered_writes_leave_few_fragments(void **state)
{
    (void)state;
    const array_layout line = {.shape = {60000, 1, 1}, .element_size = 1};
    const transfer_kind kinds[] = {TRANSFER_UPLOAD, TRANSFER_FILL, TRANSFER_COPY};
    for (size_t i = 0; i < 2 * COUNT_OF(kinds); i++) {
        model machine;
        model_create(&machine, i, 3, true, (array_layout[]){line, line, line});
        model_transfer(&machine, TRANSFER_UPLOAD, 1, layout_domain(&line), 1, NULL);
        /* Into an array that is new, and into one of which every partition has a copy. */
        if (i % 2) {
            model_transfer(&machine, TRANSFER_UPLOAD, 0, layout_domain(&line), 0, NULL);
            kernel reads_all = {
                .uses = {{.reads = true, .rule = {.cells_per_block = {1, 1, 1}, .reach = {60000}}}},
                .grid = {3, 1, 1}};
            launch(&machine, &reads_all, IN_ORDER, PLACE_SPLIT);
            assert_int_equal(region_bytes(machine.arrays[0].state->contents.held[2]), 60000);
        }
        scatter_small_writes(&machine, kinds[i / 2]);
        model_finish(&machine);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sparse_writes_keep_holdings_in_one_run),
        cmocka_unit_test(sparse_writes_leave_others_their_bytes),
        cmocka_unit_test(scattered_writes_leave_few_fragments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
