#include "recon/solver/spread.h"

#include <stdlib.h>

row_span spread_rows(const job_ranks *ranks, row_span rows)
{
    row_span own = job_share(ranks, rows_in(rows), 1);
    return rows_between(rows.first + own.first, rows.first + larger(own.end - 1, own.first),
                        rows.end);
}

bytes spread_view_bytes(const line_source *source, row_span rows)
{
    row_span read = spread_rows(source->on->ranks, rows);
    return (bytes){(double)rows_in(read) * source->shape.columns * sizeof(float), 0};
}

/* To cleave, no planes of an array that has just one would mean that one. */
static cleave_transfer_desc own_planes(const cleave_box *box)
{
    static const cleave_box nothing = {0};
    return (cleave_transfer_desc){.box = box->size[2] ? box : &nothing, .own_part = true};
}

static bool read_batch(line_reader *reader, int rows, float *values)
{
    line_band band;
    if (!lines_next(reader, &band))
        return false;
    cleave_box box = {.size = {band.layout.columns, band.views, rows}};
    return SUCCEEDS(
        cleave_array_download_with(band.array, values, &(cleave_transfer_desc){.box = &box}));
}

bool spread_load(const line_source *source, row_span rows, pace speed, cleave_array *views,
                 progress *bar)
{
    const job_ranks *ranks = source->on->ranks;
    row_span own = job_share(ranks, rows_in(rows), 1), read = spread_rows(ranks, rows);
    float *values = calloc((size_t)speed.batch_views, (size_t)spread_view_bytes(source, rows).host);
    line_reader *reader = NULL;
    bool is_loaded =
        job_agree(ranks, values ? lines_open(source, (sweep_list){&read, 1}, speed, &reader)
                                : FAILURE("out of memory for reading the views"));
    for (int view = 0; is_loaded && view < source->shape.views; view += speed.batch_views) {
        int count = smaller(speed.batch_views, source->shape.views - view);
        cleave_box box = {{0, view, own.first}, {source->shape.columns, count, rows_in(own)}};
        cleave_transfer_desc own_part = own_planes(&box);
        is_loaded = job_agree(ranks, read_batch(reader, rows_in(read), values)) &&
                    SUCCEEDS(cleave_array_upload_with(views, values, &own_part));
        progress_advance(bar, (uint64_t)count);
    }
    lines_close(reader);
    free(values);
    return is_loaded;
}

bool spread_write(const job_ranks *ranks, cleave_array *volume, cleave_box region, sink *to,
                  progress *bar)
{
    row_span left = job_share(ranks, (int)region.size[2], 1);
    size_t slice_bytes = (size_t)(region.size[0] * region.size[1]) * sizeof(float);
    int most = destination_chunk((double)slice_bytes);
    float *values = malloc((size_t)most * slice_bytes);
    bool is_written =
        job_agree(ranks, values ? destination_start_at((destination){.file = to}, left.first)
                                : FAILURE("out of memory for writing the volume"));
    for (int64_t written = 0; is_written && written < region.size[2];) {
        int count = smaller(most, rows_in(left));
        cleave_box chunk = region;
        chunk.origin[2] += left.first;
        chunk.size[2] = count;
        left.first += count;
        cleave_transfer_desc own_part = own_planes(&chunk);
        uint64_t slices = (uint64_t)count;
        is_written = SUCCEEDS(cleave_array_download_with(volume, values, &own_part)) &&
                     job_agree(ranks, to->write(to, values, (uint32_t)count)) &&
                     ranks_sum(ranks->talk, &slices);
        written += (int64_t)slices;
        progress_advance(bar, slices);
    }
    free(values);
    return is_written;
}
