/* PNG pictures. */
#ifndef COMMON_PICTURE_H
#define COMMON_PICTURE_H

#include "cli/atomic_file.h"

/* Writes packed pixels, of one byte for grey or three for colour, into an open file. */
bool picture_encode(atomic_file *file, uint64_t width, uint64_t height, int channels,
                    const unsigned char *pixels);

#endif
