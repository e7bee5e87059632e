#include "recon/output/tiff_header.h"

#include "common/stored_number.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

/* The file holds, in order: the signature, the software's name, the resolution, the description,
 * a directory for each page, and the samples. */
enum {
    SOFTWARE_AT = 16,
    RESOLUTION_AT = 32,
    DESCRIPTION_AT = 40,
    DIRECTORIES_AT = 320,
    MOST_FIELDS = 15,
    DIRECTORY_BYTES = 192,
    BIG_DIRECTORY_BYTES = 320
};

typedef enum field_type {
    ASCII = 2,
    SHORT = 3,
    LONG = 4,
    RATIONAL = 5,
    LONG8 = 16
} field_type;

typedef struct tiff_field {
    uint16_t tag;
    field_type type;
    uint64_t count;
    uint64_t value; /* or where it is, for texts and fractions */
} tiff_field;

typedef struct plan {
    const tiff_layout *layout;
    bool is_big;
    uint64_t page_bytes, directory_bytes;
    uint32_t resolution[2];
    char description[DIRECTORIES_AT - DESCRIPTION_AT];
} plan;

static const char software[RESOLUTION_AT - SOFTWARE_AT] = "cleave-recon";

/* The low bytes of the value, in this machine's order. */
static char *put(char *to, uint64_t value, size_t bytes)
{
    return mempcpy(to, (const char *)&value + (HOST_IS_BIG_ENDIAN ? sizeof value - bytes : 0),
                   bytes);
}

static char *put_field(char *to, const plan *file, const tiff_field *field)
{
    size_t word = file->is_big ? 8 : 4;
    to = put(put(put(to, field->tag, 2), field->type, 2), field->count, word);
    if (field->type == RATIONAL && file->is_big)
        memcpy(to, file->resolution, sizeof file->resolution);
    else
        put(to, field->value, field->type == SHORT ? 2 : field->type == LONG ? 4 : word);
    return to + word;
}

static void write_directory(FILE *stream, const plan *file, uint64_t page)
{
    const uint32_t *shape = file->layout->shape;
    uint64_t samples_at = DIRECTORIES_AT + shape[2] * file->directory_bytes;
    field_type place = file->is_big ? LONG8 : LONG;
    const tiff_field fields[MOST_FIELDS] = {
        {256, LONG, 1, shape[0]},                           /* ImageWidth */
        {257, LONG, 1, shape[1]},                           /* ImageLength */
        {258, SHORT, 1, file->layout->is_uint16 ? 16 : 32}, /* BitsPerSample */
        {259, SHORT, 1, 1},                                 /* Compression: none */
        {262, SHORT, 1, 1},                                 /* Photometric: 0 is black */
        {270, ASCII, page ? 0 : strlen(file->description) + 1, DESCRIPTION_AT},
        {273, place, 1, samples_at + page * file->page_bytes}, /* StripOffsets */
        {277, SHORT, 1, 1},                                    /* SamplesPerPixel */
        {278, LONG, 1, shape[1]},                              /* RowsPerStrip */
        {279, place, 1, file->page_bytes},                     /* StripByteCounts */
        {282, RATIONAL, 1, RESOLUTION_AT},                     /* XResolution */
        {283, RATIONAL, 1, RESOLUTION_AT},                     /* YResolution */
        {296, SHORT, 1, 1},                                    /* ResolutionUnit: as described */
        {305, ASCII, strlen(software) + 1, SOFTWARE_AT},
        {339, SHORT, 1, file->layout->is_uint16 ? 1 : 3}, /* SampleFormat */
    };
    char directory[BIG_DIRECTORY_BYTES] = {0};
    char *to = put(directory, page ? MOST_FIELDS - 1 : MOST_FIELDS, file->is_big ? 8 : 2);
    for (int i = 0; i < MOST_FIELDS; i++)
        if (fields[i].count)
            to = put_field(to, file, &fields[i]);
    if (page + 1 < shape[2])
        put(to, DIRECTORIES_AT + (page + 1) * file->directory_bytes, file->is_big ? 8 : 4);
    fwrite(directory, 1, file->directory_bytes, stream);
}

/* In ImageJ's words. Its function 0 is the straight line c0 + c1 * sample. */
static void describe(plan *file)
{
    const tiff_layout *layout = file->layout;
    char pages[48] = "", calibration[96] = "";
    if (layout->shape[2] > 1)
        snprintf(pages, sizeof pages, "images=%u\nslices=%u\n", layout->shape[2], layout->shape[2]);
    if (layout->window[0] < layout->window[1])
        snprintf(calibration, sizeof calibration, "cf=0\nc0=%.17g\nc1=%.17g\nvunit=1/mm\n",
                 layout->window[0], (layout->window[1] - layout->window[0]) / UINT16_MAX);
    snprintf(file->description, sizeof file->description,
             "ImageJ=1.11a\n%s%sunit=mm\nspacing=%.15g\n", pages, calibration, layout->voxel);
}

/* Pixels in a mm. Both terms stay below 2^31, since some readers take them as signed. */
static void set_resolution(plan *file)
{
    double voxel = file->layout->voxel;
    double length = fmax(1, round(fmin(voxel, 1) * 1e9)), pixels = round(length / voxel);
    file->resolution[0] = (uint32_t)fmax(1, fmin(pixels, INT32_MAX));
    file->resolution[1] = (uint32_t)length;
}

void tiff_header_write(FILE *stream, const tiff_layout *layout)
{
    const uint32_t *shape = layout->shape;
    plan file = {.layout = layout,
                 .page_bytes = (uint64_t)shape[0] * shape[1] * (layout->is_uint16 ? 2 : 4)};
    file.is_big = DIRECTORIES_AT + shape[2] * (DIRECTORY_BYTES + file.page_bytes) > UINT32_MAX;
    file.directory_bytes = file.is_big ? BIG_DIRECTORY_BYTES : DIRECTORY_BYTES;
    describe(&file);
    set_resolution(&file);

    char start[DIRECTORIES_AT] = {0};
    char *to = mempcpy(start, HOST_IS_BIG_ENDIAN ? "MM" : "II", 2);
    if (file.is_big)
        put(put(put(put(to, 43, 2), 8, 2), 0, 2), DIRECTORIES_AT, 8);
    else
        put(put(to, 42, 2), DIRECTORIES_AT, 4);
    memcpy(start + SOFTWARE_AT, software, sizeof software);
    memcpy(start + RESOLUTION_AT, file.resolution, sizeof file.resolution);
    memcpy(start + DESCRIPTION_AT, file.description, sizeof file.description);
    fwrite(start, 1, sizeof start, stream);
    for (uint64_t page = 0; page < shape[2]; page++)
        write_directory(stream, &file, page);
}

bool tiff_header_is_ours(int descriptor)
{
    char found[sizeof software];
    return pread(descriptor, found, sizeof found, SOFTWARE_AT) == sizeof found &&
           memcmp(found, software, sizeof found) == 0;
}
