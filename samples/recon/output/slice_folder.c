/* A volume as a folder of 16-bit TIFF files. They are written in a hidden folder, and moved. */
#include "common/shared_file.h"
#include "recon/output/sample_writer.h"
#include "recon/output/slice_names.h"
#include "recon/output/store.h"
#include "recon/output/tiff_header.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PAGE_BYTES = 4096,
    SPOOL_READ_VALUES = 1 << 16
};

typedef struct slice_folder {
    store base;
    const sink_desc *desc;
    char path[PATH_MAX];
    draft draft;
    int target, drafts; /* the two folders. The first is -1 if it does not exist yet */
    /* Where no window is given, the values wait in a file until their range is known. */
    sample_writer spool;
    float least, greatest;
    sample_writer slice;
    uint64_t slice_values;     /* written so far to the open slice */
    uint32_t written, settled; /* the slices before these, with those of earlier ranks */
    uint32_t most_unsettled;
} slice_folder;

static bool fail(const slice_folder *folder)
{
    return cannot_write(folder->desc->path, errno);
}

static FILE *create(const slice_folder *folder, const char *name)
{
    drafts_hold_signals();
    int descriptor = openat(folder->drafts, name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
    drafts_release_signals();
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "w+b");
    if (!stream && descriptor >= 0)
        close(descriptor);
    return stream;
}

/* Waits until all but the last few slices are on the disk, and drops their pages. */
static bool settle(slice_folder *folder, uint32_t unsettled)
{
    for (; folder->written - folder->settled > unsettled; folder->settled++) {
        int descriptor =
            openat(folder->drafts, slice_name(folder->settled).text, O_WRONLY | O_CLOEXEC);
        if (descriptor < 0)
            return fail(folder);
        bool is_safe = fsync(descriptor) == 0 || fail(folder);
        posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
        close(descriptor);
        if (!is_safe)
            return false;
    }
    return true;
}

static bool begin_slice(slice_folder *folder)
{
    const sink_desc *desc = folder->desc;
    const double *window = folder->base.window;
    folder->slice = (sample_writer){.stream = create(folder, slice_name(folder->written).text),
                                    .path = desc->path,
                                    .is_uint16 = true,
                                    .window = {window[0], window[1]}};
    if (!folder->slice.stream)
        return fail(folder);
    tiff_header_write(folder->slice.stream, &(tiff_layout){{desc->shape[0], desc->shape[1], 1},
                                                           true,
                                                           desc->voxel,
                                                           {window[0], window[1]}});
    return true;
}

static bool end_slice(slice_folder *folder)
{
    FILE *stream = folder->slice.stream;
    if (fflush(stream) != 0 || ferror(stream))
        return fail(folder);
    sync_file_range(fileno(stream), 0, 0, SYNC_FILE_RANGE_WRITE);
    folder->slice.stream = NULL;
    folder->slice_values = 0;
    folder->written++;
    return fclose(stream) == 0 ? settle(folder, folder->most_unsettled) : fail(folder);
}

static bool write_values(slice_folder *folder, const float *values, uint64_t count)
{
    while (count) {
        uint64_t missing = slice_voxels(folder->desc) - folder->slice_values;
        uint64_t some = count < missing ? count : missing;
        if ((!folder->slice.stream && !begin_slice(folder)) ||
            !sample_writer_write(&folder->slice, values, some))
            return false;
        folder->slice_values += some;
        if (some == missing && !end_slice(folder))
            return false;
        values += some;
        count -= some;
    }
    return true;
}

static bool start_at(store *to, uint32_t slice)
{
    slice_folder *folder = (slice_folder *)to;
    folder->written = folder->settled = slice;
    return true;
}

static bool write_slices(store *to, const float *slices, uint32_t count)
{
    slice_folder *folder = (slice_folder *)to;
    uint64_t values = count * slice_voxels(folder->desc);
    if (!folder->spool.stream)
        return write_values(folder, slices, values);
    float least = folder->least, greatest = folder->greatest;
    for (uint64_t i = 0; i < values; i++) {
        if (slices[i] < least && isfinite(slices[i]))
            least = slices[i];
        if (slices[i] > greatest && isfinite(slices[i]))
            greatest = slices[i];
    }
    folder->least = least;
    folder->greatest = greatest;
    return sample_writer_write(&folder->spool, slices, values);
}

static bool choose_window(slice_folder *folder)
{
    double least = folder->least, greatest = folder->greatest;
    if (!ranks_least(folder->desc->ranks, &least) ||
        !ranks_greatest(folder->desc->ranks, &greatest))
        return false;
    double low = isfinite(least) ? least : 0;
    folder->base.window[0] = low;
    folder->base.window[1] = greatest > low ? greatest : low + fmax(1, fabs(low));
    return true;
}

static bool empty_spool(slice_folder *folder)
{
    FILE *spool = folder->spool.stream;
    float *values = malloc(SPOOL_READ_VALUES * sizeof *values);
    bool is_sound = (values && fflush(spool) == 0 && fdatasync(fileno(spool)) == 0 &&
                     fseeko(spool, 0, SEEK_SET) == 0) ||
                    fail(folder);
    for (uint64_t left = folder->spool.written / sizeof *values; is_sound && left;) {
        size_t some = left < SPOOL_READ_VALUES ? left : SPOOL_READ_VALUES;
        is_sound = fread(values, sizeof *values, some, spool) == some
                       ? write_values(folder, values, some)
                       : cannot_write(folder->desc->path, ferror(spool) ? errno : EIO);
        left -= some;
        if (left / SPOOL_READ_VALUES % 16 == 0)
            posix_fadvise(fileno(spool), 0, ftello(spool), POSIX_FADV_DONTNEED);
    }
    free(values);
    fclose(spool);
    folder->spool.stream = NULL;
    return is_sound;
}

