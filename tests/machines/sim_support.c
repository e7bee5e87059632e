#include "machines/sim_support.h"

#include "command/selftest_styles.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void assert_no_violations(void)
{
    cleave_sim_violation first;
    if (cleave_sim_take_violations(&first, 1))
        fail_msg("%s", first.text);
}

void assert_left_clean(void)
{
    assert_no_violations();
    cleave_sim_objects left = cleave_sim_live_objects();
    if (left.total)
        fail_msg("left: %zu allocations, %zu reservations, %zu mappings, %zu pinned buffers, %zu "
                 "streams, %zu events and %zu libraries",
                 left.allocations, left.reservations, left.mappings, left.pinned_buffers,
                 left.streams, left.events, left.libraries);
}

static int real_stderr = -1;

void warnings_begin(void)
{
    int file = open(test_scratch_path("warnings"), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    real_stderr = dup(STDERR_FILENO);
    assert_true(file >= 0 && dup2(file, STDERR_FILENO) >= 0);
    close(file);
}

char *warnings_end(void)
{
    dup2(real_stderr, STDERR_FILENO);
    close(real_stderr);
    return test_read_file(test_scratch_path("warnings"), NULL);
}

enum {
    LARGEST_SIDE = 256
};

static const uint32_t *expected_cells(size_t style, int side)
{
    static uint32_t cells[STYLE_COUNT][LARGEST_SIDE * LARGEST_SIDE];
    static int sides[STYLE_COUNT];
    assert_in_range(side, 1, LARGEST_SIDE);
    if (sides[style] != side) {
        cleave_context *context = NULL;
        test_random_bytes(&(test_rng){1}, cells[style], sizeof cells[style]);
        OK(cleave_context_create(&(cleave_context_desc){.devices = "cpu:1"}, &context));
        OK(style_run(context, style, side, cells[style]));
        cleave_context_destroy(context);
        sides[style] = side;
    }
    return cells[style];
}

cleave_status run_checked_style(cleave_context *context, size_t style, int side)
{
    const uint32_t *expected = expected_cells(style, side);
    size_t bytes = (size_t)side * (size_t)side * sizeof *expected;
    uint32_t *cells = test_new_bytes(1, bytes);
    cleave_status status = style_run(context, style, side, cells);
    bool same = memcmp(cells, expected, bytes) == 0;
    free(cells);
    if (status == CLEAVE_OK && !same)
        fail_msg("%s gave wrong bytes", style_name(style));
    return status;
}
