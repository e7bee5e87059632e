/* cleave-recon's back-projection, its FDK from host memory to host memory, and its iterations. */
#include "cases/recon_scan.h"
#include "cases/rows.h"
#include "common/wall_clock.h"
#include "recon/solver/backprojector.h"

enum {
    USUAL_ROUNDS = 3,
    TIMED_ITERATIONS = 5,
    LEAST_SIDE = 32,
    MOST_SIDE = 8192,
    TIME = 0,
    RATE,
    SPEED_UP,
};

#define COLUMNS                                      \
    .columns = {[TIME] = {"seconds", "s", 3, true},  \
                [RATE] = {"gups", "GUPS", 0, false}, \
                [SPEED_UP] = {"speed_up", "times one partition", 2, false}}

static const table_form RATE_FORM = {
    "backprojection",
    "Filtered views that are on the devices are added to a whole volume. An update is one view of "
    "one voxel, also where the voxel misses the detector.",
    COLUMNS, .headline = RATE, .chart = CHART_BARS};
static const table_form SCALING_FORM = {
    "backprojection_scaling", "One batch of views, on all partitions and on the first alone.",
    COLUMNS, .headline = SPEED_UP, .chart = CHART_BARS};
static const table_form TIME_FORM = {
    "recon",
    "FDK is from float32 views in pageable host memory to a volume there, with every allocation "
    "but not the start of the devices. An iteration is the difference between two such runs. Each "
    "result is first compared with the phantom.",
    COLUMNS, .headline = TIME, .chart = CHART_BARS};

static int side_of(const bench *run)
{
    return (int)size_or(run, run->wish->cube, 1024, LEAST_SIDE);
}

static int rounds_of(const bench *run)
{
    return rounds_or(run, USUAL_ROUNDS);
}

static void note_rate(const bench *run, const recon_scan *shot, double *seconds, row *line)
{
    const double giga_updates = 1e-9 * pow(shot->grid.size[0], 3) * shot->shape.views;
    line->figures[TIME] = summary_of(seconds, (size_t)rounds_of(run));
    line->figures[RATE] = summary_inverse(line->figures[TIME], giga_updates);
}

typedef struct adding {
    backprojector through;
    line_band band;
    slab to;
} adding;

static bool add_views(void *work, int times)
{
    const adding *job = work;
    for (int i = 0; i < times; i++)
        if (!backprojector_add(&job->through, &job->band, job->to))
            return false;
    return SUCCEEDS(cleave_context_wait(job->through.on->context));
}

/* On the axis, each view of ones adds one. */
static bool check_sum(const adding *job)
{
    int middle = job->through.grid.size[0] / 2;
    cleave_box voxel = {{middle, middle, middle}, {1, 1, 1}};
    float sum = 0;
    return SUCCEEDS(cleave_array_download_with(job->to.array, &sum,
                                               &(cleave_transfer_desc){.box = &voxel})) &&
           (fabs((double)sum / job->band.views - 1) < 0.02 ||
            FAILURE("%d views of ones add up to %g, so it is not timed", job->band.views, sum));
}

static bool time_adding(const bench *run, const fleet *devices, int views, row *line)
{
    int side = side_of(run);
    recon_scan shot;
    bool is_timed = recon_scan_open(devices, side, views, &shot);
    adding job = {{&shot.on, shot.shape, .grid = shot.grid},
                  {NULL, {side, views, 0}, side, 0, views},
                  {NULL, {0, side}}};
    is_timed = is_timed && rig_directions(&shot.on, shot.angles, views, &job.through.directions) &&
               backprojector_open(&job.through, side, smaller(views, MOST_VIEWS_A_LAUNCH)) &&
               rig_array(&shot.on, "views", sizeof(float), side, views, side, &job.band.array) &&
               rig_array(&shot.on, "volume", sizeof(float), side, side, side, &job.to.array) &&
               SUCCEEDS(cleave_array_fill(job.band.array, &(float){1})) && add_views(&job, 1) &&
               check_sum(&job);
    double seconds[MOST_ROUNDS];
    for (int round = 0; is_timed && round < rounds_of(run); round++)
        is_timed = time_steps((contestant){add_views, &job}, 1, &seconds[round]);
    if (is_timed)
        note_rate(run, &shot, seconds, line);
    recon_scan_close(&shot);
    return is_timed;
}

static bool fill_rate(const bench *run, const void *subject, row *line)
{
    (void)subject;
    return time_adding(run, &run->devices, side_of(run), line);
}

static bool fill_scaling(const bench *run, const void *subject, row *line)
{
    (void)subject;
    int views = smaller(side_of(run), MOST_VIEWS_A_LAUNCH);
    fleet first = fleet_part(&run->devices, 0, 1);
    row alone = {0};
    if (!time_adding(run, &first, views, &alone) || !time_adding(run, &run->devices, views, line))
        return false;
    line->figures[SPEED_UP] = summary_inverse(line->figures[TIME], alone.figures[TIME].median);
    return true;
}

