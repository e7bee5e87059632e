/* What the files of each format hold, as other readers see it. */
#include "recon/output/sections.h"
#include "recon/output/tiff_header.h"
#include "recon/output/volumes.h"
#include "samples/npy_field.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <tiffio.h>

static void assert_indices(const void *bytes, size_t first, size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert_memory_equal((const char *)bytes + 4 * i, &(float){(float)(first + i)}, 4);
}

static void npy_has_two_axes_or_three(void **state)
{
    (void)state;
    sink_desc desc = small_volume("v.NPY");
    for (int rank = 3; rank >= 2; rank--) {
        write_volume(&desc, NULL);
        field read;
        assert_true(npy_read(desc.path, rank, &read));
        assert_memory_equal(read.shape, ((uint64_t[]){COLUMNS, ROWS, desc.shape[2]}),
                            sizeof read.shape);
        assert_indices(read.values, 0, field_count(&read));
        field_destroy(&read);
        desc.is_flat = true;
        desc.shape[2] = 1;
    }
}

static void assert_file(const char *path, const char *header, size_t voxels)
{
    size_t bytes = 0;
    char *text = test_read_file(path, &bytes);
    assert_true(bytes >= voxels * sizeof(float));
    bytes -= voxels * sizeof(float);
    assert_indices(text + bytes, 0, voxels);
    text[bytes] = 0;
    assert_string_equal(text, header);
    free(text);
}

#define METAIMAGE                                                                                 \
    "ObjectType = Image\nNDims = 3\nBinaryData = True\nBinaryDataByteOrderMSB = False\n"          \
    "CompressedData = False\nTransformMatrix = 1 0 0 0 -1 0 0 0 1\nOffset = -0.5 0.375 -2\n"      \
    "ElementSpacing = 0.25 0.25 0.25\nDimSize = 5 4 3\nElementType = MET_FLOAT\nElementDataFile " \
    "= "

static void metaimage_and_nrrd_place_the_voxels(void **state)
{
    (void)state;
    static const char *const paths[] = {"v.mha", "./v.mhd", "LIST.mhd", "v.nrrd"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        sink_desc desc = small_volume(paths[i]);
        write_volume(&desc, NULL);
    }
    assert_file("v.mha", METAIMAGE "LOCAL\n", VOXELS);
    assert_file("v.mhd", METAIMAGE "v.mhd.raw\n", 0);
    assert_file("LIST.mhd", METAIMAGE "./LIST.mhd.raw\n", 0);
    assert_file("v.mhd.raw", "", VOXELS);
    assert_file(
        "v.nrrd",
        "NRRD0004\ntype: float\ndimension: 3\nspace dimension: 3\nsizes: 5 4 3\n"
        "space directions: (0.25,0,0) (0,-0.25,0) (0,0,0.25)\nspace origin: (-0.5,0.375,-2)\n"
        "space units: \"mm\" \"mm\" \"mm\"\nendian: little\nencoding: raw\n\n",
        VOXELS);
}

/* libtiff must have no complaint. */
static void fail_on_warning(const char *module, const char *format, va_list arguments)
{
    (void)arguments;
    fail_msg("%s: %s", module, format);
}

static TIFF *open_tiff(const char *path, unsigned pages, double voxel, const char *described)
{
    TIFFSetWarningHandler(fail_on_warning);
    TIFF *file = TIFFOpen(path, "rm");
    assert_non_null(file);
    assert_int_equal(TIFFNumberOfDirectories(file), pages);
    const char *description = NULL;
    float resolution = 0;
    assert_true(TIFFGetField(file, TIFFTAG_IMAGEDESCRIPTION, &description));
    assert_contains(description, described);
    assert_true(TIFFGetField(file, TIFFTAG_YRESOLUTION, &resolution));
    assert_true(fabs(resolution * voxel - 1) < 1e-6);
    return file;
}

