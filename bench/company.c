#include "company.h"

#ifdef HAS_MPI
#include <cleave/mpi.h>
#endif

static cleave_context *meeting;

bool company_form(void)
{
    return launcher_meet(&meeting);
}

void company_disband(void)
{
    ranks_part(meeting);
    meeting = NULL;
}

cleave_context *company_meeting(void)
{
    return meeting;
}

#ifdef HAS_MPI

static MPI_Comm few = MPI_COMM_NULL;

MPI_Comm company_communicator(void)
{
    return few == MPI_COMM_NULL ? MPI_COMM_WORLD : few;
}

cleave_ranks company_ranks(void)
{
    return cleave_mpi(company_communicator());
}

bool company_of_first(uint32_t ranks, bool (*work)(void *user), void *user)
{
    cleave_context *everyone = meeting;
    if (ranks >= cleave_context_rank_count(everyone))
        return company_succeeds(work(user));
    const bool takes_part = cleave_context_rank(everyone) < ranks;
    MPI_Comm_split(MPI_COMM_WORLD, takes_part ? 0 : MPI_UNDEFINED, 0, &few);
    bool done = true;
    if (takes_part) {
        done = ranks_meet(ranks > 1 ? company_ranks() : (cleave_ranks){0}, &meeting) && work(user);
        cleave_context_destroy(meeting);
        meeting = everyone;
        MPI_Comm_free(&few);
    }
    return all_ranks_succeed(everyone, done);
}

#else

cleave_ranks company_ranks(void)
{
    return (cleave_ranks){0};
}

bool company_of_first(uint32_t ranks, bool (*work)(void *user), void *user)
{
    (void)ranks;
    return work(user);
}

#endif
