/* A pass makes one slab from the detector rows that it needs. While the devices work on a batch of
 * views, the next is read, and the slab before is written. Each rank makes passes of its own. */
#include "recon/solver/backprojector.h"
#include "recon/solver/problem.h"
#include "recon/solver/rings.h"
#include "recon/solver/row_filter.h"

enum {
    /* More would hide more of the writing, but neighbouring slabs read many of the same rows. */
    USUAL_PASSES = 4,
    LEAST_VOXELS_A_PASS = 1 << 24,
    LEAST_BRICKS_A_PARTITION = 2,
    /* Each launch loads and stores the slab, which a batch of so many views pays for. */
    GOOD_BATCH_VIEWS = 16,
    /* For the progress bar, a slice takes as long to write as this part of its views. */
    WRITING_DIVISOR = 4
};

typedef struct fdk {
    problem *task;
    const line_source *source;
    backprojector through;
    row_span slices; /* of this rank */
    filter_desc wanted;
    row_filter filter;
    int pass_slices, passes;
    row_span rows[VOLUME_MAX_SIDE / BRICK_DEPTH]; /* of each pass */
    pace speed;
    line_reader *reader;
    cleave_array *filtered, *slabs[2];
    writer out;
} fdk;

static row_span slices_of(const fdk *work, int pass)
{
    int first = work->slices.first + pass * work->pass_slices;
    return (row_span){first, smaller(first + work->pass_slices, work->slices.end)};
}

static sweep_list sweeps_of(const fdk *work)
{
    return (sweep_list){work->rows, work->passes};
}

static bool plan_passes_of(fdk *work, int bricks, const room *space, bytes tables)
{
    const voxel_grid *grid = &work->through.grid;
    work->pass_slices = smaller(bricks * BRICK_DEPTH, rows_in(work->slices));
    work->passes = (int)blocks_for(rows_in(work->slices), work->pass_slices);
    for (int pass = 0; pass < work->passes; pass++)
        work->rows[pass] = backprojector_rows(&work->through, slices_of(work, pass));

    int rows = lines_most_rows(sweeps_of(work));
    bytes one_slab = {0, room_slab_bytes(space, grid_slice_bytes(grid), work->pass_slices)};
    bytes filtered = {0, (double)rows * work->through.shape.columns * sizeof(float)};
    bytes each_view = bytes_plus(backprojector_bytes(&work->through, rows, space),
                                 smaller(space->partitions, 2), filtered);
    return lines_pace(work->source, sweeps_of(work), space,
                      bytes_plus(tables, smaller(work->passes, 2), one_slab), each_view,
                      "the reconstruction", &work->speed);
}

static int usual_bricks(const fdk *work, int partitions)
{
    const voxel_grid *grid = &work->through.grid;
    int all = (int)blocks_for(rows_in(work->slices), BRICK_DEPTH);
    if (work->source->views->reads_whole_images)
        return all;
    int bricks = larger((int)blocks_for(all, USUAL_PASSES), LEAST_BRICKS_A_PARTITION * partitions);
    bricks = (int)fmax(bricks,
                       LEAST_VOXELS_A_PASS / ((double)grid->size[0] * grid->size[1] * BRICK_DEPTH));
    return smaller((int)blocks_for(bricks, partitions) * partitions, all);
}

/* While each partition can have as many as the others, it needs only its own rows. */
static int fewer_bricks(int bricks, int partitions)
{
    int fewer = bricks * 3 / 4;
    return bricks > partitions ? larger(fewer - fewer % partitions, partitions) : fewer;
}

/* The thickest slabs that leave room for a good batch, or else the thinnest. */
static bool plan_passes(fdk *work, const room *space, bytes tables)
{
    int good_batch = smaller(GOOD_BATCH_VIEWS, work->source->shape.views);
    for (int bricks = usual_bricks(work, space->partitions); bricks > 1;
         bricks = fewer_bricks(bricks, space->partitions))
        if (plan_passes_of(work, bricks, space, tables) && work->speed.batch_views >= good_batch)
            return true;
    return plan_passes_of(work, 1, space, tables);
}

