#include "cli/drafts.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

enum {
    ENDINGS = 3
};

static const int endings[ENDINGS] = {SIGINT, SIGTERM, SIGHUP};

/* Not a mutex, since the handler takes it. Its holder has the signals blocked. */
static atomic_flag is_held = ATOMIC_FLAG_INIT;
static draft *named_drafts;
static _Thread_local int holds;
static _Thread_local sigset_t usual_mask;

static void take_hold(void)
{
    while (atomic_flag_test_and_set(&is_held))
        poll(NULL, 0, 1);
}

static sigset_t ending_set(void)
{
    sigset_t set;
    sigemptyset(&set);
    for (int i = 0; i < ENDINGS; i++)
        sigaddset(&set, endings[i]);
    return set;
}

void drafts_hold_signals(void)
{
    if (holds++)
        return;
    sigset_t set = ending_set();
    pthread_sigmask(SIG_BLOCK, &set, &usual_mask);
    take_hold();
}

void drafts_release_signals(void)
{
    if (--holds)
        return;
    atomic_flag_clear(&is_held);
    pthread_sigmask(SIG_SETMASK, &usual_mask, NULL);
}

/* With system calls alone, for the handler: readdir would allocate. */
static void remove_path(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0) {
        unlink(path);
        return;
    }
    struct dirent64 entries[16];
    for (ssize_t bytes; (bytes = getdents64(folder, entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; at < bytes;) {
            const struct dirent64 *entry = (const void *)((const char *)entries + at);
            unlinkat(folder, entry->d_name, 0);
            at += entry->d_reclen;
        }
    }
    close(folder);
    rmdir(path);
}

/* It keeps the hold, so that no other thread makes a file in the program's last moment. */
void drafts_remove_all_and_end(int ending)
{
    const sigset_t all = ending_set();
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    take_hold();
    for (const draft *each = named_drafts; each; each = each->next)
        remove_path(each->path);
    signal(ending, SIG_DFL);
    raise(ending);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, ending);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    _exit(128 + ending); /* a container's first process outlives its own signal */
}

static void catch_endings(void (*handler)(int), bool replaces_handlers)
{
    struct sigaction ours = {.sa_handler = handler,
                             .sa_mask = ending_set(),
                             .sa_flags = SA_RESTART},
                     present;
    for (int i = 0; i < ENDINGS; i++)
        if (sigaction(endings[i], NULL, &present) == 0 &&
            (replaces_handlers ? present.sa_handler != SIG_IGN : present.sa_handler == SIG_DFL))
            sigaction(endings[i], &ours, NULL);
}

void drafts_catch_signals(void (*handler)(int))
{
    catch_endings(handler, true);
}

bool draft_name(draft *unnamed, const char *folder)
{
    unsigned long long tag = 0;
    if (getrandom(&tag, sizeof tag, 0) < 0)
        tag = (unsigned long long)getpid();
    char name[DRAFT_NAME_BYTES];
    snprintf(name, sizeof name, ".unfinished-%016llx", tag);
    return draft_adopt(unnamed, folder, name);
}

bool draft_adopt(draft *unnamed, const char *folder, const char *name)
{
    if (snprintf(unnamed->path, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX) {
        unnamed->path[0] = 0;
        errno = ENAMETOOLONG;
        return false;
    }
    drafts_hold_signals();
    catch_endings(drafts_remove_all_and_end, false);
    unnamed->next = named_drafts;
    named_drafts = unnamed;
    drafts_release_signals();
    return true;
}

void draft_forget(draft *named)
{
    if (!named->path[0])
        return;
    drafts_hold_signals();
    draft **link = &named_drafts;
    while (*link != named)
        link = &(*link)->next;
    *link = named->next;
    named->path[0] = 0;
    drafts_release_signals();
}

void draft_remove(draft *named)
{
    if (!named->path[0])
        return;
    drafts_hold_signals();
    remove_path(named->path);
    draft_forget(named);
    drafts_release_signals();
}
