#include "recon/input/open_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool measure(open_file *file)
{
    struct stat info;
    if (fstat(file->descriptor, &info) != 0)
        return FAILURE("%s", strerror(errno));
    if (!S_ISREG(info.st_mode))
        return FAILURE("it is not a regular file");
    file->bytes = (uint64_t)info.st_size;
    return file->bytes || FAILURE("it is empty");
}

bool file_open(const char *path, open_file *file)
{
    /* Opening a named pipe would otherwise wait for a writer. */
    *file = (open_file){.descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (file->descriptor < 0)
        return FAILURE("%s", strerror(errno));
    if (measure(file))
        return true;
    close(file->descriptor);
    return false;
}

bool read_at(int descriptor, void *bytes, size_t count, uint64_t offset)
{
    for (size_t done = 0; done < count;) {
        ssize_t got = pread(descriptor, (char *)bytes + done, count - done, (off_t)(offset + done));
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return FAILURE("%s", got ? strerror(errno) : "it is cut short");
        done += (size_t)got;
    }
    return true;
}

bool check_file_holds(open_file file, uint64_t offset, uint64_t bytes)
{
    return (offset <= file.bytes && bytes <= file.bytes - offset) ||
           FAILURE("it is cut short: it has %" PRIu64 " bytes, and needs at least %.0f", file.bytes,
                   (double)offset + (double)bytes);
}
