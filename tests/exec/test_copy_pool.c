/* The pool of copy threads, against copies made a byte at a time. */
#include "support/random_copy.h"

#include "base/numbers.h"
#include "base/streaming.h"
#include "exec/partition.h"

#include <dirent.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    SEATS = 3,
    THREADS = 4,
    COPIES = 3,
    SPACE = 1 << 20 /* of each copy */
};

typedef struct census {
    int threads, asleep;
} census;

static census count_pool_threads(void)
{
    census count = {0};
    DIR *tasks = opendir("/proc/self/task");
    assert_non_null(tasks);
    for (struct dirent *task = readdir(tasks); task; task = readdir(tasks)) {
        char path[300];
        char line[64] = "";
        snprintf(path, sizeof path, "/proc/self/task/%s/stat", task->d_name);
        FILE *file = fopen(path, "r");
        if (file && fgets(line, sizeof line, file) && strstr(line, "(cleave-pool")) {
            count.threads++;
            count.asleep += strstr(line, ") S ") != NULL;
        }
        if (file)
            fclose(file);
    }
    closedir(tasks);
    return count;
}

static void copy_zeros(copy_pool *pool, uint64_t bytes)
{
    char *memory = calloc(2, bytes);
    strided_copy copy = {.to.start = address_of(memory),
                         .from.start = address_of(memory + bytes),
                         .run = bytes,
                         .count = {1, 1, 1}};
    copy_pool_copy((pool_seat){pool, 0}, &copy, 1);
    free(memory);
}

static void threads_start_when_needed_within_the_bound_and_sleep(void **state)
{
    (void)state;
    copy_pool *pool = copy_pool_create(SEATS, THREADS);
    copy_zeros(pool, 100 * KIB);
    assert_int_equal(count_pool_threads().threads, 0);
    copy_zeros(pool, 4 * MIB);
    assert_int_equal(count_pool_threads().threads, THREADS - 1);
    for (int look = 0; look < 6000 && count_pool_threads().asleep < THREADS - 1; look++)
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    assert_int_equal(count_pool_threads().asleep, THREADS - 1);
    copy_pool_destroy(pool);
}

/* Partitions 0 and 2 are on one socket, and 1 and 3 on another, each on a GPU of its own. */
static int threads_of_two_sockets(unsigned socket_cpus, uint32_t cpus)
{
    enum {
        COUNT = 4
    };
    static device_info gpus[COUNT];
    /* A thread that has been joined is still listed for a moment. */
    while (count_pool_threads().threads)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    partition *parts = calloc(COUNT, sizeof *parts);
    for (unsigned p = 0; p < COUNT; p++) {
        unsigned first = p % 2 * socket_cpus;
        parts[p].device = &gpus[p];
        parts[p].place.near = hwloc_bitmap_alloc();
        hwloc_bitmap_set_range(parts[p].place.near, first, (int)(first + socket_cpus - 1));
    }
    assert_int_equal(partitions_form_pools(parts, COUNT, cpus), CLEAVE_OK);
    for (unsigned p = 0; p < COUNT; p++) {
        assert_ptr_equal(parts[p].seat.pool, parts[p % 2].seat.pool);
        assert_int_equal(parts[p].seat.index, p / 2);
        copy_zeros(parts[p].seat.pool, 4 * MIB);
        placement_release(&parts[p].place);
    }
    int threads = count_pool_threads().threads;
    copy_pool_destroy(parts[0].seat.pool);
    copy_pool_destroy(parts[1].seat.pool);
    free(parts);
    return threads;
}

/* Each pool leaves one place to the copier that calls it. */
static void each_socket_has_a_pool_within_the_cpus_allowed(void **state)
{
    (void)state;
    assert_int_equal(threads_of_two_sockets(1, 2), 0);
    assert_int_equal(threads_of_two_sockets(3, 64), 2 * (3 - 1));
    assert_int_equal(threads_of_two_sockets(32, 8), 2 * (4 - 1));
    assert_int_equal(threads_of_two_sockets(32, 64), 2 * (2 * 12 - 1));
}

