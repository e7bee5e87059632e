#include "stencil/files/checkpoint.h"

#include "common/launcher.h"
#include "common/stored_number.h"
#include "stencil/files/checksum.h"
#include "stencil/files/file_cursor.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAGIC "cleave-stencil\r\n"

enum {
    MOST_HEADER_BYTES = 1 << 16,
    CHECKSUM_BYTES = sizeof(uint64_t),
};

typedef struct preamble {
    char magic[sizeof MAGIC - 1];
    uint32_t version;
    uint32_t header_bytes;
} preamble;

_Static_assert(!HOST_IS_BIG_ENDIAN && sizeof(preamble) == 24 && sizeof(grid_cell) == 24,
               "numbers are stored as they lie in memory");

static size_t receiver_bytes(const problem *posed)
{
    return posed->wave.receiver_count * sizeof(grid_cell);
}

static double trace_bytes(const problem *posed, uint64_t steps)
{
    return (double)steps * (double)(posed->wave.receiver_count * problem_value_bytes(posed));
}

double checkpoint_body_bytes(const problem *posed, size_t array_count, uint64_t steps_done)
{
    const double array_bytes = problem_cells(posed) * (double)problem_value_bytes(posed);
    return (double)receiver_bytes(posed) + CHECKSUM_BYTES + trace_bytes(posed, steps_done) +
           CHECKSUM_BYTES + (double)array_count * (array_bytes + CHECKSUM_BYTES);
}

static bool write_section(file_cursor *cursor, const void *bytes, size_t count)
{
    const uint64_t sum = checksum_of(bytes, count);
    return file_cursor_write(cursor, bytes, count) && file_cursor_write(cursor, &sum, sizeof sum);
}

static bool write_header(file_cursor *cursor, const checkpoint_header *header)
{
    char *text = NULL;
    if (!all_ranks_succeed(cursor->file.context, checkpoint_header_encode(header, &text))) {
        free(text);
        return FAILURE("cannot write '%s': %s", cursor->file.own.path, failure_message());
    }
    preamble start = {.version = CHECKPOINT_VERSION, .header_bytes = (uint32_t)strlen(text)};
    memcpy(start.magic, MAGIC, sizeof start.magic);
    bool done = file_cursor_write(cursor, &start, sizeof start) &&
                write_section(cursor, text, start.header_bytes);
    free(text);
    return done;
}

static bool write_array(file_cursor *cursor, const problem *posed, cleave_array *array)
{
    uint64_t sum = 0;
    return file_cursor_write_field(cursor, posed, array, &sum) &&
           file_cursor_write(cursor, &sum, sizeof sum);
}

bool checkpoint_write(cleave_context *context, const char *path, const problem *posed,
                      const run_record *record, const simulation_state *state, const void *traces)
{
    checkpoint_header header = {.posed = *posed,
                                .record = *record,
                                .steps_done = state->steps_done,
                                .first_residual = state->first_residual,
                                .array_count = state->array_count};
    for (size_t i = 0; i < state->array_count; i++)
        snprintf(header.array_names[i], CHECKPOINT_NAME_BYTES, "%s", state->arrays[i].name);
    file_cursor cursor = {0};
    if (!shared_file_open(context, path, &cursor.file))
        return false;
    bool done = write_header(&cursor, &header) &&
                write_section(&cursor, posed->wave.receivers, receiver_bytes(posed)) &&
                write_section(&cursor, traces, (size_t)trace_bytes(posed, state->steps_done));
    for (size_t i = 0; done && i < state->array_count; i++)
        done = write_array(&cursor, posed, state->arrays[i].array);
    return shared_file_finish(&cursor.file, done);
}

static bool read_exactly(FILE *stream, void *bytes, size_t count)
{
    return !count || fread(bytes, 1, count, stream) == count ||
           FAILURE("%s", ferror(stream) ? strerror(errno) : "it is cut short");
}

static bool read_checksum(FILE *stream, uint64_t found, const char *section)
{
    uint64_t stored = 0;
    return read_exactly(stream, &stored, sizeof stored) &&
           (stored == found || FAILURE("it is damaged: the checksum of its %s is wrong", section));
}

static bool read_section(FILE *stream, void *bytes, size_t count, const char *section)
{
    return read_exactly(stream, bytes, count) &&
           read_checksum(stream, checksum_of(bytes, count), section);
}

static bool read_header(FILE *stream, checkpoint_header *header)
{
    preamble start = {0};
    size_t got = fread(&start, 1, sizeof start, stream);
    if (memcmp(start.magic, MAGIC, got < sizeof start.magic ? got : sizeof start.magic) != 0)
        return FAILURE("it is not a checkpoint of cleave-stencil");
    if (got < sizeof start)
        return FAILURE("it is %s", got ? "cut short" : "empty");
    if (start.version > CHECKPOINT_VERSION)
        return FAILURE("its format is version %" PRIu32 ", and this release reads up to version "
                       "%d: use a newer cleave-stencil",
                       start.version, CHECKPOINT_VERSION);
    if (!start.version || start.header_bytes > MOST_HEADER_BYTES)
        return FAILURE("it is damaged: it claims version %" PRIu32 " and a header of %" PRIu32
                       " bytes",
                       start.version, start.header_bytes);
    char text[MOST_HEADER_BYTES];
    return read_section(stream, text, start.header_bytes, "header") &&
           (checkpoint_header_decode(text, start.header_bytes, header) ||
            FAILURE("its header is not valid: %s", failure_message()));
}

