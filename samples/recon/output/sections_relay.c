#include "recon/output/sections_relay.h"

#include "recon/output/store.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static size_t cross_bytes(const sink_desc *desc)
{
    return ((size_t)desc->shape[0] + desc->shape[1]) * sizeof(float);
}

bool sections_relay_open(const sink_desc *desc, sections_relay *opened)
{
    *opened = (sections_relay){desc, .lines = malloc(cross_bytes(desc))};
    return all_ranks_succeed(desc->ranks, opened->lines || cannot_write(desc->picture, ENOMEM)) &&
           shared_file_open(desc->ranks, desc->picture, &opened->file);
}

void sections_relay_destroy(sections_relay *relay)
{
    shared_file_discard(&relay->file);
    free(relay->lines);
}

bool sections_relay_send(sections_relay *relay, uint32_t slice, const float *values)
{
    const uint32_t *shape = relay->desc->shape;
    size_t bytes = cross_bytes(relay->desc);
    cross middle = sections_cross(shape, values);
    memcpy(relay->lines, middle.row, shape[0] * sizeof(float));
    for (uint32_t row = 0; row < shape[1]; row++)
        relay->lines[shape[0] + row] = middle.column[row * middle.stride];
    return shared_file_write(&relay->file, slice * bytes, relay->lines, bytes) &&
           (slice != shape[2] / 2 || shared_file_write(&relay->file, shape[2] * bytes, values,
                                                       slice_voxels(relay->desc) * sizeof(float)));
}

static bool read_all(const sections_relay *relay, FILE *stream, sections *gathered)
{
    const uint32_t *shape = relay->desc->shape;
    for (uint32_t slice = 0; slice < shape[2]; slice++) {
        if (fread(relay->lines, cross_bytes(relay->desc), 1, stream) != 1)
            return false;
        sections_take_cross(gathered, slice, (cross){relay->lines, relay->lines + shape[0], 1});
    }
    for (uint32_t row = 0; row < shape[1]; row++) {
        if (fread(relay->lines, shape[0] * sizeof(float), 1, stream) != 1)
            return false;
        sections_take_row(gathered, row, relay->lines);
    }
    return true;
}

bool sections_relay_receive(sections_relay *relay, sections *gathered)
{
    if (!shared_file_seal(&relay->file, true))
        return false;
    if (!is_first_rank(relay->desc->ranks))
        return true;
    FILE *stream = fopen(relay->file.own.draft.path, "rbe");
    if (!stream)
        return cannot_write(relay->desc->picture, errno);
    bool is_read = read_all(relay, stream, gathered) ||
                   cannot_write(relay->desc->picture, ferror(stream) ? errno : EIO);
    fclose(stream);
    return is_read;
}
