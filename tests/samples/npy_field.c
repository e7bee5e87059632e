#include "samples/npy_field.h"

#include "cli/atomic_file.h"
#include "common/npy_file.h"

bool npy_read(const char *path, int rank, field *grid)
{
    npy_file file;
    if (!npy_file_open(path, rank, &file))
        return false;
    field made = {0};
    bool done = (!file.header.fortran_order || FAILURE("'%s' is in Fortran order", path)) &&
                field_create(file.header.rank, file.shape, &made) &&
                npy_file_read(&file, field_count(&made), false, made.values);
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
