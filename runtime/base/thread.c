#include "base/thread.h"

#include "base/error.h"
#include "base/numbers.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

cleave_status thread_start(pthread_t *thread, void *(*run)(void *), void *user, const char *role,
                           uint32_t index)
{
    char name[16];
    snprintf(name, sizeof name, "cleave-%s%u", role, index);
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGPROF};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int error = pthread_create(thread, NULL, run, user);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error)
        return FAIL(CLEAVE_ERROR_SYSTEM, "cannot start a thread, %s: %s", name, strerror(error));
    pthread_setname_np(*thread, name);
    return CLEAVE_OK;
}
