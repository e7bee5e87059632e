#include "recon/solver/writer.h"

#include <stdlib.h>

static const double CHUNK_BYTES = 1 << 19;
static char UNSAID[] = "out of memory for writing the volume";

int destination_chunk(double slice_bytes)
{
    return (int)fmax(CHUNK_BYTES / slice_bytes, 1);
}

uint64_t destination_bytes(const rig *on, destination to, double slice_bytes)
{
    double chunk = (double)destination_chunk(slice_bytes) * slice_bytes;
    return to.file ? to.file->held_bytes + (uint64_t)(chunk + staging_bytes(on, chunk)) : 0;
}

bool destination_start_at(destination to, int slice)
{
    return !to.file || to.file->start_at(to.file, (uint32_t)slice);
}

static bool download(const writer *out, cleave_box box, float *values)
{
    return SUCCEEDS(
        cleave_array_download_with(out->array, values, &(cleave_transfer_desc){.box = &box}));
}

static bool write_to_file(const writer *out)
{
    size_t slice_bytes = (size_t)(out->box.size[0] * out->box.size[1]) * sizeof(float);
    int64_t most = destination_chunk((double)slice_bytes),
            end = out->box.origin[2] + out->box.size[2];
    float *values = malloc((size_t)most * slice_bytes);
    bool is_written = values || FAILURE("%s", UNSAID);
    for (cleave_box chunk = out->box; is_written && chunk.origin[2] < end;
         chunk.origin[2] += most) {
        chunk.size[2] = end - chunk.origin[2] < most ? end - chunk.origin[2] : most;
        is_written = download(out, chunk, values) &&
                     out->to.file->write(out->to.file, values, (uint32_t)chunk.size[2]);
        progress_advance(out->bar, (uint64_t)chunk.size[2] * out->units_a_slice);
    }
    free(values);
    return is_written;
}

static bool write_to_memory(writer *out)
{
    float *values = out->to.memory;
    out->to.memory += out->box.size[0] * out->box.size[1] * out->box.size[2];
    progress_advance(out->bar, (uint64_t)out->box.size[2] * out->units_a_slice);
    return download(out, out->box, values);
}

static void *write_box(void *shared)
{
    writer *out = shared;
    if (!(out->to.file ? write_to_file(out) : write_to_memory(out))) {
        char *copy = strdup(failure_message());
        out->failure = copy ? copy : UNSAID;
    }
    return NULL;
}

bool writer_take(writer *out, cleave_array *array, cleave_box box)
{
    if (!writer_wait(out))
        return false;
    out->array = array;
    out->box = box;
    out->is_busy = pthread_create(&out->thread, NULL, write_box, out) == 0;
    return out->is_busy || FAILURE("cannot start a thread to write the volume");
}

bool writer_wait(writer *out)
{
    if (out->is_busy)
        pthread_join(out->thread, NULL);
    out->is_busy = false;
    if (!out->failure)
        return true;
    failure_record("%s", out->failure);
    if (out->failure != UNSAID)
        free(out->failure);
    out->failure = NULL;
    return false;
}