/* Long runs or short ones, at any alignment. */
static strided_copy large_copy(test_rng *rng, uint64_t offset)
{
    int64_t run = test_random_between(rng, 1, test_random(rng) % 2 ? 300 : 100000);
    int64_t rows = test_random_between(rng, 1, SPACE / 4 / (run + 64));
    strided_copy copy = {.run = (uint64_t)run, .count = {(uint64_t)rows, 3, 1}};
    strided_end *ends[] = {&copy.to, &copy.from};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        *ends[i] = (strided_end){offset + test_random(rng) % 64,
                                 {run + test_random_between(rng, 0, 63), SPACE / 4}};
    return copy;
}

typedef struct copier {
    pool_seat seat;
    int mistakes;
} copier;

static void *copy_and_check(void *user)
{
    copier *self = user;
    test_rng rng = {self->seat.index + 1};
    const size_t bytes = (size_t)COPIES * SPACE;
    uint8_t *source = malloc(bytes);
    uint8_t *found = calloc(bytes, 1);
    uint8_t *expected = calloc(bytes, 1);
    test_random_bytes(&rng, source, bytes);
    for (int round = 0; round < 8; round++) {
        strided_copy copies[COPIES];
        for (size_t i = 0; i < COPIES; i++) {
            copies[i] = large_copy(&rng, i * SPACE);
            model_copy(&copies[i], expected, source, 0);
            copies[i].to.start += address_of(found);
            copies[i].from.start += address_of(source);
        }
        copy_pool_copy(self->seat, copies, COPIES);
        self->mistakes += memcmp(found, expected, bytes) != 0;
    }
    free(source);
    free(found);
    free(expected);
    return NULL;
}

static void copiers_that_share_a_pool_each_get_their_bytes(void **state)
{
    (void)state;
    for (uint32_t threads = 1; threads <= THREADS; threads += THREADS - 1) {
        copy_pool *pool = copy_pool_create(SEATS, threads);
        copier copiers[SEATS];
        pthread_t running[SEATS];
        for (uint32_t i = 0; i < SEATS; i++) {
            copiers[i] = (copier){.seat = {pool, i}};
            assert_int_equal(pthread_create(&running[i], NULL, copy_and_check, &copiers[i]), 0);
        }
        for (uint32_t i = 0; i < SEATS; i++) {
            pthread_join(running[i], NULL);
            assert_int_equal(copiers[i].mistakes, 0);
        }
        copy_pool_destroy(pool);
    }
}

static void streaming_writes_its_bytes_and_no_others(void **state)
{
    (void)state;
    static uint8_t source[COPY_SPACE];
    static uint8_t found[COPY_SPACE];
    static uint8_t expected[COPY_SPACE];
    test_rng rng = {9};
    test_random_bytes(&rng, source, sizeof source);
    for (int round = 0; round < 500; round++) {
        size_t to = test_random(&rng) % 128;
        size_t from = test_random(&rng) % 128;
        size_t bytes = test_random(&rng) % (COPY_SPACE - 128);
        streaming_copy(found + to, source + from, bytes);
        memcpy(expected + to, source + from, bytes);
        assert_true(memcmp(found, expected, sizeof found) == 0);
    }
}

static void populating_takes_whole_pages_of_the_span_and_keeps_their_bytes(void **state)
{
    (void)state;
    enum {
        PAGES = 1500
    };
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *memory =
        mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, PAGES * page, MADV_NOHUGEPAGE);
    if (madvise(memory + 2 * page, page, MADV_POPULATE_WRITE) != 0)
        skip();
    memory[2 * page] = 7;
    copy_pool *pool = copy_pool_create(1, THREADS);
    copy_pool_populate((pool_seat){pool, 0},
                       (span){address_of(memory) + 1, address_of(memory) + PAGES * page - 1});
    copy_pool_destroy(pool);
    unsigned char resident[PAGES];
    assert_int_equal(mincore(memory, PAGES * page, resident), 0);
    for (size_t i = 0; i < PAGES; i++)
        assert_int_equal(resident[i] & 1, i > 0 && i < PAGES - 1);
    assert_int_equal(memory[2 * page], 7);
    munmap(memory, PAGES * page);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_start_when_needed_within_the_bound_and_sleep),
        cmocka_unit_test(each_socket_has_a_pool_within_the_cpus_allowed),
        cmocka_unit_test(copiers_that_share_a_pool_each_get_their_bytes),
        cmocka_unit_test(streaming_writes_its_bytes_and_no_others),
        cmocka_unit_test(populating_takes_whole_pages_of_the_span_and_keeps_their_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
