#include "stencil/files/series.h"

#include "cli/flags.h"
#include "common/launcher.h"
#include "common/shared_file.h"
#include "stencil/files/array_output.h"
#include "stencil/files/sections.h"
#include "stencil/files/vocabulary.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SNAPSHOT_NAME "%s_%08" PRIu64 ".%s"
#define FILE_ATTRIBUTE "file=\""

enum {
    MOST_NAME_BYTES = 64
};

const char *const series_format_names[SERIES_FORMATS] = {"png", "vti", "npy"};

typedef struct path_text {
    char text[PATH_MAX];
} path_text;

static path_text index_path(const series *shots, const problem *posed)
{
    path_text path;
    snprintf(path.text, sizeof path.text, "%s/%s.pvd", shots->folder, solver_name(posed));
    return path;
}

static path_text snapshot_path(const series *shots, const problem *posed, uint64_t step,
                               series_format format)
{
    path_text path;
    snprintf(path.text, sizeof path.text, "%s/" SNAPSHOT_NAME, shots->folder, solver_name(posed),
             step, series_format_names[format]);
    return path;
}

/* Returns the ending after the dot, or NULL if the name is not that of a snapshot. */
static const char *parse_name(const char *name, const problem *posed, uint64_t *step)
{
    const size_t length = strlen(solver_name(posed));
    if (strncmp(name, solver_name(posed), length) != 0 || name[length] != '_')
        return NULL;
    const char *end = flag_digits(name + length + 1, step);
    return end && *end == '.' ? end + 1 : NULL;
}

static bool is_snapshot_name(const series *shots, const problem *posed, const char *name)
{
    uint64_t step = 0;
    const char *ending = parse_name(name, posed, &step);
    for (int format = 0; ending && format < SERIES_FORMATS; format++)
        if (shots->formats[format] && strcmp(ending, series_format_names[format]) == 0)
            return true;
    return false;
}

bool series_open(series *shots, const problem *posed)
{
    if (strlen(shots->folder) > PATH_MAX - MOST_NAME_BYTES)
        return cannot_write(shots->folder, ENAMETOOLONG);
    shots->made_folder = mkdir(shots->folder, 0777) == 0;
    if (!shots->made_folder && errno != EEXIST)
        return cannot_write(shots->folder, errno);
    return atomic_file_check(index_path(shots, posed).text, 0);
}

bool series_check_shared(cleave_context *context, const series *shots, const problem *posed)
{
    return shared_file_check(context, index_path(shots, posed).text);
}

static bool note_step(series *shots, uint64_t step)
{
    uint64_t *grown = reallocarray(shots->indexed_steps, shots->indexed_count + 1, sizeof *grown);
    if (!grown)
        return FAILURE("there is no memory for the list of snapshots");
    grown[shots->indexed_count++] = step;
    shots->indexed_steps = grown;
    return true;
}

bool series_continue(series *shots, const problem *posed, uint64_t step)
{
    const path_text path = index_path(shots, posed);
    FILE *stream = fopen(path.text, "re");
    if (!stream)
        return errno == ENOENT || FAILURE("cannot read '%s': %s", path.text, strerror(errno));
    bool done = true;
    for (char line[256]; done && fgets(line, sizeof line, stream);) {
        const char *attribute = strstr(line, FILE_ATTRIBUTE);
        uint64_t listed = 0;
        if (attribute && parse_name(attribute + strlen(FILE_ATTRIBUTE), posed, &listed) &&
            listed < step &&
            access(snapshot_path(shots, posed, listed, SERIES_VTI).text, F_OK) == 0)
            done = note_step(shots, listed);
    }
    fclose(stream);
    return done;
}

static bool write_index(const series *shots, const problem *posed)
{
    const double time_step = posed->equation == EQUATION_WAVE ? posed->wave.time_step : 1;
    const path_text path = index_path(shots, posed);
    atomic_file file;
    if (!atomic_file_open(path.text, &file))
        return false;
    fputs("<?xml version=\"1.0\"?>\n"
          "<VTKFile type=\"Collection\" version=\"0.1\">\n"
          "  <Collection>\n",
          file.stream);
    for (size_t i = 0; i < shots->indexed_count; i++)
        fprintf(file.stream,
                "    <DataSet timestep=\"%.15g\" part=\"0\" " FILE_ATTRIBUTE SNAPSHOT_NAME "\"/>\n",
                (double)shots->indexed_steps[i] * time_step, solver_name(posed),
                shots->indexed_steps[i], series_format_names[SERIES_VTI]);
    fputs("  </Collection>\n</VTKFile>\n", file.stream);
    return atomic_file_commit(&file);
}

bool series_add(cleave_context *context, series *shots, const problem *posed, uint64_t step,
                cleave_array *array, const value_range *range)
{
    for (series_format format = 0; format < SERIES_FORMATS; format++) {
        const path_text path = snapshot_path(shots, posed, step, format);
        if (shots->formats[format] &&
            !(format == SERIES_PNG ? sections_draw(context, path.text, posed, array, range)
                                   : array_output_write(context, path.text, posed, array)))
            return false;
    }
    return !shots->formats[SERIES_VTI] ||
           all_ranks_succeed(context, !is_first_rank(context) ||
                                          (note_step(shots, step) && write_index(shots, posed)));
}

void series_close(series *shots)
{
    if (shots->made_folder)
        rmdir(shots->folder);
    free(shots->indexed_steps);
    *shots = (series){0};
}

bool series_claims(const series *shots, const problem *posed, const char *path)
{
    char target[PATH_MAX];
    if (!atomic_file_resolve(path, target))
        return false;
    if (atomic_file_same(target, shots->folder) ||
        atomic_file_same(target, index_path(shots, posed).text))
        return true;
    char *slash = strrchr(target, '/');
    *slash = 0;
    return is_snapshot_name(shots, posed, slash + 1) &&
           atomic_file_same(slash == target ? "/" : target, shots->folder);
}

static double bytes_of_earlier_snapshots(const series *shots, const problem *posed)
{
    DIR *folder = opendir(shots->folder);
    if (!folder)
        return 0;
    double bytes = 0;
    struct stat info;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (is_snapshot_name(shots, posed, entry->d_name) &&
            fstatat(dirfd(folder), entry->d_name, &info, 0) == 0)
            bytes += (double)info.st_size;
    closedir(folder);
    return bytes;
}

double series_bytes(const series *shots, const problem *posed, double count)
{
    const double field_bytes = problem_cells(posed) * (double)problem_value_bytes(posed);
    double each = 0;
    for (int format = 0; format < SERIES_FORMATS; format++)
        if (shots->formats[format])
            each += format == SERIES_PNG ? sections_most_bytes(posed) : field_bytes;
    return fmax(each, each * count - bytes_of_earlier_snapshots(shots, posed));
}
