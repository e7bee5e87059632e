#include "compile/cache.h"

#include "base/log.h"
#include "base/numbers.h"
#include "base/settings.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENTRY_SUFFIX ".cleave-ptx"

enum {
    FORMAT_VERSION = 1,
    KEY_DIGITS = 32,
    MOST_CACHE_BYTES = 512 << 20,
    DISK_BLOCK_BYTES = 4096,
};

/* An entry is this header, the dependencies and the PTX. A dependency is the digest of a file's
 * contents, then its path and a zero. */
typedef struct entry_header {
    digest checksum; /* of all that follows it */
    uint64_t version;
    digest key;
    uint64_t dependency_bytes;
} entry_header;

const char *cache_folder(arena *memory, const char *asked)
{
    const char *named = asked && *asked ? asked : setting_text(SETTING_CACHE_DIR);
    const char *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (named)
        return named;
    if (caches && caches[0] == '/')
        return text_format(memory, "%s/cleave", caches);
    return home && home[0] == '/' ? text_format(memory, "%s/.cache/cleave", home) : NULL;
}

static const char *entry_path(arena *memory, const char *folder, digest key)
{
    return text_format(memory, "%s/%016" PRIx64 "%016" PRIx64 ENTRY_SUFFIX, folder, key.high,
                       key.low);
}

static digest checksum_of(const file_bytes *entry)
{
    return digest_of(entry->bytes + sizeof(digest), entry->count - sizeof(digest));
}

static bool digest_file(const char *path, digest *contents)
{
    file_bytes file;
    if (file_read(path, &file) != CLEAVE_OK)
        return false;
    *contents = digest_of(file.bytes, file.count);
    free(file.bytes);
    return true;
}

static bool dependencies_hold(const char *at, const char *end)
{
    while (end - at > (ptrdiff_t)sizeof(digest)) {
        digest then, now;
        memcpy(&then, at, sizeof then);
        const char *path = at + sizeof then;
        if (!digest_file(path, &now) || !digest_equal(then, now))
            return false;
        at = path + strlen(path) + 1;
    }
    return at == end;
}

/* Where the PTX starts in an entry, or 0 if the entry cannot be used. */
static size_t find_ptx(const file_bytes *entry, digest key)
{
    entry_header header;
    if (entry->count <= sizeof header)
        return 0;
    memcpy(&header, entry->bytes, sizeof header);
    const char *body = entry->bytes + sizeof header;
    bool usable = header.version == FORMAT_VERSION && digest_equal(header.key, key) &&
                  digest_equal(header.checksum, checksum_of(entry)) &&
                  header.dependency_bytes < entry->count - sizeof header &&
                  dependencies_hold(body, body + header.dependency_bytes);
    return usable ? sizeof header + header.dependency_bytes : 0;
}

bool cache_load(arena *memory, const char *folder, digest key, file_bytes *ptx)
{
    const char *path = entry_path(memory, folder, key);
    file_bytes entry;
    if (file_read(path, &entry) != CLEAVE_OK)
        return false;
    size_t start = find_ptx(&entry, key);
    if (!start) {
        free(entry.bytes);
        return false;
    }
    utimensat(AT_FDCWD, path, NULL, 0); /* marks it as used, for trimming */
    memmove(entry.bytes, entry.bytes + start, entry.count - start + 1);
    *ptx = (file_bytes){entry.bytes, entry.count - start};
    return true;
}

static bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

static bool pack_entry(arena *memory, digest key, const file_bytes *ptx,
                       const text_list *dependencies, struct timespec started, file_bytes *entry)
{
    entry_header header = {.version = FORMAT_VERSION, .key = key};
    for (size_t i = 0; i < dependencies->count; i++)
        header.dependency_bytes += sizeof(digest) + strlen(dependencies->items[i]) + 1;
    entry->count = sizeof header + header.dependency_bytes + ptx->count;
    entry->bytes = ARENA_NEW(memory, char, entry->count);
    if (!entry->bytes)
        return false;

    char *at = mempcpy(entry->bytes, &header, sizeof header);
    for (size_t i = 0; i < dependencies->count; i++) {
        const char *path = dependencies->items[i];
        digest contents;
        struct stat info;
        if (!digest_file(path, &contents) || stat(path, &info) != 0 ||
            is_later(info.st_ctim, started))
            return false;
        at = mempcpy(at, &contents, sizeof contents);
        at = mempcpy(at, path, strlen(path) + 1);
    }
    memcpy(at, ptx->bytes, ptx->count);
    digest checksum = checksum_of(entry);
    memcpy(entry->bytes, &checksum, sizeof checksum);
    return true;
}

static void make_folders(arena *memory, const char *folder)
{
    for (const char *at = folder; *at; at++)
        if (at[1] == '/' || !at[1])
            mkdir(text_slice(memory, folder, (size_t)(at + 1 - folder)), 0700);
}

/* Returns 0, or why it failed. There is no fsync: the checksum finds what a crash leaves. */
static int write_entry(arena *memory, const char *path, const file_bytes *entry)
{
    const char *pattern = text_format(memory, "%s.XXXXXX", path);
    char *draft = arena_text(memory, pattern, strlen(pattern));
    if (!draft)
        return ENOMEM;
    int descriptor = mkostemp(draft, O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    bool written = file_write_all(descriptor, entry->bytes, entry->count);
    if (close(descriptor) == 0 && written && rename(draft, path) == 0)
        return 0;
    int error = errno;
    unlink(draft);
    return error;
}

void cache_store(arena *memory, const char *folder, digest key, const file_bytes *ptx,
                 const text_list *dependencies, struct timespec started)
{
    file_bytes entry;
    if (!pack_entry(memory, key, ptx, dependencies, started, &entry))
        return;
    make_folders(memory, folder);
    int error = write_entry(memory, entry_path(memory, folder, key), &entry);
    if (error)
        log_line(LOG_INFO, "cannot keep compiled code in '%s': %s", folder, strerror(error));
    cache_trim(memory, folder, MOST_CACHE_BYTES);
}

typedef struct stored_file {
    const char *name;
    uint64_t bytes;
    struct timespec used;
} stored_file;

/* True of drafts too, so those that a killed job left are removed in their turn. */
static bool is_entry_name(const char *name)
{
    return strspn(name, "0123456789abcdef") == KEY_DIGITS &&
           text_starts_with(name + KEY_DIGITS, ENTRY_SUFFIX);
}

static int newest_first(const void *left, const void *right)
{
    const stored_file *a = left, *b = right;
    return is_later(b->used, a->used) - is_later(a->used, b->used);
}

void cache_trim(arena *memory, const char *folder, uint64_t most_bytes)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    ARENA_LIST(stored_file) files = {0};
    for (struct dirent *item; (item = readdir(listing));) {
        struct stat info;
        if (!is_entry_name(item->d_name) ||
            fstatat(dirfd(listing), item->d_name, &info, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        stored_file file = {text_slice(memory, item->d_name, strlen(item->d_name)),
                            round_up((uint64_t)info.st_size + 1, DISK_BLOCK_BYTES), info.st_mtim};
        ARENA_PUSH(memory, &files, file);
    }
    if (files.count)
        qsort(files.items, files.count, sizeof *files.items, newest_first);
    uint64_t total = 0;
    for (size_t i = 0; i < files.count; i++) {
        total += files.items[i].bytes;
        if (total > most_bytes)
            unlinkat(dirfd(listing), files.items[i].name, 0);
    }
    closedir(listing);
}
