/* Batches of copies, made one by one. */
#include "cudart/blocks.h"
#include "cudart/copies.h"
#include "cudart/versioned.h"

static void blame(size_t *failed, size_t index)
{
    if (failed)
        *failed = index;
}

static cudaError_t copy_one(cleave_memory_desc box, enum cudaMemcpySrcAccessOrder order,
                            cudaStream_t stream)
{
    DEMAND(order >= cudaMemcpySrcAccessOrderStream && order <= cudaMemcpySrcAccessOrderAny &&
               box.size[0] && box.size[1] && box.size[2],
           cudaErrorInvalidValue);
    /* Pageable memory is read during the call in any case. */
    box.deferred = order != cudaMemcpySrcAccessOrderDuringApiCall ||
                   !(blocks_find(box.from.address, 1).kind & BLOCK_ON_HOST);
    return copy_box(box, cudaMemcpyDefault, stream);
}

static bool is_well_formed(const batch *copies)
{
    if (!copies->destinations || !copies->sources || !copies->sizes || !copies->attributes ||
        !copies->first_copies || !copies->attribute_count || copies->first_copies[0] != 0)
        return false;
    for (size_t i = 1; i < copies->attribute_count; i++)
        if (copies->first_copies[i] <= copies->first_copies[i - 1])
            return false;
    return copies->first_copies[copies->attribute_count - 1] < copies->count;
}

cudaError_t batch_copy(batch copies, size_t *failed, cudaStream_t stream)
{
    blame(failed, SIZE_MAX);
    if (stream_is_legacy(stream) || !is_well_formed(&copies))
        return noted(cudaErrorInvalidValue);
    size_t attribute = 0;
    for (size_t i = 0; i < copies.count; i++) {
        if (attribute + 1 < copies.attribute_count && copies.first_copies[attribute + 1] == i)
            attribute++;
        blame(failed, i);
        CHECK(copy_one((cleave_memory_desc){.to.address = copies.destinations[i],
                                            .from.address = copies.sources[i],
                                            .size = {copies.sizes[i], 1, 1}},
                       copies.attributes[attribute].srcAccessOrder, stream));
    }
    blame(failed, SIZE_MAX);
    return cudaSuccess;
}

static cleave_place place_of(const struct cudaMemcpy3DOperand *operand, struct cudaExtent extent)
{
    size_t row = operand->op.ptr.rowLength ? operand->op.ptr.rowLength : extent.width;
    return (cleave_place){operand->op.ptr.ptr, row, row * operand->op.ptr.layerHeight};
}

cudaError_t batch_copy_3d(size_t count, const struct cudaMemcpy3DBatchOp *copies, size_t *failed,
                          unsigned long long flags, cudaStream_t stream)
{
    blame(failed, SIZE_MAX);
    if (stream_is_legacy(stream) || !copies || !count || flags)
        return noted(cudaErrorInvalidValue);
    for (size_t i = 0; i < count; i++) {
        const struct cudaMemcpy3DBatchOp *copy = &copies[i];
        struct cudaExtent extent = copy->extent;
        blame(failed, i);
        DEMAND(copy->src.type == cudaMemcpyOperandTypePointer &&
                   copy->dst.type == cudaMemcpyOperandTypePointer,
               cudaErrorInvalidValue);
        CHECK(copy_one((cleave_memory_desc){.to = place_of(&copy->dst, extent),
                                            .from = place_of(&copy->src, extent),
                                            .size = {extent.width, extent.height, extent.depth}},
                       copy->srcAccessOrder, stream));
    }
    blame(failed, SIZE_MAX);
    return cudaSuccess;
}
