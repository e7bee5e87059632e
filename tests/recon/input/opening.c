#include "recon/input/opening.h"

#include <stdio.h>
#include <stdlib.h>

static scan last;

const scan *opened_scan(const scan_desc *desc)
{
    scan_close(&last);
    if (!scan_open(desc, &last))
        fail_msg("%s", failure_message());
    return &last;
}

const char *refused_scan(const scan_desc *desc)
{
    scan_close(&last);
    if (scan_open(desc, &last))
        fail_msg("'%s' was opened, with %u views", desc->views, last.views->images);
    assert_null(last.views);
    return failure_message();
}

void assert_views(const char *path, images expected)
{
    assert_images(OPENED(path)->views, expected);
    assert_images(OPENED(path, .has_horizontal_axis = true)->views, transposed(expected));
    scan_close(&last);
}

int close_last_scan(void **state)
{
    (void)state;
    scan_close(&last);
    return 0;
}
