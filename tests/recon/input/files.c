#include "recon/input/files.h"

#include "common/stored_number.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <tiffio.h>
#include <unistd.h>

static images one_of(images some, uint32_t index)
{
    some.first += index;
    some.count = 1;
    return some;
}

/* With each value repeated in all channels. */
static unsigned char *channel_pixels(images one, bool is_big_endian, size_t channels,
                                     size_t *row_bytes)
{
    size_t bytes;
    unsigned char *grey = stored_pixels(one, is_big_endian, &bytes);
    *row_bytes = bytes / one.rows * channels;
    if (channels == 1)
        return grey;
    const size_t size = one.bits / 8;
    unsigned char *pixels = malloc(bytes * channels);
    for (size_t i = 0; i < bytes / size * channels; i++)
        memcpy(pixels + i * size, grey + i / channels * size, size);
    free(grey);
    return pixels;
}

static void set_tiff_fields(TIFF *tiff, images one, tiff_style style)
{
    const int grey = style.is_min_white ? PHOTOMETRIC_MINISWHITE : PHOTOMETRIC_MINISBLACK;
    const int integer = one.kind == 'i' ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, one.columns);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, one.rows);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, one.bits);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, one.kind == 'f' ? SAMPLEFORMAT_IEEEFP : integer);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, style.is_rgb ? 3 : 1);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, style.is_rgb ? PHOTOMETRIC_RGB : grey);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG,
                 style.has_planes ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
    if (style.compression)
        assert_true(TIFFSetField(tiff, TIFFTAG_COMPRESSION, style.compression));
    if (style.predictor)
        assert_true(TIFFSetField(tiff, TIFFTAG_PREDICTOR, style.predictor));
    if (style.is_thumbnail)
        TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE);
    if (style.description)
        TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, style.description);
    if (style.software)
        TIFFSetField(tiff, TIFFTAG_SOFTWARE, style.software);
    if (style.tile_side) {
        TIFFSetField(tiff, TIFFTAG_TILEWIDTH, style.tile_side);
        TIFFSetField(tiff, TIFFTAG_TILELENGTH, style.tile_side);
    } else {
        TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, style.strip_rows ? style.strip_rows : one.rows);
    }
}

static void write_tiles(TIFF *tiff, images one, uint32_t side, uint16_t plane,
                        const unsigned char *pixels, size_t row_bytes)
{
    const size_t pixel_bytes = row_bytes / one.columns;
    unsigned char *tile = calloc((size_t)side * side, pixel_bytes);
    for (uint32_t y = 0; y < one.rows; y += side)
        for (uint32_t x = 0; x < one.columns; x += side) {
            for (size_t i = 0; i < side && y + i < one.rows; i++)
                memcpy(tile + i * side * pixel_bytes,
                       pixels + (y + i) * row_bytes + x * pixel_bytes,
                       (one.columns - x < side ? one.columns - x : side) * pixel_bytes);
            assert_true(TIFFWriteTile(tiff, tile, x, y, 0, plane) > 0);
        }
    free(tile);
}

static void write_tiff_plane(TIFF *tiff, images one, tiff_style style, uint16_t plane)
{
    size_t row_bytes;
    unsigned char *pixels = channel_pixels(one, HOST_IS_BIG_ENDIAN,
                                           style.is_rgb && !style.has_planes ? 3 : 1, &row_bytes);
    for (size_t i = 0; style.is_min_white && i < row_bytes * one.rows; i++)
        pixels[i] ^= 255;
    if (style.tile_side)
        write_tiles(tiff, one, style.tile_side, plane, pixels, row_bytes);
    for (uint32_t y = 0; !style.tile_side && y < one.rows; y++)
        assert_int_equal(TIFFWriteScanline(tiff, pixels + y * row_bytes, y, plane), 1);
    free(pixels);
}

void write_tiff(const char *path, images some, tiff_style style)
{
    TIFF *tiff = TIFFOpen(path, style.mode ? style.mode : "wl");
    assert_non_null(tiff);
    for (uint32_t i = 0; i < some.count; i++) {
        set_tiff_fields(tiff, some, style);
        for (int plane = 0; plane < (style.has_planes ? 3 : 1); plane++)
            write_tiff_plane(tiff, one_of(some, i), style, (uint16_t)plane);
        assert_true(TIFFWriteDirectory(tiff));
    }
    TIFFClose(tiff);
}

