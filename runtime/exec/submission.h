/* One call on its way to the lanes. Private to the files that make its commands. */
#ifndef EXEC_SUBMISSION_H
#define EXEC_SUBMISSION_H

#include "exec/submit.h"

typedef struct submission {
    engine *core;
    const exec_call *call;
    plan *steps;
    const plan_step *step; /* that is being enqueued */
    mark *step_marks;
    mark_list host_waits;    /* for whatever touches the program's memory */
    mark_list before_pieces; /* the end of what the compute lanes had before the first piece */
    bool has_begun_pieces;
    bool routes_changed;           /* while it was being prepared */
    struct running_total *total;   /* of a reduction */
    call_stamp stamp;              /* if there are other ranks */
    const staging_ring *mail_ring; /* the latest that was made ready */
    arena scratch;
} submission;

/* Makes a command wait for the edges of a step that concern one partition's storage. */
void submission_add_edges(const submission *job, const plan_step *step, uint32_t memory,
                          command *work);

/* Takes over the command, which may be NULL or have run out of memory: that is then the result. */
cleave_status submission_enqueue(submission *job, partition *part, int lane_index, command *work);

typedef struct lane_command {
    partition *part;
    int lane_index;
    command *work;
} lane_command;

/* Likewise for two commands, of which the second follows the first. `end` is the second's mark. */
cleave_status submission_enqueue_pair(submission *job, lane_command first, lane_command second,
                                      mark *end);

cleave_status moves_prepare(submission *job, const plan_step *step);
cleave_status moves_enqueue(submission *job, const plan_step *step);
strided_copy move_copy(const submission *job, const plan_step *step, const plan_move *move,
                       size_t index);
cleave_status reduction_prepare(submission *job, const plan_step *step);
cleave_status reduction_enqueue(submission *job, const plan_step *step);
size_t reduction_parts(const plan *steps, size_t before_step);
copy_list reduction_items(const submission *job, const plan_step *step, arena *memory);
/* Where a graph writes all the parts' results to one lease, which this gives back. */
cleave_status reduction_merge_all(submission *job, partition *part, staging_lease lease,
                                  mark written);
/* After the last step, if there are other ranks: adds up their totals. */
cleave_status reduction_combine(submission *job);
/* After the last step, whatever came of them. */
void reduction_close(submission *job);

typedef struct fill_data {
    copy_list places;
    const unsigned char *element;
    uint64_t element_size;
} fill_data;

/* Here and for a piece, the arena tells of failure. */
fill_data fill_describe(const submission *job, const plan_step *step, arena *memory);
cleave_status fill_enqueue(submission *job, const plan_step *step);

void piece_describe(const submission *job, const plan_piece *piece, arena *memory,
                    backend_launch *launch);
bool pieces_start_together(const submission *job);
cleave_status piece_enqueue(submission *job, const plan_step *step);

#endif
