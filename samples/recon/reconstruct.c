/* cleave-recon INPUT */
#include "cli/flags.h"
#include "common/memory_limit.h"
#include "common/wall_clock.h"
#include "recon/command.h"
#include "recon/solver/reconstruction.h"

static outcome print_help(void)
{
    puts("Usage: cleave-recon INPUT --sod MM --sdd MM --pixel MM --step DEGREES --output PATH "
         "[FLAGS]\n"
         "       cleave-recon phantom --output PATH [FLAGS]\n"
         "       cleave-recon --help | --version\n\n"
         "Reconstructs a CT scan, in 1/mm. 'cleave-recon phantom --help' tells how to make one.\n");
    settings_print_help(stdout);
    return OUTCOME_DONE;
}

/* As when a node's own disk holds an older or an unfinished copy. */
static bool check_same_scan(const job_ranks *ranks, const char *path, const stack *views)
{
    const uint32_t own[3] = {views->columns, views->rows, views->images};
    uint32_t first[3];
    memcpy(first, own, sizeof first);
    return ranks_take_first(job_talk(ranks), first, sizeof first) &&
           job_agree(ranks,
                     memcmp(first, own, sizeof own) == 0 ||
                         FAILURE("'%s' has %u views of %u x %u, but rank 0 finds %u of %u x %u",
                                 path, own[2], own[0], own[1], first[2], first[0], first[1]));
}

static bool open_scan(const settings *asked, const rig *on, scan *data)
{
    scan_desc desc = {asked->input,  asked->flats,      asked->darks,
                      asked->angles, asked->raw_layout, asked->has_horizontal_axis};
    if (!job_agree(on->ranks, scan_open(&desc, data)) ||
        !check_same_scan(on->ranks, asked->input, data->views))
        return false;
    for (const char *line = data->remarks; *line;) {
        size_t length = strcspn(line, "\n");
        rig_remark(on, "%.*s", (int)length, line);
        line += length + (line[length] == '\n');
    }
    return true;
}

static bool write_volume(problem *task)
{
    const settings *asked = task->asked;
    char picture[PATH_MAX], parameters[PATH_MAX];
    voxel_grid part = grid_part(&task->whole, task->region);
    sink_desc desc = command_volume_desc(task->source.on, asked->output, &part,
                                         task->source.shape.rows == 1 || asked->is_preview);
    memcpy(desc.window, asked->window, sizeof desc.window);
    desc.picture = picture;
    desc.parameters = parameters;
    sink *to = NULL;
    if (!sink_default_paths(asked->output, picture, parameters) || !sink_open(&desc, &to))
        return false;
    return command_finish(task->source.on, to, reconstruction_run(task, (destination){.file = to}),
                          asked);
}

static void print_summary(const problem *task, double seconds)
{
    const rig *on = task->source.on;
    double peak = (double)memory_peak_resident();
    if (!ranks_greatest(job_talk(on->ranks), &peak) || task->asked->is_quiet ||
        !job_is_first_rank(on->ranks))
        return;
    const int64_t *size = task->region.size;
    const stack *views = task->source.views;
    printf("%s: %d x %d x %d voxels of %g mm, from %u views of %u x %u\n"
           "%.2f s on %s, with at most %.0f MiB of host memory%s\n",
           task->asked->output, (int)size[0], (int)size[1], (int)size[2], task->whole.voxel,
           views->images, views->columns, views->rows, seconds,
           cleave_context_description(on->ranks ? on->ranks->devices : on->context),
           ceil(peak / (1 << 20)), on->ranks ? " in a rank" : "");
}

static outcome reconstruct(settings *asked, const scan *data, rig *on, double start)
{
    problem task;
    outcome result = job_agree(on->ranks, reconstruction_check(asked, data, on, &task))
                         ? OUTCOME_FAILED
                         : OUTCOME_MISUSED;
    if (result != OUTCOME_MISUSED && command_start_devices(asked, on) &&
        reconstruction_prepare(&task, data) && write_volume(&task))
        result = OUTCOME_DONE;
    if (result == OUTCOME_DONE)
        print_summary(&task, wall_seconds() - start);
    reconstruction_destroy(&task);
    command_stop_devices(on);
    return result;
}

outcome reconstruct_command(char *const *words, job_ranks *ranks)
{
    if (flags_mention(words, "--help") || flags_mention(words, "-h"))
        return job_is_first_rank(ranks) ? print_help() : OUTCOME_DONE;
    double start = wall_seconds();
    settings asked;
    bool is_read = settings_read(words, &asked);
    if (!job_agree(ranks, is_read)) {
        if (is_read)
            settings_destroy(&asked);
        return OUTCOME_MISUSED;
    }
    rig on = command_rig(ranks);
    scan data = {0};
    outcome result =
        open_scan(&asked, &on, &data) ? reconstruct(&asked, &data, &on, start) : OUTCOME_FAILED;
    scan_close(&data);
    settings_destroy(&asked);
    return result;
}
