/* Reads and writes tiles with their halos, through views. Nothing here waits for the devices until
 * probe_settle, so that a call which overtakes another shows. */
#ifndef TESTS_TILES_PROBE_H
#define TESTS_TILES_PROBE_H

#include "tiles/model.h"

typedef struct probe probe;

probe *probe_create(cleave_context *context);
void probe_destroy(probe *tool);

/* Pinned bytes that last until probe_settle. */
void *probe_buffer(probe *tool, size_t bytes);

/* `reads` is a CLEAVE_READS of the array, and may narrow its halo. */
void probe_read_with_each(probe *tool, const model *array, cleave_arg reads);
/* `digests` is cut like the array, with its shape and elements of 4 bytes. */
void probe_read_with_kernel(probe *tool, const model *array, cleave_arg reads,
                            cleave_array *digests);

/* They write random values, and with `scribble` garbage into each tile's halo. */
void probe_write_with_each(probe *tool, model *array, test_rng *rng, bool scribble);
void probe_write_with_kernel(probe *tool, model *array, test_rng *rng, bool scribble);

/* Waits, and fails unless each read found what the model held when it was asked for. */
void probe_settle(probe *tool);

#endif
