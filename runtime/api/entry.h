/* How a public call begins and ends. */
#ifndef API_ENTRY_H
#define API_ENTRY_H

#include "api/objects.h"
#include "api/sized.h"
#include "exec/observer.h"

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
/* That, or if it comes from the child of a fork, which has none of the context's threads. */
cleave_status check_may_wait(const cleave_context *context);
/* It is one more in a child. */
unsigned process_generation(void);

/* Puts what was refused before the reason, unless the failure is an earlier call's. */
cleave_status name_refusal(const cleave_context *context, cleave_status status, const char *kind,
                           const char *name);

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

#endif
