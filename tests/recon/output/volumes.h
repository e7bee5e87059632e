/* Small volumes that go through a sink, in a scratch folder. */
#ifndef TESTS_RECON_OUTPUT_VOLUMES_H
#define TESTS_RECON_OUTPUT_VOLUMES_H

#include "recon/output/sink.h"
#include "support/testing.h"

enum {
    COLUMNS = 5,
    ROWS = 4,
    SLICES = 3,
    VOXELS = COLUMNS * ROWS * SLICES
};

sink_desc small_volume(const char *path);

/* Each voxel holds its index, unless `values` are given. It goes in slice by slice. */
sink *filled(const sink_desc *desc, const float *values);
void write_volume(const sink_desc *desc, const float *values);

#endif
