/* The parts of a transfer that other calls are made of. All are called under the context's lock. */
#ifndef API_TRANSFER_H
#define API_TRANSFER_H

#include "api/entry.h"

/* Starts a request of this kind on a box of an array: all of it, if `given` is NULL. */
cleave_status transfer_begin(transfer_kind kind, const cleave_array *array, const cleave_box *given,
                             transfer_request *request);

/* Gives a box these pitches or, where they are 0, packs it. Returns whether they can hold it. */
bool transfer_set_pitches(frame *box, frame_extent extent, uint64_t row_bytes,
                          uint64_t plane_bytes);
/* The bytes from the first of a box that is not empty to its last. */
uint64_t transfer_reach(frame box, frame_extent extent);
/* Places the request's box in the program's memory, with these pitches or, where they are 0,
 * packed. */
cleave_status transfer_place_outside(const cleave_array *array, const void *host,
                                     uint64_t row_bytes, uint64_t plane_bytes,
                                     transfer_request *request, host_end *end);

/* Plans and submits it. `other` is the request's other array, or NULL. */
cleave_status transfer_submit(cleave_array *array, cleave_array *other, transfer_request *request,
                              exec_call *call, call_ticket *stub);

cleave_status transfer_copy(cleave_array *destination, cleave_array *source,
                            const cleave_transfer_desc *desc, call_ticket *stub);

/* transfer_ranks.c */

/* Has a download bring its box to every rank. The request then points into the arena. */
cleave_status transfer_reach_all_ranks(const engine *core, arena *memory,
                                       transfer_request *request);

cleave_status transfer_own_part(transfer_kind kind, cleave_array *array, const void *host,
                                const cleave_transfer_desc *desc, call_ticket *stub);

#endif
