/* The guard, instances, cancellation and the behaviour that no GPU can be asked about. */
#include "base/error.h"
#include "base/numbers.h"
#include "snippet.h"
#include "support/require.h"

#include <pthread.h>
#include <string.h>

static const uint32_t *run_snippet(const char *declarations, const char *body, uint32_t threads,
                                   sandbox *box)
{
    snippet_open(declarations, body, box);
    require(sandbox_run(box, "test", (interpreter_launch){.grid = {2}, .block = {threads}}));
    return box->buffer;
}

typedef struct recording_guard {
    uint64_t start, window_bytes, refused_from;
    unsigned questions[INTERPRETER_ATOMIC + 1];
    interpreter_access last;
} recording_guard;

static cleave_status record(void *user, const interpreter_access *access,
                            interpreter_window *window)
{
    recording_guard *guard = user;
    guard->questions[access->kind]++;
    guard->last = *access;
    uint64_t offset = access->address - guard->start;
    if (offset >= guard->refused_from)
        return FAIL(CLEAVE_ERROR_CALLBACK, "not there");
    window->low = access->address - offset % guard->window_bytes;
    window->high = window->low + guard->window_bytes;
    return CLEAVE_OK;
}

static void the_guard_is_asked_once_for_each_window_kind_and_launch(void **state)
{
    (void)state;
    sandbox box;
    snippet_open("",
                 "ld.global.u32 %r0, [%own]; ld.u32 %r1, [%own]; st.global.u32 [%own], %r0;"
                 "red.global.add.u32 [%buffer], 1;",
                 &box);
    recording_guard guard = {address_of(box.buffer), .window_bytes = 256, .refused_from = 1024};
    interpreter_launch launch = {.grid = {5}, .block = {256}, .guard = {record, &guard}};
    for (unsigned launches = 1; launches <= 2; launches++) {
        assert_int_equal(sandbox_run(&box, "test", launch), CLEAVE_OK);
        assert_int_equal(guard.questions[INTERPRETER_READ], 4 * launches);
        assert_int_equal(guard.questions[INTERPRETER_WRITE], 4 * launches);
        assert_int_equal(guard.questions[INTERPRETER_ATOMIC], launches);
    }
    sandbox_close(&box);
}

static void a_refusal_comes_back_unchanged_and_the_access_is_not_made(void **state)
{
    (void)state;
    sandbox box;
    snippet_open("", "st.global.u32 [%own], 7;", &box);
    for (uint32_t allowed = 1; allowed < 96; allowed++) {
        uint64_t bytes = 4 * allowed;
        recording_guard guard = {address_of(box.buffer), bytes, .refused_from = bytes};
        interpreter_launch launch = {
            .block = {96}, .block_offset = {3, 4, 5}, .guard = {record, &guard}};
        assert_int_equal(sandbox_run(&box, "test", launch), CLEAVE_ERROR_CALLBACK);
        assert_string_equal(error_message(), "not there");
        assert_int_equal(guard.last.address, guard.start + bytes);
        assert_int_equal(guard.last.bytes, 4);
        assert_int_equal(guard.last.thread[0], allowed);
        assert_int_equal(guard.last.block[2], 5);
        assert_int_equal(((uint32_t *)box.buffer)[allowed], 0);
    }
    sandbox_close(&box);
}

static void an_access_that_ends_past_its_window_is_a_fault(void **state)
{
    (void)state;
    sandbox box;
    snippet_open("", "ld.global.v2.u32 {%r0, %r1}, [%buffer];", &box);
    recording_guard guard = {address_of(box.buffer), .window_bytes = 4, .refused_from = 4};
    interpreter_launch launch = {.guard = {record, &guard}};
    assert_int_equal(sandbox_run(&box, "test", launch), CLEAVE_ERROR_KERNEL);
    assert_contains(error_message(), "read 8 bytes at 0x");
    sandbox_close(&box);
}

