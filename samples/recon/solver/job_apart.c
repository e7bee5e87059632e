/* While the ranks work apart, a thread of each keeps in touch with the others. So none waits for
 * another before its end, and yet all soon hear of a failure. */
#include "recon/solver/job.h"

#include <pthread.h>
#include <time.h>

enum {
    NANOSECONDS_BETWEEN_REPORTS = 100000000,
    NANOSECONDS_A_SECOND = 1000000000
};

typedef struct report {
    uint64_t units_done;
    bool has_ended, has_failed;
} report;

typedef struct contact {
    job_ranks *ranks;
    progress *own, *shown;
    pthread_mutex_t lock;
    pthread_cond_t ending;
    report latest;
} contact;

static report next_report(contact *line)
{
    struct timespec due;
    clock_gettime(CLOCK_REALTIME, &due);
    due.tv_nsec += NANOSECONDS_BETWEEN_REPORTS;
    due.tv_sec += due.tv_nsec / NANOSECONDS_A_SECOND;
    due.tv_nsec %= NANOSECONDS_A_SECOND;
    pthread_mutex_lock(&line->lock);
    for (int timeout = 0; !line->latest.has_ended && !timeout;)
        timeout = pthread_cond_timedwait(&line->ending, &line->lock, &due);
    report own = line->latest;
    pthread_mutex_unlock(&line->lock);
    own.units_done = progress_done(line->own);
    return own;
}

static void *keep_in_touch(void *shared)
{
    contact *line = shared;
    for (report all = {0}; !all.has_ended;) {
        report own = next_report(line), each[CLEAVE_MAX_PARTITIONS];
        if (cleave_context_gather(line->ranks->talk, &own, sizeof own, each) != CLEAVE_OK)
            break;
        uint64_t units_before = all.units_done;
        all = (report){.has_ended = true};
        for (uint32_t rank = 0; rank < cleave_context_rank_count(line->ranks->talk); rank++) {
            all.units_done += each[rank].units_done;
            all.has_ended &= each[rank].has_ended;
            all.has_failed |= each[rank].has_failed;
        }
        line->ranks->is_called_off = all.has_failed;
        progress_advance(line->shown, all.units_done - units_before);
    }
    return NULL;
}

static void end_work(contact *line, bool is_done)
{
    pthread_mutex_lock(&line->lock);
    line->latest = (report){.has_ended = true, .has_failed = !is_done};
    pthread_cond_signal(&line->ending);
    pthread_mutex_unlock(&line->lock);
}

bool job_work_apart(job_ranks *ranks, own_work work, void *user, progress *bar)
{
    if (!ranks)
        return work(user, bar);
    contact line = {
        ranks, progress_start_unseen(), bar, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
        {0}};
    pthread_t thread;
    bool has_thread = pthread_create(&thread, NULL, keep_in_touch, &line) == 0;
    bool is_done = has_thread ? work(user, line.own)
                              : FAILURE("cannot start a thread to hear from the other ranks");
    end_work(&line, is_done);
    if (has_thread)
        pthread_join(thread, NULL);
    else
        keep_in_touch(&line);
    progress_finish(line.own);
    /* The message is to be that of a rank which failed by itself. */
    return job_agree(ranks, is_done || ranks->has_given_up);
}

bool job_goes_on(job_ranks *ranks)
{
    if (!ranks || !ranks->is_called_off)
        return true;
    ranks->has_given_up = true;
    return FAILURE("another rank has failed");
}
