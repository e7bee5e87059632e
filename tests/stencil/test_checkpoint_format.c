/* A checkpoint gives back exactly what was stored, or is refused. */
#include "api/harness.h"
#include "stencil/files.h"
#include "stencil/files/checkpoint.h"
#include "stencil/files/checksum.h"
#include "stencil/files/slabs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    VERSION_AT = 16,
    LENGTH_AT = 20,
    TEXT_AT = 24
};

static const grid_cell receivers[] = {{{0, 1, 1}}, {{2, 0, 1}}};
static const float traces[3][2] = {{1, 2}, {3, 4}, {5, -0.0F}};
static const float values[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 0x1p-140F};
static const problem posed = {
    .equation = EQUATION_WAVE,
    .rank = 3,
    .shape = {3, 2, 2},
    .edges = {{EDGE_CONSTANT, -0.0}, {EDGE_CONSTANT, 0x1p-1074}, {EDGE_ABSORBING, 0}},
    .spacing = 0.1 + 0.2,
    .wave = {1e-3 / 3, 1e300, true, {{2, 1, 0}}, 1, true, receivers, 2}};
static const run_record record = {.steps_wanted = RUN_MAX_STEPS,
                                  .must_converge = true,
                                  .removed_mean = -1.0 / 7,
                                  .has_colour_range = true,
                                  .colour_range = {-2, 1.0 / 3}};

static cleave_context *context;
static simulation_state target;
static char *whole;
static size_t whole_bytes;

static simulation_state new_state(const float *contents)
{
    const cleave_array_desc desc = {.shape = {3, 2, 2}, .element_size = sizeof(float)};
    return (simulation_state){3, 2.0 / 3, 1, {{"field", test_array(context, desc, contents)}}};
}

static bool load(const void *bytes, size_t count)
{
    unlink("changed"); /* ext4 would wait for the disk if the file were truncated */
    test_write_file("changed", bytes, count);
    checkpoint stored;
    bool done = checkpoint_open("changed", &stored) && checkpoint_load(context, &stored, &target);
    checkpoint_close(&stored);
    return done;
}

/* With the header's length and checksum put right. */
static bool load_edited(const char *old, const char *replacement)
{
    uint32_t length = 0;
    memcpy(&length, whole + LENGTH_AT, sizeof length);
    const char *text = whole + TEXT_AT, *rest = text + length + sizeof(uint64_t);
    const char *at = strstr(text, old);
    assert_non_null(at);
    const char *after = at + strlen(old);
    const char *edited = formatted("%.*s%s%.*s", (int)(at - text), text, replacement,
                                   (int)(text + length - after), after);
    length = (uint32_t)strlen(edited);
    const uint64_t sum = checksum_of(edited, length);
    char bytes[4096], *end = mempcpy(bytes, whole, LENGTH_AT);
    end = mempcpy(mempcpy(mempcpy(end, &length, sizeof length), edited, length), &sum, sizeof sum);
    end = mempcpy(end, rest, (size_t)(whole + whole_bytes - rest));
    return load(bytes, (size_t)(end - bytes));
}

static void everything_comes_back_to_the_bit(void **state)
{
    (void)state;
    slab_cell_limit = 7;
    checkpoint stored;
    assert_succeeds(checkpoint_open("whole", &stored));
    assert_succeeds(checkpoint_load(context, &stored, &target));
    assert_array_holds(target.arrays[0].array, values);
    assert_memory_equal(stored.traces, traces, sizeof traces);
    assert_memory_equal(stored.receivers, receivers, sizeof receivers);
    stored.header.posed.wave.receivers = receivers;
    assert_memory_equal(&stored.header.posed, &posed, sizeof posed);
    assert_memory_equal(&stored.header.record, &record, sizeof record);
    assert_int_equal(stored.header.steps_done, 3);
    assert_near(stored.header.first_residual, 2.0 / 3, 0);
    checkpoint_close(&stored);
}

static void a_change_to_any_byte_is_noticed(void **state)
{
    (void)state;
    for (size_t at = 0; at < whole_bytes; at++) {
        whole[at] ^= 2;
        const bool is_loaded = load(whole, whole_bytes);
        whole[at] ^= 2;
        assert_refused(is_loaded, at < VERSION_AT  ? "not a checkpoint"
                                  : at < LENGTH_AT ? "use a newer cleave-stencil"
                                  : at < TEXT_AT   ? "cannot resume from 'changed'"
                                                   : "it is damaged: the checksum of its");
    }
}

static void any_other_length_is_noticed(void **state)
{
    (void)state;
    for (size_t count = 0; count < whole_bytes; count++)
        assert_refused(load(whole, count), count ? "cut short" : "empty");
    assert_refused(load(whole, whole_bytes + 1), "damaged");
}

static void absurd_headers_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"[3, 2, 2]", "[1073741824, 1073741824, 1073741824]", "cut short"},
        {"[3, 2, 2]", "[3, 2, 9000000000000000000]", "a side of 9000000000000000000"},
        {"[3, 2, 2]", "[3, -2, -2]", "a side of -2"},
        {"[3, 2, 2]", "[3, 2, 2, 1]", "4 axes"},
        {"\"receiver_count\": 2", "\"receiver_count\": 2000000", "2000000 receivers"},
        {"\"steps_done\": 3", "\"steps_done\": 9007199254740992", "cut short"},
        {"\"steps_done\": 3", "\"steps_done\": -3", "at step -3"},
        {"\"steps_done\"", "\"steps\"", "steps_done"},
        {"wave3d", "wave4d", "no solver 'wave4d'"},
        {"absorbing", "sticky", "edge rule along z"},
        {"[\"field\"]", "[\"a\", \"b\", \"c\", \"d\", \"e\"]", "5 arrays"},
        {"[\"field\"]", "[\"other\"]", "the array 'other' where the solver needs 'field'"},
        {"{", "[", "its header is not valid"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_refused(load_edited(cases[i][0], cases[i][1]), cases[i][2]);
    assert_succeeds(load_edited("{", "{\"added by a later release\": 1, "));
}

static int write_whole(void **state)
{
    slab_cell_limit = 2;
    const simulation_state source = new_state(values);
    target = new_state(NULL);
    if (enter_scratch_folder(state) ||
        !checkpoint_write(context, "whole", &posed, &record, &source, traces))
        return 1;
    slab_cell_limit = 12;
    whole = test_read_file("whole", &whole_bytes);
    return 0;
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    context = test_context(1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_change_to_any_byte_is_noticed),
        cmocka_unit_test(everything_comes_back_to_the_bit),
        cmocka_unit_test(any_other_length_is_noticed),
        cmocka_unit_test(absurd_headers_are_refused),
    };
    int failures = cmocka_run_group_tests(tests, write_whole, NULL);
    free(whole);
    cleave_context_destroy(context);
    return failures;
}