static bool time_reconstruction(recon_scan *shot, uint32_t iterations, double *seconds)
{
    shot->asked.iterations = iterations;
    double start = wall_seconds();
    bool is_done = recon_scan_reconstruct(shot);
    *seconds = wall_seconds() - start;
    return is_done;
}

/* The skull is a few voxels thick, so the error at its edges falls as the side grows. */
static bool check_fdk(recon_scan *shot)
{
    double error, most = 3 / sqrt(shot->grid.size[0]);
    return recon_scan_reconstruct(shot) && recon_scan_error(shot, &error) &&
           (error < most ||
            FAILURE("it differs from the phantom by %.2g, so it is not timed", error));
}

static bool fill_fdk(const bench *run, const void *is_fresh, row *line)
{
    recon_scan shot;
    bool is_timed = recon_scan_open(&run->devices, side_of(run), side_of(run), &shot) &&
                    recon_scan_draw(&shot) && check_fdk(&shot);
    double seconds[MOST_ROUNDS];
    for (int round = 0; is_timed && round < rounds_of(run); round++)
        is_timed = (!*(const bool *)is_fresh || recon_scan_renew_volume(&shot)) &&
                   time_reconstruction(&shot, 0, &seconds[round]);
    if (is_timed)
        note_rate(run, &shot, seconds, line);
    recon_scan_close(&shot);
    return is_timed;
}

static bool time_iteration(recon_scan *shot, double *seconds)
{
    double few, more, first_error, error;
    if (!time_reconstruction(shot, 1, &few) || !recon_scan_error(shot, &first_error) ||
        !time_reconstruction(shot, 1 + TIMED_ITERATIONS, &more) || !recon_scan_error(shot, &error))
        return false;
    *seconds = (more - few) / TIMED_ITERATIONS;
    return error < first_error || FAILURE("it comes no nearer to the phantom, so it is not timed");
}

static bool fill_iteration(const bench *run, const void *by, row *line)
{
    int side = side_of(run) / 2;
    recon_scan shot;
    bool is_timed = recon_scan_open(&run->devices, side, side * 720 / 512, &shot);
    shot.asked.method = *(const method *)by;
    double seconds[MOST_ROUNDS];
    is_timed = is_timed && recon_scan_draw(&shot) && time_reconstruction(&shot, 1, seconds);
    for (int round = 0; is_timed && round < rounds_of(run); round++)
        is_timed = time_iteration(&shot, &seconds[round]);
    if (is_timed)
        line->figures[TIME] = summary_of(seconds, (size_t)rounds_of(run));
    SET_TEXT(line->note, "an iteration at %d^3 from %d views", side, shot.shape.views);
    recon_scan_close(&shot);
    return is_timed;
}

static bool begin(const bench *run, const table_form *form, const char *what)
{
    if (run->wish->cube && (run->wish->cube < LEAST_SIDE || run->wish->cube > MOST_SIDE))
        return FAILURE("--cube must be from %d to %d here", LEAST_SIDE, MOST_SIDE);
    return results_begin(run->out, form, "%s: %d^3 from views of %d^2", what, side_of(run),
                         side_of(run));
}

bool bench_recon_speeds(const bench *run)
{
    row rate = {.name = "recon-backproject", .goal = target_if(run, (target){AT_LEAST, 1400})};
    row fdk = {.name = "recon-fdk", .goal = target_if(run, (target){AT_MOST, 1.2})};
    row fresh = {.name = "recon-fdk-fresh", .note = "into pages that were never touched"};
    row sirt = {.name = "recon-sirt", .goal = target_if(run, (target){AT_MOST, 0.3})};
    return begin(run, &RATE_FORM, "Back-projection") && measure_row(run, rate, fill_rate, NULL) &&
           begin(run, &TIME_FORM, "Reconstruction") &&
           measure_row(run, fdk, fill_fdk, &(bool){false}) &&
           measure_row(run, fresh, fill_fdk, &(bool){true}) &&
           measure_row(run, sirt, fill_iteration, &(method){METHOD_SIRT}) &&
           measure_row(run, (row){.name = "recon-cgls"}, fill_iteration, &(method){METHOD_CGLS});
}

bool bench_recon_scaling(const bench *run)
{
    row line = {.name = "recon-scaling", .goal = target_if(run, (target){AT_LEAST, 7})};
    return begin(run, &SCALING_FORM, "Back-projection, split") &&
           measure_row(run, line, fill_scaling, NULL);
}

bool bench_recon(const bench *run)
{
    return bench_recon_speeds(run) && (run->devices.count == 1 || bench_recon_scaling(run));
}
