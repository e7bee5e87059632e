#include "common/shared_file.h"

#include "common/launcher.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

bool shared_file_check_kind(const char *path)
{
    return !path_is_stream(path) ||
           FAILURE("'%s' is a pipe or a device, but several ranks need a regular file", path);
}

/* Only the name travels, since nodes may mount the folder in different places. */
bool shared_draft_name(cleave_context *context, const draft *own, char name[DRAFT_NAME_BYTES])
{

    memset(name, 0, DRAFT_NAME_BYTES);
    if (is_first_rank(context))
        snprintf(name, DRAFT_NAME_BYTES, "%s", strrchr(own->path, '/') + 1);
    return ranks_take_first(context, name, DRAFT_NAME_BYTES);
}

bool shared_folder_is_missing(const char *path)
{
    return FAILURE("cannot write '%s': its folder is not the one that rank 0 sees, but all "
                   "ranks need one file system",
                   path);
}

static bool open_on_all_ranks(const char *path, shared_file *file)
{
    const bool is_first = is_first_rank(file->context);
    if (!all_ranks_succeed(file->context,
                           shared_file_check_kind(path) &&
                               (!is_first || atomic_file_open_named(path, &file->own))))
        return false;
    char name[DRAFT_NAME_BYTES];
    if (!shared_draft_name(file->context, &file->own.draft, name))
        return false;
    const bool is_open = is_first || atomic_file_join(path, name, &file->own);
    if (!is_open && errno == ENOENT)
        shared_folder_is_missing(path);
    return all_ranks_succeed(file->context, is_open);
}

bool shared_file_open(cleave_context *context, const char *path, shared_file *file)
{
    *file = (shared_file){.context = context};
    if (cleave_context_rank_count(context) == 1)
        return atomic_file_open(path, &file->own);
    if (open_on_all_ranks(path, file))
        return true;
    shared_file_discard(file);
    return false;
}

bool shared_file_check(cleave_context *context, const char *path)
{
    shared_file file = {0};
    const bool can_open =
        cleave_context_rank_count(context) == 1 || shared_file_open(context, path, &file);
    shared_file_discard(&file);
    return can_open;
}

bool shared_file_write(shared_file *file, uint64_t offset, const void *bytes, size_t count)
{
    if (!file->own.target[0]) {
        if (count && offset != file->streamed)
            return cannot_write(file->own.path, ESPIPE);
        file->streamed += count;
        return atomic_file_write(&file->own, bytes, count);
    }
    for (size_t done = 0; done < count;) {
        const ssize_t written = pwrite(fileno(file->own.stream), (const char *)bytes + done,
                                       count - done, (off_t)(offset + done));
        if (written < 0 && errno != EINTR)
            return cannot_write(file->own.path, errno);
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

bool shared_file_seal(shared_file *file, bool is_made)
{
    if (all_ranks_succeed(file->context,
                          is_made && (!file->own.stream || atomic_file_seal(&file->own))))
        return true;
    shared_file_discard(file);
    return false;
}

bool shared_file_finish(shared_file *file, bool is_made)
{
    const bool done = shared_file_seal(file, is_made) &&
                      all_ranks_succeed(file->context, !is_first_rank(file->context) ||
                                                           atomic_file_commit(&file->own));
    shared_file_discard(file);
    return done;
}

void shared_file_discard(shared_file *file)
{
    atomic_file_discard(&file->own);
}
