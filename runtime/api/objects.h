/* What the public handles point to, and what every entry point shares. */
#ifndef API_OBJECTS_H
#define API_OBJECTS_H

#include "api/sized.h"
#include "exec/observer.h"

#include <cleave/cleave.h>

#include <sys/queue.h>

typedef struct host_buffer {
    LIST_ENTRY(host_buffer) link;
    span addresses;
    bool is_registered; /* and so the program's to free */
} host_buffer;

struct cleave_context {
    engine core;
    pthread_mutex_t lock; /* orders the calls, and guards the engine and these lists */
    LIST_HEAD(, cleave_module) modules;
    LIST_HEAD(, host_buffer) host_buffers;
    LIST_HEAD(, cleave_state) states;
    pthread_mutex_t ticket_lock; /* apart, so that a ticket never waits for another call */
    LIST_HEAD(, cleave_ticket) tickets;
    pthread_mutex_t extension_lock; /* apart, so that an extension can make calls as it starts */
    struct kept_extension *extensions;
    struct context_balance *balance;
    char *cache_dir;
    uint64_t arrays_created;
    uint64_t array_bytes; /* of the program's arrays that are alive */
    uint64_t calls;       /* that were carried out */
    bool splits_only_if_it_pays;
    TAILQ_HEAD(, cleave_array) awake;     /* see resting.h */
    mark latest_reach;                    /* the end of the launch that the others rest on */
    LIST_ENTRY(cleave_context) exit_link; /* among those with other ranks */
    atomic_bool may_print;                /* whether any module has had printf */
};

typedef enum array_rest {
    ARRAY_OUT_OF_REACH, /* of any pointer */
    ARRAY_AWAKE,
    ARRAY_RESTING,
} array_rest;

struct cleave_array {
    exec_array base;
    cleave_context *context;
    bool is_variable;
    /* Of a variable: see mirror.h. */
    bool is_constant, mirror_is_current;
    uint32_t alignment;
    unsigned char *mirror;
    bool is_helper; /* one of these two of another array, which the program never sees */
    uint64_t written_in_call;
    uint32_t unsettled_launches; /* above 0 while it may lie as older shares had it */
    bool tiles_follow_shares;
    void *edge_constants[3]; /* of a tiled array: each an element, or NULL */
    array_rest rest;
    TAILQ_ENTRY(cleave_array) awake_link;
    cleave_array *set_aside; /* its latest snapshot */
    cleave_array *packed;    /* what it lends, if it is tiled */
    partition *lent_on;
    void *lent_stream;
};

struct cleave_state {
    LIST_ENTRY(cleave_state) link;
    cleave_context *context;
    void (*release)(void *bytes);
    unsigned char *bytes;
    size_t stride;
};

struct cleave_ticket {
    LIST_ENTRY(cleave_ticket) link;
    cleave_context *context;
    exec_ticket *stub;
};

#define REQUIRE(pointer)                                                \
    do {                                                                \
        if (!(pointer))                                                 \
            return FAIL(CLEAVE_ERROR_ARGUMENT, "%s is NULL", #pointer); \
    } while (0)

/* Takes the context's lock, unless this thread is inside one of the caller's own callbacks. */
cleave_status context_enter(cleave_context *context);
/* Gives the lock back, and passes the status through. */
cleave_status context_leave(cleave_context *context, cleave_status status);
/* For calls that return nothing: enters, or warns that `call` is ignored. */
bool context_enter_or_warn(cleave_context *context, const char *call);
/* Brackets a callback, inside which calls are refused rather than left to deadlock. */
void callback_begin(const lane *queue);
/* The lane of the cleave_each function that this thread is inside, or NULL. */
const lane *callback_lane(void);
void callback_end(void);

/* Refuses a call that would wait, if it comes from inside a callback. */
cleave_status check_outside_callback(void);

/* Puts what was refused before the reason, unless the failure is an earlier call's. */
cleave_status name_refusal(const cleave_context *context, cleave_status status, const char *kind,
                           const char *name);
cleave_status check_partition(const cleave_context *context, size_t index);

/* The pinned buffer that holds an address, or NULL. */
const host_buffer *host_buffer_at(const cleave_context *context, uint64_t address);
void host_buffer_free(cleave_context *context, host_buffer *buffer);

cleave_status array_choose_tiles(cleave_array *array, const cleave_tile_desc *desc);
cleave_status array_create_helper(const cleave_array *owner, array_layout layout,
                                  cleave_array **helper);
/* Of one context, with one element size. */
cleave_status check_alike(const cleave_array *a, const cleave_array *b);
/* Passes unless both are tiled, and differently. */
cleave_status check_cut_alike(const exec_array *a, const exec_array *b);

/* NULL for no state. */
void *state_bytes(const cleave_state *state, uint32_t partition_index);

void extensions_release(cleave_context *context);
void state_free(cleave_state *state);
void array_free(cleave_array *array);
void module_free(cleave_module *module);

typedef enum call_wait {
    WAIT_FOR_NOTHING,
    WAIT_FOR_ISSUE,
    WAIT_FOR_HOST_LANES,
    WAIT_FOR_THE_END,
} call_wait;

/* How a call ends: what it waits for once it has let go of the lock, and what it gives the caller.
 */
typedef struct call_ticket {
    cleave_ticket **wanted; /* optional */
    call_wait wait;
    cleave_ticket *handle;
} call_ticket;

static inline call_ticket ticket_or_block(cleave_ticket **wanted)
{
    return (call_ticket){.wanted = wanted, .wait = wanted ? WAIT_FOR_NOTHING : WAIT_FOR_THE_END};
}

/* Carries out a planned call, under the lock. `stub` may be NULL. */
cleave_status submit_call(cleave_context *context, exec_call *call, call_ticket *stub);
/* After that, without the lock, whatever the status was. */
cleave_status finish_call(call_ticket *stub, cleave_status status);

static inline char axis_name(int axis)
{
    return (char)('x' + axis);
}

cleave_box public_box(cell_box box);

/* A public box, with the size 1 on axes that the array lacks. Its ends are not checked against the
 * array, and stop at values far outside it. */
cleave_status read_box(const cleave_array *array, const cleave_box *given, cell_box *box);

#endif
