/* cleave-recon phantom */
#include "cli/atomic_file.h"
#include "cli/flags.h"
#include "recon/command.h"
#include "recon/settings/paths.h"
#include "recon/solver/phantom.h"

#include <stdlib.h>

/* The flags that a reconstruction has too. Its reader checks them. */
static const flag shared_flags[] = {
    {"--output", "PATH",
     .help = "the views: a .tif or .npy file, or a folder of 16-bit TIFF files"},
    {"--parallel", "", .help = "the beam is parallel"},
    {"--sod", "MM", .help = "from the source to the axis (default: 300)"},
    {"--sdd", "MM", .help = "from the source to the detector (default: 1.5 times --sod)"},
    {"--pixel", "MM", .help = "a pixel's side (default: the detector spans a third of --sdd)"},
    {"--first-angle", "DEGREES", .help = "the angle of the first view"},
    {"--step", "DEGREES", .help = "from one view to the next (default: a whole turn in all)"},
    {"--axis", "COLUMN", .help = "where the axis lands (default: the middle)"},
    {"--centre-row", "ROW", .help = "where the central ray lands (default: the middle)"},
    {"--tilt", "DEGREES", .help = "of the detector, about the central ray"},
    {"--air", "LEVEL", .help = "write 16-bit intensities, not line integrals"},
    {"--devices", "SEL", .help = "such as 0,2 or cpu:4 (default: CLEAVE_DEVICES, else auto)"},
    {"--quiet", "", .help = "no progress bar and no summary"},
};

enum {
    SHARED_FLAGS = sizeof shared_flags / sizeof *shared_flags,
    OWN_FLAGS = 3,
    USUAL_VIEWS = 360,
    USUAL_AIR = 60000
};

static const double USUAL_SOD = 300, USUAL_MAGNIFICATION = 1.5, USUAL_WIDTH_OVER_SDD = 1.0 / 3;

typedef struct order {
    uint64_t size[2], views;
    const char *volume;
    const char *shared[SHARED_FLAGS];
    flag flags[OWN_FLAGS + SHARED_FLAGS + 1];
} order;

static bool flag_views(const char *text, void *value)
{
    return (flag_count(text, value) && *(uint64_t *)value > 0) ||
           FAILURE("a whole number, 1 or more");
}

static void list_flags(order *given)
{
    const flag own[OWN_FLAGS] = {
        {"--size", "N|WxH", flag_size_2d, given->size, "256", "the detector; Wx1 for a sinogram"},
        {"--views", "N", flag_views, &given->views, NULL, "(default: a whole turn, or 360)"},
        {"--volume", "PATH", flag_text, &given->volume, NULL,
         "the phantom itself, to compare with"},
    };
    memcpy(given->flags, own, sizeof own);
    for (int i = 0; i < SHARED_FLAGS; i++) {
        flag *entry = &given->flags[OWN_FLAGS + i];
        *entry = shared_flags[i];
        entry->read = flag_text;
        entry->value = &given->shared[i];
    }
}

static bool read_shared(const order *given, settings *scan_settings)
{
    /* A reconstruction needs an input, and this one's is the output. */
    char *words[SHARED_FLAGS + 2] = {(char[]){"phantom"}};
    int count = 1;
    bool is_read = true;
    for (int i = 0; is_read && i < SHARED_FLAGS; i++)
        if (given->shared[i]) {
            is_read =
                asprintf(&words[count], "%s=%s", shared_flags[i].name, given->shared[i]) >= 0 ||
                FAILURE("out of memory for the flags");
            count += is_read;
        }
    is_read = is_read && settings_read(words, scan_settings);
    while (count > 1)
        free(words[--count]);
    return is_read;
}

static bool fill_in_files(const order *given, settings *scan_settings)
{
    const char *path = scan_settings->output;
    if (path_ends_with(path, ".mha") || path_ends_with(path, ".mhd") ||
        path_ends_with(path, ".nrrd"))
        return FAILURE("views are not read from such files: name a .tif or .npy file, or a folder");
    if (given->volume && atomic_file_same(given->volume, path))
        return FAILURE("--volume and --output name the same file");
    if (isnan(scan_settings->air) &&
        !(path_ends_with(path, ".tif") || path_ends_with(path, ".tiff") ||
          path_ends_with(path, ".npy")))
        scan_settings->air = USUAL_AIR;
    scan_settings->has_line_integrals = isnan(scan_settings->air);
    return !(scan_settings->air < 1 || scan_settings->air > UINT16_MAX) ||
           FAILURE("--air is %g, but 16 bits hold levels from 1 to %d", scan_settings->air,
                   UINT16_MAX);
}

