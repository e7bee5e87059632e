#include "simulator/world.h"

/* cudart knows its own sentences without a driver. */
const char *sim_cudaGetErrorString(cudaError_t error)
{
    return cudaGetErrorString(error);
}

const char *sim_cudaGetErrorName(cudaError_t error)
{
    return cudaGetErrorName(error);
}

/* Reading does not clear a start-up error. */
cudaError_t sim_cudaGetLastError(void)
{
    ENTER(CALL_NO_START, 0);
    thread_state *thread = this_thread();
    outcome last = thread->last_error;
    thread->last_error = 0;
    return world.run.start_error ? world.run.start_error : last;
}