static bool seal(store *to)
{
    slice_folder *folder = (slice_folder *)to;
    bool is_sealed = (!folder->spool.stream || (choose_window(folder) && empty_spool(folder))) &&
                     settle(folder, 0);
    /* The earlier slices pass through the draft, and no signal here may then remove them. */
    if (!is_first_rank(folder->desc->ranks))
        draft_forget(&folder->draft);
    return all_ranks_succeed(folder->desc->ranks, is_sealed);
}

static bool publish(store *to)
{
    slice_folder *folder = (slice_folder *)to;
    if (folder->target < 0 && rename(folder->draft.path, folder->path) == 0)
        return true;
    /* The folder may have been made while the volume was computed. */
    if (folder->target < 0)
        folder->target = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->target < 0)
        return fail(folder);
    return slices_replace(folder->target, folder->drafts, folder->desc->shape[2],
                          folder->desc->path);
}

static void destroy(store *to)
{
    slice_folder *folder = (slice_folder *)to;
    if (folder->slice.stream)
        fclose(folder->slice.stream);
    if (folder->spool.stream)
        fclose(folder->spool.stream);
    if (folder->target >= 0)
        close(folder->target);
    if (folder->drafts >= 0)
        close(folder->drafts);
    draft_remove(&folder->draft);
    free(folder);
}

static bool open_target(slice_folder *folder)
{
    char home[PATH_MAX];
    size_t length = strlen(folder->desc->path);
    while (length > 1 && folder->desc->path[length - 1] == '/')
        length--;
    if (snprintf(home, sizeof home, "%.*s", (int)length, folder->desc->path) >= PATH_MAX)
        return cannot_write(folder->desc->path, ENAMETOOLONG);
    if (!atomic_file_resolve(home, folder->path))
        return fail(folder);
    folder->target = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct stat link;
    if (folder->target < 0 && (errno != ENOENT || lstat(folder->path, &link) == 0))
        return fail(folder);
    return folder->target < 0 || !is_first_rank(folder->desc->ranks) ||
           slices_check_replaceable(folder->target, folder->desc->path);
}

/* The draft goes inside a folder that exists, which may be a disk of its own. With no name, a new
 * one is made. */
static bool open_draft(slice_folder *folder, const char *name)
{
    char copy[PATH_MAX];
    memcpy(copy, folder->path, sizeof copy);
    const char *home = folder->target < 0 ? dirname(copy) : copy;
    drafts_hold_signals();
    if (name ? draft_adopt(&folder->draft, home, name)
             : draft_name(&folder->draft, home) && mkdir(folder->draft.path, 0777) == 0)
        folder->drafts = open(folder->draft.path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    drafts_release_signals();
    if (folder->drafts < 0 && name && errno == ENOENT)
        return shared_folder_is_missing(folder->desc->path);
    return folder->drafts >= 0 || fail(folder);
}

static bool open_folders(slice_folder *folder)
{
    cleave_context *ranks = folder->desc->ranks;
    bool is_first = is_first_rank(folder->desc->ranks);
    char name[DRAFT_NAME_BYTES];
    return all_ranks_succeed(ranks,
                             open_target(folder) && (!is_first || open_draft(folder, NULL))) &&
           (!ranks || (shared_draft_name(ranks, &folder->draft, name) &&
                       all_ranks_succeed(ranks, is_first || open_draft(folder, name))));
}

static bool open_spool(slice_folder *folder)
{
    file_name name;
    snprintf(name.text, sizeof name.text, "spool_%u", cleave_context_rank(folder->desc->ranks));
    folder->spool =
        (sample_writer){.stream = create(folder, name.text), .path = folder->desc->path};
    return (folder->spool.stream && unlinkat(folder->drafts, name.text, 0) == 0) || fail(folder);
}

bool slice_folder_open(const sink_desc *desc, store **opened)
{
    slice_folder *folder = malloc(sizeof *folder);
    if (!folder)
        return all_ranks_succeed(desc->ranks, cannot_write(desc->path, ENOMEM));
    uint64_t file_bytes = slice_voxels(desc) * sizeof(uint16_t) + PAGE_BYTES;
    *folder = (slice_folder){.base = {.start_at = start_at,
                                      .write = write_slices,
                                      .seal = seal,
                                      .publish = publish,
                                      .destroy = destroy},
                             .desc = desc,
                             .target = -1,
                             .drafts = -1,
                             .least = INFINITY,
                             .greatest = -INFINITY,
                             .most_unsettled = (uint32_t)(MOST_WAITING_BYTES / file_bytes)};
    *opened = &folder->base;

    bool spools = !desc->rounds_to_uint16 && desc->window[0] == desc->window[1];
    uint64_t bytes = file_bytes * desc->shape[2];
    uint64_t spool_bytes = spools ? slice_voxels(desc) * desc->shape[2] * sizeof(float) : 0;
    /* The spool is on the disk before the first slice is written. */
    folder->base.held_bytes = sizeof *folder + sample_writer_held_bytes(file_bytes) +
                              sample_writer_held_bytes(spools ? spool_bytes + bytes : bytes) +
                              (spools ? SPOOL_READ_VALUES * sizeof(float) : 0);
    if (!open_folders(folder))
        return false;
    bool has_room = disk_has_room(folder->drafts, desc->path, bytes + spool_bytes);
    if (!has_room && spools)
        failure_record("%s. With --window it needs a third of that", failure_message());
    if (!spools && !desc->rounds_to_uint16)
        memcpy(folder->base.window, desc->window, sizeof desc->window);
    return all_ranks_succeed(desc->ranks, has_room && (!spools || open_spool(folder)));
}
