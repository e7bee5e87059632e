#include "support/random_copy.h"

#include "base/arena.h"
#include "base/error.h"
#include "base/numbers.h"
#include "base/settings.h"

#include <stdlib.h>
#include <string.h>

static void parts_of_a_copy_add_up_to_it(void **state)
{
    (void)state;
    static uint8_t source[COPY_SPACE], expected[COPY_SPACE], found[COPY_SPACE];
    test_rng rng = {1};
    test_random_bytes(&rng, source, sizeof source);
    for (int round = 0; round < 500; round++) {
        strided_copy copy = random_copy(&rng);
        model_copy(&copy, expected, source, 0);
        copy.to.start += address_of(found);
        copy.from.start += address_of(source);
        for (uint64_t done = 0; done < strided_bytes(&copy);) {
            uint64_t most = (uint64_t)test_random_between(&rng, 1, round % 2 ? 50 : 5000);
            strided_copy part = strided_simplify(strided_part(&copy, done, most));
            assert_in_range(strided_bytes(&part), 1, most);
            strided_copy_on_host(&part);
            done += strided_bytes(&part);
        }
        assert_true(memcmp(found, expected, sizeof found) == 0);
    }
}

static void an_arena_stops_at_its_limit_and_stays_failed(void **state)
{
    (void)state;
    arena memory = {.limit = 64 * KIB};
    ARENA_LIST(uint64_t) list = {0};
    for (uint64_t i = 0; i < 100000; i++)
        ARENA_PUSH(&memory, &list, i);
    assert_true(memory.failed);
    assert_in_range(list.count, 1024, 8192);
    assert_int_equal(list.items[list.count - 1], list.count - 1);
    assert_null(arena_allocate(&memory, 1, 1));
    arena_release(&memory);
    assert_null(arena_allocate(&memory, SIZE_MAX / 2, 4));
}

static void an_arena_takes_back_only_the_end_of_its_latest_allocation(void **state)
{
    (void)state;
    arena memory = {0};
    uint64_t *first = ARENA_NEW(&memory, uint64_t, 8);
    memset(first, 1, 8 * sizeof *first);
    arena_shrink(&memory, first, 8, 2, sizeof *first);
    const uint64_t *second = ARENA_NEW(&memory, uint64_t, 2);
    assert_ptr_equal(second, first + 2);
    assert_int_equal(second[0], 0);
    arena_shrink(&memory, first, 2, 0, sizeof *first);
    assert_ptr_equal(ARENA_NEW(&memory, uint64_t, 2), second + 2);
    arena_release(&memory);
}

static void sizes_are_read_as_people_write_them(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        uint64_t bytes;
    } good[] = {{"512", 512},     {"64k", 64 * KIB},  {" 1.5 GiB ", 3 * GIB / 2},
                {"2MB", 2 * MIB}, {"1T", 1024 * GIB}, {"7 b", 7}};
    static const char *const bad[] = {"", "G", "-1", "1,5G", "4X", "1e3", "99999999T", "1 2"};
    uint64_t bytes = 0;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_true(parse_bytes(good[i].text, &bytes));
        assert_int_equal(bytes, good[i].bytes);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(parse_bytes(bad[i], &bytes));
    assert_string_equal(bytes_in_words(3 * GIB / 2).text, "1.5 GiB");
    assert_string_equal(bytes_in_words(UINT64_MAX).text, "16 EiB");
}

static void a_bad_setting_names_its_choices(void **state)
{
    (void)state;
    setenv("CLEAVE_TRANSFERS", "Staged", 1);
    assert_int_equal(settings_check(), CLEAVE_OK);
    assert_int_equal(setting_choice(SETTING_TRANSFERS), 1);
    setenv("CLEAVE_TRANSFERS", "stage", 1);
    assert_int_equal(settings_check(), CLEAVE_ERROR_ARGUMENT);
    assert_contains(error_message(),
                    "CLEAVE_TRANSFERS is 'stage', but must be one of: auto, staged");
    unsetenv("CLEAVE_TRANSFERS");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_of_a_copy_add_up_to_it),
        cmocka_unit_test(an_arena_stops_at_its_limit_and_stays_failed),
        cmocka_unit_test(an_arena_takes_back_only_the_end_of_its_latest_allocation),
        cmocka_unit_test(sizes_are_read_as_people_write_them),
        cmocka_unit_test(a_bad_setting_names_its_choices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
