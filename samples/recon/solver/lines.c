#include "recon/solver/lines.h"

#include "tomography/backproject.h"

#include <sched.h>
#include <stdlib.h>

/* Larger batches would only make the devices wait longer for the first. */
static const double MOST_BATCH_BYTES = 256 << 20;

struct line_reader {
    const line_source *source;
    sweep_list sweeps;
    row_span *sample_rows; /* of each sweep */
    int batch_views;
    feed *from;
    cleave_array *samples, *corrected, *upright;
    int sweep, view; /* of the next batch */
};

static straightening turn_of(const geometry *shape)
{
    double aspect = shape->column_pitch / shape->row_pitch;
    double cosine = cos(shape->tilt), sine = sin(shape->tilt);
    return (straightening){.rows = shape->rows,
                           .axis = (float)shape->axis,
                           .centre_row = (float)shape->centre_row,
                           .per_column = {(float)cosine, (float)(-sine * aspect)},
                           .per_row = {(float)(sine / aspect), (float)cosine}};
}

row_span lines_tilted_rows(const geometry *shape, row_span upright)
{
    if (shape->tilt == 0)
        return upright;
    straightening turn = turn_of(shape);
    double left = -shape->axis * turn.per_column[1];
    double right = (shape->columns - 1 - shape->axis) * turn.per_column[1];
    double top = shape->centre_row + (upright.first - shape->centre_row) * turn.per_row[1];
    double bottom = shape->centre_row + (upright.end - 1 - shape->centre_row) * turn.per_row[1];
    return rows_between(top + fmin(left, right) - 1, bottom + fmax(left, right) + 1, shape->rows);
}

static row_span sample_rows_for(const line_source *source, row_span corrected)
{
    int bin = source->shape.bin_rows;
    return rows_between(corrected.first * bin - MENDING_ROWS,
                        corrected.end * bin - 1 + MENDING_ROWS, (int)source->views->rows);
}

typedef struct heights {
    int samples, corrected, upright;
} heights;

static heights heights_for(const line_source *source, sweep_list sweeps)
{
    heights most = {.upright = source->shape.tilt != 0 ? lines_most_rows(sweeps) : 0};
    for (int i = 0; i < sweeps.count; i++) {
        row_span corrected = lines_tilted_rows(&source->shape, sweeps.rows[i]);
        most.corrected = larger(most.corrected, rows_in(corrected));
        most.samples = larger(most.samples, rows_in(sample_rows_for(source, corrected)));
    }
    return most;
}

int lines_most_rows(sweep_list sweeps)
{
    int most = 0;
    for (int i = 0; i < sweeps.count; i++)
        most = larger(most, rows_in(sweeps.rows[i]));
    return most;
}

bytes lines_table_bytes(const line_source *source, const room *space)
{
    double pixels = (double)source->views->columns * source->views->rows;
    double each = (source->pixels.responses ? (double)sizeof(pixel_response) : 0) +
                  (source->rings ? (double)sizeof(float) : 0);
    /* A row is corrected by a few partitions at most, as the passes move over it. */
    return (bytes){0, pixels * each * smaller(space->partitions - 1, 3)};
}

static int usable_cores(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : MOST_READERS;
}