static void shared_and_local_memory_start_poisoned_in_every_block(void **state)
{
    (void)state;
    sandbox box;
    const uint32_t *words =
        run_snippet(".shared .u32 common;",
                    ".local .u32 mine; ld.shared.u32 %r0, [common]; ld.local.u32 %r1, [mine];"
                    "st.global.v2.u32 [%buffer], {%r0, %r1}; st.shared.u32 [common], 0; "
                    "st.local.u32 [mine], 0;",
                    1, &box);
    assert_int_equal(words[0], UINT32_MAX);
    assert_int_equal(words[1], UINT32_MAX);
    sandbox_close(&box);
}

static void lanes_meet_again_after_a_detour_to_the_end_of_the_text(void **state)
{
    (void)state;
    sandbox box;
    const uint32_t *words = run_snippet(
        "",
        "setp.lt.u32 %p0, %thread, 5; @%p0 bra rare;"
        "join: activemask.b32 %r0; st.global.u32 [%own], %r0; ret;"
        "rare: mov.u32 %r1, %thread;"
        "again: setp.ne.u32 %p1, %r1, 0; sub.u32 %r1, %r1, 1; @%p1 bra again; bra join;",
        32, &box);
    for (int lane = 0; lane < 32; lane++)
        assert_int_equal(words[lane], UINT32_MAX);
    sandbox_close(&box);
}

static void a_thread_that_waits_with_plain_loads_lets_others_run(void **state)
{
    (void)state;
    sandbox box;
    const uint32_t *words = run_snippet(
        "",
        "setp.eq.u32 %p0, %thread, 33; @%p0 bra signal;"
        "wait: ld.global.u32 %r0, [%buffer+1024]; setp.eq.u32 %p1, %r0, 0; @%p1 bra wait;"
        "st.global.u32 [%own], %r0; ret; signal: st.global.u32 [%buffer+1024], 9;",
        35, &box);
    assert_int_equal(words[0], 9);
    assert_int_equal(words[34], 9);
    sandbox_close(&box);
}

static void forms_for_later_gpus_do_what_the_manual_says(void **state)
{
    (void)state;
    sandbox box;
    const uint32_t *words = run_snippet(
        "",
        "max.f32 %r0, 1.0, 2.0, 4.0; min.f32 %r1, 2.0, 1.0, 4.0;"
        "st.global.v8.b32 [%buffer], {%r0, %r1, 3, 4, 5, 6, 7, 8};"
        "ld.global.v4.b64 {%d0, %d1, %d2, %d3}, [%buffer]; st.global.b64 [%buffer+32], %d3;",
        1, &box);
    const uint32_t expected[] = {0x40800000, 0x3f800000, 3, 4, 5, 6, 7, 8, 7, 8};
    assert_memory_equal(words, expected, sizeof expected);
    sandbox_close(&box);
}

static void an_alias_is_the_function_that_it_names(void **state)
{
    (void)state;
    sandbox box;
    const uint32_t *words = run_snippet(
        ".func (.reg .u32 old) swap(.reg .u32 given) { .shared .u32 kept;"
        "ld.shared.u32 old, [kept]; st.shared.u32 [kept], given; }"
        ".func (.reg .u32 old) trade(.reg .u32 given); .alias trade, swap;",
        "call (%r0), swap, (4); call (%r0), trade, (5); st.global.u32 [%own], %r0;", 1, &box);
    assert_int_equal(words[0], 4);
    sandbox_close(&box);
}

static void malloc_gives_null_when_the_heap_is_full_and_reuses_what_is_freed(void **state)
{
    (void)state;
    sandbox box;
    const uint64_t *pointers = (const void *)run_snippet(
        ".extern .func (.param .b64 p) malloc(.param .b64 n); .extern .func free(.param .b64 p);",
        "call (%d0), malloc, (5000000); call (%d1), malloc, (5000000); call free, (%d0);"
        "st.global.v2.u64 [%buffer], {%d0, %d1};",
        1, &box);
    assert_int_not_equal(pointers[0], 0);
    assert_int_equal(pointers[1], 0);
    sandbox_close(&box);
}

typedef struct canceller {
    sandbox *box;
    atomic_bool cancel;
} canceller;

