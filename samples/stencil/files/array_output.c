#include "stencil/files/array_output.h"

#include "common/atomic_file.h"
#include "common/npy_header.h"
#include "stencil/files/slabs.h"
#include "stencil/files/vocabulary.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

static bool write_values(atomic_file *file, const problem *posed, cleave_array *array)
{
    slab_walk walk;
    bool done = slab_walk_start(box_of_problem(posed), posed->is_double, &walk);
    while (done && slab_walk_next(&walk))
        done = slab_download(&walk, array) && atomic_file_write(file, walk.values, walk.bytes);
    slab_walk_end(&walk);
    return done;
}

static const char *npy_type(const problem *posed)
{
    return posed->is_double ? "f8" : "f4";
}

static bool write_npy(atomic_file *file, const problem *posed, cleave_array *array)
{
    const uint64_t *shape = posed->shape;
    const field form = {.rank = posed->rank, .shape = {shape[0], shape[1], shape[2]}};
    npy_header_write(file->stream, &form, npy_type(posed));
    return write_values(file, posed, array);
}

/* Cells become VTK's points, so that contours and volume rendering need no conversion. */
static bool write_vti(atomic_file *file, const problem *posed, cleave_array *array)
{
    const uint64_t *shape = posed->shape;
    const double spacing = posed->equation == EQUATION_HEAT ? 1 : posed->spacing;
    char extent[80];
    snprintf(extent, sizeof extent, "0 %" PRIu64 " 0 %" PRIu64 " 0 %" PRIu64, shape[0] - 1,
             shape[1] - 1, shape[2] - 1);
    fprintf(
        file->stream,
        "<?xml version=\"1.0\"?>\n"
        "<VTKFile type=\"ImageData\" version=\"1.0\" byte_order=\"%s\" header_type=\"UInt64\">\n"
        "  <ImageData WholeExtent=\"%s\" Origin=\"0 0 0\" Spacing=\"%.17g %.17g %.17g\">\n"
        "    <Piece Extent=\"%s\">\n"
        "      <PointData Scalars=\"%s\">\n"
        "        <DataArray type=\"%s\" Name=\"%s\" format=\"appended\" offset=\"0\"/>\n"
        "      </PointData>\n"
        "    </Piece>\n"
        "  </ImageData>\n"
        "  <AppendedData encoding=\"raw\">\n"
        "_",
        HOST_IS_BIG_ENDIAN ? "BigEndian" : "LittleEndian", extent, spacing, spacing, spacing,
        extent, quantity_name(posed), posed->is_double ? "Float64" : "Float32",
        quantity_name(posed));
    const uint64_t bytes = shape[0] * shape[1] * shape[2] * problem_value_bytes(posed);
    static const char ending[] = "\n  </AppendedData>\n</VTKFile>\n";
    return atomic_file_write(file, &bytes, sizeof bytes) && write_values(file, posed, array) &&
           atomic_file_write(file, ending, sizeof ending - 1);
}

bool array_output_write(const char *path, const problem *posed, cleave_array *array)
{
    const char *ending = strrchr(path, '.');
    const bool is_vti = ending && strcasecmp(ending, ".vti") == 0;
    atomic_file file;
    return atomic_file_open(path, &file) &&
           atomic_file_finish(&file, (is_vti ? write_vti : write_npy)(&file, posed, array));
}

bool array_output_write_traces(const char *path, const problem *posed, uint64_t steps,
                               const void *traces)
{
    const field form = {.rank = 2, .shape = {posed->wave.receiver_count, steps, 1}};
    const size_t bytes = field_count(&form) * problem_value_bytes(posed);
    atomic_file file;
    if (!atomic_file_open(path, &file))
        return false;
    npy_header_write(file.stream, &form, npy_type(posed));
    return atomic_file_finish(&file, atomic_file_write(&file, traces, bytes));
}
