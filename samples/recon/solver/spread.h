/* Between the files and arrays that span the ranks. Each rank reads some rows of all views, and
 * writes some slices. All ranks make these calls, and get the same answers. */
#ifndef RECON_SOLVER_SPREAD_H
#define RECON_SOLVER_SPREAD_H

#include "recon/solver/lines.h"
#include "recon/solver/writer.h"

/* Those of the array's rows that this rank reads. Where there are too few, one is read in vain. */
row_span spread_rows(const job_ranks *ranks, row_span rows);

/* What loading takes for each view of a batch, beyond what reading does. */
bytes spread_view_bytes(const line_source *source, row_span rows);

/* The array's axes are columns, views and these rows. All ranks have batches of one size. */
bool spread_load(const line_source *source, row_span rows, pace speed, cleave_array *views,
                 progress *bar);

bool spread_write(const job_ranks *ranks, cleave_array *volume, cleave_box region, sink *to,
                  progress *bar);

#endif
