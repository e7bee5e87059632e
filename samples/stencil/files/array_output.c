#include "stencil/files/array_output.h"

#include "common/launcher.h"
#include "common/npy_header.h"
#include "stencil/files/file_cursor.h"
#include "stencil/files/vocabulary.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

enum {
    MOST_HEADER_BYTES = 1024
};

static const char *npy_type(const problem *posed)
{
    return posed->is_double ? "f8" : "f4";
}

static void write_npy_header(FILE *stream, const problem *posed)
{
    const uint64_t *shape = posed->shape;
    const field form = {.rank = posed->rank, .shape = {shape[0], shape[1], shape[2]}};
    npy_header_write(stream, &form, npy_type(posed));
}

/* Cells become VTK's points, so that contours and volume rendering need no conversion. */
static void write_vti_header(FILE *stream, const problem *posed)
{
    const uint64_t *shape = posed->shape;
    const double spacing = posed->equation == EQUATION_HEAT ? 1 : posed->spacing;
    char extent[80];
    snprintf(extent, sizeof extent, "0 %" PRIu64 " 0 %" PRIu64 " 0 %" PRIu64, shape[0] - 1,
             shape[1] - 1, shape[2] - 1);
    fprintf(
        stream,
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
    const uint64_t bytes = problem_field_bytes(posed);
    fwrite(&bytes, sizeof bytes, 1, stream);
}

/* Every rank makes it, to know where the values start. */
static bool write_header(file_cursor *cursor, const problem *posed, bool is_vti)
{
    char text[MOST_HEADER_BYTES];
    FILE *stream = fmemopen(text, sizeof text, "wb");
    size_t count = 0;
    if (stream) {
        (is_vti ? write_vti_header : write_npy_header)(stream, posed);
        count = (size_t)ftello(stream);
        fclose(stream);
    }
    return all_ranks_succeed(cursor->file.context, count || FAILURE("out of memory")) &&
           file_cursor_write(cursor, text, count);
}

bool array_output_write(cleave_context *context, const char *path, const problem *posed,
                        cleave_array *array)
{
    static const char vti_ending[] = "\n  </AppendedData>\n</VTKFile>\n";
    const char *ending = strrchr(path, '.');
    const bool is_vti = ending && strcasecmp(ending, ".vti") == 0;
    file_cursor cursor = {0};
    if (!shared_file_open(context, path, &cursor.file))
        return false;
    return shared_file_finish(
        &cursor.file,
        write_header(&cursor, posed, is_vti) &&
            file_cursor_write_field(&cursor, posed, array, NULL) &&
            (!is_vti || file_cursor_write(&cursor, vti_ending, sizeof vti_ending - 1)));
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
