/* Where a format of the device's printf finds its values. */
#ifndef PTX_FORMATS_H
#define PTX_FORMATS_H

#include "ptx/module.h"

/* One of the compiler's string literals, which nothing writes to. */
bool ptx_is_literal(const ptx_variable *variable);

/* Goes through a format. Only `format`, a literal, is the caller's to set. */
typedef struct ptx_format_walk {
    const ptx_variable *format;
    uint64_t position;
    bool in_conversion, is_long;

    /* The latest value, in the buffer that holds each at its own alignment. */
    uint64_t offset;
    uint32_t bytes;
    bool is_string;
} ptx_format_walk;

/* Moves to the next value, or returns false at the format's end. */
bool ptx_format_next(ptx_format_walk *walk);

#endif
