#include "samples/npy_field.h"

#include "cli/atomic_file.h"
#include "common/npy_file.h"

/* Fortran order has z fastest. */
static bool read_transposed(npy_file *file, field *grid)
{
    const uint64_t *shape = grid->shape;
    for (uint64_t index = 0; index < field_count(grid); index++) {
        uint64_t z = index % shape[2], y = index / shape[2] % shape[1],
                 x = index / shape[2] / shape[1];
        if (!npy_file_read(file, 1, false, &grid->values[(z * shape[1] + y) * shape[0] + x]))
            return false;
    }
    return true;
}

bool npy_read(const char *path, int rank, field *grid)
{
    npy_file file;
    if (!npy_file_open(path, rank, &file))
        return false;
    field made = {0};
    bool done =
        field_create(file.header.rank, file.shape, &made) &&
        (file.header.fortran_order ? read_transposed(&file, &made)
                                   : npy_file_read(&file, field_count(&made), false, made.values));
    npy_file_close(&file);
    if (done)
        *grid = made;
    else
        field_destroy(&made);
    return done;
}

bool npy_write(const char *path, const field *grid)
{
    atomic_file file;
    if (!atomic_file_open(path, &file))
        return false;
    npy_header_write(file.stream, grid, "f4");
    fwrite(grid->values, sizeof(float), field_count(grid), file.stream);
    return atomic_file_commit(&file);
}
