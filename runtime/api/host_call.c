/* The caller's functions in the order of calls. */
#include "api/entry.h"

#include "exec/fence.h"

typedef struct host_call {
    void (*function)(void *user);
    void *user;
} host_call;

static void run_host_call(void *data)
{
    const host_call *call = data;
    callback_begin(NULL);
    call->function(call->user);
    callback_end();
}

cleave_status cleave_context_call(cleave_context *context, void (*function)(void *user), void *user)
{
    REQUIRE(context);
    REQUIRE(function);
    OBSERVE_CALL(&context->core, "host function", NULL);
    host_call call = {function, user};
    TRY(context_enter(context));
    return context_leave(context,
                         engine_call_on_host(&context->core, run_host_call, &call, sizeof call));
}
