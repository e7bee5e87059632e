#include "ranks/thread_transport.h"

#include "driver/cuda_table.h"
#include "simulator/simulator.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

typedef struct message {
    TAILQ_ENTRY(message) link;
    uint32_t from, to, tag;
    bool is_send, is_matched;
    void *bytes;
    size_t count;
    unsigned tests_left;
} message;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TAILQ_HEAD(, message) waiting = TAILQ_HEAD_INITIALIZER(waiting);
static thread_world shape;
static unsigned posted, device_messages;

static void abort_all(void *state, int exit_status)
{
    (void)state;
    _exit(exit_status);
}

static cleave_status open_session(uint64_t handle, cleave_transport_session *session)
{
    session->rank = (uint32_t)handle;
    session->rank_count = shape.rank_count;
    session->node = session->rank - session->rank % shape.ranks_a_node;
    session->largest_tag = 32767;
    session->takes_device_memory = shape.takes_device_memory;
    session->state = malloc(sizeof session->rank);
    if (!session->state)
        return CLEAVE_ERROR_MEMORY;
    memcpy(session->state, &session->rank, sizeof session->rank);
    return CLEAVE_OK;
}

/* As a CUDA-aware MPI would, on the simulator. */
static void copy_anywhere(void *to, const void *from, size_t count)
{
    const cuda_table *table =
        (__extension__(__typeof__(cleave_sim_table) *) dlsym(RTLD_DEFAULT, "cleave_sim_table"))();
    struct cudaPointerAttributes source;
    cudaStream_t stream = NULL;
    if (table->cudaPointerGetAttributes(&source, from) ||
        table->cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, 0) ||
        table->cudaMemcpyAsync(to, from, count, cudaMemcpyDefault, stream) ||
        table->cudaStreamSynchronize(stream) || table->cudaStreamDestroy(stream))
        abort();
    device_messages += source.type == cudaMemoryTypeDevice;
}

/* Any sender will do for a `from` of UINT32_MAX. */
static bool match(message *fresh)
{
    message *other = TAILQ_FIRST(&waiting);
    while (other &&
           !(other->is_send != fresh->is_send && other->to == fresh->to &&
             other->tag == fresh->tag && (other->from == fresh->from || fresh->from == UINT32_MAX)))
        other = TAILQ_NEXT(other, link);
    if (!other)
        return false;
    if (other->count != fresh->count) {
        fprintf(stderr, "a message of %zu bytes met one of %zu\n", other->count, fresh->count);
        abort();
    }
    TAILQ_REMOVE(&waiting, other, link);
    const message *sent = fresh->is_send ? fresh : other,
                  *received = fresh->is_send ? other : fresh;
    if (shape.takes_device_memory)
        copy_anywhere(received->bytes, sent->bytes, sent->count);
    else
        memcpy(received->bytes, sent->bytes, sent->count);
    fresh->is_matched = other->is_matched = true;
    return true;
}

static cleave_status post(message wish, uint64_t *request)
{
    message *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return CLEAVE_ERROR_MEMORY;
    *fresh = wish;
    memcpy(request, &fresh, sizeof(message *));
    pthread_mutex_lock(&lock);
    fresh->tests_left = posted++ * 7 % 5;
    if (!match(fresh))
        TAILQ_INSERT_TAIL(&waiting, fresh, link);
    pthread_mutex_unlock(&lock);
    return CLEAVE_OK;
}

static cleave_status send_bytes(void *state, uint32_t rank, uint32_t tag, const void *bytes,
                                size_t count, uint64_t *request)
{
    return post((message){.from = *(uint32_t *)state,
                          .to = rank,
                          .tag = tag,
                          .is_send = true,
                          .bytes = (void *)bytes,
                          .count = count},
                request);
}

static cleave_status receive_bytes(void *state, uint32_t rank, uint32_t tag, void *bytes,
                                   size_t count, uint64_t *request)
{
    return post(
        (message){
            .from = rank, .to = *(uint32_t *)state, .tag = tag, .bytes = bytes, .count = count},
        request);
}

static cleave_status test_request(void *state, uint64_t *request, bool *done)
{
    (void)state;
    message *asked = NULL;
    memcpy(&asked, request, sizeof(message *));
    pthread_mutex_lock(&lock);
    *done = asked->is_matched && asked->tests_left-- == 0;
    pthread_mutex_unlock(&lock);
    if (*done) {
        free(asked);
        *request = 0;
    }
    return CLEAVE_OK;
}

static cleave_status take_message(void *state, uint32_t tag, void *bytes, size_t count, bool *found)
{
    pthread_mutex_lock(&lock);
    *found = match(&(message){
        .from = UINT32_MAX, .to = *(uint32_t *)state, .tag = tag, .bytes = bytes, .count = count});
    pthread_mutex_unlock(&lock);
    return CLEAVE_OK;
}

cleave_ranks thread_ranks(const thread_world *world, uint32_t rank)
{
    static const cleave_transport transport = {.open = open_session,
                                               .close = free,
                                               .send = send_bytes,
                                               .receive = receive_bytes,
                                               .test = test_request,
                                               .take = take_message,
                                               .abort = abort_all};
    if (rank == 0)
        shape = *world;
    return (cleave_ranks){&transport, rank};
}

bool thread_world_is_quiet(void)
{
    return TAILQ_EMPTY(&waiting);
}

unsigned thread_world_device_messages(void)
{
    return device_messages;
}
