/* What the public handles point to. */
#ifndef API_OBJECTS_H
#define API_OBJECTS_H

#include "exec/submit.h"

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
    unsigned generation; /* of the process that created it */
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
    bool has_default_cuts;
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

/* NULL if memory has run out. */
cleave_ticket *ticket_handle_create(cleave_context *context, bool timed);

void extensions_release(cleave_context *context);
void state_free(cleave_state *state);
void array_free(cleave_array *array);
void module_free(cleave_module *module);

static inline char axis_name(int axis)
{
    return (char)('x' + axis);
}

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

cleave_box public_box(cell_box box);

/* A public box, with the size 1 on axes that the array lacks. Its ends are not checked against the
 * array, and stop at values far outside it. */
cleave_status read_box(const cleave_array *array, const cleave_box *given, cell_box *box);

#endif
