/* A launched graph runs each branch on a queue of its own, so only its edges order its nodes. */
#include "simulator/graphs.h"

#include <stdlib.h>
#include <string.h>

typedef struct graph_exec {
    graph *graph;
    const void *source;
    size_t *queues;           /* by branch */
    vector_clock last_launch; /* which the next one follows, on whatever stream */
} graph_exec;

void graph_destroy(void *object)
{
    graph *old = object;
    for (size_t i = 0; i < old->node_count; i++)
        work_destroy(old->nodes[i]);
    order_clear(&old->ends);
    free(old->nodes);
    free(old);
}

static void exec_destroy(void *object)
{
    graph_exec *old = object;
    for (size_t i = 0; i < old->graph->branch_count; i++)
        queue_close(old->queues[i]);
    graph_destroy(old->graph);
    order_clear(&old->last_launch);
    free(old->queues);
    free(old);
}

static work *unordered_copy(const work *node)
{
    work *copy = memcpy(new_zeroed(1, node->bytes), node, node->bytes);
    copy->after = (vector_clock){0};
    return copy;
}

graph *graph_of_exec(const void *exec_handle, const void *graph_handle)
{
    const graph_exec *exec = object_find(OBJECT_GRAPH_EXEC, exec_handle);
    return exec && exec->source == graph_handle ? exec->graph : NULL;
}

CUresult sim_cuGraphInstantiateWithFlags(CUgraphExec *handle, CUgraph graph_handle,
                                         unsigned long long flags)
{
    ENTER(CALL_STICKY, CUDA_ERROR_OUT_OF_MEMORY);
    REQUIRE(current_gpu() != HOST, CUDA_ERROR_INVALID_CONTEXT);
    const graph *source = object_find(OBJECT_GRAPH, graph_handle);
    REQUIRE(source && (flags & ~(unsigned long long)cudaGraphInstantiateFlagUseNodePriority) == 0,
            cudaErrorInvalidValue);
    graph *copy = NEW(graph);
    *copy = (graph){.node_count = source->node_count, .branch_count = source->branch_count};
    copy->nodes = new_zeroed(source->node_count, sizeof(work *));
    for (size_t i = 0; i < source->node_count; i++) {
        copy->nodes[i] = unordered_copy(source->nodes[i]);
        order_join(&copy->nodes[i]->after, &source->nodes[i]->after);
    }
    graph_exec *made = NEW(graph_exec);
    made->graph = copy;
    made->source = graph_handle;
    made->queues = new_zeroed(copy->branch_count, sizeof *made->queues);
    for (size_t i = 0; i < copy->branch_count; i++)
        made->queues[i] = queue_open();
    *handle = object_add(OBJECT_GRAPH_EXEC, made, exec_destroy);
    return 0;
}

static void enqueue_nodes(graph_exec *exec, vector_clock *stream_clock)
{
    const graph *nodes = exec->graph;
    vector_clock start = {0};
    order_join(&start, stream_clock);
    order_join(&start, &exec->last_launch);
    /* By branch, what each of its nodes came to follow, the node included. */
    vector_clock **ends = new_zeroed(nodes->branch_count, sizeof(vector_clock *));
    for (size_t branch = 0; branch < nodes->branch_count; branch++)
        ends[branch] = new_zeroed(nodes->node_count + 1, sizeof(vector_clock));
    for (size_t i = 0; i < nodes->node_count; i++) {
        const work *node = nodes->nodes[i];
        vector_clock *clock = &ends[node->queue][node->tick];
        order_join(clock, &start);
        for (size_t branch = 0; branch < node->after.count; branch++)
            order_join(clock, &ends[branch][node->after.ticks[branch]]);
        work_enqueue(unordered_copy(node), exec->queues[node->queue], clock);
        order_join(stream_clock, clock);
    }
    for (size_t i = 0; i < nodes->node_count; i++)
        order_clear(&ends[nodes->nodes[i]->queue][nodes->nodes[i]->tick]);
    for (size_t branch = 0; branch < nodes->branch_count; branch++)
        free(ends[branch]);
    free(ends);
    order_clear(&start);
    order_join(&exec->last_launch, stream_clock);
}

static work_result do_nothing(const work *self)
{
    (void)self;
    return (work_result){0};
}

CUresult sim_cuGraphLaunch(CUgraphExec handle, CUstream stream_handle)
{
    ENTER(CALL_STICKY, EARLIER_FAULT);
    graph_exec *exec = object_find(OBJECT_GRAPH_EXEC, handle);
    stream *on = NULL;
    REQUIRE(exec, cudaErrorInvalidValue);
    PASS(stream_find(stream_handle, &on));
    stream_prepare(on);
    enqueue_nodes(exec, &on->clock);
    /* So that a wait for the stream's GPU takes in the nodes on other GPUs. */
    stream_submit(on, work_create(sizeof(work), do_nothing, "the end of a graph"));
    return CUDA_SUCCESS;
}

static outcome destroy(object_kind kind, const void *handle)
{
    REQUIRE(object_find(kind, handle), cudaErrorInvalidValue);
    object_destroy(handle);
    return sticky_outcome();
}

CUresult sim_cuGraphDestroy(CUgraph handle)
{
    ENTER(CALL_PLAIN, EARLIER_FAULT);
    return destroy(OBJECT_GRAPH, handle);
}

CUresult sim_cuGraphExecDestroy(CUgraphExec handle)
{
    ENTER(CALL_PLAIN, EARLIER_FAULT);
    return destroy(OBJECT_GRAPH_EXEC, handle);
}