static bool fill_in_geometry(order *given, settings *s)
{
    if (s->finds_axis)
        return FAILURE("--axis must be a column here");
    if (!given->views)
        given->views = isnan(s->step)
                           ? USUAL_VIEWS
                           : (uint64_t)fmin(fmax(round(360 / fabs(s->step)), 1), UINT32_MAX);
    if (given->size[0] > STACK_MAX_SIDE || given->size[1] >= STACK_MAX_SIDE ||
        given->views > VOLUME_MAX_SIDE)
        return FAILURE("a phantom has up to %d columns, %d rows and %d views", STACK_MAX_SIDE,
                       STACK_MAX_SIDE - 1, VOLUME_MAX_SIDE);
    s->step = isnan(s->step) ? 360 / (double)given->views : s->step;
    if (!s->is_parallel && isnan(s->sod))
        s->sod = isnan(s->sdd) ? USUAL_SOD : s->sdd / USUAL_MAGNIFICATION;
    if (!s->is_parallel && isnan(s->sdd))
        s->sdd = s->sod * USUAL_MAGNIFICATION;
    if (isnan(s->pixel))
        s->pixel =
            (s->is_parallel ? USUAL_SOD : s->sdd) * USUAL_WIDTH_OVER_SDD / (double)given->size[0];
    if (isnan(s->axis))
        s->axis = ((double)given->size[0] - 1) / 2;
    return true;
}

static bool write_views(rig *on, const settings *scan_settings, const geometry *shape,
                        const double *angles)
{
    char picture[PATH_MAX], parameters[PATH_MAX];
    const char *path = scan_settings->output;
    sink_desc desc = {
        .path = path,
        .shape = {(uint32_t)shape->columns, (uint32_t)shape->rows, (uint32_t)shape->views},
        .voxel = scan_settings->pixel,
        .rounds_to_uint16 = !scan_settings->has_line_integrals,
        .parameters = parameters,
        .ranks = job_talk(on->ranks)};
    settings to_reconstruct = *scan_settings;
    to_reconstruct.input = path;
    to_reconstruct.output = to_reconstruct.devices = NULL;
    to_reconstruct.is_quiet = false;
    sink *to = NULL;
    bool is_written =
        sink_default_paths(path, picture, parameters) && sink_open(&desc, &to) &&
        phantom_views(on, shape, angles, desc.rounds_to_uint16 ? scan_settings->air : 0,
                      (destination){.file = to});
    if (!command_finish(on, to, is_written, &to_reconstruct))
        return false;
    if (!scan_settings->is_quiet && job_is_first_rank(on->ranks))
        printf(
            "%s: %d views of %d x %d. To reconstruct them, give cleave-recon %s and an --output\n",
            path, shape->views, shape->columns, shape->rows, parameters);
    return true;
}

static bool write_volume(rig *on, const char *path, const settings *scan_settings,
                         const geometry *shape)
{
    voxel_grid grid;
    if (!grid_from(scan_settings, shape, geometry_is_offset(shape), &grid))
        return false;
    sink_desc desc = command_volume_desc(on, path, &grid, shape->rows == 1);
    sink *to = NULL;
    bool is_written =
        sink_open(&desc, &to) && phantom_slices(on, shape, &grid, (destination){.file = to});
    return command_finish(on, to, is_written, NULL);
}

static outcome make(order *given, settings *scan_settings, job_ranks *ranks)
{
    geometry shape = {0};
    double *angles = NULL;
    bool is_sound = fill_in_files(given, scan_settings) && fill_in_geometry(given, scan_settings) &&
                    geometry_from(scan_settings, (uint32_t)given->size[0], (uint32_t)given->size[1],
                                  (uint32_t)given->views, &shape) &&
                    geometry_angles(scan_settings, NULL, (uint32_t)given->views, &angles);
    if (!job_agree(ranks, is_sound)) {
        free(angles);
        return OUTCOME_MISUSED;
    }
    rig on = command_rig(ranks);
    bool is_made = command_start_devices(scan_settings, &on) &&
                   (!given->volume || write_volume(&on, given->volume, scan_settings, &shape)) &&
                   write_views(&on, scan_settings, &shape, angles);
    command_stop_devices(&on);
    free(angles);
    return is_made ? OUTCOME_DONE : OUTCOME_FAILED;
}

static outcome print_help(const order *given)
{
    puts("Usage: cleave-recon phantom --output PATH [FLAGS]\n\n"
         "Writes exact views of the Shepp-Logan head, and an INI file that reconstructs them.\n");
    flags_print_help(given->flags, stdout);
    return OUTCOME_DONE;
}

outcome phantom_command(char *const *words, job_ranks *ranks)
{
    order given = {0};
    list_flags(&given);
    if (flags_mention(words, "--help") || flags_mention(words, "-h"))
        return job_is_first_rank(ranks) ? print_help(&given) : OUTCOME_DONE;
    settings scan_settings = {0};
    bool is_read = flags_parse(given.flags, words) && read_shared(&given, &scan_settings);
    outcome result =
        job_agree(ranks, is_read) ? make(&given, &scan_settings, ranks) : OUTCOME_MISUSED;
    if (is_read)
        settings_destroy(&scan_settings);
    return result;
}
