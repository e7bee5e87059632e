/* The ranks that measure together: all of the job's, or during a row those that have its devices.
 * Without a launcher it is this process alone. All its ranks make the same calls. */
#ifndef BENCH_COMPANY_H
#define BENCH_COMPANY_H

#include "common/launcher.h"

bool company_form(void);
void company_disband(void);

/* For gathering among them. NULL for one process. */
cleave_context *company_meeting(void);
/* For a context that spans them. */
cleave_ranks company_ranks(void);

static inline bool company_succeeds(bool succeeded)
{
    return all_ranks_succeed(company_meeting(), succeeded) && succeeded;
}

/* Calls `work` with the first `ranks` as the company, while the others wait. No other context may
 * have work in flight. */
bool company_of_first(uint32_t ranks, bool (*work)(void *user), void *user);

#ifdef HAS_MPI
#include <mpi.h>

MPI_Comm company_communicator(void);
#endif

#endif
