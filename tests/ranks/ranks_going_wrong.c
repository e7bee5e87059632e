/* A step loop in which the last rank does what the argument says, after some steps. */
#include "ranks/trial.h"

#include <cleave/mpi.h>

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define INTERPOSED __attribute__((visibility("default")))

static const char *mishap;
static pid_t rank_process;
static atomic_bool must_exit_in_test;

static bool is(const char *name)
{
    return strcmp(mishap, name) == 0;
}

/* These two exit from inside MPI, as MPICH does when it aborts or hears that another rank has. */

INTERPOSED int MPI_Abort(MPI_Comm communicator, int exit_status)
{
    if (is("exits_in_abort"))
        exit(exit_status);
    return PMPI_Abort(communicator, exit_status);
}

INTERPOSED int MPI_Test(MPI_Request *request, int *done, MPI_Status *status)
{
    if (must_exit_in_test)
        exit(4);
    return PMPI_Test(request, done, status);
}

INTERPOSED int MPI_Finalize(void)
{
    CHECK(getpid() == rank_process);
    return PMPI_Finalize();
}

static void let_a_child_exit(void)
{
    int status = 0;
    const pid_t child = fork();
    if (child == 0)
        exit(0);
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

/* It does not tell why, as a tool whose first rank alone prints. */
static void leave_after_a_refusal(cleave_array *array)
{
    const cleave_transfer_desc outside = {.box = &(cleave_box){.size = {9, 1, 1}}};
    CHECK(cleave_array_fill_with(array, &(uint32_t){0}, &outside) != CLEAVE_OK);
    exit(0);
}

static void misbehave(trial *run, cleave_array *pair[2])
{
    cleave_result result;
    must_exit_in_test = is("exits_in_test");
    if (is("reduces") || is("exits_in_abort") || must_exit_in_test)
        cleave_array_reduce(
            pair[0], &(cleave_reduce_desc){.operation = CLEAVE_REDUCE_SUM, .type = CLEAVE_UINT32},
            &result);
    else if (is("reaches"))
        trial_mix_tiles(run, pair, 2);
    else if (is("creates"))
        trial_array(run, (cleave_array_desc){.label = "extra", .shape = {5}});
    else if (is("is_refused"))
        leave_after_a_refusal(pair[0]);
    else if (is("dies"))
        raise(SIGKILL);
    else if (is("forks_and_forgets"))
        let_a_child_exit();
    else if (is("sleeps"))
        sleep(100);
    else if (is("fails") || is("leaves"))
        exit(is("fails") ? 3 : 0);
}

static void trap_on_last_rank(trial *run)
{
    cleave_array *marks = NULL;
    DO(cleave_array_create(run->context, &(cleave_array_desc){.label = "marks", .shape = {256}},
                           &marks));
    cleave_launch(
        trial_kernel(run, "trap_in_last_block"),
        &(cleave_launch_desc){.grid = {64}, .block = {1}, CLEAVE_ARGS(CLEAVE_ARRAY(marks))});
}

/* Equal shares ask more of the last rank than it has. */
static int run_out_of_memory(void)
{
    int granted = 0, rank = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &granted);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    trial run = trial_open(&(cleave_context_desc){.devices = "cpu:1",
                                                  .memory_limit = rank ? 1 << 20 : 0,
                                                  .ranks = cleave_mpi(MPI_COMM_WORLD)});
    cleave_array *array = NULL;
    cleave_array_desc desc = {.label = "large",
                              .shape = {1 << 20},
                              .element_size = 4,
                              .tiles = &(cleave_tile_desc){.weights = (double[]){1, 1}}};
    CHECK(cleave_array_create(run.context, &desc, &array) == CLEAVE_ERROR_MEMORY);
    if (rank == 0)
        puts(cleave_error_message());
    trial_close(&run);
    return MPI_Finalize();
}

static int create_wrongly(void)
{
    cleave_context *context = NULL;
    int granted = 0, rank = 0;
    MPI_Init_thread(NULL, NULL, is("single") ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE, &granted);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    cleave_context_desc desc = {.devices = rank == 1 ? "nonsense" : "cpu:1",
                                .ranks = cleave_mpi(MPI_COMM_WORLD)};
    CHECK(cleave_context_create(&desc, &context) != CLEAVE_OK);
    if (rank == 0)
        puts(cleave_error_message());
    return MPI_Finalize();
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    mishap = argv[1];
    rank_process = getpid();
    if (is("overflows"))
        return run_out_of_memory();
    if (is("single") || is("selector"))
        return create_wrongly();
    trial run =
        trial_open(&(cleave_context_desc){.devices = "cpu:1", .ranks = cleave_mpi(MPI_COMM_WORLD)});
    const bool is_last =
        cleave_context_rank(run.context) + 1 == cleave_context_rank_count(run.context);
    cleave_array_desc desc = {.label = "u",
                              .shape = {8, 8, 24},
                              .tiles = &(cleave_tile_desc){.halo = {2, 2, 2}, .parts = {1, 1}}};
    cleave_array *pair[2] = {trial_array(&run, desc), NULL};
    pair[1] = trial_array(&run, desc);
    for (int step = 0; step < 300; step++) {
        if (step == 5 && is_last)
            misbehave(&run, pair);
        trial_mix_tiles(&run, pair, 1);
    }
    if (is("traps"))
        trap_on_last_rank(&run);
    /* With work in flight, and the context still there. */
    if (is("finalizes")) {
        MPI_Finalize();
        CHECK(cleave_context_wait(run.context) != CLEAVE_OK &&
              strstr(cleave_error_message(), "finalized"));
    }
    if (!is("forks_and_forgets"))
        trial_close(&run);
    if (is_last)
        puts("the end");
    return 0;
}
