/* What the public handles point to, and what every entry point shares. */
#ifndef API_OBJECTS_H
#define API_OBJECTS_H

#include "exec/submit.h"

#include <cleave/cleave.h>

#include <sys/queue.h>

typedef struct host_buffer {
    LIST_ENTRY(host_buffer) link;
    span addresses;
} host_buffer;

struct cleave_context {
    engine core;
    pthread_mutex_t lock; /* orders the calls, and guards the engine and these two lists */
    LIST_HEAD(, cleave_module) modules;
    LIST_HEAD(, host_buffer) host_buffers;
    pthread_mutex_t ticket_lock; /* apart, so that a ticket never waits for another call */
    LIST_HEAD(, cleave_ticket) tickets;
    char *cache_dir;
    uint64_t arrays_created;
};

struct cleave_array {
    exec_array base;
    cleave_context *context;
    bool is_variable;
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
void callback_begin(void);
void callback_end(void);

/* The pinned buffer that holds all of these addresses, or NULL. */
const host_buffer *host_buffer_holding(const cleave_context *context, span addresses);
void host_buffer_free(cleave_context *context, host_buffer *buffer);

void array_free(cleave_array *array);
void module_free(cleave_module *module);

/* Carries out a planned call, under the lock. With `wanted` it gives the caller a ticket. */
cleave_status submit_call(cleave_context *context, exec_call *call, cleave_ticket **wanted);

/* Copies a struct of the caller's size into one of ours, and back. */
cleave_status read_sized(void *ours, size_t our_size, const void *theirs, size_t their_size,
                         const char *name);
void write_sized(void *theirs, size_t their_size, const void *ours, size_t our_size);

static inline char axis_name(int axis)
{
    return (char)('x' + axis);
}

/* A public box, with the size 1 on axes that the array lacks. Its ends are not checked against the
 * array, and stop at values far outside it. */
cleave_status read_box(const cleave_array *array, const cleave_box *given, cell_box *box);

#endif
