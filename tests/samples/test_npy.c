/* .npy files, as NumPy and other tools write them. */
#include "samples/npy_field.h"
#include "support/testing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BYTES(literal) (literal), sizeof(literal) - 1

static const char *make_file(int version, const char *header, const void *values, size_t bytes)
{
    const char *path = test_scratch_path("made.npy");
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    fprintf(file, "\x93NUMPY%c%c", version, 0);
    for (int i = 0; i < (version == 1 ? 2 : 4); i++)
        fputc((int)(strlen(header) >> (8 * i) & 255), file);
    fputs(header, file);
    fwrite(values, 1, bytes, file);
    assert_int_equal(fclose(file), 0);
    return path;
}

static const char *header_of(const char *type, const char *shape)
{
    return formatted("{'descr': %s, 'fortran_order': False, 'shape': %s, }  \n", type, shape);
}

static void assert_holds(const char *path, const float *expected, size_t count)
{
    field grid;
    if (!npy_read(path, 0, &grid))
        fail_msg("%s", failure_message());
    assert_int_equal(field_count(&grid), count);
    assert_memory_equal(grid.values, expected, count * sizeof(float));
    field_destroy(&grid);
}

static void assert_refused(const char *path, int rank, const char *why)
{
    field grid = {0};
    assert_false(npy_read(path, rank, &grid));
    assert_contains(failure_message(), path);
    assert_contains(failure_message(), why);
    assert_null(grid.values);
}

static void every_type_becomes_float32(void **state)
{
    (void)state;
    static const struct {
        const char *type, *bytes;
        size_t count;
        float values[2];
    } cases[] = {
        {"'<f4'", BYTES("\0\0\xc0\x3f\0\0\0\x80"), {1.5F, -0.0F}},
        {"'>f4'", BYTES("\x3f\xc0\0\0\xc0\0\0\0"), {1.5F, -2}},
        {"'<f8'", BYTES("\0\0\0\0\0\0\xf8\x3f\0\0\0\0\0\0\xe0\x7f"), {1.5F, INFINITY}},
        {"'>f8'", BYTES("\x3f\xf8\0\0\0\0\0\0\xc0\0\0\0\0\0\0\0"), {1.5F, -2}},
        {"'<f2'", BYTES("\0\x3e\x01\x80"), {1.5F, -0x1p-24F}},
        {"'>f2'", BYTES("\x7b\xff\xfc\0"), {65504, -INFINITY}},
        {"'|i1'", BYTES("\x7f\x80"), {127, -128}},
        {"'|u1'", BYTES("\x7f\x80"), {127, 128}},
        {"'|b1'", BYTES("\1\0"), {1, 0}},
        {"'>i2'", BYTES("\1\2\xff\xfe"), {258, -2}},
        {"'<u2'", BYTES("\1\2\xff\xff"), {513, 65535}},
        {"'<i4'", BYTES("\0\0\0\x80\3\0\0\0"), {-0x1p31F, 3}},
        {"'<i8'", BYTES("\0\0\0\0\0\0\0\x80\0\0\0\0\1\0\0\0"), {-0x1p63F, 0x1p32F}},
        {"'>u8'", BYTES("\x80\0\0\0\0\0\0\0\0\0\0\0\0\0\0\7"), {0x1p63F, 7}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_holds(make_file(1 + (int)i % 3, header_of(cases[i].type, "(2,)"), cases[i].bytes,
                               cases[i].count),
                     cases[i].values, 2);
}

static void headers_of_other_writers_are_read(void **state)
{
    (void)state;
    const char *header = "{\"shape\":(1L,2L),\"fortran_order\":False,\"descr\":\"u1\"}";
    assert_holds(make_file(1, header, BYTES("\4\5")), (float[]){4, 5}, 2);
}

static void bad_files_are_refused_with_the_reason(void **state)
{
    (void)state;
    static const struct {
        const char *type, *shape, *why;
    } cases[] = {
        {"'<f4'", "(4,)", "its shape is (4), but a 2D array is needed"},
        {"'<f4'", "()", "2D array"},
        {"'<f4'", "(1, 2, 2)", "its shape is (1, 2, 2)"},
        {"'<f4'", "(3, 2)", "needs 24 bytes, and it holds 16"},
        {"'<f4'", "(4294967296, 4294967296)", "cut short"},
        {"'<f4'", "(99999999999999999999999, 1)", "cut short"},
        {"'<f4'", "(0, 2)", "no cells"},
        {"'<f4'", "(-2, 2)", "damaged"},
        {"'<c8'", "(1, 2)", "its type is '<c8'"},
        {"'|O'", "(1, 2)", "its type is '|O'"},
        {"[('a', '<f4')]", "(2, 2)", "records"},
    };
    const float values[4] = {0};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_refused(
            make_file(1, header_of(cases[i].type, cases[i].shape), values, sizeof values), 2,
            cases[i].why);
    assert_refused(make_file(4, "{}", "", 0), 2, "version is 4.0");
    assert_refused(make_file(1, "{'descr': '<f4'}", "", 0), 2, "damaged");

    const char *path = test_scratch_path("other.npy");
    assert_refused(path, 2, "No such file");
    assert_refused(test_scratch_path("."), 2, "Is a directory");
    test_write_file(path, BYTES("PK\3\4 and more"));
    assert_refused(path, 2, ".npz");
    test_write_file(path, BYTES("1,2\n3,4\n"));
    assert_refused(path, 2, "not a .npy file");
    test_write_file(path, BYTES("\x93NUMPY\2\0\xff\xff\xff\xff"));
    assert_refused(path, 2, "claims 4294967295 bytes");
}

static void what_is_written_is_as_numpy_writes_it(void **state)
{
    (void)state;
    float values[] = {1, 2, 3, 4, 5, 6};
    const char *path = test_scratch_path("written.npy");
    assert_true(npy_write(path, &(field){2, {3, 2, 1}, values}));
    size_t count = 0;
    char *bytes = test_read_file(path, &count);
    static const char start[] =
        "\x93NUMPY\1\0\x76\0{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), } ";
    assert_int_equal(count, 128 + sizeof values);
    assert_memory_equal(bytes, start, sizeof start - 1);
    assert_int_equal(bytes[127], '\n');
    assert_holds(path, values, 6);

    for (size_t cut = 0; cut < count; cut++) {
        test_write_file(path, bytes, cut);
        assert_refused(path, 2, cut ? "cut short" : "empty");
    }
    free(bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_becomes_float32),
        cmocka_unit_test(headers_of_other_writers_are_read),
        cmocka_unit_test(bad_files_are_refused_with_the_reason),
        cmocka_unit_test(what_is_written_is_as_numpy_writes_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
