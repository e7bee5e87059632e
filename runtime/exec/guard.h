/* Holds a kernel on a CPU device to its piece's footprints. */
#ifndef EXEC_GUARD_H
#define EXEC_GUARD_H

#include "exec/submit.h"

/* The guard lies in `memory`, and points into the plan. */
interpreter_guard guard_create(arena *memory, const exec_call *call, const plan_piece *piece);

#endif
