/* Building a graph. A node continues a branch only if it follows that branch's
 * end anyway, so nothing but its dependencies orders it. */
#include "simulator/graphs.h"
#include "simulator/launches.h"

#include <stdlib.h>

typedef struct graph_node {
    const void *graph;
    size_t index;
    CUcontext context;
} graph_node;

CUresult sim_cuGraphCreate(CUgraph *handle, unsigned flags)
{
    ENTER(CALL_STICKY, CUDA_ERROR_OUT_OF_MEMORY);
    REQUIRE(flags == 0, CUDA_ERROR_INVALID_VALUE);
    *handle = object_add(OBJECT_GRAPH, NEW(graph), graph_destroy);
    return CUDA_SUCCESS;
}

static outcome work_for(const CUDA_KERNEL_NODE_PARAMS *kernel, work **item)
{
    int gpu = 0;
    int sms = 0;
    REQUIRE(!kernel->func && !kernel->extra, CUDA_ERROR_INVALID_VALUE);
    PASS(context_place(kernel->ctx ? kernel->ctx : context_of(current_gpu()), &gpu, &sms));
    return kernel_work_create(
        &(kernel_request){.handle = kernel->kern,
                          .grid = {kernel->gridDimX, kernel->gridDimY, kernel->gridDimZ},
                          .block = {kernel->blockDimX, kernel->blockDimY, kernel->blockDimZ},
                          .arguments = kernel->kernelParams,
                          .shared_bytes = kernel->sharedMemBytes},
        gpu, sms, item);
}

static void choose_branch(graph *into, work *item)
{
    item->queue = 0;
    while (item->queue < into->branch_count &&
           order_tick(&item->after, item->queue) < order_tick(&into->ends, item->queue))
        item->queue++;
    into->branch_count += item->queue == into->branch_count;
    item->tick = order_tick(&into->ends, item->queue) + 1;
    order_advance(&into->ends, item->queue, item->tick);
}

CUresult sim_cuGraphAddKernelNode(CUgraphNode *handle, CUgraph graph_handle,
                                  const CUgraphNode *dependencies, size_t count,
                                  const CUDA_KERNEL_NODE_PARAMS *kernel)
{
    ENTER(CALL_STICKY, CUDA_ERROR_OUT_OF_MEMORY);
    graph *into = object_find(OBJECT_GRAPH, graph_handle);
    REQUIRE(into, CUDA_ERROR_INVALID_VALUE);
    for (size_t i = 0; i < count; i++) {
        const graph_node *earlier = object_find(OBJECT_GRAPH_NODE, dependencies[i]);
        REQUIRE(earlier && earlier->graph == graph_handle, CUDA_ERROR_INVALID_VALUE);
        for (size_t j = 0; j < i; j++)
            REQUIRE(dependencies[i] != dependencies[j], CUDA_ERROR_INVALID_VALUE);
    }
    work *item = NULL;
    PASS(work_for(kernel, &item));
    for (size_t i = 0; i < count; i++) {
        const graph_node *node = object_peek(OBJECT_GRAPH_NODE, dependencies[i]);
        const work *earlier = into->nodes[node->index];
        order_join(&item->after, &earlier->after);
        order_advance(&item->after, earlier->queue, earlier->tick);
    }
    choose_branch(into, item);
    graph_node *node = NEW(graph_node);
    *node = (graph_node){graph_handle, into->node_count, kernel->ctx};
    into->nodes = resized(into->nodes, into->node_count + 1, sizeof(work *));
    into->nodes[into->node_count++] = item;
    *handle = object_add(OBJECT_GRAPH_NODE, node, free);
    return CUDA_SUCCESS;
}

/* A node's handle dies with its graph. */
static const graph_node *find_node(CUgraphNode handle)
{
    const graph_node *node = object_find(OBJECT_GRAPH_NODE, handle);
    return node && object_find(OBJECT_GRAPH, node->graph) ? node : NULL;
}

/* Priorities are hints, as they are for streams. */
CUresult sim_cuGraphKernelNodeSetAttribute(CUgraphNode handle, CUkernelNodeAttrID attribute,
                                           const CUkernelNodeAttrValue *value)
{
    ENTER(CALL_STICKY, CUDA_ERROR_OUT_OF_MEMORY);
    REQUIRE(find_node(handle) && attribute == CU_LAUNCH_ATTRIBUTE_PRIORITY && value,
            CUDA_ERROR_INVALID_VALUE);
    return CUDA_SUCCESS;
}

CUresult sim_cuGraphExecKernelNodeSetParams(CUgraphExec exec_handle, CUgraphNode handle,
                                            const CUDA_KERNEL_NODE_PARAMS *kernel)
{
    ENTER(CALL_STICKY, EARLIER_FAULT);
    const graph_node *node = find_node(handle);
    graph *runnable = node ? graph_of_exec(exec_handle, node->graph) : NULL;
    REQUIRE(runnable && node->index < runnable->node_count && node->context == kernel->ctx,
            CUDA_ERROR_INVALID_VALUE);
    work *item = NULL;
    PASS(work_for(kernel, &item));
    work *old = runnable->nodes[node->index];
    item->queue = old->queue;
    item->tick = old->tick;
    order_join(&item->after, &old->after);
    runnable->nodes[node->index] = item;
    work_destroy(old);
    return CUDA_SUCCESS;
}
