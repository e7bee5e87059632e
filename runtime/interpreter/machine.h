/* The state of a running launch, and what the operations need of it. */
#ifndef INTERPRETER_MACHINE_H
#define INTERPRETER_MACHINE_H

#include "interpreter/program.h"

enum {
    BARRIER_COUNT = 16,
    RECENT_WINDOWS = 8,
    POISON_BYTE = 0xff, /* a NaN in every float format */
    /* A warp's time counts backward branches and calls. An access that may be polling counts for
     * more, so that a thread that waits for another soon lets it run. */
    STALL_TIME = 1 << 16,
    POLL_TIME = STALL_TIME / 32,
    /* Long enough for a lane that holds a lock to release it once its neighbours have stalled. */
    TURN_TIME = 2 * STALL_TIME,
};

/* The registers of one call, made by some lanes of a warp together. */
typedef struct frame {
    const routine *code;
    struct frame *caller; /* or the next spare frame */
    const op *call;
    lane_mask lanes; /* that have not yet returned or exited */
    uint32_t depth;
    uint32_t caller_stack[WARP_LANES];
    row *rows;
} frame;

typedef enum path_state {
    PATH_READY,
    PATH_STALLED, /* has looped for long, and lets the warp's other lanes go first */
    PATH_WAITING, /* at a collective or a barrier */
} path_state;

/* Lanes that are at one operation of one call. */
typedef struct path {
    const op *at;
    frame *frame;
    lane_mask lanes;
    path_state state;
} path;

typedef struct warp {
    struct machine *machine;
    const row *constants;
    row *rows;    /* of `frame` */
    frame *frame; /* of the running path */
    uint32_t index;
    lane_mask live;
    bool started, at_barrier;
    uint32_t barrier;
    uint64_t time, stalls_at;
    uint32_t path_count;
    path paths[WARP_LANES];
    uint8_t *stacks; /* each lane's local memory, `stack_room` bytes apart */
    uint32_t stack_room;
    uint32_t stack_top[WARP_LANES];
    row thread[3];
} warp;

typedef struct barrier {
    uint32_t arrived_warps;
    uint32_t needed_warps; /* 0 for all that live */
    uint32_t voters, votes;
} barrier;

/* Addresses from `low` for `bytes`. The host finds each at that address plus `shift`. */
typedef struct view {
    uint64_t low, bytes, shift;
} view;

typedef struct machine {
    const interpreter_kernel *kernel;
    const interpreter_launch *launch;
    uint32_t block[3];
    warp *warps;
    uint32_t warp_count, live_warps;
    barrier barriers[BARRIER_COUNT];
    view shared, parameters;
    view *sites;
    view recent[INTERPRETER_ATOMIC + 1][RECENT_WINDOWS];
    uint32_t recent_count[INTERPRETER_ATOMIC + 1];
    frame **spare_frames; /* by function */
    arena memory;
} machine;

static inline unsigned first_lane(lane_mask lanes)
{
    return (unsigned)__builtin_ctz(lanes);
}

static inline lane_mask lane_bit(unsigned lane)
{
    return (lane_mask)1 << lane;
}

#define FOR_LANES(lane, mask)                        \
    for (lane_mask lane##_left = (mask), (lane) = 0; \
         lane##_left && ((lane) = first_lane(lane##_left), true); lane##_left &= lane##_left - 1)

static inline const uint64_t *row_in(const warp *w, const row *rows, row_index index)
{
    return (index < 0 ? &w->constants[~index] : &rows[index])->lane;
}

static inline const uint64_t *row_of(const warp *w, row_index index)
{
    return row_in(w, w->rows, index);
}

static inline void fill_lanes(row *to, lane_mask active, uint64_t value)
{
    if (active == ALL_LANES) {
        for (unsigned lane = 0; lane < WARP_LANES; lane++)
            to->lane[lane] = value;
        return;
    }
    FOR_LANES (lane, active)
        to->lane[lane] = value;
}

static inline uint8_t *stack_of(const warp *w, unsigned lane)
{
    return w->stacks + (size_t)lane * w->stack_room;
}

/* fault.c: records "block B, thread T <what> (<where>)". */
void fault_record(const warp *w, const op *o, unsigned lane, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
#define FAULT(...) (fault_record(__VA_ARGS__), CLEAVE_ERROR_KERNEL)

/* warp.c */
cleave_status warp_start(warp *w);
/* Runs until every lane has exited, the warp waits at a barrier or its turn is over. */
cleave_status warp_take_turn(warp *w);
void warp_add_path(warp *w, path added);
/* Lets some of the waiting lanes go on to their next operation. */
void warp_resume(warp *w, lane_mask lanes);

/* calls.c. These leave the lanes on new paths, or exited. */
cleave_status call_enter(warp *w, const routine *code, const op *call, lane_mask lanes);
cleave_status call_make(warp *w, const op *o, lane_mask lanes);
void call_return(warp *w, lane_mask lanes);
void call_exit(warp *w, lane_mask lanes);

/* collectives.c: completes those for which every member has come. */
cleave_status collectives_complete(warp *w);

/* barriers.c. Arrives if every lane of the warp waits at one barrier, and says whether it did. */
cleave_status barrier_arrive(warp *w, bool *arrived);
void barriers_release_completed(machine *m);

/* locate.c: the host's pointer for an access by one lane, once it has passed every check. */
typedef struct memory_access {
    ptx_space space;
    uint64_t address;
    uint32_t bytes; /* a power of two, which is also the alignment */
    interpreter_access_kind kind;
} memory_access;

/* If `seen` is not NULL, it may be set to a view that holds this access and allows its like. */
cleave_status locate_access(warp *w, const op *o, unsigned lane, memory_access wanted, view *seen,
                            uint8_t **host);

/* The same for the address of `o`, in all active lanes. */
cleave_status locate_lanes(warp *w, const op *o, lane_mask active, interpreter_access_kind kind,
                           uint8_t *host[WARP_LANES]);

/* lanes.c: to[0] = compute(from[0], ... from[3]), a lane at a time. */
op_function run_lanes;
/* The same with the host's arithmetic rounding as `round` says. */
op_function run_lanes_rounded;

/* vectorised.c */
lane_mask lanes_where_true(const uint64_t *predicate);
/* A faster equal of run_lanes for this form, or NULL if there is none for this CPU. */
op_function *vectorised_form(const char *mnemonic);

/* library.c and printf.c */
const library_function *library_function_named(const char *name);
cleave_status library_printf(warp *w, const op *o, unsigned lane, const uint64_t *arguments,
                             uint64_t *result);
/* Copies a string of the kernel's into `text`, cut to fit. */
cleave_status library_read_text(warp *w, const op *o, unsigned lane, uint64_t address, char *text,
                                size_t room);

#endif
