#include "recon/output/sample_writer.h"

#include "cli/atomic_file.h"

#include <errno.h>
#include <fcntl.h>

enum {
    BATCH_BYTES = MOST_WAITING_BYTES / 8,
    ROUNDED_SAMPLES = 1 << 15
};

/* Sends the last batch on its way, and waits for older ones. */
static bool pace(sample_writer *writer)
{
    if (writer->written - writer->sent < BATCH_BYTES)
        return true;
    if (fflush(writer->stream) != 0)
        return false;
    int descriptor = fileno(writer->stream);
    sync_file_range(descriptor, (off_t)writer->dropped, 0, SYNC_FILE_RANGE_WRITE);
    writer->sent = writer->written;
    /* Up to two batches more are written before the next call, and one is lost to rounding. */
    const uint64_t lag = MOST_WAITING_BYTES - 3 * BATCH_BYTES;
    uint64_t end = writer->sent > lag ? (writer->sent - lag) / BATCH_BYTES * BATCH_BYTES : 0;
    if (end <= writer->dropped)
        return true;
    off_t from = (off_t)writer->dropped, bytes = (off_t)(end - writer->dropped);
    writer->dropped = end;
    /* A disk's error is reported once, so fsync would not repeat it. Pipes have no such call. */
    if (sync_file_range(descriptor, from, bytes,
                        SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE |
                            SYNC_FILE_RANGE_WAIT_AFTER) != 0)
        return errno == ESPIPE || errno == ENOSYS || errno == EINVAL || errno == EOPNOTSUPP ||
               errno == EPERM;
    posix_fadvise(descriptor, from, bytes, POSIX_FADV_DONTNEED);
    return true;
}

static bool write_bytes(sample_writer *writer, const void *bytes, size_t count)
{
    writer->written += count;
    return (fwrite(bytes, 1, count, writer->stream) == count && pace(writer)) ||
           cannot_write(writer->path, errno);
}

static bool write_rounded(sample_writer *writer, const float *values, size_t count)
{
    double low = writer->window[0], width = writer->window[1] - low;
    double scale = width > 0 ? UINT16_MAX / width : 1;
    uint16_t samples[ROUNDED_SAMPLES];
    for (size_t i = 0; i < count; i++) {
        double level = (values[i] - low) * scale + 0.5;
        level = level > 0 ? level : 0;
        samples[i] = (uint16_t)(level < UINT16_MAX ? level : UINT16_MAX);
    }
    return write_bytes(writer, samples, count * sizeof *samples);
}

bool sample_writer_write(sample_writer *writer, const float *values, uint64_t count)
{
    const uint64_t most = writer->is_uint16 ? ROUNDED_SAMPLES : BATCH_BYTES / sizeof(float);
    for (uint64_t done = 0; done < count; done += most) {
        size_t some = count - done < most ? count - done : most;
        if (!(writer->is_uint16 ? write_rounded(writer, values + done, some)
                                : write_bytes(writer, values + done, some * sizeof(float))))
            return false;
    }
    return true;
}

bool sample_writer_seek(sample_writer *writer, uint64_t offset)
{
    writer->written = writer->sent = writer->dropped = offset;
    return fseeko(writer->stream, (off_t)offset, SEEK_SET) == 0 ||
           cannot_write(writer->path, errno);
}

uint64_t sample_writer_held_bytes(uint64_t file_bytes)
{
    return (file_bytes < MOST_WAITING_BYTES ? file_bytes : MOST_WAITING_BYTES) +
           ROUNDED_SAMPLES * sizeof(uint16_t) + BUFSIZ;
}
