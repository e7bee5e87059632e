#include "recon/output/volumes.h"

#include <stdlib.h>

sink_desc small_volume(const char *path)
{
    return (sink_desc){
        .path = path, .shape = {COLUMNS, ROWS, SLICES}, .voxel = 0.25, .origin = {-0.5, 0.375, -2}};
}

sink *filled(const sink_desc *desc, const float *values)
{
    sink *to = NULL;
    if (!sink_open(desc, &to))
        fail_msg("%s", failure_message());
    size_t area = (size_t)desc->shape[0] * desc->shape[1];
    float *slice = malloc(area * sizeof *slice);
    for (size_t first = 0; first < area * desc->shape[2]; first += area) {
        for (size_t i = 0; i < area; i++)
            slice[i] = values ? values[first + i] : (float)(first + i);
        assert_true(to->write(to, slice, 1));
    }
    free(slice);
    return to;
}

void write_volume(const sink_desc *desc, const float *values)
{
    sink *to = filled(desc, values);
    if (!to->commit(to))
        fail_msg("%s", failure_message());
}
