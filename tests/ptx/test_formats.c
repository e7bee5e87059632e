#include "support/testing.h"

#include "base/numbers.h"
#include "ptx/formats.h"

#include <stdio.h>
#include <string.h>

static void values_lie_at_their_own_alignment(void **state)
{
    (void)state;
    /* Each value's offset, then its bytes or an s for a string. */
    static const char *const cases[][2] = {
        {"100%% %", ""},
        {"%d %f %hhu %5.2lx", "0:4 8:8 16:4 24:8 "},
        {"%-*.*s %c", "0:4 4:4 8:s 16:4 "},
        {"%d %lc %s", "0:4 4:4 8:s "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const ptx_variable format = {.initial = (const uint8_t *)cases[i][0],
                                     .initial_size = strlen(cases[i][0])};
        char found[64] = "";
        for (ptx_format_walk walk = {.format = &format}; ptx_format_next(&walk);)
            snprintf(found + strlen(found), sizeof found - strlen(found), "%d:%c ",
                     (int)walk.offset, walk.is_string ? 's' : (int)('0' + walk.bytes));
        assert_string_equal(found, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_lie_at_their_own_alignment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