static cleave_status allow_and_cancel(void *user, const interpreter_access *access,
                                      interpreter_window *window)
{
    canceller *c = user;
    atomic_store(&c->cancel, true);
    return sandbox_allow(c->box, access, window);
}

static void a_launch_that_never_ends_can_be_cancelled(void **state)
{
    (void)state;
    static const char *const endless[] = {
        "st.global.u32 [%own], 1; spin: bra spin;",
        "st.global.u32 [%own], 1; spin: bar.sync 0; bra spin;",
        "st.global.u32 [%own], 1; call fork, (60);",
    };
    for (size_t i = 0; i < COUNT_OF(endless); i++) {
        sandbox box;
        snippet_open(".func fork(.reg .u32 depth) { .reg .pred p; setp.eq.u32 p, depth, 0; @p ret;"
                     "sub.u32 depth, depth, 1; call fork, (depth); call fork, (depth); }",
                     endless[i], &box);
        canceller c = {.box = &box};
        interpreter_launch launch = {
            .block = {2}, .guard = {allow_and_cancel, &c}, .cancel = &c.cancel};
        assert_int_equal(sandbox_run(&box, "test", launch), CLEAVE_ERROR_KERNEL);
        assert_contains(error_message(), "cancelled");
        sandbox_close(&box);
    }
}

typedef struct instance {
    sandbox box; /* its module is its own; the source and the buffer are shared */
    pthread_t thread;
    cleave_status status;
} instance;

static void *run_instance(void *user)
{
    instance *own = user;
    own->status =
        sandbox_run(&own->box, "test", (interpreter_launch){.grid = {50}, .block = {100}});
    return NULL;
}

static void instances_run_at_once_with_variables_of_their_own(void **state)
{
    (void)state;
    sandbox shared;
    snippet_open(".global .u32 counts[2] = {1, 5}; .const .u64 second = generic(counts) + 4;",
                 "ld.const.u64 %d0, [second]; red.add.u32 [%d0], 1; red.add.u32 [%buffer], 1;",
                 &shared);
    instance instances[3];
    for (size_t i = 0; i < COUNT_OF(instances); i++) {
        instances[i].box = shared;
        assert_int_equal(interpreter_load(shared.source, &instances[i].box.module), CLEAVE_OK);
        assert_int_equal(pthread_create(&instances[i].thread, NULL, run_instance, &instances[i]),
                         0);
    }
    uint64_t address, bytes;
    for (size_t i = 0; i < COUNT_OF(instances); i++) {
        pthread_join(instances[i].thread, NULL);
        assert_int_equal(instances[i].status, CLEAVE_OK);
        interpreter_module *module = instances[i].box.module;
        assert_int_equal(interpreter_variable(module, "counts", &address, &bytes), CLEAVE_OK);
        assert_int_equal(bytes, 8);
        assert_memory_equal(pointer_at(address), ((uint32_t[]){1, 5005}), 8);
        interpreter_unload(module);
    }
    assert_int_equal(*(uint32_t *)shared.buffer, 15000);
    assert_int_equal(interpreter_variable(shared.module, "absent", &address, &bytes),
                     CLEAVE_ERROR_NOT_FOUND);
    sandbox_close(&shared);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_guard_is_asked_once_for_each_window_kind_and_launch),
        cmocka_unit_test(a_refusal_comes_back_unchanged_and_the_access_is_not_made),
        cmocka_unit_test(an_access_that_ends_past_its_window_is_a_fault),
        cmocka_unit_test(shared_and_local_memory_start_poisoned_in_every_block),
        cmocka_unit_test(lanes_meet_again_after_a_detour_to_the_end_of_the_text),
        cmocka_unit_test(a_thread_that_waits_with_plain_loads_lets_others_run),
        cmocka_unit_test(forms_for_later_gpus_do_what_the_manual_says),
        cmocka_unit_test(an_alias_is_the_function_that_it_names),
        cmocka_unit_test(malloc_gives_null_when_the_heap_is_full_and_reuses_what_is_freed),
        cmocka_unit_test(a_launch_that_never_ends_can_be_cancelled),
        cmocka_unit_test(instances_run_at_once_with_variables_of_their_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