static void a_tiff_s_pages_follow_with_no_gap(void **state)
{
    (void)state;
    sink_desc desc = small_volume("v.tif");
    desc.voxel = 0.00065123;
    write_volume(&desc, NULL);
    TIFF *file = open_tiff("v.tif", SLICES, desc.voxel,
                           "ImageJ=1.11a\nimages=3\nslices=3\nunit=mm\nspacing=0.00065123\n");
    assert_false(TIFFIsBigTIFF(file));
    uint64_t start = TIFFGetStrileOffset(file, 0);
    for (size_t slice = 0; slice < SLICES; slice++) {
        float values[COLUMNS * ROWS];
        uint16_t format = 0;
        assert_true(TIFFSetDirectory(file, (tdir_t)slice) &&
                    TIFFGetField(file, TIFFTAG_SAMPLEFORMAT, &format));
        assert_int_equal(format, SAMPLEFORMAT_IEEEFP);
        assert_int_equal(TIFFScanlineSize(file), COLUMNS * sizeof(float));
        assert_int_equal(TIFFGetStrileOffset(file, 0), start + slice * sizeof values);
        assert_int_equal(TIFFReadEncodedStrip(file, 0, values, -1), sizeof values);
        assert_indices(values, slice * COLUMNS * ROWS, COLUMNS * ROWS);
    }
    TIFFClose(file);
}

/* The file is sparse: only its last row is written. */
static void a_tiff_turns_big_where_it_must(void **state)
{
    (void)state;
    static const uint32_t pages[] = {1023, 1024, 2100};
    float row[1024] = {[1023] = 7};
    for (int i = 0; i < 3; i++) {
        FILE *stream = fopen("big.tif", "wb");
        tiff_header_write(stream, &(tiff_layout){.shape = {1024, 1024, pages[i]}, .voxel = 2.5});
        assert_int_equal(fseeko(stream, ((off_t)pages[i] * 1024 - 1) * (off_t)sizeof row, SEEK_CUR),
                         0);
        fwrite(row, sizeof row, 1, stream);
        assert_int_equal(fclose(stream), 0);
        TIFF *file = open_tiff("big.tif", pages[i], 2.5, "spacing=2.5");
        assert_int_equal(TIFFIsBigTIFF(file) != 0, i > 0);
        assert_true(TIFFSetDirectory(file, (tdir_t)(pages[i] - 1)));
        float read[1024];
        assert_int_equal(TIFFReadScanline(file, read, 1023, 0), 1);
        assert_memory_equal(read, row, sizeof row);
        TIFFClose(file);
    }
}

static void assert_samples(const char *path, const char *described, const uint16_t expected[4])
{
    TIFF *file = open_tiff(path, 1, 0.25, described);
    uint16_t samples[4];
    assert_int_equal(TIFFScanlineSize(file), sizeof samples);
    assert_int_equal(TIFFReadScanline(file, samples, 0, 0), 1);
    assert_memory_equal(samples, expected, sizeof samples);
    TIFFClose(file);
}

static void slices_share_one_window(void **state)
{
    (void)state;
    const float values[] = {0, 1, NAN, INFINITY, -65535, 65535, 2, -INFINITY};
    sink_desc desc = {.path = "slices/", .shape = {4, 1, 2}, .voxel = 0.25, .parameters = "p.ini"};
    write_volume(&desc, values);
    assert_samples("slices/slice_00000.tif", "c0=-65535\nc1=2\n",
                   (uint16_t[]){32768, 32768, 0, 65535});
    assert_samples("slices/slice_00001.tif", "c0=-65535\nc1=2\n", (uint16_t[]){0, 65535, 32769, 0});
    assert_file("p.ini", "\n; In the slices, 0 is -65535/mm and 65535 is 65535/mm.\n", 0);

    desc.window[0] = -1;
    desc.window[1] = 4;
    write_volume(&desc, values);
    assert_samples("slices/slice_00001.tif", "c0=-1\n", (uint16_t[]){0, 65535, 39321, 0});

    desc.window[0] = desc.window[1] = 0;
    write_volume(&desc, (float[]){3, 3, 3, 3, 3, 3, 3, NAN});
    assert_samples("slices/slice_00000.tif", "c0=3\n", (uint16_t[4]){0});
}

static void a_spool_longer_than_its_buffer_gives_the_same_slices(void **state)
{
    (void)state;
    sink_desc desc = {.path = "spooled", .shape = {301, 299, 3}, .voxel = 1};
    write_volume(&desc, NULL);
    desc.path = "direct";
    desc.window[1] = 301 * 299 * 3 - 1;
    write_volume(&desc, NULL);
    size_t bytes[2];
    char *spooled = test_read_file("spooled/slice_00002.tif", &bytes[0]);
    char *direct = test_read_file("direct/slice_00002.tif", &bytes[1]);
    assert_int_equal(bytes[0], bytes[1]);
    assert_memory_equal(spooled, direct, bytes[0]);
    free(spooled);
    free(direct);
}

