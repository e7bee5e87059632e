/* Turns strided copies into the parameters of the transfer kernels. */
#ifndef BACKEND_TRANSFER_ITEMS_H
#define BACKEND_TRANSFER_ITEMS_H

#include "base/strided.h"
#include "kernels/runtime/transfer.h"

#include <stddef.h>

/* An item whose blocks begin at `first_block`. */
transfer_item transfer_item_for(const strided_copy *copy, uint32_t first_block);
/* The same in a given unit, which divides every address, stride and run. */
transfer_item transfer_item_in_units(const strided_copy *copy, uint64_t unit, uint32_t first_block);

/* The kernel takes item.end_block blocks. */
transfer_fill transfer_fill_for(const strided_copy *where, const void *pattern,
                                size_t pattern_bytes);

#endif
