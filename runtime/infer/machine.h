/* Runs a program with the indices left as symbols. Private to the files that do so.
 *
 * Each block runs once, on the merged states of all ways into it; a loop's blocks run a few times.
 */
#ifndef INFER_MACHINE_H
#define INFER_MACHINE_H

#include "infer/arithmetic.h"
#include "infer/summary.h"

/* A number, and the inputs that it depends on. */
typedef struct tracked {
    const sum *number; /* NULL in a register that has not been written */
    uint64_t inputs;
} tracked;

/* What is known of private memory. Cells don't overlap, and other bytes may hold anything. */
typedef struct cell {
    uint32_t object, bytes;
    uint64_t offset;
    tracked held;
} cell;

enum {
    MOST_CELLS = 512
};

typedef struct cell_list {
    cell *items; /* by object, then offset */
    uint32_t count;
} cell_list;

/* The state with which threads come to a block. */
typedef struct arrival {
    uint32_t block;
    const path *known;
    cell_list cells;
    tracked *live;
    struct arrival *next;    /* at the same block */
    struct arrival *earlier; /* at any block */
} arrival;

typedef struct machine {
    const infer_program *program;
    const infer_launch *launch;
    const uint32_t *thread;
    infer_summary *summary;
    algebra *math;
    arena scratch;

    vantage at;
    tracked *registers;
    cell_list cells;
    bool owns_cells;   /* else an arrival shares them */
    arrival **waiting; /* for each block */
    arrival *latest;

    const sum **array_bases, **object_bases;
    const sum *windows[PTX_SPACE_TEX + 1];
    bool is_guessing; /* a trial run of a loop, which records nothing */
    double turns;     /* of the loops that are open, multiplied */
    int64_t steps_left, unrolling_left;
} machine;

static inline bool machine_has_stopped(const machine *run)
{
    return run->steps_left < 0 || run->scratch.failed || run->math->memory.failed;
}

/* steps.c */
void run_step(machine *run, const step *now);
tracked read_value(machine *run, operand from);
const sum *unknown_number(machine *run, unsigned bits, uint64_t places);

/* addresses.c */
const sum *array_base(machine *run, uint32_t array);
const sum *object_base(machine *run, uint32_t object);
const sum *variable_address(machine *run, uint32_t variable);
const sum *window_of(machine *run, ptx_space space);
tracked run_load(machine *run, const step *now);
void run_store(machine *run, const step *now);
void run_access(machine *run, const step *now);

/* cells.c */
const cell *cell_like(cell_list cells, const cell *wanted);
/* These give no number where the bytes aren't known. */
tracked read_private(machine *run, uint32_t object, uint64_t offset, uint32_t bytes);
tracked read_contents(machine *run, uint32_t array, uint64_t offset, uint32_t bytes);
void write_cell(machine *run, cell fresh);
/* Of every object, if that is NOTHING. */
void forget_cells(machine *run, uint32_t object, span bytes);

/* blocks.c */
void run_members(machine *run, const number_list *members, uint32_t own_loop);
void arrive(machine *run, const arrival *state);
/* With `rejoins`, the result forgets which way threads came. NULL if none came. */
arrival *merge_arrivals(machine *run, const arrival *list, bool rejoins);
arrival *take_arrivals(machine *run, uint32_t index, bool rejoins);
arrival *copy_arrival(machine *run, const arrival *state);

/* loops.c */
void run_loop(machine *run, uint32_t index, const arrival *entry);

#endif