static void rounded_values_have_no_window(void **state)
{
    (void)state;
    static const char *const paths[] = {"v.tif", "v.npy", "views"};
    for (int i = 0; i < 3; i++)
        write_volume(&(sink_desc){.path = paths[i],
                                  .shape = {4, 1, 1},
                                  .voxel = 0.25,
                                  .window = {1, 2},
                                  .rounds_to_uint16 = true},
                     (float[]){-3, 1.4F, 999.6F, 70000});
    assert_samples("v.tif", "1.11a\nunit", (uint16_t[]){0, 1, 1000, 65535});
    assert_samples("views/slice_00000.tif", "1.11a\nunit", (uint16_t[]){0, 1, 1000, 65535});
    field read;
    assert_true(npy_read("v.npy", 3, &read));
    assert_memory_equal(read.values, ((float[]){0, 1, 1000, 65535}), 4 * sizeof(float));
    field_destroy(&read);
}

static unsigned char *draw(sink_desc desc, const float *values, unsigned width, unsigned height)
{
    desc.picture = "p.png";
    write_volume(&desc, values);
    png_image image = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_file(&image, "p.png"));
    assert_true(image.width == width && image.height == height && image.format == PNG_FORMAT_GRAY);
    unsigned char *shades = malloc((size_t)width * height);
    assert_true(png_image_finish_read(&image, NULL, shades, 0, NULL));
    return shades;
}

static void the_picture_has_the_three_middle_sections(void **state)
{
    (void)state;
    enum {
        PANEL = COLUMNS + SECTION_GAP,
        WIDTH = 2 * PANEL + ROWS
    };
    /* One voxel in each section alone, and one in none. */
    float values[SLICES][ROWS][COLUMNS] = {0};
    values[1][0][4] = values[0][2][1] = values[2][3][2] = values[0][0][0] = 1;
    unsigned char expected[ROWS][WIDTH] = {0};
    expected[0][4] = expected[2][PANEL + 1] = expected[0][2 * PANEL + 3] = 255;
    unsigned char *shades = draw(small_volume("v.npy"), (float *)values, WIDTH, ROWS);
    assert_memory_equal(shades, expected, sizeof expected);
    free(shades);
}

static void a_wide_slice_is_averaged_and_a_speck_does_not_set_the_window(void **state)
{
    (void)state;
    enum {
        LENGTH = 2 * SECTION_MAX_SIDE - 1
    };
    float values[LENGTH];
    for (int i = 0; i < LENGTH; i++)
        values[i] = (float)(i + (i % 2 ? 500 : -500));
    values[LENGTH - 1] = LENGTH;
    values[100] = 1e9F;
    values[200] = values[201] = NAN;
    sink_desc desc = {.path = "v.npy", .shape = {LENGTH, 1, 1}, .voxel = 1};
    unsigned char *shades = draw(desc, values, SECTION_MAX_SIDE, 1);
    assert_in_range(shades[SECTION_MAX_SIDE / 2], 126, 129);
    assert_true(shades[50] == 255 && shades[100] == 0 && shades[SECTION_MAX_SIDE - 1] == 255);
    free(shades);

    memset(values, 0, sizeof values);
    values[0] = 1;
    shades = draw(desc, values, SECTION_MAX_SIDE, 1);
    assert_true(shades[0] == 255 && shades[1] == 0);
    free(shades);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(npy_has_two_axes_or_three, enter_fresh_folder),
        cmocka_unit_test_setup(metaimage_and_nrrd_place_the_voxels, enter_fresh_folder),
        cmocka_unit_test_setup(a_tiff_s_pages_follow_with_no_gap, enter_fresh_folder),
        cmocka_unit_test_setup(a_tiff_turns_big_where_it_must, enter_fresh_folder),
        cmocka_unit_test_setup(slices_share_one_window, enter_fresh_folder),
        cmocka_unit_test_setup(a_spool_longer_than_its_buffer_gives_the_same_slices,
                               enter_fresh_folder),
        cmocka_unit_test_setup(rounded_values_have_no_window, enter_fresh_folder),
        cmocka_unit_test_setup(the_picture_has_the_three_middle_sections, enter_fresh_folder),
        cmocka_unit_test_setup(a_wide_slice_is_averaged_and_a_speck_does_not_set_the_window,
                               enter_fresh_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
