#include "stencil/files/file_cursor.h"

#include "common/launcher.h"
#include "stencil/files/checksum.h"

bool file_cursor_write(file_cursor *cursor, const void *bytes, size_t count)
{
    cleave_context *context = cursor->file.context;
    const uint64_t offset = cursor->offset;
    cursor->offset += count;
    return all_ranks_succeed(context, !is_first_rank(context) ||
                                          shared_file_write(&cursor->file, offset, bytes, count));
}

typedef struct field_writer {
    file_cursor *cursor;
    uint64_t *sum;
} field_writer;

static bool write_slab(slab *part, void *user)
{
    const field_writer *writer = user;
    if (writer->sum)
        *writer->sum += checksum_of_slab(part);
    return shared_file_write(&writer->cursor->file,
                             writer->cursor->offset + part->first_cell * part->value_bytes,
                             part->values, part->cells * part->value_bytes);
}

bool file_cursor_write_field(file_cursor *cursor, const problem *posed, cleave_array *array,
                             uint64_t *sum)
{
    cleave_context *context = cursor->file.context;
    if (sum)
        *sum = 0;
    if (!slabs_download(slab_walk_of_field(context, posed, array), write_slab,
                        &(field_writer){cursor, sum}))
        return false;
    cursor->offset += problem_field_bytes(posed);
    return !sum || ranks_sum(context, sum);
}
