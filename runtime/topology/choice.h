/* Which of a machine's GPUs a selector takes, in which order, and why. */
#ifndef TOPOLOGY_CHOICE_H
#define TOPOLOGY_CHOICE_H

#include "topology/ranking.h"
#include "topology/selector.h"

typedef struct gpu_choice {
    gpu_list found;
    gpu_order chosen;
    gpu_reasons reasons;
} gpu_choice;

/* `found` is the caller's to fill. Choosing no GPU is not a failure, but naming one that cannot be
 * had is. */
cleave_status choice_make(const selector *wish, int least_architecture, gpu_choice *choice);

/* Adds the GPUs that there are to this thread's message, and if `with_reasons`, what became of
 * each. */
void choice_extend_message(const gpu_choice *choice, bool with_reasons);

#endif
