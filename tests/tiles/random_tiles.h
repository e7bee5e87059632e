/* Random ways to cut an array, and what must be true of the tiles that come of them. */
#ifndef TESTS_TILES_RANDOM_TILES_H
#define TESTS_TILES_RANDOM_TILES_H

#include "tiles/model.h"

/* `desc` has 0 on the axes that it lacks; its `tiles` is ignored. With `like`, only the halos and
 * edges are random. With their halos the tiles take about `most_bytes` at most. */
model random_tiled_model(cleave_context *context, test_rng *rng, cleave_array_desc desc,
                         const model *like, int64_t most_bytes);

#endif
