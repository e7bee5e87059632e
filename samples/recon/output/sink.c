/* A volume's store, its picture and its parameters, which appear together or not at all. */
#include "recon/output/sections_relay.h"
#include "recon/output/store.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    SINK_MAX_SIDE = 1 << 20
};

typedef struct outputs {
    sink base;
    sink_desc desc;
    store *volume;
    uint32_t first, next; /* of this rank's slices */
    bool has_failed;
    sections sections;
    sections_relay relay; /* among ranks */
    atomic_file picture, parameters;
    char *parameters_text;
} outputs;

/* The format is NULL for a folder of slices. */
static bool choose_format(const char *path, const volume_format **format)
{
    const char *slash = strrchr(path, '/'), *ending = strrchr(slash ? slash : path, '.');
    struct stat info;
    *format = ending ? volume_format_find(ending) : NULL;
    return !ending || *format || (stat(path, &info) == 0 && S_ISDIR(info.st_mode)) ||
           FAILURE(
               "cannot write '%s': its ending must be .tif, .npy, .mha, .mhd or .nrrd, or / for "
               "a folder of slices",
               path);
}

static bool start_at(sink *to, uint32_t slice)
{
    outputs *all = (outputs *)to;
    all->first = all->next = slice;
    return all->volume->start_at(all->volume, slice);
}

static bool take_sections(outputs *all, const float *slices, uint32_t count)
{
    for (uint32_t i = 0; all->desc.picture && i < count; i++) {
        const float *values = slices + i * slice_voxels(&all->desc);
        if (!all->desc.ranks)
            sections_take(&all->sections, all->next + i, values);
        else if (!sections_relay_send(&all->relay, all->next + i, values))
            return false;
    }
    return true;
}

static bool write_slices(sink *to, const float *slices, uint32_t count)
{
    outputs *all = (outputs *)to;
    if (count > all->desc.shape[2] - all->next)
        return FAILURE("cannot write '%s': it was given more than its %u slices", all->desc.path,
                       all->desc.shape[2]);
    if (all->has_failed)
        return FAILURE("cannot write '%s' after an earlier failure", all->desc.path);
    all->has_failed =
        !all->volume->write(all->volume, slices, count) || !take_sections(all, slices, count);
    if (all->has_failed)
        return false;
    all->next += count;
    return true;
}

static void discard(sink *to)
{
    outputs *all = (outputs *)to;
    if (all->volume)
        all->volume->destroy(all->volume);
    atomic_file_discard(&all->picture);
    atomic_file_discard(&all->parameters);
    sections_destroy(&all->sections);
    sections_relay_destroy(&all->relay);
    free(all->parameters_text);
    free(all);
}

static bool seal_parameters(outputs *all)
{
    const double *window = all->volume->window;
    fputs(all->parameters_text ? all->parameters_text : "", all->parameters.stream);
    if (window[0] < window[1])
        fprintf(all->parameters.stream, "\n; In the slices, 0 is %.17g/mm and 65535 is %.17g/mm.\n",
                window[0], window[1]);
    return atomic_file_seal(&all->parameters);
}

static bool seal_companions(outputs *all)
{
    return (!all->desc.picture ||
            (sections_draw(&all->sections, &all->picture) && atomic_file_seal(&all->picture))) &&
           (!all->desc.parameters || seal_parameters(all));
}

static bool seal(outputs *all)
{
    const sink_desc *desc = &all->desc;
    uint64_t written = all->next - all->first;
    if (!ranks_sum(desc->ranks, &written))
        return false;
    if (written != desc->shape[2])
        return FAILURE("cannot write '%s': it was given %u of its %u slices", desc->path,
                       (uint32_t)written, desc->shape[2]);
    if (!all->volume->seal(all->volume))
        return false;
    bool has_sections = !all->relay.desc || sections_relay_receive(&all->relay, &all->sections);
    return all_ranks_succeed(desc->ranks,
                             has_sections && (!is_first_rank(desc->ranks) || seal_companions(all)));
}

