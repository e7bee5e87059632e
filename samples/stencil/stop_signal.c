#include "stencil/stop_signal.h"

#include "cli/drafts.h"
#include "common/launcher.h"

#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

enum {
    /* `timeout` and some launchers send one signal twice: to the process, then to its group. */
    ECHO_MILLISECONDS = 200,
};

static atomic_int received;
static atomic_llong received_at;
static int agreed;

static void note_or_end(int ending)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    const long long now = time.tv_sec * 1000LL + time.tv_nsec / 1000000;
    if (!received) {
        received_at = now;
        received = ending;
    } else if (ending != received || now - received_at > ECHO_MILLISECONDS) {
        drafts_remove_all_and_end(ending);
    }
}

void stop_signal_catch(void)
{
    drafts_catch_signals(note_or_end);
}

void stop_signal_release(void)
{
    drafts_catch_signals(drafts_remove_all_and_end);
}

bool stop_signal_agree(cleave_context *context)
{
    double ending = received;
    if (!ranks_greatest(context, &ending))
        return false;
    agreed = (int)ending;
    return true;
}

int stop_signal_received(void)
{
    return agreed;
}

void stop_signal_end_program(void)
{
    fflush(NULL);
    drafts_remove_all_and_end(agreed);
}