bool lines_pace(const line_source *source, sweep_list sweeps, const room *space, bytes fixed,
                bytes each_view, const char *work, pace *speed)
{
    const stack *views = source->views;
    heights rows = heights_for(source, sweeps);
    double samples = (double)rows.samples * views->columns * (double)sample_bytes(views->type);
    double lines = (double)(rows.corrected + rows.upright) * source->shape.columns * sizeof(float);
    /* The rows that a partition reads may lie on another, and are then held twice. */
    each_view = bytes_plus(
        each_view, 1,
        (bytes){FEED_BUFFERS * samples, (samples + lines) * smaller(space->partitions, 2)});
    bytes reader = {(double)views->bytes_per_reader, 0};
    fixed.host += (double)views->held_bytes + reader.host;
    /* Uploads are staged, and so may be the rows that go from one partition to another. */
    double directions = smaller(space->partitions, 2);
    int least = smaller(2, source->shape.views);
    bytes slowest = bytes_plus(fixed, least, each_view);
    slowest.host += directions * staging_bytes(source->on, least * samples);
    if (!room_check(space, slowest, work))
        return false;

    speed->readers = 1 + (int)fmin(smaller(usable_cores(), MOST_READERS) - 1,
                                   room_count(space, slowest, reader) / 4);
    fixed = bytes_plus(fixed, speed->readers - 1, reader);
    int batch = 2 * (int)(fmin(MOST_BATCH_BYTES / samples, MOST_VIEWS_A_LAUNCH) / 2);
    for (;; batch -= 2) {
        speed->batch_views = smaller(larger(batch, 2), source->shape.views);
        bytes staging = {staging_bytes(source->on, speed->batch_views * samples), 0};
        if (batch <= 2 || room_count(space, bytes_plus(fixed, directions, staging), each_view) >=
                              speed->batch_views)
            return true;
    }
}

bool lines_open(const line_source *source, sweep_list sweeps, pace speed, line_reader **opened)
{
    line_reader *reader = *opened = calloc(1, sizeof *reader);
    if (!reader || !(reader->sample_rows = calloc((size_t)sweeps.count, sizeof(row_span))))
        return FAILURE("out of memory for reading the views");
    reader->source = source;
    reader->sweeps = sweeps;
    reader->batch_views = speed.batch_views;
    for (int i = 0; i < sweeps.count; i++)
        reader->sample_rows[i] =
            sample_rows_for(source, lines_tilted_rows(&source->shape, sweeps.rows[i]));

    stack *views = source->views;
    heights rows = heights_for(source, sweeps);
    int columns = source->shape.columns;
    return feed_start(views, reader->sample_rows, sweeps.count, speed, &reader->from) &&
           rig_array(source->on, "samples", sample_bytes(views->type), (int)views->columns,
                     speed.batch_views, rows.samples, &reader->samples) &&
           rig_array(source->on, "line integrals", sizeof(float), columns, speed.batch_views,
                     rows.corrected, &reader->corrected) &&
           (!rows.upright || rig_array(source->on, "upright views", sizeof(float), columns,
                                       speed.batch_views, rows.upright, &reader->upright));
}

void lines_close(line_reader *reader)
{
    if (!reader)
        return;
    feed_stop(reader->from);
    cleave_array_destroy(reader->samples);
    cleave_array_destroy(reader->corrected);
    cleave_array_destroy(reader->upright);
    free(reader->sample_rows);
    free(reader);
}

/* A band of line integrals that a kernel is making, a row for each block along z. */
typedef struct making {
    const line_source *source;
    int first_row;
} making;

static row_span rows_made(const void *user, row_span blocks)
{
    const making *band = user;
    return (row_span){band->first_row + blocks.first, band->first_row + blocks.end};
}

static row_span samples_read(const void *user, row_span blocks)
{
    return sample_rows_for(((const making *)user)->source, rows_made(user, blocks));
}

static row_span tilted_rows_read(const void *user, row_span blocks)
{
    return lines_tilted_rows(&((const making *)user)->source->shape, rows_made(user, blocks));
}

static cleave_arg read_by(cleave_array *array, plane_rule *rule)
{
    return array ? CLEAVE_READS(array, .boxes = planes_by_rule, .user = rule) : NO_ARRAY;
}

static cleave_arg written(const line_band *band)
{
    return CLEAVE_WRITES(band->array, .cells_per_block = {PREPARE_THREADS, PREPARE_VIEWS, 1});
}

static cleave_launch_desc covering(const line_band *band, cleave_launch_desc desc)
{
    desc.grid[0] = blocks_for(band->layout.columns, PREPARE_THREADS);
    desc.grid[1] = blocks_for(band->views, PREPARE_VIEWS);
    desc.grid[2] = (uint32_t)band->rows;
    desc.block[0] = PREPARE_THREADS;
    return desc;
}

