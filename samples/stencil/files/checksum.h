/* The checksums of a checkpoint, as docs/stencil-files.md defines them. */
#ifndef STENCIL_FILES_CHECKSUM_H
#define STENCIL_FILES_CHECKSUM_H

#include "stencil/files/slabs.h"

uint64_t checksum_of(const void *bytes, size_t count);

/* An array's is the sum of its slabs', however it is cut. */
uint64_t checksum_of_slab(const slab *part);

#endif
