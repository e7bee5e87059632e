/* Runs trials with a thread for each rank: RANKS RANKS_A_NODE DEVICES PATTERN [device-memory] */
#include "ranks/thread_transport.h"
#include "ranks/trial.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    MOST_RANKS = 16
};

typedef struct runner {
    pthread_t thread;
    cleave_ranks ranks;
    char **words;
} runner;

static void *run_rank(void *user)
{
    const runner *self = user;
    CHECK(trials_run(self->ranks, (uint32_t)self->ranks.handle, self->words[3], self->words[4]) >
          0);
    return NULL;
}

int main(int argc, char **argv)
{
    CHECK(argc >= 5);
    const thread_world world = {(uint32_t)strtoul(argv[1], NULL, 10),
                                (uint32_t)strtoul(argv[2], NULL, 10), argc > 5};
    runner runners[MOST_RANKS];
    CHECK(world.rank_count <= MOST_RANKS);
    for (uint32_t rank = 0; rank < world.rank_count; rank++) {
        runners[rank] = (runner){.ranks = thread_ranks(&world, rank), .words = argv};
        CHECK(pthread_create(&runners[rank].thread, NULL, run_rank, &runners[rank]) == 0);
    }
    for (uint32_t rank = 0; rank < world.rank_count; rank++)
        pthread_join(runners[rank].thread, NULL);
    CHECK(thread_world_is_quiet());
    CHECK(!world.takes_device_memory || thread_world_device_messages() > 0);
    return 0;
}
