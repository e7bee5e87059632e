/* One call on its way to the lanes. Private to the files that make its commands. */
#ifndef EXEC_SUBMISSION_H
#define EXEC_SUBMISSION_H

#include "exec/submit.h"

typedef struct submission {
    engine *core;
    const exec_call *call;
    plan *steps;
    mark *step_marks;
    mark_list host_waits; /* for whatever touches the program's memory */
    arena scratch;
} submission;

/* Makes a command wait for the edges of a step that concern one partition's storage. */
void submission_add_edges(const submission *job, const plan_step *step, uint32_t memory,
                          command *work);

/* Takes over the command, which may be NULL or have run out of memory: that is then the result. */
cleave_status submission_enqueue(submission *job, partition *part, int lane_index, command *work);

cleave_status moves_prepare(submission *job, const plan_step *step);
cleave_status moves_enqueue(submission *job, const plan_step *step);
cleave_status fill_enqueue(submission *job, const plan_step *step);
cleave_status piece_enqueue(submission *job, const plan_step *step);

#endif
