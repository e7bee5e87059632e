/* Files of made-up images, written as other programs write them, and damage to them. */
#ifndef TESTS_RECON_INPUT_FILES_H
#define TESTS_RECON_INPUT_FILES_H

#include "recon/input/images.h"
#include "samples/npy_bytes.h"

/* Zeros give a little-endian, uncompressed grey file with one strip a page. */
typedef struct tiff_style {
    const char *mode; /* of TIFFOpen */
    uint16_t compression, predictor;
    uint32_t strip_rows, tile_side;
    bool is_rgb, has_planes, is_min_white, is_thumbnail;
    const char *description, *software;
} tiff_style;

typedef struct png_style {
    int colour_type;
    bool is_interlaced;
} png_style;

typedef struct npy_style {
    bool is_big_endian, is_fortran;
} npy_style;

void write_tiff(const char *path, images some, tiff_style style);
void write_png(const char *path, images some, png_style style);
/* Of two axes if there is one image. */
void write_npy(const char *path, images some, npy_style style);
void write_raw(const char *path, images some, bool is_big_endian, size_t header_bytes);

/* A file for each image, in the format that the name ends in, or else as TIFF. The image's number
 * in its series takes the place of a run of '#', padded with zeros. Makes a missing folder. */
void write_series(const char *name, images some);

size_t file_bytes(const char *path);
void cut_end(const char *path, size_t bytes);
void overwrite(const char *path, size_t offset, const void *bytes, size_t count);

#endif