static bool publish(outputs *all)
{
    drafts_hold_signals();
    bool is_published = all->volume->publish(all->volume) &&
                        (!all->desc.picture || atomic_file_commit(&all->picture)) &&
                        (!all->desc.parameters || atomic_file_commit(&all->parameters));
    drafts_release_signals();
    return is_published;
}

static bool commit(sink *to)
{
    outputs *all = (outputs *)to;
    bool is_done = seal(all) && all_ranks_succeed(all->desc.ranks,
                                                  !is_first_rank(all->desc.ranks) || publish(all));
    discard(to);
    return is_done;
}

static bool check(const sink_desc *desc)
{
    for (int axis = 0; axis < 3; axis++)
        if (!desc->shape[axis] || desc->shape[axis] > SINK_MAX_SIDE)
            return FAILURE("cannot write '%s': a side of %u voxels is not from 1 to %d", desc->path,
                           desc->shape[axis], SINK_MAX_SIDE);
    if (desc->is_flat && desc->shape[2] != 1)
        return FAILURE("cannot write '%s': a flat image has one slice", desc->path);
    if (!isfinite(desc->voxel) || desc->voxel <= 0)
        return FAILURE("cannot write '%s': its voxels have no size", desc->path);
    double width = desc->window[1] - desc->window[0];
    return (isfinite(width) && width >= 0) ||
           FAILURE("cannot write '%s': its window must run from low to high", desc->path);
}

static bool open_companions(outputs *all)
{
    const sink_desc *desc = &all->desc;
    return (!desc->picture || (atomic_file_open(desc->picture, &all->picture) &&
                               sections_create(desc->shape, &all->sections))) &&
           (!desc->parameters || atomic_file_open(desc->parameters, &all->parameters));
}

static bool open_all(outputs *all)
{
    const sink_desc *desc = &all->desc;
    const volume_format *format = NULL;
    if (!all_ranks_succeed(desc->ranks, choose_format(desc->path, &format)) ||
        !(format ? volume_file_open(desc, format, &all->volume)
                 : slice_folder_open(desc, &all->volume)))
        return false;
    if ((desc->ranks && desc->picture && !sections_relay_open(desc, &all->relay)) ||
        !all_ranks_succeed(desc->ranks, !is_first_rank(desc->ranks) || open_companions(all)))
        return false;
    all->base.held_bytes = sizeof *all + all->volume->held_bytes + all->sections.held_bytes;
    return true;
}

bool sink_open(const sink_desc *desc, sink **opened)
{
    if (!check(desc))
        return false;
    outputs *all = calloc(1, sizeof *all);
    if (!all)
        return all_ranks_succeed(desc->ranks, cannot_write(desc->path, ENOMEM));
    all->base =
        (sink){.start_at = start_at, .write = write_slices, .commit = commit, .discard = discard};
    all->desc = *desc;
    if (!open_all(all)) {
        discard(&all->base);
        return false;
    }
    *opened = &all->base;
    return true;
}

bool sink_set_parameters(sink *to, const char *text)
{
    outputs *all = (outputs *)to;
    free(all->parameters_text);
    all->parameters_text = strdup(text);
    return all->parameters_text || FAILURE("there is no memory for the parameters");
}

/* The output's whole name is kept, so that scan.tif does not replace a user's own scan.ini. */
bool sink_default_paths(const char *output, char picture[PATH_MAX], char parameters[PATH_MAX])
{
    const volume_format *format = NULL;
    if (!choose_format(output, &format))
        return false;
    int length = (int)strlen(output);
    while (length && output[length - 1] == '/')
        length--;
    /* A folder called . or .. has no name to add to. */
    bool is_nameless = !length || output[length - 1] == '.';
    const char *mark = format ? "" : is_nameless ? "/slices" : ".slices";
    return (snprintf(picture, PATH_MAX, "%.*s%s.png", length, output, mark) < PATH_MAX &&
            snprintf(parameters, PATH_MAX, "%.*s%s.ini", length, output, mark) < PATH_MAX) ||
           cannot_write(output, ENAMETOOLONG);
}
