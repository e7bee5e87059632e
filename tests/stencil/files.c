#include "stencil/files.h"

#include "common/npy_file.h"

#include <stdlib.h>

double *read_npy(const char *path, const char *shape, size_t value_bytes)
{
    npy_file file;
    assert_succeeds(npy_file_open(path, 0, &file));
    const shape_words found = npy_shape_in_words(&file.header);
    assert_string_equal(found.text, shape);
    assert_int_equal(file.header.format.bytes, value_bytes);
    const size_t count = file.shape[0] * file.shape[1] * file.shape[2];
    double *values = calloc(count, sizeof *values);
    assert_succeeds(npy_file_read(&file, count, true, values));
    assert_int_equal(fgetc(file.stream), EOF);
    npy_file_close(&file);
    return values;
}
