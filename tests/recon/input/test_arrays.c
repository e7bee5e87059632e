/* Files of bare arrays: .npy and raw. */
#include "recon/input/files.h"
#include "recon/input/opening.h"

#include <math.h>
#include <stdio.h>

static const struct {
    char kind;
    unsigned bits;
    const char *name;
} types[] = {{'u', 8, "uint8"},  {'u', 16, "uint16"}, {'u', 32, "uint32"},  {'i', 8, "int8"},
             {'i', 16, "int16"}, {'i', 32, "int32"},  {'f', 32, "float32"}, {'f', 64, "float64"}};

static void npy_is_read_in_every_type_and_order(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(types); i++)
        for (int way = 0; way < 4; way++) {
            const images some = of_type(small_images(0, 3), types[i].kind, types[i].bits);
            write_npy("a.npy", some, (npy_style){way % 2, way / 2});
            assert_views("a.npy", some);
        }
}

static void long_rows_and_many_views_are_read_in_pieces(void **state)
{
    (void)state;
    const images shapes[] = {of_size(small_images(0, 2), 3000, 50),
                             of_type(of_size(small_images(0, 4000), 3, 2), 'f', 64)};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        for (int is_fortran = 0; is_fortran < 2; is_fortran++) {
            write_npy("a.npy", shapes[i], (npy_style){true, is_fortran});
            assert_views("a.npy", shapes[i]);
        }
}

static void two_axes_are_a_sinogram(void **state)
{
    (void)state;
    const images one = of_type(small_images(0, 1), 'f', 32);
    for (int way = 0; way < 4; way++) {
        write_npy("a.npy", one, (npy_style){way % 2, way / 2});
        assert_sinogram(OPENED("a.npy")->views, one);
        assert_sinogram(OPENED("a.npy", .has_horizontal_axis = true)->views, transposed(one));
    }
}

static void half_floats_and_values_that_are_no_numbers_pass_through(void **state)
{
    (void)state;
    write_npy_bytes("a.npy", ">f2", false, "2, 1, 2", "\x3e\x00\x80\x01\x7c\x00\x7e\x00", 8);
    stack *views = OPENED("a.npy")->views;
    float got[4];
    assert_true(views->read(views, (image_band){0, 0, 1, got, 8}) &&
                views->read(views, (image_band){1, 0, 1, got + 2, 8}));
    assert_true(got[0] == 1.5F && got[1] == -0x1p-24F && got[2] == INFINITY && isnan(got[3]));
}

static void an_array_that_is_no_scan_is_refused(void **state)
{
    (void)state;
    static const char *const arrays[][3] = {
        {"<f4", "16,", "holds only one line of values"},
        {"<f4", "", "it has 0 axes"},
        {"<f4", "2, 2, 2, 2", "it has 4 axes"},
        {"<f4", "0, 4, 4", "0 images"},
        {"<c8", "2, 2", "its type is '<c8'"},
        {"<f4", "2, -2", "its header is damaged"},
        {"<f4", "2, 3, 3", "it is cut short: it has 192 bytes, and needs at least 200"},
        {"<f8", "1048576, 65536, 65536", "it is cut short"},
        {"<f4", "4294967298, 2, 2", "4294967298 images"},
        {"<f4", "2, 4294967298, 2", "2 x 4294967298 pixels"},
        {"<f4", "2, 2, 99999999999999999999999", "a side must be 1 to 65536"},
    };
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        for (int is_fortran = 0; is_fortran < 2; is_fortran++) {
            write_npy_bytes("a.npy", arrays[i][0], is_fortran, arrays[i][1], (char[64]){0}, 64);
            assert_contains(REFUSED("a.npy"), arrays[i][2]);
            assert_contains(failure_message(), "'a.npy'");
        }
    test_write_text("a.npz", "PK\3\4 and so on");
    assert_contains(REFUSED("a.npz"), "save the one array with numpy.save");
}

static void raw_is_read_in_every_type_and_order(void **state)
{
    (void)state;
    static const char *const big_options[] = {":big:101", ":101:big-endian", "be:header=101"};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        for (int is_big = 0; is_big < 2; is_big++) {
            const images some = of_type(small_images(0, 3), types[i].kind, types[i].bits);
            char layout[64];
            snprintf(layout, sizeof layout, "37X21%s:%s%s", is_big ? "x3" : "", types[i].name,
                     is_big ? big_options[i % COUNT_OF(big_options)] : "");
            write_raw("a.bin", some, is_big, is_big ? 101 : 0);
            assert_images(OPENED("a.bin", .raw_layout = layout)->views, some);
            assert_images(OPENED("a.bin", .raw_layout = layout, .has_horizontal_axis = true)->views,
                          transposed(some));
        }
}

static void a_folder_of_raw_views_may_have_other_files(void **state)
{
    (void)state;
    write_series("v#.RAW", small_images(8, 4));
    write_series("flat.raw", small_images(20, 1));
    write_series("dark.tif", small_images(40, 1));
    test_write_text("scan.log", "done");
    test_write_text("scanner.cfg", "kV=80");
    const scan *got = OPENED(".", .raw_layout = "37x21:uint16");
    assert_images(got->views, small_images(8, 4));
    assert_images(got->flats, small_images(20, 1));
    assert_images(got->darks, small_images(40, 1));
    cut_end("v10.RAW", 2);
    assert_contains(REFUSED(".", .raw_layout = "37x21:uint16"), "'./v10.RAW': it is cut short");
}

static void a_wrong_layout_is_refused(void **state)
{
    (void)state;
    static const char *const layouts[][2] = {
        {"37x20:uint16", "it holds 3 images of 37 x 20 uint16, and 222 bytes more"},
        {"37x21x4:uint16", "it is cut short, or the layout is wrong"},
        {"37x21:uint16:99999999999999999999", "it is cut short"},
        {"37x21", "must be COLUMNSxROWS:TYPE"},
        {"37x21:uint12", "must be COLUMNSxROWS:TYPE"},
        {"37x21:uint168", "must be COLUMNSxROWS:TYPE"},
        {"37x21:float24", "must be COLUMNSxROWS:TYPE"},
        {"37x21:uint16:big:little", "must be COLUMNSxROWS:TYPE"},
        {"37x21:uint16:512:0", "must be COLUMNSxROWS:TYPE"},
        {"37x21:uint16:", "must be COLUMNSxROWS:TYPE"},
        {"0x21:uint16", "a side must be 1 to 65536"},
        {"4294967333x21:uint16", "a side must be 1 to 65536"},
    };
    write_raw("a.raw", small_images(0, 3), false, 0);
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        assert_contains(REFUSED("a.raw", .raw_layout = layouts[i][0]), layouts[i][1]);
    assert_contains(REFUSED("a.raw"), "give its layout, such as --raw");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCAN_TEST(npy_is_read_in_every_type_and_order),
        SCAN_TEST(long_rows_and_many_views_are_read_in_pieces),
        SCAN_TEST(two_axes_are_a_sinogram),
        SCAN_TEST(half_floats_and_values_that_are_no_numbers_pass_through),
        SCAN_TEST(an_array_that_is_no_scan_is_refused),
        SCAN_TEST(raw_is_read_in_every_type_and_order),
        SCAN_TEST(a_folder_of_raw_views_may_have_other_files),
        SCAN_TEST(a_wrong_layout_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
