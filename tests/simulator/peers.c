#include "simulator/world.h"

static bool is_capable(int gpu, int owner)
{
    const machine_file *machine = &world.machine;
    return machine->links[gpu][owner].capable && !machine->gpus[gpu].mig &&
           !machine->gpus[owner].mig;
}

void enable_peers_of_application(void)
{
    for (int gpu = 0; gpu < world.machine.gpu_count; gpu++) {
        for (int owner = 0; owner < world.machine.gpu_count; owner++) {
            if (!world.machine.links[gpu][owner].enabled)
                continue;
            gpu_state *ends[] = {&world.run.gpus[gpu], &world.run.gpus[owner]};
            ends[0]->peers |= only_gpu(owner);
            ends[0]->retained = ends[1]->retained = 1;
            ends[0]->runtime_retained = ends[1]->runtime_retained = true;
        }
    }
}

/* A connection counts at both of its ends, whichever enabled it. */
static bool has_room_for(int gpu, int other)
{
    gpu_set connected = world.run.gpus[gpu].peers | only_gpu(other);
    for (int i = 0; i < world.machine.gpu_count; i++)
        if (world.run.gpus[i].peers & only_gpu(gpu))
            connected |= only_gpu(i);
    return !world.machine.peer_limit || __builtin_popcount(connected) <= world.machine.peer_limit;
}

outcome link_open(int gpu, int owner, outcome if_incapable)
{
    REQUIRE(is_capable(gpu, owner), if_incapable);
    REQUIRE(has_room_for(gpu, owner) && has_room_for(owner, gpu), cudaErrorTooManyPeers);
    return refuse((outcome)world.machine.links[gpu][owner].enable_error);
}

cudaError_t sim_cudaDeviceCanAccessPeer(int *capable, int ordinal, int peer_ordinal)
{
    ENTER(CALL_PLAIN, cudaErrorUnknown);
    int gpu = 0;
    int peer = 0;
    PASS(gpu_of_ordinal(ordinal, &gpu));
    PASS(gpu_of_ordinal(peer_ordinal, &peer));
    *capable = is_capable(gpu, peer);
    return cudaSuccess;
}

cudaError_t sim_cudaDeviceEnablePeerAccess(int peer_ordinal, unsigned flags)
{
    ENTER(CALL_IN_CONTEXT, cudaErrorMapBufferObjectFailed);
    int gpu = current_gpu();
    int peer = 0;
    PASS(gpu_of_ordinal(peer_ordinal, &peer));
    REQUIRE(flags == 0, cudaErrorInvalidValue);
    REQUIRE(!(world.run.gpus[gpu].peers & only_gpu(peer)), cudaErrorPeerAccessAlreadyEnabled);
    PASS(link_open(gpu, peer, cudaErrorPeerAccessUnsupported));
    /* Access is between contexts, so the peer gets one. */
    if (!world.run.gpus[peer].runtime_retained)
        PASS(context_retain(peer));
    world.run.gpus[peer].runtime_retained = true;
    world.run.gpus[gpu].peers |= only_gpu(peer);
    return cudaSuccess;
}

cudaError_t sim_cudaDeviceDisablePeerAccess(int peer_ordinal)
{
    ENTER(CALL_MAKES_CONTEXT, EARLIER_FAULT);
    gpu_state *state = &world.run.gpus[current_gpu()];
    int peer = 0;
    PASS(gpu_of_ordinal(peer_ordinal, &peer));
    REQUIRE(state->peers & only_gpu(peer), cudaErrorPeerAccessNotEnabled);
    state->peers &= ~only_gpu(peer);
    return sticky_outcome();
}
