/* Away from the domain's edges, most pieces touch the same bytes but for a shift. Proving that
 * costs far less than projecting each. */
#ifndef INFER_TRANSLATION_H
#define INFER_TRANSLATION_H

#include "infer/infer.h"

/* As many blocks, in the middle of the grid. */
block_range translation_model(const infer_launch *launch, const block_range *blocks);

/* Whether the footprint of `blocks` in an array is that of their model, `bytes` further on. */
bool translation_find(const infer_summary *summary, const infer_launch *launch, uint32_t array,
                      const block_range *blocks, int64_t *bytes);

/* Returns false if the model's footprint is so coarse that it would leave the array, or cut an
 * atomic's element. */
bool translation_apply(arena *memory, const footprint *model, int64_t bytes, uint64_t array_bytes,
                       footprint *moved);

#endif
