// More kernels that must not be split, with features that only a GPU from sm_90 on has.
#include <cooperative_groups.h>

// A cut through a cluster would not even launch.
extern "C" __global__ void __cluster_dims__(4) by_cluster(int *counts)
{
    __shared__ int own;
    auto cluster = cooperative_groups::this_cluster();
    own = (blockIdx.x ^ 3) + 1;
    cluster.sync();
    counts[blockIdx.x] = *cluster.map_shared_rank(&own, cluster.block_rank() ^ 3);
    cluster.sync();
}

// The analyses don't know what a bulk copy writes.
extern "C" __global__ void by_bulk_copy(int *counts)
{
    __shared__ alignas(16) int four[4];
    if (blockIdx.x % 4)
        return;
    for (int i = 0; i < 4; i++)
        four[i] = blockIdx.x + i + 1;
    asm volatile("fence.proxy.async.shared::cta;\n"
                 "cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 16;\n"
                 "cp.async.bulk.commit_group;\n"
                 "cp.async.bulk.wait_group 0;" ::"l"(counts + blockIdx.x),
                 "r"(static_cast<unsigned>(__cvta_generic_to_shared(four)))
                 : "memory");
}
