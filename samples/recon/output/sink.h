/* Where the slices of a volume go, in order. Nothing is seen at the path before the commit. */
#ifndef RECON_OUTPUT_SINK_H
#define RECON_OUTPUT_SINK_H

#include "cli/failure.h"

#include <cleave/cleave.h>

#include <limits.h>
#include <stdint.h>

/* One thread uses it at a time. SIGINT, SIGTERM and SIGHUP discard it, with no help from the
 * program. */
typedef struct sink {
    uint64_t held_bytes; /* the most memory that it takes, with pages not yet on the disk */
    /* Where this rank's slices start, before it writes any. A process alone need not say. */
    bool (*start_at)(struct sink *to, uint32_t slice);
    /* The next slices, packed. A failure's sentence names the file. */
    bool (*write)(struct sink *to, const float *slices, uint32_t count);
    /* Each of these frees the sink. A commit that fails discards what was written. */
    bool (*commit)(struct sink *to);
    void (*discard)(struct sink *to);
} sink;

typedef struct sink_desc {
    /* Its ending gives the format. A folder gets a 16-bit TIFF file for each slice. */
    const char *path;
    uint32_t shape[3]; /* columns, rows and slices */
    bool is_flat;      /* one slice, stored with two axes where the format tells them apart */
    double voxel;      /* in mm */
    /* The first voxel's centre as x, y and z in mm. Columns rise along +x, rows along -y and slices
     * along +z, so its y is the volume's greatest. */
    double origin[3];
    /* For 16-bit samples, the values that become 0 and 65535. Zeros take the volume's range. */
    double window[2];
    bool rounds_to_uint16;  /* in any format: values are stored as they are, with no window */
    const char *picture;    /* a PNG file for the three middle sections, or NULL */
    const char *parameters; /* a file for the text given to sink_set_parameters, or NULL */
    /* The ranks that each write a run of the slices, or NULL. All of them open the sink, and all
     * commit it or all discard it. They get the same answers, except from a write. */
    cleave_context *ranks;
} sink_desc;

/* Refuses at once a path that cannot be written, and a disk that is too small. The caller keeps
 * the paths alive. */
bool sink_open(const sink_desc *desc, sink **opened);

/* At any time before the commit, which writes a copy of the text together with the volume. */
bool sink_set_parameters(sink *to, const char *text);

/* The usual paths of the picture and the parameters, beside the output. */
bool sink_default_paths(const char *output, char picture[PATH_MAX], char parameters[PATH_MAX]);

#endif
