#include "common/npy_file.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

shape_words npy_shape_in_words(const npy_header *header)
{
    shape_words words = {""};
    for (int axis = 0; axis < header->rank; axis++) {
        size_t used = strlen(words.text);
        snprintf(words.text + used, sizeof words.text - used, "%s%" PRIu64, axis ? ", " : "",
                 header->shape[axis]);
    }
    return words;
}

static bool check_shape(FILE *stream, const npy_header *header, int rank)
{
    const shape_words shape = npy_shape_in_words(header);
    if (rank && header->rank != rank)
        return FAILURE("its shape is (%s), but a %dD array is needed", shape.text, rank);
    if (header->rank < 1 || header->rank > FIELD_MAX_RANK)
        return FAILURE("its shape is (%s), but must have 1 to %d axes", shape.text, FIELD_MAX_RANK);
    double needed = header->format.bytes;
    for (int axis = 0; axis < header->rank; axis++)
        needed *= (double)header->shape[axis];
    if (needed == 0)
        return FAILURE("its shape is (%s), which has no cells", shape.text);
    struct stat info;
    if (fstat(fileno(stream), &info) != 0 || !S_ISREG(info.st_mode))
        return true;
    double present = (double)info.st_size - (double)header->data_offset;
    if (needed > present)
        return FAILURE("it is cut short: its shape (%s) needs %.15g bytes, and it holds %.15g",
                       shape.text, needed, present);
    return true;
}

bool npy_file_open(const char *path, int rank, npy_file *file)
{
    *file = (npy_file){.path = path, .stream = fopen(path, "rbe"), .shape = {1, 1, 1}};
    if (!file->stream)
        return FAILURE("cannot read '%s': %s", path, strerror(errno));
    if (!npy_header_read(file->stream, &file->header) ||
        !check_shape(file->stream, &file->header, rank)) {
        npy_file_close(file);
        return FAILURE("cannot read '%s': %s", path, failure_message());
    }
    for (int axis = 0; axis < file->header.rank; axis++)
        file->shape[axis] = file->header.shape[file->header.rank - 1 - axis];
    return true;
}

void npy_file_close(npy_file *file)
{
    if (file->stream)
        fclose(file->stream);
    file->stream = NULL;
}

bool npy_file_seek(npy_file *file, uint64_t index)
{
    if (index == file->values_read)
        return true;
    file->values_read = index;
    const uint64_t offset = file->header.data_offset + index * file->header.format.bytes;
    return fseeko(file->stream, (off_t)offset, SEEK_SET) == 0 ||
           FAILURE("cannot read '%s': %s", file->path, strerror(errno));
}

static bool read_stored(npy_file *file, size_t count, void *stored)
{
    size_t got = fread(stored, file->header.format.bytes, count, file->stream);
    file->values_read += got;
    if (ferror(file->stream))
        return FAILURE("cannot read '%s': %s", file->path, strerror(errno));
    return got == count ||
           FAILURE("cannot read '%s': it is cut short after %" PRIu64 " of %" PRIu64 " values",
                   file->path, file->values_read, file->shape[0] * file->shape[1] * file->shape[2]);
}

bool npy_file_read(npy_file *file, size_t count, bool as_doubles, void *values)
{
    const number_format format = file->header.format;
    if (format.kind == 'f' && format.is_big_endian == HOST_IS_BIG_ENDIAN &&
        format.bytes == (as_doubles ? sizeof(double) : sizeof(float)))
        return read_stored(file, count, values);

    unsigned char chunk[1 << 16];
    const size_t most = sizeof chunk / sizeof(double);
    for (size_t done = 0; done < count;) {
        size_t wanted = count - done < most ? count - done : most;
        if (!read_stored(file, wanted, chunk))
            return false;
        for (size_t i = 0; i < wanted; i++, done++) {
            double value = stored_number(format, chunk + i * format.bytes);
            if (as_doubles)
                ((double *)values)[done] = value;
            else
                ((float *)values)[done] = (float)value;
        }
    }
    return true;
}
