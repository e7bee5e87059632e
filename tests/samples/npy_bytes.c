#include "samples/npy_bytes.h"

#include "support/testing.h"

#include <stdio.h>

enum {
    TEXT_BYTES = 118 /* of the header, after its first ten */
};

void write_npy_bytes(const char *path, const char *type, bool is_fortran, const char *shape,
                     const void *bytes, size_t count)
{
    const char *text = formatted("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }", type,
                                 is_fortran ? "True" : "False", shape);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    fprintf(file, "\x93NUMPY%c%c%c%c", 1, 0, TEXT_BYTES, 0);
    assert_int_equal(fprintf(file, "%-*s\n", TEXT_BYTES - 1, text), TEXT_BYTES);
    assert_int_equal(fwrite(bytes, 1, count, file), count);
    assert_int_equal(fclose(file), 0);
}
