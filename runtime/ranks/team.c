#include "ranks/team.h"

#include "base/settings.h"
#include "ranks/collective.h"

#include <cleave/context.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* With fewer tags for each channel, the messages of different calls would match too often. */
static const uint32_t FEWEST_TAGS_A_CHANNEL = 16;

static void release(team *ranks)
{
    journal_destroy(&ranks->calls);
    pthread_mutex_destroy(&ranks->enquiry_lock);
    free(ranks->enquiries_sent);
    free(ranks);
}

static cleave_status join(team *self, cleave_ranks ranks)
{
    cleave_transport_session *session = &self->session;
    if (ranks.transport) {
        TRY(ranks.transport->open(ranks.handle, session));
        self->transport = ranks.transport;
    } else {
        session->node = session->rank = (uint32_t)ranks.handle;
        session->rank_count = (uint32_t)(ranks.handle >> 32);
        session->largest_tag = INT32_MAX;
    }
    self->rank = session->rank;
    self->count = session->rank_count;
    if (self->rank >= self->count)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "there is no rank %u among %u", self->rank, self->count);
    if (self->count > CLEAVE_MAX_PARTITIONS)
        return FAIL(CLEAVE_ERROR_LIMIT,
                    "the job has %u ranks, but a context may have %d partitions", self->count,
                    CLEAVE_MAX_PARTITIONS);
    self->enquiries_sent = calloc(self->count, sizeof *self->enquiries_sent);
    return self->enquiries_sent ? CLEAVE_OK : FAIL_NO_HOST_MEMORY();
}

cleave_status team_open(cleave_ranks ranks, void (*on_end)(void *user), void *user, team **opened)
{
    *opened = NULL;
    if (!ranks.transport && !ranks.handle)
        return CLEAVE_OK;
    team *self = calloc(1, sizeof *self);
    if (!self)
        return FAIL_NO_HOST_MEMORY();
    journal_init(&self->calls);
    pthread_mutex_init(&self->enquiry_lock, NULL);
    self->channels = FIRST_CHANNEL_OF_PARTITIONS;
    self->may_enquire = true;
    self->session = (cleave_transport_session){
        .timeout_seconds = setting_seconds(SETTING_RANK_TIMEOUT), .on_end = on_end, .user = user};
    cleave_status status = join(self, ranks);
    if (status == CLEAVE_OK && self->count > 1) {
        *opened = self;
        return CLEAVE_OK;
    }
    if (self->transport)
        self->transport->close(self->session.state);
    release(self);
    return status;
}

cleave_status team_add_channels(team *ranks, uint32_t count)
{
    if (ranks->session.largest_tag / FEWEST_TAGS_A_CHANNEL < ranks->channels + count)
        return FAIL(CLEAVE_ERROR_LIMIT,
                    "a rank has too many partitions for MPI's %u tags: start more ranks",
                    ranks->session.largest_tag);
    ranks->channels += count;
    return CLEAVE_OK;
}

static void add_counts(void *into, const void *other, size_t bytes)
{
    for (size_t i = 0; i < bytes / sizeof(uint32_t); i++)
        ((uint32_t *)into)[i] += ((const uint32_t *)other)[i];
}

void team_part(team *ranks)
{
    if (ranks->has_parted || !ranks->transport)
        return;
    uint32_t nothing = 0;
    team_combine(ranks, (collective){.action = "the end of the context"}, &nothing, sizeof nothing,
                 add_counts);
    /* MPI wants every message taken. All ranks are here, so no more enquiries are needed. */
    ranks->may_enquire = false;
    team_combine(ranks, (collective){.action = "count enquiries"}, ranks->enquiries_sent,
                 ranks->count * sizeof(uint32_t), add_counts);
    enquiries_finish(ranks, ranks->enquiries_sent[ranks->rank]);
    ranks->transport->close(ranks->session.state);
    ranks->has_parted = true;
}

void team_close(team *ranks)
{
    if (!ranks)
        return;
    team_part(ranks);
    release(ranks);
}

void team_abort(team *ranks, int exit_status)
{
    fflush(stdout);
    fprintf(stderr, "cleave: rank %u ends the job: %s\n", ranks->rank, error_message());
    if (ranks->transport && !ranks->has_parted)
        ranks->transport->abort(ranks->session.state, exit_status);
    _exit(exit_status);
}

void team_check(team *ranks, cleave_status status)
{
    if (status != CLEAVE_OK)
        team_abort(ranks, EXIT_FAILURE);
}
