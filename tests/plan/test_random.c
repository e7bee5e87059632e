/* Random programs on invented machines, against a byte-by-byte model. */
#include "plates.h"

#include "base/numbers.h"

/* Mostly such as can be combined. */
static void add_random_atomics(test_rng *rng, use *how)
{
    how->reads = test_random(rng) % 8 == 0;
    how->writes = test_random(rng) % 8 == 0;
    uint64_t members = (uint64_t)test_random_between(rng, 1, 3);
    uint64_t kinds = test_random(rng) % 4 < members ? 2 : 1;
    uint64_t operation = test_random(rng) % 6;
    for (uint64_t i = 0; i < kinds; i++, operation = (operation + 1) % 6) {
        bool is_signed =
            (operation == ATOMIC_MIN || operation == ATOMIC_MAX) && test_random(rng) % 2;
        atomic_type type = test_random(rng) % 2 ? (is_signed ? ATOMIC_S32 : ATOMIC_U32)
                                                : (is_signed ? ATOMIC_S64 : ATOMIC_U64);
        how->atomics[i] = (atomic_use){{(atomic_operation)operation, type}, i % members, members};
    }
}

static kernel random_kernel(test_rng *rng, const array_layout *layout)
{
    kernel code = {0};
    uint64_t cells[3];
    for (int axis = 0; axis < 3; axis++) {
        cells[axis] = (uint64_t)test_random_between(rng, 1, 4);
        code.grid[axis] = (uint32_t)divide_up(layout->shape[axis], cells[axis]);
    }
    for (int i = 0; i < MODEL_ARRAYS; i++) {
        use *how = &code.uses[i];
        *how = (use){.reads = test_random(rng) % 3 != 0,
                     .writes = test_random(rng) % 2,
                     .transposed = test_random(rng) % 8 == 0,
                     .grid_stride = test_random(rng) % 8 == 0,
                     .sparsity = test_random(rng) % 4 ? 1 : 3};
        if (test_random(rng) % 4 == 0)
            add_random_atomics(rng, how);
        for (int axis = 0; axis < 3; axis++) {
            how->rule.cells_per_block[axis] = test_random(rng) % 10 ? cells[axis] : 0;
            how->rule.origin[axis] = test_random(rng) % 6 == 0;
            how->rule.reach[axis] = test_random(rng) % 8 ? test_random(rng) % 2 : 5;
            how->rule.periodic[axis] = test_random(rng) % 3 == 0;
        }
    }
    return code;
}

static void random_transfer(model *machine)
{
    test_rng *rng = &machine->rng;
    transfer_kind kind = (transfer_kind)(test_random(rng) % 4);
    uint32_t array = (uint32_t)(test_random(rng) % MODEL_ARRAYS);
    uint32_t other = kind == TRANSFER_COPY ? (uint32_t)(test_random(rng) % MODEL_ARRAYS) : array;
    cell_box box;
    cell_box source;
    for (int axis = 0; axis < 3; axis++) {
        int64_t one = (int64_t)machine->arrays[array].layout.shape[axis];
        int64_t two = (int64_t)machine->arrays[other].layout.shape[axis];
        int64_t size = min_i64(one, two);
        if (test_random(rng) % 2)
            size = test_random_between(rng, 1, size);
        box.low[axis] = test_random_between(rng, 0, one - size);
        box.high[axis] = box.low[axis] + size;
        source.low[axis] = test_random_between(rng, 0, two - size);
        source.high[axis] = source.low[axis] + size;
    }
    if (kind != TRANSFER_COPY || array != other || box_is_empty(box_intersect(box, source)))
        model_transfer(machine, kind, array, box, other, source.low);
}

typedef struct tally {
    size_t folds, mixtures;
} tally;

static void count_atomics(tally *seen, const plan *steps)
{
    seen->mixtures += steps->cut.obstacle == SPLIT_ATOMICS_MIXED;
    seen->folds += steps->step_count && steps->steps[steps->step_count - 1].kind == STEP_FOLD;
}

static size_t wrong_bytes_of_random_program(uint64_t seed, bool ignores_edges, tally *seen)
{
    test_rng rng = {~seed};
    array_layout layouts[MODEL_ARRAYS] = {0};
    static const int64_t longest[3][3] = {{900, 1, 1}, {30, 30, 1}, {10, 10, 10}};
    uint64_t element_size = (uint64_t)test_random_between(&rng, 1, 12);
    for (int i = 0; i < MODEL_ARRAYS; i++) {
        layouts[i].element_size = element_size;
        for (int axis = 0; axis < 3; axis++)
            layouts[i].shape[axis] =
                (uint64_t)test_random_between(&rng, 1, longest[seed % 3][axis]);
    }
    layouts[1] = layouts[0];

    model machine;
    model_create(&machine, seed, (uint32_t)test_random_between(&rng, 1, 9), seed % 2, layouts);
    machine.ignores_edges = ignores_edges;
    kernel kernels[2] = {random_kernel(&rng, &layouts[0]), random_kernel(&rng, &layouts[0])};
    kernels[0].overlap_from_bytes = 1;
    for (int call = 0; call < 24; call++) {
        if (test_random(&rng) % 2)
            random_transfer(&machine);
        else
            count_atomics(seen, launch(&machine, &kernels[test_random(&rng) % 2],
                                       test_random(&rng) % 2 ? IN_ORDER : SWAPPED,
                                       test_random(&rng) % 6 ? PLACE_SPLIT
                                                             : (launch_placement)(1 + call % 2)));
    }
    model_drain(&machine);
    size_t wrong = machine.wrong_bytes;
    model_destroy(&machine);
    return wrong;
}

static void random_programs_give_one_memorys_bytes(void **state)
{
    (void)state;
    tally seen = {0};
    for (uint64_t seed = 0; seed < 600; seed++)
        if (wrong_bytes_of_random_program(seed, false, &seen))
            fail_msg("seed %llu gives wrong bytes", (unsigned long long)seed);
    assert_true(seen.folds > 500 && seen.mixtures > 100);
}

static void the_model_notices_missing_edges(void **state)
{
    (void)state;
    int noticed = 0;
    for (uint64_t seed = 0; seed < 20; seed++)
        noticed += wrong_bytes_of_random_program(seed, true, &(tally){0}) > 0;
    assert_in_range(noticed, 10, 20);
}

static void random_stencils_overlap_and_give_one_memorys_bytes(void **state)
{
    (void)state;
    int overlapped = 0;
    for (uint64_t seed = 0; seed < 40; seed++) {
        test_rng rng = {seed};
        model machine;
        create_plates(&machine, (uint32_t)test_random_between(&rng, 2, 5));
        machine.rng = (test_rng){~seed};
        kernel code = stencil((uint64_t)test_random_between(&rng, 1, 3), 1 + seed % 2);
        code.uses[0].rule.periodic[1] = test_random(&rng) % 2;
        code.uses[1].sparsity = test_random(&rng) % 4;
        code.uses[1].reads = test_random(&rng) % 3 == 0;
        for (int call = 0; call < 12; call++) {
            code.overlap_from_bytes = test_random(&rng) % 6 != 0;
            if (test_random(&rng) % 5 == 0)
                random_transfer(&machine);
            overlapped += launch(&machine, &code, call % 2 ? SWAPPED : IN_ORDER, PLACE_SPLIT)
                              ->runs_edges_first;
        }
        model_finish(&machine);
    }
    assert_true(overlapped > 250);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_programs_give_one_memorys_bytes),
        cmocka_unit_test(the_model_notices_missing_edges),
        cmocka_unit_test(random_stencils_overlap_and_give_one_memorys_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