static bool correct(const line_reader *reader, const line_band *band)
{
    const line_source *source = reader->source;
    correction job = {
        .samples = {(int)source->views->columns, reader->batch_views,
                    reader->sample_rows[reader->sweep].first},
        .lines = band->layout,
        .sample_rows = (int)source->views->rows,
        .view_count = band->views,
        .bin_columns = source->shape.bin_columns,
        .bin_rows = source->shape.bin_rows,
        .has_floats = source->views->type == SAMPLE_FLOAT32,
        .has_line_integrals = source->has_line_integrals,
        .has_responses = source->pixels.responses != NULL,
        .has_rings = source->rings != NULL,
        .response = source->pixels.shared,
    };
    for (int term = 0; term < HARDENING_TERMS; term++)
        job.hardening[term] = (float)source->hardening[term];
    making made = {source, band->layout.first_row};
    plane_rule samples = {samples_read, &made, job.samples.first_row};
    plane_rule responses = {samples_read, &made, 0}, rings = {rows_made, &made, 0};
    cleave_launch_desc desc = covering(
        band, (cleave_launch_desc){CLEAVE_ARGS(
                  read_by(reader->samples, &samples), read_by(source->pixels.responses, &responses),
                  read_by(source->rings, &rings), written(band), CLEAVE_VALUE(job))});
    return rig_launch(source->on, KERNEL_CORRECT, &desc);
}

static bool straighten(const line_source *source, const line_band *tilted, const line_band *band)
{
    straightening job = turn_of(&source->shape);
    job.from = tilted->layout;
    job.to = band->layout;
    job.view_count = band->views;
    making made = {source, band->layout.first_row};
    plane_rule rule = {tilted_rows_read, &made, job.from.first_row};
    cleave_launch_desc desc =
        covering(band, (cleave_launch_desc){CLEAVE_ARGS(read_by(tilted->array, &rule),
                                                        written(band), CLEAVE_VALUE(job))});
    return rig_launch(source->on, KERNEL_STRAIGHTEN, &desc);
}

static bool upload_batch(line_reader *reader)
{
    const void *samples = NULL;
    cleave_box box = {.size = {reader->source->views->columns, reader->batch_views,
                               rows_in(reader->sample_rows[reader->sweep])}};
    if (!feed_next(reader->from, &samples) ||
        !SUCCEEDS(cleave_array_upload_with(reader->samples, samples,
                                           &(cleave_transfer_desc){.box = &box})))
        return false;
    feed_release(reader->from);
    return true;
}

static line_band band_in(const line_reader *reader, cleave_array *array, row_span rows)
{
    const geometry *shape = &reader->source->shape;
    return (line_band){array,
                       {shape->columns, reader->batch_views, rows.first},
                       rows_in(rows),
                       reader->view,
                       smaller(reader->batch_views, shape->views - reader->view)};
}

bool lines_next(line_reader *reader, line_band *band)
{
    const line_source *source = reader->source;
    row_span rows = reader->sweeps.rows[reader->sweep];
    line_band tilted = band_in(reader, reader->corrected, lines_tilted_rows(&source->shape, rows));
    *band = reader->upright ? band_in(reader, reader->upright, rows) : tilted;
    if (!job_goes_on(source->on->ranks) || !upload_batch(reader) || !correct(reader, &tilted) ||
        (reader->upright && !straighten(source, &tilted, band)))
        return false;
    reader->view = (reader->view + band->views) % source->shape.views;
    reader->sweep += reader->view == 0;
    return true;
}

bool lines_sweep(const line_source *source, row_span rows, pace speed, band_user use,
                 const void *user, progress *bar, int units)
{
    line_reader *reader = NULL;
    bool is_done = lines_open(source, (sweep_list){&rows, 1}, speed, &reader);
    line_band band = {0};
    for (int view = 0; is_done && view < source->shape.views; view += band.views) {
        is_done = lines_next(reader, &band) && use(&band, user);
        progress_advance(bar, (uint64_t)band.views * (uint64_t)units);
    }
    lines_close(reader);
    return is_done;
}
