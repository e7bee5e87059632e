/* Arrays that span the partitions, and copies to, from and between them. */
#ifndef CLEAVE_ARRAY_H
#define CLEAVE_ARRAY_H

#include <cleave/ticket.h>
#include <cleave/tile_desc.h>

#define CLEAVE_MAX_ARRAY_BYTES ((uint64_t)1 << 46)

typedef struct cleave_array cleave_array;

typedef struct cleave_array_desc {
    const char *label;     /* names the array in messages */
    uint64_t shape[3];     /* in elements: {nx}, {nx, ny} or {nx, ny, nz} */
    uint64_t element_size; /* in bytes. With one axis it may be left 0, for plain bytes */
    /* Cuts it into tiles with halos: see tiles.h. Default: the whole layout, in which kernels index
     * it as on one GPU. */
    const cleave_tile_desc *tiles;
} cleave_array_desc;

typedef struct cleave_array_info {
    const char *label; /* lives as long as the array */
    uint64_t shape[3]; /* 1 on the axes that it lacks */
    uint64_t element_size;
    uint64_t bytes;
    /* The device address that kernels see on the first partition. It never changes, and may be
     * offset and passed in raw argument lists and structs. The host must not dereference it.
     * NULL for a tiled array. */
    void *address;
    uint64_t parts[3]; /* the tiles along each axis, or zeros */
} cleave_array_info;

/* A box of elements. The size may be left 0 on the axes that the array lacks; elsewhere a size of
 * 0 makes the box empty. */
typedef struct cleave_box {
    int64_t origin[3];
    int64_t size[3];
} cleave_box;

typedef struct cleave_transfer_desc {
    /* The part of the array, or of a copy's source. Default: all of it. */
    const cleave_box *box;
    /* With a ticket the call returns at once, and host memory must stay as it is until the ticket
     * is done. Default: the call blocks. */
    cleave_ticket **ticket;
    /* Uploads and downloads: the bytes from one row, and one plane, to the next in host memory,
     * whose pointer is to the box's first element. Default: packed. */
    uint64_t host_row_bytes;
    uint64_t host_plane_bytes;
    /* Copies: where the box lands in the destination. */
    int64_t destination_origin[3];
    /* Uploads and downloads across ranks: each rank names a box of its own, and its memory holds
     * only that: for an empty box it may be NULL. Default: all name the same box, and all have its
     * values. */
    bool own_part;
    uint8_t reserved[7];
} cleave_transfer_desc;

CLEAVE_API cleave_status cleave_array_create_sized(cleave_context *context,
                                                   const cleave_array_desc *desc, size_t desc_size,
                                                   size_t tile_desc_size, cleave_array **array);
CLEAVE_API cleave_status cleave_array_describe_sized(const cleave_array *array,
                                                     cleave_array_info *info, size_t info_size);
CLEAVE_API cleave_status cleave_array_upload_sized(cleave_array *array, const void *host,
                                                   const cleave_transfer_desc *desc,
                                                   size_t desc_size);
CLEAVE_API cleave_status cleave_array_download_sized(cleave_array *array, void *host,
                                                     const cleave_transfer_desc *desc,
                                                     size_t desc_size);
CLEAVE_API cleave_status cleave_array_fill_sized(cleave_array *array, const void *element,
                                                 const cleave_transfer_desc *desc,
                                                 size_t desc_size);
CLEAVE_API cleave_status cleave_array_copy_sized(cleave_array *destination, cleave_array *source,
                                                 const cleave_transfer_desc *desc,
                                                 size_t desc_size);

/* Its contents are unspecified until written. A partition gives memory only to its tile, or to the
 * pages that it touches, so an array may be larger than any one device. */
static inline cleave_status cleave_array_create(cleave_context *context,
                                                const cleave_array_desc *desc, cleave_array **array)
{
    return cleave_array_create_sized(context, desc, sizeof *desc, sizeof(cleave_tile_desc), array);
}

/* Waits for the work that uses the array, then frees it. Accepts NULL, and ignores a module's
 * variables, which go with their module. */
CLEAVE_API void cleave_array_destroy(cleave_array *array);

static inline cleave_status cleave_array_describe(const cleave_array *array,
                                                  cleave_array_info *info)
{
    return cleave_array_describe_sized(array, info, sizeof *info);
}

/* The array that holds a device address, and how far in. `byte_offset` may be NULL. */
CLEAVE_API cleave_status cleave_array_find(cleave_context *context, const void *address,
                                           cleave_array **array, uint64_t *byte_offset);

/* All of an array, blocking. */

static inline cleave_status cleave_array_upload(cleave_array *array, const void *host)
{
    return cleave_array_upload_sized(array, host, NULL, 0);
}

static inline cleave_status cleave_array_download(cleave_array *array, void *host)
{
    return cleave_array_download_sized(array, host, NULL, 0);
}

/* `element` points to one element's bytes. */
static inline cleave_status cleave_array_fill(cleave_array *array, const void *element)
{
    return cleave_array_fill_sized(array, element, NULL, 0);
}

/* The element sizes must match, and the source must fit in the destination. */
static inline cleave_status cleave_array_copy(cleave_array *destination, cleave_array *source)
{
    return cleave_array_copy_sized(destination, source, NULL, 0);
}

/* The same with a box, a ticket or both. */

static inline cleave_status cleave_array_upload_with(cleave_array *array, const void *host,
                                                     const cleave_transfer_desc *desc)
{
    return cleave_array_upload_sized(array, host, desc, sizeof *desc);
}

static inline cleave_status cleave_array_download_with(cleave_array *array, void *host,
                                                       const cleave_transfer_desc *desc)
{
    return cleave_array_download_sized(array, host, desc, sizeof *desc);
}

static inline cleave_status cleave_array_fill_with(cleave_array *array, const void *element,
                                                   const cleave_transfer_desc *desc)
{
    return cleave_array_fill_sized(array, element, desc, sizeof *desc);
}

/* Within one array, the two boxes must not overlap. */
static inline cleave_status cleave_array_copy_with(cleave_array *destination, cleave_array *source,
                                                   const cleave_transfer_desc *desc)
{
    return cleave_array_copy_sized(destination, source, desc, sizeof *desc);
}

#endif
