#include "api/objects.h"

#include <stdlib.h>

static cleave_ticket *new_handle(cleave_context *context)
{
    cleave_ticket *handle = calloc(1, sizeof *handle);
    if (!handle)
        return NULL;
    handle->context = context;
    handle->stub = ticket_create(&context->core, true);
    pthread_mutex_lock(&context->ticket_lock);
    LIST_INSERT_HEAD(&context->tickets, handle, link);
    pthread_mutex_unlock(&context->ticket_lock);
    if (handle->stub)
        return handle;
    cleave_ticket_destroy(handle);
    return NULL;
}

static cleave_status hand_over(cleave_ticket *handle, cleave_status status, cleave_ticket **wanted)
{
    if (status == CLEAVE_OK)
        *wanted = handle;
    else
        cleave_ticket_destroy(handle);
    return status;
}

cleave_status submit_call(cleave_context *context, exec_call *call, cleave_ticket **wanted)
{
    if (!wanted)
        return engine_submit(&context->core, call);
    cleave_ticket *handle = new_handle(context);
    if (!handle)
        return FAIL_NO_HOST_MEMORY();
    call->stub = handle->stub;
    return hand_over(handle, engine_submit(&context->core, call), wanted);
}

cleave_status cleave_context_mark(cleave_context *context, cleave_ticket **ticket)
{
    REQUIRE(context);
    REQUIRE(ticket);
    TRY(failure_status(&context->core.trouble));
    TRY(context_enter(context));
    cleave_ticket *handle = new_handle(context);
    cleave_status status = handle ? ticket_cover_everything(handle->stub) : FAIL_NO_HOST_MEMORY();
    return context_leave(context, hand_over(handle, status, ticket));
}

cleave_status cleave_ticket_wait(cleave_ticket *ticket)
{
    REQUIRE(ticket);
    return ticket_wait(ticket->stub);
}

cleave_status cleave_ticket_query(cleave_ticket *ticket, bool *done)
{
    REQUIRE(ticket);
    REQUIRE(done);
    return ticket_query(ticket->stub, done);
}

cleave_status cleave_ticket_seconds(cleave_ticket *ticket, double *seconds)
{
    REQUIRE(ticket);
    REQUIRE(seconds);
    return ticket_seconds(NULL, ticket->stub, seconds);
}

cleave_status cleave_ticket_seconds_between(cleave_ticket *from, cleave_ticket *to, double *seconds)
{
    REQUIRE(from);
    REQUIRE(to);
    REQUIRE(seconds);
    if (from->context != to->context)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "the two tickets are of different contexts");
    return ticket_seconds(from->stub, to->stub, seconds);
}

void cleave_ticket_destroy(cleave_ticket *ticket)
{
    if (!ticket)
        return;
    pthread_mutex_lock(&ticket->context->ticket_lock);
    LIST_REMOVE(ticket, link);
    pthread_mutex_unlock(&ticket->context->ticket_lock);
    ticket_release(ticket->stub);
    free(ticket);
}
