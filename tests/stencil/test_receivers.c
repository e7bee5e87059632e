/* Lists of receivers, as people and spreadsheets write them. */
#include "stencil/files.h"
#include "stencil/files/receivers.h"

#include <stdlib.h>
#include <string.h>

static const problem grid = {.rank = 3, .shape = {200, 20, 10}, .spacing = 10};

static bool read_text(const char *text, grid_cell **cells, size_t *count)
{
    test_write_text("places.txt", text);
    return receivers_read("places.txt", &grid, cells, count);
}

static void every_spelling_gives_the_same_cells(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "0 24.5 90\n1200 36 -4\n",
        "  0   24.5 90 # first\n\n# between\n1.2e3\t\t36 \t-4",
        "\xEF\xBB\xBFx,y,z\r\n0, 24.5, 90\r\n1200,36,-4,\r\n,,\r\n",
        "Survey 12\rnorth east depth\r0 24.5 90\r+1200 36 -4\r",
        "\"x (m)\";\"y (m)\";\"z (m)\"\n0;24,5;90\n1200;36,0;-4\n",
        "0\t24,5\t90\n1200,0\t36,0\t-4,0\n",
        "0,\t24.5,\t90\n1200\t36 -4\n",
        "x [m] y [m] z [m]\n0 24.5 90\n1200 36 -4\n",
        "# z y x\n90 24.5 0\n-4 36 1200\n",
        "# places as x y z\n0 24.5 90\n1200 36 -4\n",
        "station,X_m,Y_m,Z_m,note\nwell 1,0,24.5,90,\nwell 2,1200,36,-4,loose\n",
        ",x,y,z\n0,0,24.5,90\n1,1200,36,-4\n",
    };
    static const grid_cell wanted[] = {{{0, 2, 9}}, {{120, 4, 0}}};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        grid_cell *cells = NULL;
        size_t count = 0;
        assert_succeeds(read_text(texts[i], &cells, &count));
        assert_int_equal(count, 2);
        assert_memory_equal(cells, wanted, sizeof wanted);
        free(cells);
    }
}

static void doubts_are_refused_with_the_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "lists no places"},
        {"x y z\n# none yet\n", "lists no places"},
        {"1 2 3\r\n4 5\r\n", "line 2: it has 2 values"},
        {"7 1 2 3\n", "line 1: it has 4 values"},
        {"1O 2 3\n4 5 6\n", "line 1: '1O' is not a number"},
        {"1 2 3\nx y z\n", "line 2: 'x' is not a number"},
        {"1,2,3\n#DIV/0!,5,6\n", "line 2: '#DIV/0!' is not a number"},
        {"id,x,y,z\n1,20,30,\n", "line 2: it has no value for z"},
        {"name,x,y,z\na,1,2,3\nb,4,5,6\nTotal,5,7,9\n", "line 4: 'Total' seems to sum up"},
        {"x y z note\n1 2 3 sump\n1 2 3 AVERAGE:\n", "line 3: 'AVERAGE:' seems to sum up"},
        {"1,,3\n", "line 1: '' is not a number"},
        {"1 nan 3\n", "'nan' is not a number"},
        {"1,200;20;30\n", "the comma in '1,200'"},
        {"x (km),y (km),z (km)\n1,0,0\n", "must be in metres"},
        {"0 0 0\n\n0 0 95\n", "line 3: z is 95 m, but the grid runs from 0 to 90 m"},
        {"-6 0 0\n", "x is -6 m"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        grid_cell *cells = NULL;
        size_t count = 0;
        assert_refused(read_text(cases[i][0], &cells, &count), cases[i][1]);
        assert_contains(failure_message(), "'places.txt'");
        assert_null(cells);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_the_same_cells),
        cmocka_unit_test(doubts_are_refused_with_the_line),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, NULL);
}