void write_png(const char *path, images some, png_style style)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, some.columns, some.rows, (int)some.bits, style.colour_type,
                 style.is_interlaced ? PNG_INTERLACE_ADAM7 : PNG_INTERLACE_NONE, 0, 0);
    size_t row_bytes;
    unsigned char *pixels = channel_pixels(some, true, png_get_channels(png, info), &row_bytes);
    if (style.colour_type == PNG_COLOR_TYPE_PALETTE) {
        /* From white to black, so that an index is not its colour. */
        png_color greys[256];
        for (int i = 0; i < 256; i++)
            greys[255 - i] = (png_color){(png_byte)i, (png_byte)i, (png_byte)i};
        png_set_PLTE(png, info, greys, 256);
        for (size_t i = 0; i < row_bytes * some.rows; i++)
            pixels[i] ^= 255;
    }
    /* It is for display, and must not change the values. */
    png_set_gAMA(png, info, 0.7);
    png_write_info(png, info);
    for (int passes = png_set_interlace_handling(png); passes > 0; passes--)
        for (uint32_t y = 0; y < some.rows; y++)
            png_write_row(png, pixels + y * row_bytes);
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
    free(pixels);
    assert_int_equal(fclose(file), 0);
}

static unsigned char *to_fortran_order(images some, unsigned char *pixels, size_t bytes)
{
    const size_t size = some.bits / 8;
    unsigned char *turned = malloc(bytes), *to = turned;
    for (size_t x = 0; x < some.columns; x++)
        for (size_t y = 0; y < some.rows; y++)
            for (size_t i = 0; i < some.count; i++)
                to = mempcpy(to, pixels + ((i * some.rows + y) * some.columns + x) * size, size);
    free(pixels);
    return turned;
}

void write_npy(const char *path, images some, npy_style style)
{
    char type[16], shape[64];
    snprintf(type, sizeof type, "%c%c%u", style.is_big_endian ? '>' : '<', some.kind,
             some.bits / 8);
    snprintf(shape, sizeof shape, "%u, %u, %u", some.count, some.rows, some.columns);
    size_t bytes;
    unsigned char *pixels = stored_pixels(some, style.is_big_endian, &bytes);
    if (style.is_fortran)
        pixels = to_fortran_order(some, pixels, bytes);
    write_npy_bytes(path, type, style.is_fortran, some.count > 1 ? shape : shape + strlen("1, "),
                    pixels, bytes);
    free(pixels);
}

void write_raw(const char *path, images some, bool is_big_endian, size_t header_bytes)
{
    static const char header[1024] = "II*"; /* a layout must win over a look of TIFF */
    assert_in_range(header_bytes, 0, sizeof header);
    size_t bytes;
    unsigned char *pixels = stored_pixels(some, is_big_endian, &bytes);
    test_write_file(path, header, header_bytes);
    overwrite(path, header_bytes, pixels, bytes);
    free(pixels);
}

void write_series(const char *name, images some)
{
    const int before = (int)strcspn(name, "#"), digits = (int)strspn(name + before, "#");
    char path[256];
    snprintf(path, sizeof path, "%.*s", (int)(basename(name) - name), name);
    mkdir(path, 0777);
    for (uint32_t i = 0; i < some.count; i++) {
        snprintf(path, sizeof path, "%.*s%0*u%s", before, name, digits, some.first + i,
                 name + before + digits);
        const char *file = digits ? path : name;
        if (strcasestr(name, ".png"))
            write_png(file, one_of(some, i), (png_style){0});
        else if (strcasestr(name, ".npy"))
            write_npy(file, one_of(some, i), (npy_style){0});
        else if (strcasestr(name, ".raw"))
            write_raw(file, one_of(some, i), false, 0);
        else
            write_tiff(file, one_of(some, i), (tiff_style){0});
    }
}

size_t file_bytes(const char *path)
{
    struct stat info;
    assert_int_equal(stat(path, &info), 0);
    return (size_t)info.st_size;
}

void cut_end(const char *path, size_t bytes)
{
    assert_int_equal(truncate(path, (off_t)(file_bytes(path) - bytes)), 0);
}

void overwrite(const char *path, size_t offset, const void *bytes, size_t count)
{
    FILE *file = fopen(path, "r+b");
    assert_non_null(file);
    assert_int_equal(fseek(file, (long)offset, SEEK_SET), 0);
    assert_int_equal(fwrite(bytes, 1, count, file), count);
    assert_int_equal(fclose(file), 0);
}
