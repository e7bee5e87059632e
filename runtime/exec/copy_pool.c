#include "exec/copy_pool.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/streaming.h"
#include "base/thread.h"
#include "exec/bell.h"

#include <stdlib.h>
#include <unistd.h>

/* A smaller copy is over before a sleeping thread has woken, and its bytes are best left cached. */
static const uint64_t FEWEST_SHARED_BYTES = 256 * KIB;
static const uint64_t SLICE_BYTES = 64 * KIB;
static const uint64_t SLICES_WORTH_A_THREAD = 2;
/* What one page table covers. Threads that fault within one take turns at its lock. */
static const uint64_t POPULATED_SLICE_BYTES = 2 * MIB;
/* Long enough for the next chunk of a transfer to come. */
static const double SPIN_SECONDS = 500e-6;

typedef struct task {
    void (*do_slice)(const void *work, uint64_t slice);
    const void *work;
    uint64_t slices;
} task;

/* Whoever has claimed a slice may read the task, which stays until every slice is finished. */
typedef struct board {
    task posted;
    _Atomic uint64_t unclaimed, unfinished;
} board;

typedef struct helper {
    copy_pool *pool;
    uint32_t number;
    pthread_t thread;
    bell chime;
} helper;

struct copy_pool {
    uint32_t seats, threads;
    board *boards; /* for each seat */
    helper *helpers;
    atomic_uint busy_seats;
    atomic_uint started;
    atomic_bool stopping;
    pthread_mutex_t starting;
};

copy_pool *copy_pool_create(uint32_t seats, uint32_t threads)
{
    copy_pool *pool = calloc(1, sizeof *pool);
    board *boards = calloc(seats, sizeof *boards);
    helper *helpers = calloc(max_u64(threads, 1), sizeof *helpers);
    if (!pool || !boards || !helpers) {
        free(pool);
        free(boards);
        free(helpers);
        return NULL;
    }
    *pool = (copy_pool){.seats = seats, .threads = threads, .boards = boards, .helpers = helpers};
    pthread_mutex_init(&pool->starting, NULL);
    return pool;
}

void copy_pool_destroy(copy_pool *pool)
{
    if (!pool)
        return;
    pool->stopping = true;
    for (uint32_t i = 0; i < pool->started; i++)
        bell_ring(&pool->helpers[i].chime);
    for (uint32_t i = 0; i < pool->started; i++) {
        pthread_join(pool->helpers[i].thread, NULL);
        bell_destroy(&pool->helpers[i].chime);
    }
    pthread_mutex_destroy(&pool->starting);
    free(pool->helpers);
    free(pool->boards);
    free(pool);
}

/* Returns whether there was one. */
static bool do_a_slice(board *open)
{
    uint64_t left = open->unclaimed;
    while (left && !atomic_compare_exchange_weak(&open->unclaimed, &left, left - 1))
        continue;
    if (!left)
        return false;
    open->posted.do_slice(open->posted.work, open->posted.slices - left);
    open->unfinished--;
    return true;
}

static uint32_t room_for_helpers(const copy_pool *pool)
{
    return pool->threads - (uint32_t)min_u64(pool->busy_seats, pool->threads);
}

static void *help(void *user)
{
    helper *self = user;
    copy_pool *pool = self->pool;
    for (uint32_t seat = self->number % pool->seats; !pool->stopping;) {
        uint32_t idle_seats = 0;
        while (idle_seats < pool->seats && self->number < room_for_helpers(pool)) {
            idle_seats = do_a_slice(&pool->boards[seat]) ? 0 : idle_seats + 1;
            seat = (seat + (idle_seats != 0)) % pool->seats;
        }
        bell_wait_spinning(&self->chime, SPIN_SECONDS);
    }
    return NULL;
}

/* If the system refuses a thread, those that run do the work. */
static void start_helpers(copy_pool *pool, uint32_t wanted)
{
    pthread_mutex_lock(&pool->starting);
    for (uint32_t number = pool->started; number < wanted; pool->started = ++number) {
        helper *fresh = &pool->helpers[number];
        fresh->pool = pool;
        fresh->number = number;
        bell_init(&fresh->chime);
        if (thread_start(&fresh->thread, help, fresh, "pool", number) != CLEAVE_OK) {
            bell_destroy(&fresh->chime);
            break;
        }
    }
    pthread_mutex_unlock(&pool->starting);
}

static void share(pool_seat seat, task job, uint64_t most_helpers)
{
    copy_pool *pool = seat.pool;
    board *own = &pool->boards[seat.index];
    pool->busy_seats++;
    own->posted = job;
    own->unfinished = job.slices;
    own->unclaimed = job.slices;
    uint32_t wanted = (uint32_t)min_u64(most_helpers, room_for_helpers(pool));
    if (pool->started < wanted)
        start_helpers(pool, wanted);
    for (uint32_t i = 0; i < min_u64(wanted, pool->started); i++)
        bell_ring(&pool->helpers[i].chime);
    while (do_a_slice(own))
        continue;
    for (double start = clock_seconds(); own->unfinished;)
        clock_pause_since(start);
    pool->busy_seats--;
}

typedef struct copy_work {
    const strided_copy *copies;
    size_t count;
} copy_work;

/* Slices count along the bytes of all the copies, one after another. */
static void copy_slice(const void *user, uint64_t slice)
{
    const copy_work *work = user;
    uint64_t at = slice * SLICE_BYTES;
    uint64_t left = SLICE_BYTES;
    for (size_t i = 0; left && i < work->count; i++) {
        uint64_t bytes = strided_bytes(&work->copies[i]);
        while (left && at < bytes) {
            strided_copy part = strided_part(&work->copies[i], at, left);
            strided_copy_with(&part, streaming_copy);
            at += strided_bytes(&part);
            left -= strided_bytes(&part);
        }
        at -= min_u64(at, bytes);
    }
}

void copy_pool_copy(pool_seat seat, const strided_copy *copies, size_t count)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += strided_bytes(&copies[i]);
    if (!seat.pool || bytes < FEWEST_SHARED_BYTES) {
        for (size_t i = 0; i < count; i++)
            strided_copy_on_host(&copies[i]);
        return;
    }
    uint64_t slices = divide_up(bytes, SLICE_BYTES);
    share(seat, (task){copy_slice, &(copy_work){copies, count}, slices},
          slices / SLICES_WORTH_A_THREAD);
}

/* Where the system is too old to know this advice, the copy itself faults the pages in. */
static void populate_slice(const void *user, uint64_t slice)
{
    const span *pages = user;
    uint64_t start = (pages->start / POPULATED_SLICE_BYTES + slice) * POPULATED_SLICE_BYTES;
    uint64_t end = min_u64(start + POPULATED_SLICE_BYTES, pages->end);
    start = max_u64(start, pages->start);
    madvise(pointer_at(start), end - start, MADV_POPULATE_WRITE);
}

void copy_pool_populate(pool_seat seat, span addresses)
{
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    span pages = {round_up(addresses.start, page), addresses.end - addresses.end % page};
    if (!seat.pool || pages.start + FEWEST_SHARED_BYTES > pages.end)
        return;
    /* Memory is usually touched all over or not at all. */
    unsigned char resident = 0;
    if (mincore(pointer_at(pages.end - page), page, &resident) != 0 || resident & 1)
        return;
    uint64_t slices =
        divide_up(pages.end, POPULATED_SLICE_BYTES) - pages.start / POPULATED_SLICE_BYTES;
    share(seat, (task){populate_slice, &pages, slices}, slices - 1);
}
