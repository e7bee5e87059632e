#include "cli/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

bool cannot_write(const char *path, int error)
{
    return FAILURE("cannot write '%s': %s", path, strerror(error));
}

static bool join(char path[PATH_MAX], const char *folder, const char *name)
{
    if (snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

/* Gives the folder, and returns the name within it. */
static const char *split(const char *path, char folder[PATH_MAX])
{
    const char *slash = strrchr(path, '/');
    if (slash)
        snprintf(folder, PATH_MAX, "%.*s", (int)(slash + 1 - path), path);
    else
        snprintf(folder, PATH_MAX, ".");
    return slash ? slash + 1 : path;
}

bool atomic_file_resolve(const char *path, char target[PATH_MAX])
{
    if (realpath(path, target))
        return true;
    if (errno != ENOENT || !*path)
        return false;
    char folder[PATH_MAX], real_folder[PATH_MAX];
    const char *name = split(path, folder);
    return realpath(folder, real_folder) && join(target, real_folder, name);
}

bool path_is_stream(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && !S_ISREG(info.st_mode) && !S_ISDIR(info.st_mode);
}

bool atomic_file_same(const char *a, const char *b)
{
    char real_a[PATH_MAX], real_b[PATH_MAX];
    return !path_is_stream(a) && atomic_file_resolve(a, real_a) && atomic_file_resolve(b, real_b) &&
           strcmp(real_a, real_b) == 0;
}

/* A draft with no name vanishes however the program ends, but not every file system has them. */
static int open_draft(atomic_file *file, bool needs_name)
{
    char folder[PATH_MAX];
    split(file->target, folder);
    int descriptor = -1;
    if (!needs_name && access("/proc/self/fd", X_OK) == 0)
        descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    drafts_hold_signals();
    if (descriptor < 0 && draft_name(&file->draft, folder))
        descriptor = open(file->draft.path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    drafts_release_signals();
    return descriptor;
}

static bool give_up(atomic_file *file)
{
    int error = errno;
    atomic_file_discard(file);
    cannot_write(file->path, error);
    errno = error;
    return false;
}

static bool open_stream(atomic_file *file, int descriptor)
{
    file->stream = fdopen(descriptor, "wb");
    if (file->stream)
        return true;
    close(descriptor);
    return give_up(file);
}

static bool open_file(const char *path, bool needs_name, atomic_file *file)
{
    *file = (atomic_file){.path = path};
    if (path_is_stream(path)) {
        file->stream = fopen(path, "wbe");
        return file->stream || cannot_write(path, errno);
    }
    struct stat earlier;
    bool replaces = stat(path, &earlier) == 0;
    if (replaces && S_ISDIR(earlier.st_mode))
        return cannot_write(path, EISDIR);
    if (!atomic_file_resolve(path, file->target) || (replaces && access(path, W_OK) != 0))
        return cannot_write(path, errno);
    int descriptor = open_draft(file, needs_name);
    if (descriptor < 0)
        return give_up(file);
    if (replaces)
        fchmod(descriptor, earlier.st_mode & 0777);
    return open_stream(file, descriptor);
}

bool atomic_file_open(const char *path, atomic_file *file)
{
    return open_file(path, false, file);
}

bool atomic_file_open_named(const char *path, atomic_file *file)
{
    return open_file(path, true, file);
}

bool atomic_file_join(const char *path, const char *name, atomic_file *file)
{
    *file = (atomic_file){.path = path};
    if (!atomic_file_resolve(path, file->target))
        return give_up(file);
    char folder[PATH_MAX];
    split(file->target, folder);
    if (!draft_adopt(&file->draft, folder, name))
        return give_up(file);
    const int descriptor = open(file->draft.path, O_WRONLY | O_NOFOLLOW | O_CLOEXEC);
    return descriptor >= 0 ? open_stream(file, descriptor) : give_up(file);
}

void atomic_file_discard(atomic_file *file)
{
    if (file->stream)
        fclose(file->stream);
    file->stream = NULL;
    draft_remove(&file->draft);
}

/* A link cannot replace a file, so the draft gets a name of its own and is then renamed. */
static bool link_draft(atomic_file *file)
{
    char self[40], folder[PATH_MAX];
    snprintf(self, sizeof self, "/proc/self/fd/%d", fileno(file->stream));
    split(file->target, folder);
    drafts_hold_signals();
    bool linked = draft_name(&file->draft, folder) &&
                  linkat(AT_FDCWD, self, AT_FDCWD, file->draft.path, AT_SYMLINK_FOLLOW) == 0;
    drafts_release_signals();
    return linked;
}

bool atomic_file_seal(atomic_file *file)
{
    if (fflush(file->stream) != 0 || ferror(file->stream))
        return give_up(file);
    if (file->target[0] &&
        (fsync(fileno(file->stream)) != 0 || (!file->draft.path[0] && !link_draft(file))))
        return give_up(file);
    int closed = fclose(file->stream);
    file->stream = NULL;
    return closed == 0 || give_up(file);
}

bool atomic_file_commit(atomic_file *file)
{
    if (file->stream && !atomic_file_seal(file))
        return false;
    if (file->target[0] && rename(file->draft.path, file->target) != 0)
        return give_up(file);
    draft_remove(&file->draft);
    return true;
}

bool atomic_file_finish(atomic_file *file, bool is_made)
{
    if (is_made)
        return atomic_file_commit(file);
    atomic_file_discard(file);
    return false;
}

bool atomic_file_write(atomic_file *file, const void *bytes, size_t count)
{
    return !count || fwrite(bytes, 1, count, file->stream) == count ||
           cannot_write(file->path, errno);
}

bool disk_has_room(int descriptor, const char *path, uint64_t bytes)
{
    struct statvfs disk;
    if (fstatvfs(descriptor, &disk) != 0 || !disk.f_blocks)
        return true;
    /* Some blocks are kept for root. */
    uint64_t room = (geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize;
    const double mib = 1 << 20;
    return bytes <= room ||
           FAILURE("cannot write '%s': it needs %.1f MiB, and the disk has %.1f MiB free", path,
                   (double)bytes / mib, (double)room / mib);
}

bool atomic_file_check(const char *path, uint64_t bytes)
{
    /* Opening a pipe would wait for its reader, and closing it would end that reader. */
    if (path_is_stream(path))
        return access(path, W_OK) == 0 || cannot_write(path, errno);
    atomic_file file;
    if (!atomic_file_open(path, &file))
        return false;
    bool fits = disk_has_room(fileno(file.stream), path, bytes);
    atomic_file_discard(&file);
    return fits;
}
