/* Commands that copy, and the packing of a step's moves into the chunks of a ring. */
#ifndef EXEC_COPIES_H
#define EXEC_COPIES_H

#include "exec/submission.h"

typedef struct copy_data {
    copy_list copies;
    bool from_peers;
    bool is_foreign;          /* one end is the program's own device memory, on any GPU */
    const fold_kernel *folds; /* NULL for plain copies */
    atomic_kind atomic;
    pool_seat seat;   /* on the host */
    span to_populate; /* of the program's memory, before the copies */
} copy_data;

/* Its data is a copy_data. Out of memory either may be NULL, which the next three accept. */
command *copy_command(void);
void add_copy(command *work, strided_copy copy);
/* For the command that writes the step's own storage. */
void fold_if_asked(const submission *job, const plan_step *step, command *work);
void add_host_waits(const submission *job, command *work);

/* Whether the step's other end is the program's own device memory. */
bool is_on_a_gpu(const submission *job, const plan_step *step);
uint64_t bytes_from(const plan_step *step, uint32_t source);

/* How far a step's staged moves from one source have come. They share their chunks. */
typedef struct progress {
    uint32_t source;
    size_t move, copy;
    uint64_t done;
    uint64_t chunk_bytes;
    span unpopulated; /* of a download's destination */
} progress;

bool find_next_copy(const plan_step *step, progress *at);
/* Fills the two halves of a chunk, whose buffer is at address 0 for now. Returns its bytes. */
uint64_t pack_chunk(const submission *job, const plan_step *step, progress *at, command *send,
                    command *receive);
void place_chunk(uint64_t address, copy_data *packing, copy_data *unpacking);

/* One half of a chunk. That which touches the program's memory runs on the host, unless that memory
 * is a GPU's. Returns its lane. */
int finish_half(submission *job, const plan_step *step, bool is_programs, int device_lane,
                uint32_t memory, command *half);

#endif
