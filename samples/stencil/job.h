/* A request, worked out into a problem with its files open. No device is needed for that. */
#ifndef STENCIL_JOB_H
#define STENCIL_JOB_H

#include "cli/outcome.h"
#include "common/npy_file.h"
#include "stencil/files/checkpoint.h"
#include "stencil/request.h"

typedef struct job {
    const request *asked;
    problem posed;
    layout cuts;
    run_record record;
    grid_cell *receivers;
    /* Each has no stream if it was not named. */
    npy_file field_file, given_file;
    checkpoint resumed;
} job;

/* Close the job even if this fails. */
outcome job_open(const request *asked, job *work);
void job_close(job *work);

/* The step from which it goes on. */
static inline uint64_t job_first_step(const job *work)
{
    return work->resumed.header.steps_done;
}

#endif
