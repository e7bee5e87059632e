#include "api/entry.h"

#include "exec/fence.h"

#include <stdlib.h>

cleave_ticket *ticket_handle_create(cleave_context *context, bool timed)
{
    cleave_ticket *handle = calloc(1, sizeof *handle);
    if (!handle)
        return NULL;
    handle->context = context;
    handle->stub = ticket_create(&context->core, timed);
    pthread_mutex_lock(&context->ticket_lock);
    LIST_INSERT_HEAD(&context->tickets, handle, link);
    pthread_mutex_unlock(&context->ticket_lock);
    if (handle->stub)
        return handle;
    cleave_ticket_destroy(handle);
    return NULL;
}

static cleave_status cover_everything(cleave_context *context, call_ticket stub, bool timed)
{
    TRY(context_enter(context));
    stub.handle = ticket_handle_create(context, timed);
    cleave_status status =
        stub.handle ? ticket_cover_everything(stub.handle->stub) : FAIL_NO_HOST_MEMORY();
    return finish_call(&stub, context_leave(context, status));
}

cleave_status cleave_context_mark(cleave_context *context, cleave_ticket **ticket)
{
    REQUIRE(context);
    REQUIRE(ticket);
    TRY(failure_status(&context->core.trouble));
    return cover_everything(context, (call_ticket){.wanted = ticket}, true);
}

cleave_status cleave_context_mark_untimed(cleave_context *context, cleave_ticket **ticket)
{
    REQUIRE(context);
    REQUIRE(ticket);
    TRY(failure_status(&context->core.trouble));
    return cover_everything(context, (call_ticket){.wanted = ticket}, false);
}

cleave_status cleave_context_fence(cleave_context *context, cleave_ticket **ticket)
{
    REQUIRE(context);
    REQUIRE(ticket);
    TRY(context_enter(context));
    call_ticket stub = {.wanted = ticket, .handle = ticket_handle_create(context, true)};
    cleave_status status =
        stub.handle ? engine_fence(&context->core, stub.handle->stub) : FAIL_NO_HOST_MEMORY();
    return finish_call(&stub, context_leave(context, status));
}

cleave_status cleave_context_wait(cleave_context *context)
{
    REQUIRE(context);
    OBSERVE_CALL(&context->core, "wait", NULL);
    TRY(cover_everything(context, ticket_or_block(NULL), false));
    /* Polling an event lets no printf output out. */
    return context->may_print ? engine_settle(&context->core, 0, context->core.partition_count)
                              : CLEAVE_OK;
}

cleave_status cleave_ticket_wait(cleave_ticket *ticket)
{
    REQUIRE(ticket);
    TRY(check_may_wait(ticket->context));
    OBSERVE_CALL(&ticket->context->core, "wait for ticket", NULL);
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
    TRY(check_may_wait(ticket->context));
    return ticket_seconds(NULL, ticket->stub, seconds);
}

cleave_status cleave_ticket_seconds_between(cleave_ticket *from, cleave_ticket *to, double *seconds)
{
    REQUIRE(from);
    REQUIRE(to);
    REQUIRE(seconds);
    if (from->context != to->context)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "the two tickets are of different contexts");
    TRY(check_may_wait(to->context));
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
