/* The part of a sink that holds the volume itself: one file, or a folder of slices. */
#ifndef RECON_OUTPUT_STORE_H
#define RECON_OUTPUT_STORE_H

#include "common/launcher.h"
#include "recon/output/headers.h"

/* Each kind has this as the first member of its own struct. */
typedef struct store {
    uint64_t held_bytes;
    double window[2]; /* once sealed, the one that was used, or zeros */
    bool (*start_at)(struct store *to, uint32_t slice);
    bool (*write)(struct store *to, const float *slices, uint32_t count);
    /* Does all that takes long or that a full disk can stop. Nothing is seen yet. All ranks call
     * it. */
    bool (*seal)(struct store *to);
    /* For rank 0 alone, once all have sealed. */
    bool (*publish)(struct store *to);
    /* Drops whatever was not published. */
    void (*destroy)(struct store *to);
} store;

/* The caller keeps `desc` alive. A store that fails to open is still the caller's to destroy. */
bool volume_file_open(const sink_desc *desc, const volume_format *format, store **opened);
bool slice_folder_open(const sink_desc *desc, store **opened);

static inline uint64_t slice_voxels(const sink_desc *desc)
{
    return (uint64_t)desc->shape[0] * desc->shape[1];
}

#endif
