#include "api/entry.h"

#include "api/balance/balance.h"
#include "api/resting.h"
#include "base/log.h"

static _Thread_local bool inside_callback;
static _Thread_local const lane *lane_of_callback;

void callback_begin(const lane *queue)
{
    inside_callback = true;
    lane_of_callback = queue;
}

const lane *callback_lane(void)
{
    return inside_callback ? lane_of_callback : NULL;
}

void callback_end(void)
{
    inside_callback = false;
}

cleave_status check_outside_callback(void)
{
    if (inside_callback)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "cleave cannot be called from inside its own callback");
    return CLEAVE_OK;
}

/* Asking for the process's id would cost every call a system call. */
static unsigned forks_behind_us;

static void count_fork(void)
{
    forks_behind_us++;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, count_fork);
}

unsigned process_generation(void)
{
    return forks_behind_us;
}

cleave_status check_may_wait(const cleave_context *context)
{
    if (context->generation != forks_behind_us)
        return FAIL(CLEAVE_ERROR_UNSUPPORTED,
                    "the context was created before a fork, and its workers stayed in the parent");
    return check_outside_callback();
}

cleave_status name_refusal(const cleave_context *context, cleave_status status, const char *kind,
                           const char *name)
{
    if (status == CLEAVE_OK)
        return CLEAVE_OK;
    TRY(failure_status(&context->core.trouble));
    return FAIL(status, "%s%s: %s", kind, name, error_message());
}

cleave_status context_enter(cleave_context *context)
{
    TRY(check_may_wait(context));
    pthread_mutex_lock(&context->lock);
    return CLEAVE_OK;
}

cleave_status context_leave(cleave_context *context, cleave_status status)
{
    if (status != CLEAVE_OK && context->core.ranks)
        journal_note_refusal(&context->core.ranks->calls);
    pthread_mutex_unlock(&context->lock);
    return status;
}

bool context_enter_or_warn(cleave_context *context, const char *call)
{
    if (context_enter(context) == CLEAVE_OK)
        return true;
    log_line(LOG_WARNING, "%s is ignored: %s", call, error_message());
    return false;
}

cleave_status submit_call(cleave_context *context, exec_call *call, call_ticket *stub)
{
    if (stub && (stub->wanted || stub->wait != WAIT_FOR_NOTHING)) {
        stub->handle = ticket_handle_create(context, stub->wanted != NULL);
        if (!stub->handle)
            return FAIL_NO_HOST_MEMORY();
        call->stub = stub->handle->stub;
    }
    const plan *steps = call->decided.steps;
    for (uint32_t i = 0; i < steps->array_count; i++)
        resting_wake((cleave_array *)call->arrays[i]);
    TRY(engine_submit(&context->core, call));
    balance_note_call(call);
    context->calls++;
    for (uint32_t i = 0; i < steps->array_count; i++) {
        cleave_array *array = (cleave_array *)call->arrays[i];
        if (steps->effects[i].writes) {
            array->written_in_call = context->calls;
            array->mirror_is_current = false;
        }
    }
    return CLEAVE_OK;
}

cleave_status finish_call(call_ticket *stub, cleave_status status)
{
    static cleave_status (*const waits[])(const exec_ticket *) = {
        [WAIT_FOR_ISSUE] = ticket_wait_for_issue,
        [WAIT_FOR_HOST_LANES] = ticket_wait_for_host_lanes,
        [WAIT_FOR_THE_END] = ticket_wait};
    if (status == CLEAVE_OK && stub->handle && stub->wait != WAIT_FOR_NOTHING)
        status = waits[stub->wait](stub->handle->stub);
    if (status == CLEAVE_OK && stub->wanted)
        *stub->wanted = stub->handle;
    else
        cleave_ticket_destroy(stub->handle);
    return status;
}
