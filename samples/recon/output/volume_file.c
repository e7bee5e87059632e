/* A volume in one file, or in a header's file and a data file. */
#include "common/shared_file.h"
#include "recon/output/sample_writer.h"
#include "recon/output/store.h"

#include <errno.h>
#include <stdlib.h>

typedef struct volume_file {
    store base;
    const sink_desc *desc;
    char data_path[PATH_MAX];
    shared_file data;
    atomic_file header; /* it has no path if the data's file holds both */
    sample_writer samples;
} volume_file;

static uint64_t slice_bytes(const sink_desc *desc)
{
    return slice_voxels(desc) * (desc->rounds_to_uint16 ? sizeof(uint16_t) : sizeof(float));
}

static bool start_at(store *to, uint32_t slice)
{
    volume_file *file = (volume_file *)to;
    /* A pipe cannot seek, and has no need to. */
    return !file->desc->ranks ||
           sample_writer_seek(&file->samples,
                              file->samples.written + slice * slice_bytes(file->desc));
}

static bool write_slices(store *to, const float *slices, uint32_t count)
{
    volume_file *file = (volume_file *)to;
    return sample_writer_write(&file->samples, slices, count * slice_voxels(file->desc));
}

static bool seal(store *to)
{
    volume_file *file = (volume_file *)to;
    return shared_file_seal(&file->data, !file->header.path || atomic_file_seal(&file->header));
}

static bool publish(store *to)
{
    volume_file *file = (volume_file *)to;
    return atomic_file_commit(&file->data.own) &&
           (!file->header.path || atomic_file_commit(&file->header));
}

static void destroy(store *to)
{
    volume_file *file = (volume_file *)to;
    shared_file_discard(&file->data);
    atomic_file_discard(&file->header);
    free(file);
}

static bool check_and_open_header(volume_file *file, const volume_format *format, uint64_t bytes)
{
    const sink_desc *desc = file->desc;
    if (snprintf(file->data_path, PATH_MAX, "%s%s", desc->path,
                 format->data_ending ? format->data_ending : "") >= PATH_MAX)
        return cannot_write(desc->path, ENAMETOOLONG);
    return !is_first_rank(desc->ranks) ||
           ((!format->data_ending || atomic_file_open(desc->path, &file->header)) &&
            atomic_file_check(file->data_path, bytes));
}

static bool write_header(volume_file *file, const volume_format *format)
{
    FILE *header = format->data_ending ? file->header.stream : file->data.own.stream;
    return format->write_header(header, file->desc) &&
           ((fflush(header) == 0 && !ferror(header)) || cannot_write(file->desc->path, errno));
}

bool volume_file_open(const sink_desc *desc, const volume_format *format, store **opened)
{
    volume_file *file = calloc(1, sizeof *file);
    if (!file)
        return all_ranks_succeed(desc->ranks, cannot_write(desc->path, ENOMEM));
    file->base = (store){.start_at = start_at,
                         .write = write_slices,
                         .seal = seal,
                         .publish = publish,
                         .destroy = destroy};
    file->desc = desc;
    *opened = &file->base;

    uint64_t bytes = slice_bytes(desc) * desc->shape[2];

    if (!all_ranks_succeed(desc->ranks, check_and_open_header(file, format, bytes)) ||
        !shared_file_open(desc->ranks, file->data_path, &file->data) ||
        !all_ranks_succeed(desc->ranks, !is_first_rank(desc->ranks) || write_header(file, format)))
        return false;
    off_t header_bytes = ftello(file->data.own.stream);
    if (!ranks_take_first(desc->ranks, &header_bytes, sizeof header_bytes))
        return false;
    file->samples = (sample_writer){.stream = file->data.own.stream,
                                    .path = file->data_path,
                                    .is_uint16 = desc->rounds_to_uint16,
                                    .written = header_bytes > 0 ? (uint64_t)header_bytes : 0};
    file->base.held_bytes = sizeof *file + sample_writer_held_bytes(file->samples.written + bytes);
    return true;
}
