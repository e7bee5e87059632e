/* Writes samples to a file at the disk's pace. Pages that wait for the disk count against a
 * cgroup's limit, so only a few are left waiting, and those that have reached it are dropped. */
#ifndef RECON_OUTPUT_SAMPLE_WRITER_H
#define RECON_OUTPUT_SAMPLE_WRITER_H

#include "cli/failure.h"

#include <stdint.h>
#include <stdio.h>

enum {
    MOST_WAITING_BYTES = 16 << 20
};

typedef struct sample_writer {
    FILE *stream;
    const char *path; /* for a failure's sentence */
    bool is_uint16;   /* or else float32 */
    double window[2]; /* the values that become 0 and 65535. Zeros leave values as they are */
    uint64_t written, sent, dropped; /* bytes, from the start of the file */
} sample_writer;

/* As uint16, values beyond the window are clipped, and NaN becomes 0. */
bool sample_writer_write(sample_writer *writer, const float *values, uint64_t count);

/* Before the first write. What lies before the offset is left to others. */
bool sample_writer_seek(sample_writer *writer, uint64_t offset);

/* The most memory that writing a file of this size takes. */
uint64_t sample_writer_held_bytes(uint64_t file_bytes);

#endif
