/* A small computation in each launch style, for the self-test. */
#ifndef COMMAND_SELFTEST_STYLES_H
#define COMMAND_SELFTEST_STYLES_H

#include <cleave/cleave.h>

enum {
    STYLE_HALOS,
    STYLE_RAW,
    STYLE_UNSPLIT,
    STYLE_REDUCTION,
    STYLE_VIEWS,
    STYLE_EXCHANGE,
    STYLE_EACH,
    /* Last, since it takes every link, and a GPU may have only eight. */
    STYLE_ALL_TO_ALL,
    STYLE_COUNT
};

const char *style_name(size_t style);

/* Steps a square of `side` cells, which `cells` holds before and after. */
cleave_status style_run(cleave_context *context, size_t style, int side, uint32_t *cells);

#endif
