/* Pictures that show the field. */
#include "api/harness.h"
#include "stencil/files.h"
#include "stencil/files/sections.h"
#include "stencil/files/slabs.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>

static cleave_context *context;
static png_image image;
static unsigned char pixels[1 << 20];

static void draw(problem posed, const float *values, const value_range *range)
{
    const uint64_t *shape = posed.shape;
    cleave_array *array = test_array(
        context, (cleave_array_desc){.shape = {shape[0], shape[1], shape[2]}, .element_size = 4},
        values);
    assert_succeeds(sections_draw(context, "picture.png", &posed, array, range));
    image = (png_image){.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_file(&image, "picture.png"));
    assert_int_equal(image.format, PNG_FORMAT_RGB);
    assert_true((size_t)image.width * image.height * COLOUR_CHANNELS <= sizeof pixels);
    assert_true(png_image_finish_read(&image, NULL, pixels, 0, NULL));
}

static const unsigned char *pixel(size_t x, size_t y)
{
    return pixels + (y * image.width + x) * COLOUR_CHANNELS;
}

static int lightness(size_t x, size_t y)
{
    return (3 * pixel(x, y)[0] + 6 * pixel(x, y)[1] + pixel(x, y)[2]) / 10;
}

static void greater_values_are_lighter(void **state)
{
    (void)state;
    const size_t zoom = SECTIONS_LEAST_SIDE / 8;
    float values[32] = {NAN, INFINITY};
    for (int i = 2; i < 32; i++)
        values[i] = (float)(i - 16) * 2e37F;
    draw((problem){.rank = 2, .shape = {8, 4, 1}}, values, NULL);
    assert_int_equal(image.width, 8 * zoom);
    assert_int_equal(image.height, 4 * zoom);
    assert_int_equal(lightness(0, 0), 128);
    assert_int_equal(lightness(zoom, 0), 128);
    for (size_t i = 3; i < 32; i++)
        assert_true(lightness(i % 8 * zoom, i / 8 * zoom) >
                    lightness((i - 1) % 8 * zoom, (i - 1) / 8 * zoom));
}

static void a_given_range_fixes_the_colours(void **state)
{
    (void)state;
    const problem pair = {.rank = 2, .shape = {2, 1, 1}};
    draw(pair, (float[]){3, 10}, &(value_range){0, 10});
    const int three = lightness(0, 0), top = lightness(image.width - 1, 0);
    draw(pair, (float[]){11, 3}, &(value_range){0, 10});
    assert_int_equal(lightness(0, 0), top);
    assert_int_equal(lightness(image.width - 1, 0), three);
    draw(pair, (float[]){3, 10}, NULL);
    assert_true(lightness(0, 0) < three);
}

static void a_large_field_is_averaged_down(void **state)
{
    (void)state;
    static float values[2 * SECTIONS_MOST_SIDE - 1] = {2, 0, 1, 1};
    values[COUNT(values) - 1] = 1;
    slab_cell_limit = 1001;
    draw((problem){.rank = 2, .shape = {1, COUNT(values), 1}}, values, NULL);
    assert_int_equal(image.height, SECTIONS_MOST_SIDE);
    assert_true(lightness(0, 0) > lightness(0, 2));
    assert_int_equal(lightness(0, 1), lightness(0, 0));
    assert_int_equal(lightness(0, SECTIONS_MOST_SIDE - 1), lightness(0, 0));
}

static void a_wave_shows_three_central_slices_about_zero(void **state)
{
    (void)state;
    const size_t zoom = SECTIONS_LEAST_SIDE / 8, second = 8 * zoom + SECTIONS_GAP;
    float values[4][6][8] = {0};
    values[2][1][6] = 1;    /* in the slice across z alone */
    values[1][3][5] = -1;   /* across y */
    values[3][5][4] = 0.5F; /* across x */
    values[0][0][0] = 1e9F; /* in none */
    slab_cell_limit = 5;
    draw((problem){.equation = EQUATION_WAVE, .rank = 3, .shape = {8, 6, 4}}, &values[0][0][0],
         NULL);
    assert_int_equal(image.width, 2 * second + 6 * zoom);
    assert_int_equal(image.height, 6 * zoom);
    assert_true(lightness(0, 0) > 240);
    const unsigned char *high = pixel(6 * zoom, zoom), *low = pixel(second + 5 * zoom, zoom),
                        *half = pixel(2 * second + 5 * zoom, 3 * zoom);
    assert_true(high[0] > 2 * high[2] && low[2] > 2 * low[0]);
    assert_true(half[0] > 2 * half[2] && half[0] > high[0]);
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    context = test_context(2);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(greater_values_are_lighter),
        cmocka_unit_test(a_given_range_fixes_the_colours),
        cmocka_unit_test(a_large_field_is_averaged_down),
        cmocka_unit_test(a_wave_shows_three_central_slices_about_zero),
    };
    int failures = cmocka_run_group_tests(tests, enter_scratch_folder, NULL);
    cleave_context_destroy(context);
    return failures;
}