/* From here on the file's own size bounds whatever is allocated for it. */
static bool check_length(const checkpoint *stored, off_t length)
{
    const checkpoint_header *header = &stored->header;
    double needed = (double)ftello(stored->stream) +
                    checkpoint_body_bytes(&header->posed, header->array_count, header->steps_done);
    return needed == (double)length ||
           FAILURE("it is %s: its contents need %.15g bytes, and it has %.15g",
                   needed > (double)length ? "cut short" : "damaged", needed, (double)length);
}

static bool read_receivers(checkpoint *stored)
{
    problem *posed = &stored->header.posed;
    const size_t cells = receiver_bytes(posed),
                 traces = (size_t)trace_bytes(posed, stored->header.steps_done);
    posed->wave.receivers = stored->receivers = cells ? malloc(cells) : NULL;
    stored->traces = traces ? malloc(traces) : NULL;
    if ((cells && !stored->receivers) || (traces && !stored->traces))
        return FAILURE("there is no memory for its traces");
    return read_section(stored->stream, stored->receivers, cells, "receivers") &&
           read_section(stored->stream, stored->traces, traces, "traces");
}

static bool open_and_read(checkpoint *stored)
{
    struct stat info;
    if (stat(stored->path, &info) == 0 && !S_ISREG(info.st_mode))
        return FAILURE("it is not a regular file");
    stored->stream = fopen(stored->path, "rbe");
    if (!stored->stream || fstat(fileno(stored->stream), &info) != 0)
        return FAILURE("%s", strerror(errno));
    return read_header(stored->stream, &stored->header) && check_length(stored, info.st_size) &&
           read_receivers(stored);
}

static bool cannot_resume(const checkpoint *stored)
{
    return FAILURE("cannot resume from '%s': %s", stored->path, failure_message());
}

bool checkpoint_open(const char *path, checkpoint *stored)
{
    *stored = (checkpoint){.path = path};
    if (open_and_read(stored))
        return true;
    checkpoint_close(stored);
    return cannot_resume(stored);
}

typedef struct array_reader {
    FILE *stream;
    uint64_t start, sum;
} array_reader;

static bool seek_in_array(const array_reader *reader, uint64_t offset)
{
    return fseeko(reader->stream, (off_t)(reader->start + offset), SEEK_SET) == 0 ||
           FAILURE("%s", strerror(errno));
}

static bool read_slab(slab *part, void *user)
{
    array_reader *reader = user;
    if (!seek_in_array(reader, part->first_cell * part->value_bytes) ||
        !read_exactly(reader->stream, part->values, part->cells * part->value_bytes))
        return false;
    reader->sum += checksum_of_slab(part);
    return true;
}

static bool load_array(cleave_context *context, checkpoint *stored, const char *name,
                       cleave_array *array)
{
    const problem *posed = &stored->header.posed;
    array_reader reader = {.stream = stored->stream, .start = (uint64_t)ftello(stored->stream)};
    char section[CHECKPOINT_NAME_BYTES + sizeof "array ''"];
    snprintf(section, sizeof section, "array '%s'", name);
    return slabs_upload(slab_walk_of_field(context, posed, array), read_slab, &reader) &&
           ranks_sum(context, &reader.sum) &&
           all_ranks_succeed(context, seek_in_array(&reader, problem_field_bytes(posed)) &&
                                          read_checksum(stored->stream, reader.sum, section));
}

static bool load_arrays(cleave_context *context, checkpoint *stored, const simulation_state *state)
{
    const checkpoint_header *header = &stored->header;
    if (header->array_count != state->array_count)
        return FAILURE("it has %zu arrays, and the solver needs %zu", header->array_count,
                       state->array_count);
    for (size_t i = 0; i < state->array_count; i++) {
        const char *name = state->arrays[i].name;
        if (strcmp(header->array_names[i], name) != 0)
            return FAILURE("it has the array '%s' where the solver needs '%s'",
                           header->array_names[i], name);
        if (!load_array(context, stored, name, state->arrays[i].array))
            return false;
    }
    return true;
}

bool checkpoint_load(cleave_context *context, checkpoint *stored, const simulation_state *state)
{
    return load_arrays(context, stored, state) || cannot_resume(stored);
}

void checkpoint_close(checkpoint *stored)
{
    if (stored->stream)
        fclose(stored->stream);
    free(stored->receivers);
    free(stored->traces);
    *stored = (checkpoint){.path = stored->path};
}
