#include "stencil/stop_signal.h"

#include "cli/drafts.h"
#include "common/launcher.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

enum {
    ENDINGS = 3,
    /* `timeout` and some launchers send one signal twice: to the process, then to its group. */
    ECHO_MILLISECONDS = 200,
};

static const int endings[ENDINGS] = {SIGINT, SIGTERM, SIGHUP};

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

static sigset_t ending_set(void)
{
    sigset_t set;
    sigemptyset(&set);
    for (int i = 0; i < ENDINGS; i++)
        sigaddset(&set, endings[i]);
    return set;
}

static void handle_with(void (*handler)(int))
{
    struct sigaction ours = {.sa_handler = handler,
                             .sa_mask = ending_set(),
                             .sa_flags = SA_RESTART},
                     present;
    for (int i = 0; i < ENDINGS; i++)
        if (sigaction(endings[i], NULL, &present) == 0 && present.sa_handler != SIG_IGN)
            sigaction(endings[i], &ours, NULL);
}

void stop_signal_catch(void)
{
    handle_with(note_or_end);
}

void stop_signal_release(void)
{
    handle_with(drafts_remove_all_and_end);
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
    const sigset_t all = ending_set();
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    drafts_remove_all_and_end(agreed);
}
