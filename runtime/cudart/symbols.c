/* Copies to and from __device__ and __constant__ variables, and their addresses. */
#include "cudart/copies.h"

static cudaError_t describe(const void *symbol, cleave_array_info *info)
{
    cleave_context *context = NULL;
    cleave_array *array = NULL;
    CHECK(order_enter(&context));
    CHECK(standin_symbol(context, symbol, &array));
    return noted(standin_code(cleave_array_describe(array, info)));
}

cudaError_t cudaGetSymbolAddress(void **devPtr, const void *symbol)
{
    cleave_array_info info = {0};
    CHECK(describe(symbol, &info));
    if (!devPtr)
        return noted(cudaErrorInvalidValue);
    *devPtr = info.address;
    return cudaSuccess;
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol)
{
    cleave_array_info info = {0};
    CHECK(describe(symbol, &info));
    if (!size)
        return noted(cudaErrorInvalidValue);
    *size = info.bytes;
    return cudaSuccess;
}

typedef struct symbol_copy {
    const void *symbol;
    const void *other;
    size_t count, offset;
    enum cudaMemcpyKind kind;
} symbol_copy;

/* `direction` is that of a copy whose other end is on the host. */
static cudaError_t copy(symbol_copy wish, enum cudaMemcpyKind direction, cudaStream_t stream,
                        bool is_async)
{
    if (wish.count == 0)
        return cudaSuccess;
    cleave_array_info info = {0};
    CHECK(describe(wish.symbol, &info));
    DEMAND(wish.offset <= info.bytes && wish.count <= info.bytes - wish.offset,
           cudaErrorInvalidValue);
    DEMAND(wish.kind == direction || wish.kind == cudaMemcpyDeviceToDevice ||
               wish.kind == cudaMemcpyDefault,
           cudaErrorInvalidMemcpyDirection);
    const void *variable = (char *)info.address + wish.offset;
    bool writes = direction == cudaMemcpyHostToDevice;
    return copy_box((cleave_memory_desc){.to.address = writes ? variable : wish.other,
                                         .from.address = writes ? wish.other : variable,
                                         .size = {wish.count, 1, 1},
                                         .deferred = is_async},
                    wish.kind, stream);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *src, size_t count, size_t offset,
                               enum cudaMemcpyKind kind)
{
    return copy((symbol_copy){symbol, src, count, offset, kind}, cudaMemcpyHostToDevice, NULL,
                false);
}
ALSO_AS(cudaMemcpyToSymbol, _ptds);

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *src, size_t count,
                                    size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return copy((symbol_copy){symbol, src, count, offset, kind}, cudaMemcpyHostToDevice, stream,
                true);
}
ALSO_AS(cudaMemcpyToSymbolAsync, _ptsz);

cudaError_t cudaMemcpyFromSymbol(void *dst, const void *symbol, size_t count, size_t offset,
                                 enum cudaMemcpyKind kind)
{
    return copy((symbol_copy){symbol, dst, count, offset, kind}, cudaMemcpyDeviceToHost, NULL,
                false);
}
ALSO_AS(cudaMemcpyFromSymbol, _ptds);

cudaError_t cudaMemcpyFromSymbolAsync(void *dst, const void *symbol, size_t count, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return copy((symbol_copy){symbol, dst, count, offset, kind}, cudaMemcpyDeviceToHost, stream,
                true);
}
ALSO_AS(cudaMemcpyFromSymbolAsync, _ptsz);
