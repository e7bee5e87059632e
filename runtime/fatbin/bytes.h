/* A stretch of untrusted bytes, and reads that stay inside it. */
#ifndef FATBIN_BYTES_H
#define FATBIN_BYTES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct byte_view {
    const unsigned char *start;
    uint64_t size;
} byte_view;

static inline bool view_part(byte_view whole, uint64_t offset, uint64_t size, byte_view *part)
{
    if (!whole.start || offset > whole.size || size > whole.size - offset)
        return false;
    *part = (byte_view){whole.start + offset, size};
    return true;
}

/* Empty if the offset is past the end. */
static inline byte_view view_from(byte_view whole, uint64_t offset)
{
    byte_view rest = {0};
    view_part(whole, offset, whole.size - offset, &rest);
    return rest;
}

/* Copies, since nothing says that the bytes are aligned. */
static inline bool view_read(byte_view whole, uint64_t offset, void *value, size_t size)
{
    byte_view part;
    if (!view_part(whole, offset, size, &part))
        return false;
    memcpy(value, part.start, size);
    return true;
}

/* NULL unless the text ends inside the view. */
static inline const char *view_text(byte_view whole, uint64_t offset)
{
    byte_view rest = view_from(whole, offset);
    return rest.size && memchr(rest.start, 0, rest.size) ? (const char *)rest.start : NULL;
}

#endif
