#include "ranks.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    GRACE_SECONDS = 10,
    SIGNAL_STATUS = 128
};

static const int PASSED_ON[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                SIGUSR1, SIGUSR2, SIGCONT, SIGWINCH};

typedef struct team {
    pid_t members[MOST_SEATS]; /* 0 once ended */
    uint32_t count, running;
    int status;
} team;

static void set_number(const char *name, uint32_t number)
{
    char text[16];
    snprintf(text, sizeof text, "%u", number);
    if (setenv(name, text, 1) != 0)
        _exit(OUTCOME_FAILED);
}

/* In a session of its own, so that a signal reaches a script's children too, and reaches them once.
 * A mere process group would be stopped when it read the terminal. */
static _Noreturn void become_rank(const seating *found, uint32_t rank, pid_t watcher,
                                  const sigset_t *mask, char *const *program)
{
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != watcher)
        _exit(OUTCOME_FAILED);
    set_number("CLEAVE_RANK", rank);
    set_number("CLEAVE_RANK_COUNT", found->count);
    sigprocmask(SIG_SETMASK, mask, NULL);
    seats_enter(found, rank, rank + 1, program);
}

static void signal_all(const team *ranks, int number)
{
    for (uint32_t i = 0; i < ranks->count; i++)
        /* One that has only just started has no group yet. */
        if (ranks->members[i] && kill(-ranks->members[i], number) != 0)
            kill(ranks->members[i], number);
}

static void give_up(team *ranks, int status)
{
    ranks->status = status;
    signal_all(ranks, SIGTERM);
    alarm(GRACE_SECONDS);
}

static void note_end(team *ranks, uint32_t rank, int how)
{
    ranks->members[rank] = 0;
    ranks->running--;
    if (ranks->status || (WIFEXITED(how) && WEXITSTATUS(how) == 0))
        return;
    const char *others = ranks->running ? ", so the others are being ended" : "";
    if (WIFEXITED(how))
        fprintf(stderr, "cleave: rank %u failed with status %d%s\n", rank, WEXITSTATUS(how),
                others);
    else
        fprintf(stderr, "cleave: rank %u died of signal %d (%s)%s\n", rank, WTERMSIG(how),
                strsignal(WTERMSIG(how)), others);
    give_up(ranks, WIFEXITED(how) ? WEXITSTATUS(how) : SIGNAL_STATUS + WTERMSIG(how));
}

static void collect_ended(team *ranks)
{
    for (uint32_t rank = 0; rank < ranks->count; rank++) {
        int how = 0;
        if (ranks->members[rank] && waitpid(ranks->members[rank], &how, WNOHANG) > 0)
            note_end(ranks, rank, how);
    }
}

static void watch(team *ranks, const sigset_t *watched)
{
    while (ranks->running) {
        int number = sigwaitinfo(watched, NULL);
        if (number == SIGCHLD) {
            collect_ended(ranks);
        } else if (number == SIGALRM) {
            signal_all(ranks, ranks->status ? SIGKILL : SIGALRM);
        } else if (number == SIGTSTP) {
            /* Outside the terminal's session, that signal itself would be ignored. */
            signal_all(ranks, SIGSTOP);
            raise(SIGSTOP);
        } else if (number > 0) {
            signal_all(ranks, number);
        }
    }
    alarm(0);
}

int ranks_run(const seating *found, char *const *program)
{
    sigset_t watched;
    sigset_t before;
    sigemptyset(&watched);
    for (size_t i = 0; i < sizeof PASSED_ON / sizeof *PASSED_ON; i++)
        sigaddset(&watched, PASSED_ON[i]);
    sigaddset(&watched, SIGCHLD);
    sigaddset(&watched, SIGALRM);
    sigaddset(&watched, SIGTSTP);
    /* If it was inherited as ignored, children would vanish without a status. */
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &watched, &before);

    team ranks = {0};
    pid_t watcher = getpid();
    while (ranks.count < found->count && !ranks.status) {
        pid_t child = fork();
        if (child == 0)
            become_rank(found, ranks.count, watcher, &before, program);
        if (child < 0) {
            fprintf(stderr, "cleave: cannot start rank %u: %s\n", ranks.count, strerror(errno));
            give_up(&ranks, OUTCOME_FAILED);
        } else {
            ranks.members[ranks.count++] = child;
            ranks.running++;
        }
    }
    watch(&ranks, &watched);
    return ranks.status;
}
