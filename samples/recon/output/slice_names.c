#include "recon/output/slice_names.h"

#include "cli/atomic_file.h"
#include "cli/flags.h"
#include "recon/output/tiff_header.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "slice_"

typedef struct listing {
    struct dirent **entries;
    int count;
} listing;

file_name slice_name(uint32_t slice)
{
    file_name name;
    snprintf(name.text, sizeof name.text, PREFIX "%05u.tif", slice);
    return name;
}

static file_name name_set_aside(int index)
{
    file_name name;
    snprintf(name.text, sizeof name.text, "earlier_%d", index);
    return name;
}

static int is_named_like_a_slice(const struct dirent *entry)
{
    uint64_t slice = 0;
    return strncmp(entry->d_name, PREFIX, strlen(PREFIX)) == 0 &&
           flag_digits(entry->d_name + strlen(PREFIX), &slice) &&
           strcmp(entry->d_name, slice_name((uint32_t)slice).text) == 0;
}

static bool is_ours(int folder, const char *name)
{
    int descriptor = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool has_our_header = tiff_header_is_ours(descriptor);
    close(descriptor);
    return has_our_header;
}

static void listing_destroy(listing *slices)
{
    for (int i = 0; i < slices->count; i++)
        free(slices->entries[i]);
    free(slices->entries);
}

static bool list_earlier(int folder, const char *path, listing *slices)
{
    slices->count = scandirat(folder, ".", &slices->entries, is_named_like_a_slice, alphasort);
    if (slices->count < 0)
        return cannot_write(path, errno);
    for (int i = 0; i < slices->count; i++)
        if (!is_ours(folder, slices->entries[i]->d_name))
            return FAILURE("cannot write '%s': it holds '%s', which cleave-recon did not write. "
                           "Move that file, or use another folder",
                           path, slices->entries[i]->d_name);
    return true;
}

bool slices_check_replaceable(int folder, const char *path)
{
    listing earlier = {0};
    bool is_replaceable = list_earlier(folder, path, &earlier);
    listing_destroy(&earlier);
    return is_replaceable;
}

static bool swap(int target, int drafts, const listing *earlier, uint32_t count, const char *path)
{
    int out = 0;
    uint32_t in = 0;
    while (out < earlier->count &&
           renameat(target, earlier->entries[out]->d_name, drafts, name_set_aside(out).text) == 0)
        out++;
    while (out == earlier->count && in < count &&
           renameat(drafts, slice_name(in).text, target, slice_name(in).text) == 0)
        in++;
    if (in == count)
        return true;
    int error = errno;
    while (in--)
        unlinkat(target, slice_name(in).text, 0);
    while (out--)
        renameat(drafts, name_set_aside(out).text, target, earlier->entries[out]->d_name);
    return cannot_write(path, error);
}

bool slices_replace(int target, int drafts, uint32_t count, const char *path)
{
    listing earlier = {0};
    bool is_replaced =
        list_earlier(target, path, &earlier) && swap(target, drafts, &earlier, count, path);
    listing_destroy(&earlier);
    return is_replaced;
}