static bool open_stages(fdk *work)
{
    rig *on = work->source->on;
    const voxel_grid *grid = &work->through.grid;
    int rows = lines_most_rows(sweeps_of(work)), batch = work->speed.batch_views;
    if (!lines_open(work->source, sweeps_of(work), work->speed, &work->reader) ||
        !row_filter_open(on, &work->source->shape, &work->wanted, &work->filter) ||
        !rig_directions(on, work->task->angles, work->source->shape.views,
                        &work->through.directions) ||
        !backprojector_open(&work->through, rows, batch) ||
        !rig_array(on, "filtered views", sizeof(float), work->through.shape.columns, batch, rows,
                   &work->filtered))
        return false;
    for (int i = 0; i < smaller(work->passes, 2); i++)
        if (!rig_array(on, "slab", sizeof(float), grid->size[0], grid->size[1], work->pass_slices,
                       &work->slabs[i]))
            return false;
    return true;
}

static void close_stages(fdk *work)
{
    lines_close(work->reader);
    row_filter_close(&work->filter);
    backprojector_close(&work->through);
    cleave_array_destroy(work->through.directions);
    cleave_array_destroy(work->filtered);
    cleave_array_destroy(work->slabs[0]);
    cleave_array_destroy(work->slabs[1]);
}

static bool run_pass(fdk *work, int pass)
{
    slab to = {work->slabs[pass % 2], slices_of(work, pass)};
    line_band lines = {0};
    for (int view = 0; view < work->source->shape.views; view += lines.views) {
        if (!lines_next(work->reader, &lines))
            return false;
        line_band filtered = lines;
        filtered.array = work->filtered;
        filtered.layout.columns = work->through.shape.columns;
        if (!row_filter_apply(&work->filter, &lines, &filtered) ||
            !backprojector_add(&work->through, &filtered, to))
            return false;
        progress_advance(work->out.bar, (uint64_t)lines.views * (uint64_t)rows_in(to.slices));
    }
    const int *size = work->through.grid.size;
    return writer_take(&work->out, to.array,
                       (cleave_box){.size = {size[0], size[1], rows_in(to.slices)}});
}

static bool run_passes(void *user, progress *bar)
{
    fdk *work = user;
    if (!work->passes)
        return true;
    work->out.bar = bar;
    bool is_done = open_stages(work) && destination_start_at(work->out.to, work->slices.first);
    for (int pass = 0; is_done && pass < work->passes; pass++)
        is_done = run_pass(work, pass);
    is_done = writer_wait(&work->out) && is_done;
    close_stages(work);
    return is_done;
}

static bool plan(fdk *work, uint64_t promised)
{
    room space = room_left(work->source->on, promised);
    bytes tables = row_filter_bytes(&work->source->shape, &work->wanted, &space);
    return plan_passes(work, &space,
                       bytes_plus(tables, 1, lines_table_bytes(work->source, &space)));
}

static bool get_ready(void *user, progress *bar)
{
    (void)bar;
    fdk *work = user;
    if (!rows_in(work->slices))
        return true;
    line_source *source = &work->task->source;
    uint64_t promised =
        destination_bytes(source->on, work->out.to, grid_slice_bytes(&work->through.grid));
    if (!rig_load(source->on, KERNEL_FILTER) || !rig_load(source->on, KERNEL_BACKPROJECT) ||
        !plan(work, promised))
        return false;

    /* Only now, so that a lack of memory is found before the views are read. */
    int width = (int)work->task->asked->ring_width;
    row_span rows = backprojector_rows(&work->through, work->slices);
    return !width || (rings_measure(source, rows, width, promised) && plan(work, promised));
}

bool solve_by_fdk(problem *task, destination to)
{
    const settings *asked = task->asked;
    const line_source *source = &task->source;
    job_ranks *ranks = source->on->ranks;
    uint64_t views = (uint64_t)source->shape.views;
    int slices = (int)task->region.size[2];
    fdk work = {.task = task,
                .source = source,
                .through = {.on = source->on,
                            .shape = row_filter_geometry(&source->shape, task->has_offset_detector),
                            .grid = grid_part(&task->whole, task->region)},
                .slices = job_share(ranks, slices, BRICK_DEPTH),
                .wanted = {task->angles, &task->path, task->has_offset_detector, asked->pad,
                           asked->filter, asked->cutoff},
                .out = {.to = to, .units_a_slice = views / WRITING_DIVISOR}};
    if (!job_work_apart(ranks, get_ready, &work, NULL))
        return false;
    progress *bar = rig_progress(source->on, "Reconstructing",
                                 (views + work.out.units_a_slice) * (uint64_t)slices);
    bool is_done = job_work_apart(ranks, run_passes, &work, bar);
    progress_finish(bar);
    return is_done;
}
