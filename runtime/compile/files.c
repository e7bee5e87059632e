#include "compile/files.h"

#include "base/error.h"
#include "compile/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static cleave_status fail_to_read(const char *path)
{
    cleave_status status =
        errno == ENOENT || errno == ENOTDIR ? CLEAVE_ERROR_NOT_FOUND : CLEAVE_ERROR_SYSTEM;
    return FAIL(status, "cannot read '%s': %s", path, strerror(errno));
}

static cleave_status read_open_file(const char *path, int descriptor, file_bytes *file)
{
    struct stat info;
    if (fstat(descriptor, &info) != 0)
        return fail_to_read(path);
    if (!S_ISREG(info.st_mode))
        return FAIL(CLEAVE_ERROR_ARGUMENT, "'%s' is %s, not a regular file", path,
                    S_ISDIR(info.st_mode)    ? "a folder"
                    : S_ISFIFO(info.st_mode) ? "a pipe"
                                             : "a device");
    if (info.st_size > MOST_FILE_BYTES)
        return FAIL(CLEAVE_ERROR_LIMIT, "'%s' holds %s, and the limit is %s", path,
                    bytes_in_words((uint64_t)info.st_size).text,
                    bytes_in_words(MOST_FILE_BYTES).text);

    size_t size = (size_t)info.st_size, count = 0;
    char *bytes = malloc(size + 1);
    if (!bytes)
        return FAIL_NO_HOST_MEMORY();
    while (count < size) {
        ssize_t got = read(descriptor, bytes + count, size - count);
        if (got == 0)
            break;
        if (got > 0) {
            count += (size_t)got;
        } else if (errno != EINTR) {
            cleave_status status = fail_to_read(path);
            free(bytes);
            return status;
        }
    }
    bytes[count] = 0;
    *file = (file_bytes){bytes, count};
    return CLEAVE_OK;
}

cleave_status file_read(const char *path, file_bytes *file)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return fail_to_read(path);
    cleave_status status = read_open_file(path, descriptor, file);
    close(descriptor);
    return status;
}

bool file_write_all(int descriptor, const void *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        ssize_t written = write(descriptor, (const char *)bytes + done, count - done);
        if (written > 0)
            done += (size_t)written;
        else if (written == 0 || errno != EINTR)
            return false;
    }
    return true;
}

bool is_regular_file(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

const char *path_absolute(arena *memory, const char *path)
{
    char here[PATH_MAX];
    if (path[0] == '/' || !getcwd(here, sizeof here))
        return path;
    return text_format(memory, "%s/%s", here, path);
}

const char *path_real(arena *memory, const char *path)
{
    char real[PATH_MAX];
    return realpath(path, real) ? text_slice(memory, real, strlen(real)) : NULL;
}

const char *path_folder(arena *memory, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? text_slice(memory, path, (size_t)(slash - path)) : ".";
}
