/* The transport on MPI. One lock makes cleave's calls one at a time, in all contexts. */
#include <cleave/mpi.h>

#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

_Static_assert(sizeof(MPI_Comm) <= sizeof(uint64_t) && sizeof(MPI_Request) <= sizeof(uint64_t),
               "handles are kept in words");

typedef struct connection {
    MPI_Comm communicator;
    int key; /* of the attribute by which MPI_Finalize tells of itself */
    bool is_ending;
    void (*on_end)(void *user);
    void *user;
} connection;

static pthread_mutex_t mpi_lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

static void lock(void)
{
    pthread_mutex_lock(&mpi_lock);
}

static cleave_status checked(int code, const char *call)
{
    if (code == MPI_SUCCESS)
        return CLEAVE_OK;
    char words[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(code, words, &length);
    cleave_fail("%s failed: %s", call, words);
    return CLEAVE_ERROR_SYSTEM;
}

static cleave_status unlock_with(cleave_status status)
{
    pthread_mutex_unlock(&mpi_lock);
    return status;
}

static cleave_status refuse(const char *why)
{
    cleave_fail("%s", why);
    return CLEAVE_ERROR_ARGUMENT;
}

/* MPI_Finalize would wait for ranks that may be waiting for this one. Without it, the launcher
 * ends them. A forked child inherits this handler, but is no rank. */
static void finish_mpi(int exit_status, void *starter)
{
    int has_ended = 0;
    if (exit_status == 0 && getpid() == *(const pid_t *)starter &&
        MPI_Finalized(&has_ended) == MPI_SUCCESS && !has_ended)
        MPI_Finalize();
}

static cleave_status start_mpi(void)
{
    int has_begun = 0, has_ended = 0, granted = MPI_THREAD_SINGLE;
    MPI_Initialized(&has_begun);
    MPI_Finalized(&has_ended);
    if (has_ended)
        return refuse("MPI has been finalized");
    cleave_status status =
        has_begun ? checked(MPI_Query_thread(&granted), "MPI_Query_thread")
                  : checked(MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &granted),
                            "MPI_Init_thread");
    if (status != CLEAVE_OK)
        return status;
    if (!has_begun) {
        static pid_t starter;
        starter = getpid();
        on_exit(finish_mpi, &starter);
    }
    if (granted >= MPI_THREAD_SERIALIZED)
        return CLEAVE_OK;
    return refuse(has_begun ? "cleave's threads call MPI, but it was started with less than "
                              "MPI_THREAD_SERIALIZED: ask MPI_Init_thread for that, or leave the "
                              "start to cleave"
                            : "this MPI does not grant MPI_THREAD_SERIALIZED, which cleave needs");
}

static bool is_cuda_aware(void)
{
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
    return MPIX_Query_cuda_support() == 1;
#elif defined(MPIX_GPU_SUPPORT_CUDA)
    int is_supported = 0;
    return MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &is_supported) == MPI_SUCCESS &&
           is_supported;
#else
    return false;
#endif
}

/* Other contexts' messages go on meanwhile. */
static cleave_status duplicate(MPI_Comm given, double timeout_seconds, MPI_Comm *copy)
{
    MPI_Request request = MPI_REQUEST_NULL;
    double waited = 0, latest_test = MPI_Wtime();
    cleave_status status = checked(MPI_Comm_idup(given, copy, &request), "MPI_Comm_idup");
    for (int done = 0; status == CLEAVE_OK && !done;) {
        unlock_with(CLEAVE_OK);
        usleep(100);
        lock();
        status = checked(MPI_Test(&request, &done, MPI_STATUS_IGNORE), "MPI_Test");
        /* A longer gap may be a scheduler's suspension of the job. */
        const double gap = MPI_Wtime() - latest_test;
        latest_test += gap;
        waited += gap < 1 ? gap : 1;
        if (!done && timeout_seconds > 0 && waited > timeout_seconds) {
            cleave_fail("not all ranks came to create the context within %g s", timeout_seconds);
            status = CLEAVE_ERROR_SYSTEM;
        }
    }
    return status;
}

static cleave_status describe(MPI_Comm communicator, cleave_transport_session *session)
{
    int rank = 0, count = 0, lowest = 0, has_bound = 0, *bound = NULL;
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_set_errhandler(communicator, MPI_ERRORS_RETURN);
    MPI_Comm_rank(communicator, &rank);
    MPI_Comm_size(communicator, &count);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, (void *)&bound, &has_bound);
    cleave_status status =
        checked(MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node),
                "MPI_Comm_split_type");
    if (status != CLEAVE_OK)
        return status;
    status = checked(MPI_Allreduce(&rank, &lowest, 1, MPI_INT, MPI_MIN, node), "MPI_Allreduce");
    MPI_Comm_free(&node);
    session->rank = (uint32_t)rank;
    session->rank_count = (uint32_t)count;
    session->node = (uint32_t)lowest;
    session->largest_tag = has_bound ? (uint32_t)*bound : 32767;
    session->takes_device_memory = is_cuda_aware();
    return status;
}

