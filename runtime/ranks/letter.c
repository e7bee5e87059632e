#include "ranks/letter.h"

#include "base/clock.h"
#include "base/log.h"

#include <math.h>
#include <stdlib.h>

enum {
    ENQUIRY_TAG = 0
};

static const double FIRST_ENQUIRY_SECONDS = 0.25;
static const double SECONDS_BETWEEN_LOOKS = 0.02;
static const double WARNING_SECONDS = 60;
/* Of a longer gap between two tests, no more counts: a scheduler may have suspended the job. */
static const double LONGEST_GAP_SECONDS = 1;

typedef struct enquiry {
    struct enquiry *next;
    uint64_t request;
    journal_excerpt calls;
} enquiry;

static uint32_t tag_of(const letter *one)
{
    const team *ranks = one->ranks;
    uint32_t tags_each = ranks->session.largest_tag / ranks->channels;
    return ENQUIRY_TAG + 1 + one->channel * tags_each + (uint32_t)(one->stamp.digest % tags_each);
}

void letter_post(letter *one)
{
    const cleave_transport *transport = one->ranks->transport;
    void *state = one->ranks->session.state;
    one->latest_test = one->waited = 0;
    one->next_enquiry = FIRST_ENQUIRY_SECONDS;
    if (transport && one->is_outgoing)
        team_check(one->ranks, transport->send(state, one->peer, tag_of(one), one->bytes,
                                               one->count, &one->request));
    else if (transport)
        team_check(one->ranks, transport->receive(state, one->peer, tag_of(one), one->bytes,
                                                  one->count, &one->request));
}

static bool has_ended(team *ranks, uint64_t *request)
{
    bool done = false;
    team_check(ranks, ranks->transport->test(ranks->session.state, request, &done));
    return done;
}

static void read_enquiries(team *ranks)
{
    for (bool found = true; found; ranks->enquiries_read += found) {
        journal_excerpt theirs;
        team_check(ranks, ranks->transport->take(ranks->session.state, ENQUIRY_TAG, &theirs,
                                                 sizeof theirs, &found));
        if (found && journal_contradicts(&ranks->calls, ranks->rank, &theirs))
            team_abort(ranks, EXIT_FAILURE);
    }
    for (enquiry **link = &ranks->enquiries, *sent; (sent = *link);) {
        if (has_ended(ranks, &sent->request)) {
            *link = sent->next;
            free(sent);
        } else {
            link = &sent->next;
        }
    }
}

static void enquire(const letter *one)
{
    team *ranks = one->ranks;
    enquiry *fresh = ranks->may_enquire ? malloc(sizeof *fresh) : NULL;
    if (!fresh)
        return;
    *fresh = (enquiry){.next = ranks->enquiries,
                       .calls = journal_copy(&ranks->calls, ranks->rank, one->stamp.number)};
    ranks->enquiries = fresh;
    ranks->enquiries_sent[one->peer]++;
    team_check(ranks, ranks->transport->send(ranks->session.state, one->peer, ENQUIRY_TAG,
                                             &fresh->calls, sizeof fresh->calls, &fresh->request));
}

static void describe_wait(const letter *one, double seconds)
{
    journal_excerpt calls = journal_copy(&one->ranks->calls, 0, one->stamp.number);
    error_record("rank %u has waited %.0f s for rank %u in '%s'", one->ranks->rank, seconds,
                 one->peer, calls.count ? calls.entries[calls.count - 1].words : "an early call");
}

static void watch(letter *one, double now)
{
    team *ranks = one->ranks;
    const double waited = one->waited, limit = ranks->session.timeout_seconds;
    if (limit > 0 && waited > limit) {
        describe_wait(one, waited);
        error_record("%s: that rank has died or is stuck, or else CLEAVE_RANK_TIMEOUT is too short",
                     error_message());
        team_abort(ranks, EXIT_FAILURE);
    }
    if (waited > WARNING_SECONDS && !one->was_warned_of) {
        describe_wait(one, waited);
        log_line(LOG_WARNING, "%s", error_message());
        one->was_warned_of = true;
    }
    if (waited < SECONDS_BETWEEN_LOOKS || pthread_mutex_trylock(&ranks->enquiry_lock) != 0)
        return;
    if (waited > one->next_enquiry) {
        enquire(one);
        one->next_enquiry *= 2;
    }
    if (now > ranks->next_look) {
        read_enquiries(ranks);
        ranks->next_look = now + SECONDS_BETWEEN_LOOKS;
    }
    pthread_mutex_unlock(&ranks->enquiry_lock);
}

bool letter_is_done(letter *one)
{
    if (!one->ranks->transport || has_ended(one->ranks, &one->request))
        return true;
    const double now = clock_seconds();
    if (one->latest_test > 0)
        one->waited += fmin(now - one->latest_test, LONGEST_GAP_SECONDS);
    one->latest_test = now;
    watch(one, now);
    return false;
}

void enquiries_finish(team *ranks, uint32_t received)
{
    for (double start = clock_seconds(); ranks->enquiries || ranks->enquiries_read < received;) {
        read_enquiries(ranks);
        clock_pause_since(start);
    }
}
