/* The kernel that folds private copies, run by the interpreter, and the guard on such copies. The
 * tests of the API hold its arithmetic against real atomics. */
#include "support/random_copy.h"

#include "base/numbers.h"
#include "exec/fold_kernel.h"
#include "exec/guard.h"

#include <math.h>
#include <stdalign.h>
#include <string.h>

enum {
    COPIES = 20 /* more than one launch takes */
};

static alignas(16) uint8_t source[COPY_SPACE];
static alignas(16) uint8_t found[COPIES][COPY_SPACE];
static uint8_t expected[COPIES][COPY_SPACE];

static void fold(void **state, atomic_kind kind, const strided_copy *copies, size_t count)
{
    if (fold_kernel_enqueue(*state, NULL, kind, copies, count) != CLEAVE_OK)
        fail_msg("%s", error_message());
}

static bool is_in_words(const strided_copy *copy)
{
    int64_t strides = copy->to.stride[0] | copy->to.stride[1] | copy->to.stride[2];
    return (copy->to.start | copy->run | (uint64_t)strides) % 8 == 0;
}

static void strided_folds_reach_each_element_once(void **state)
{
    test_rng rng = {1};
    test_random_bytes(&rng, source, sizeof source);
    test_random_bytes(&rng, found, sizeof found);
    for (int round = 0; round < 2; round++) {
        strided_copy copies[COPIES];
        memset(expected, 0, sizeof expected);
        for (size_t i = 0; i < COPIES; i++) {
            do
                copies[i] = random_copy(&rng);
            while (!is_in_words(&copies[i]));
            model_copy(&copies[i], expected[i], source, 0);
            for (size_t at = 0; at < COPY_SPACE; at++)
                expected[i][at] ^= found[i][at];
            copies[i].to.start += address_of(found[i]);
            copies[i].from.start += address_of(source);
        }
        fold(state, (atomic_kind){ATOMIC_XOR, round ? ATOMIC_U64 : ATOMIC_U32}, copies, COPIES);
        assert_true(memcmp(found, expected, sizeof found) == 0);
    }
}

static void extremes_of_floats_pass_over_nans_and_order_zeros(void **state)
{
    const double others[] = {NAN, -2, -0.0, 0.0, INFINITY};
    const double least[] = {1, -2, -0.0, -0.0, INFINITY};
    const double most[] = {1, -1, 0.0, 0.0, INFINITY};
    for (int is_max = 0; is_max < 2; is_max++) {
        double own[] = {1, -1, 0.0, -0.0, NAN};
        strided_copy copy = {.to.start = address_of(own),
                             .from.start = address_of(others),
                             .run = sizeof own,
                             .count = {1, 1, 1}};
        fold(state, (atomic_kind){is_max ? ATOMIC_MAX : ATOMIC_MIN, ATOMIC_F64}, &copy, 1);
        assert_memory_equal(own, is_max ? most : least, sizeof own);
    }
}

static void the_guard_lets_only_atomics_reach_updates(void **state)
{
    (void)state;
    arena memory = {0};
    storage store = {.bytes = 32, .address = MIB};
    exec_array array = {.label = "bins", .layout = {{8, 1, 1}, 4, NULL}, .stores = &store};
    atomic_update updates[] = {{ATOMIC_ADD, ATOMIC_U32, region_of_span(&memory, 8, 12)},
                               {ATOMIC_MIN, ATOMIC_U32, region_of_span(&memory, 12, 16)}};
    footprint print = {region_of_span(&memory, 0, 4), region_of_span(&memory, 4, 8), updates, 2};
    plan steps = {.effects = &(plan_effect){.touched = &(region){0}}, .array_count = 1};
    exec_call call = {
        .decided.steps = &steps, .arrays = (exec_array *[]){&array}, .kernel = &(kernel_call){0}};
    interpreter_guard guard = guard_create(&memory, &call, &(plan_piece){.footprints = &print});
    static const char *const allowed[] = {[INTERPRETER_READ] = "yy...",
                                          [INTERPRETER_WRITE] = ".y...",
                                          [INTERPRETER_ATOMIC] = ".yyy."};
    for (unsigned kind = 0; kind < COUNT_OF(allowed); kind++) {
        for (uint64_t word = 0; allowed[kind][word]; word++) {
            interpreter_access access = {
                .address = MIB + 4 * word, .bytes = 4, .kind = (interpreter_access_kind)kind};
            interpreter_window window;
            assert_int_equal(guard.allow(guard.user, &access, &window),
                             allowed[kind][word] == 'y' ? CLEAVE_OK : CLEAVE_ERROR_KERNEL);
        }
    }
    arena_release(&memory);
}

static int open_fold_kernel(void **state)
{
    static fold_kernel folds;
    *state = &folds;
    backend_port *port = NULL;
    device_info device = cpu_device(1);
    if (CPU_BACKEND.open(&device, &port, &(port_traits){0}) != CLEAVE_OK)
        return 1;
    return (int)fold_kernel_open(&folds, &CPU_BACKEND, port);
}

static int close_fold_kernel(void **state)
{
    backend_port *port = ((fold_kernel *)*state)->port;
    fold_kernel_close(*state);
    CPU_BACKEND.close(port);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strided_folds_reach_each_element_once),
        cmocka_unit_test(extremes_of_floats_pass_over_nans_and_order_zeros),
        cmocka_unit_test(the_guard_lets_only_atomics_reach_updates),
    };
    return cmocka_run_group_tests(tests, open_fold_kernel, close_fold_kernel);
}