/* MPI_Finalize deletes the attributes of MPI_COMM_SELF first, while MPI still works. */
static int end_session(MPI_Comm self, int key, void *attribute, void *unused)
{
    (void)self, (void)key, (void)unused;
    connection *own = attribute;
    if (!own->is_ending) {
        own->is_ending = true;
        own->on_end(own->user);
    }
    return MPI_SUCCESS;
}

static cleave_status join(uint64_t handle, cleave_transport_session *session, connection *own)
{
    MPI_Comm given;
    int is_between_groups = 0;
    memcpy(&given, &handle, sizeof(MPI_Comm));
    cleave_status status = start_mpi();
    if (status != CLEAVE_OK)
        return status;
    if (given == MPI_COMM_NULL || MPI_Comm_test_inter(given, &is_between_groups) != MPI_SUCCESS ||
        is_between_groups)
        return refuse("the context's communicator is null, or joins two groups");
    status = duplicate(given, session->timeout_seconds, &own->communicator);
    if (status == CLEAVE_OK)
        status = describe(own->communicator, session);
    if (status != CLEAVE_OK)
        return status;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, end_session, &own->key, NULL);
    return checked(MPI_Comm_set_attr(MPI_COMM_SELF, own->key, own), "MPI_Comm_set_attr");
}

static cleave_status open_session(uint64_t handle, cleave_transport_session *session)
{
    connection *own = calloc(1, sizeof *own);
    if (!own) {
        cleave_fail("out of host memory");
        return CLEAVE_ERROR_MEMORY;
    }
    *own = (connection){.on_end = session->on_end, .user = session->user};
    lock();
    cleave_status status = unlock_with(join(handle, session, own));
    if (status == CLEAVE_OK)
        session->state = own;
    else
        free(own);
    return status;
}

static void close_session(void *state)
{
    connection *own = state;
    lock();
    MPI_Comm_free(&own->communicator);
    if (!own->is_ending) {
        own->is_ending = true;
        MPI_Comm_delete_attr(MPI_COMM_SELF, own->key);
        MPI_Comm_free_keyval(&own->key);
    }
    unlock_with(CLEAVE_OK);
    free(own);
}

static cleave_status send_bytes(void *state, uint32_t rank, uint32_t tag, const void *bytes,
                                size_t count, uint64_t *request)
{
    lock();
    return unlock_with(
        checked(MPI_Isend(bytes, (int)count, MPI_BYTE, (int)rank, (int)tag,
                          ((connection *)state)->communicator, (MPI_Request *)request),
                "MPI_Isend"));
}

static cleave_status receive_bytes(void *state, uint32_t rank, uint32_t tag, void *bytes,
                                   size_t count, uint64_t *request)
{
    lock();
    return unlock_with(
        checked(MPI_Irecv(bytes, (int)count, MPI_BYTE, (int)rank, (int)tag,
                          ((connection *)state)->communicator, (MPI_Request *)request),
                "MPI_Irecv"));
}

static cleave_status test_request(void *state, uint64_t *request, bool *done)
{
    (void)state;
    int flag = 0;
    lock();
    int code = MPI_Test((MPI_Request *)request, &flag, MPI_STATUS_IGNORE);
    *done = flag;
    return unlock_with(checked(code, "MPI_Test"));
}

static cleave_status take_message(void *state, uint32_t tag, void *bytes, size_t count, bool *found)
{
    MPI_Message message = MPI_MESSAGE_NULL;
    int flag = 0;
    lock();
    int code = MPI_Improbe(MPI_ANY_SOURCE, (int)tag, ((connection *)state)->communicator, &flag,
                           &message, MPI_STATUS_IGNORE);
    if (code == MPI_SUCCESS && flag)
        code = MPI_Mrecv(bytes, (int)count, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    *found = flag;
    return unlock_with(checked(code, "MPI_Improbe"));
}

static void skip_other_handlers(int exit_status, void *unused)
{
    (void)unused;
    _exit(exit_status);
}

/* MPICH calls exit() from inside its own calls, so the lock may never come free, and an exit
 * handler may abort again. If this returns, the launcher sees a rank fail. */
static void abort_job(void *state, int exit_status)
{
    (void)state;
    struct timespec due;
    clock_gettime(CLOCK_REALTIME, &due);
    due.tv_sec++;
    if (pthread_mutex_timedlock(&mpi_lock, &due) != 0)
        return;
    on_exit(skip_other_handlers, NULL);
    /* With a smaller communicator, MPICH ends only ranks that are in a call of its own. */
    MPI_Abort(MPI_COMM_WORLD, exit_status);
}

cleave_ranks cleave_mpi(MPI_Comm communicator)
{
    static const cleave_transport transport = {.open = open_session,
                                               .close = close_session,
                                               .send = send_bytes,
                                               .receive = receive_bytes,
                                               .test = test_request,
                                               .take = take_message,
                                               .abort = abort_job};
    cleave_ranks ranks = {.transport = &transport};
    memcpy(&ranks.handle, &communicator, sizeof(MPI_Comm));
    return ranks;
}
