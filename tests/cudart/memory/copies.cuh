// Copies and fills: plain, pitched, in batches and of variables.
#pragma once

#include "counting.cuh"

#include <stdint.h>
#include <stdlib.h>

static void plain_copies(cudaStream_t stream)
{
    int *a = new_counting(0), *b = new_counting(9), host[N], other[N];
    add(a, 0);
    OK(cudaMemcpy(b, a, BYTES, ACROSS));
    EXPECT(device_counts_from(1, b));
    OK(cudaMemcpy(a, count_from(20, host), BYTES, cudaMemcpyDefault));
    OK(cudaMemcpyPeer(b, 0, a, 0, BYTES));
    add(b, 0);
    OK(cudaMemcpyPeerAsync(a, 0, b, 0, BYTES, stream));
    OK(cudaMemcpyAsync(host, a, BYTES, cudaMemcpyDefault, stream));
    EXPECT(counts_from(21, host));
    OK(cudaMemcpy(other, host, BYTES, cudaMemcpyHostToHost));
    EXPECT(counts_from(21, other));

    // An address on the device counts as one, whatever the kind says.
    add(a, 0);
    OK(cudaMemcpy(b, a, BYTES, UP));
    EXPECT(device_counts_from(22, b));
    GIVES(InvalidValue, cudaMemcpy(host, a, BYTES, UP));
    GIVES(InvalidValue, cudaMemcpy(a, host, BYTES, DOWN));
    GIVES(InvalidValue, cudaMemcpy(a, host, BYTES, ACROSS));
    GIVES(InvalidValue, cudaMemcpy(a + 1, host, BYTES, UP));
    GIVES(InvalidValue, cudaMemcpy(nullptr, a, BYTES, DOWN));
    GIVES(InvalidMemcpyDirection, cudaMemcpy(a, host, BYTES, cudaMemcpyKind(7)));
    GIVES(InvalidDevice, cudaMemcpyPeer(b, 99, a, 0, BYTES));
    OK(cudaMemcpy(nullptr, nullptr, 0, UP));
    EXPECT(device_counts_from(22, a));

    OK(cudaMemset((char *)a + 1, 0x1ab, 5));
    OK(cudaMemsetAsync(a + 2, 0, 4, stream));
    OK(cudaMemcpy(host, a, BYTES, DOWN));
    EXPECT(host[0] == int(0xababab16) && host[1] == 0xabab && host[2] == 0 && host[3] == 25);
    OK(cudaMemset(nullptr, 0, 0));
    GIVES(InvalidValue, cudaMemset(a + 1, 0, BYTES));
    GIVES(InvalidValue, cudaMemset(host, 0, BYTES));
    OK(cudaFree(a));
    OK(cudaFree(b));
}

static void pitched_copies(cudaStream_t stream)
{
    constexpr size_t X = 13, Y = 7, Z = 5;
    unsigned char model[Z][Y][X], found[Z][Y][X];
    for (size_t i = 0; i < sizeof model; i++)
        (&model[0][0][0])[i] = i % 251;
    const cudaExtent all = {X, Y, Z};
    cudaPitchedPtr a, b;
    OK(cudaMalloc3D(&a, all));
    OK(cudaMalloc3D(&b, all));
    EXPECT(a.pitch == 512 && a.xsize == X && a.ysize == Y);
    cudaMemcpy3DParms up = {nullptr, {}, {model, X, X, Y}, nullptr, {}, a, all, UP};
    cudaMemcpy3DParms down = {nullptr, {}, b, nullptr, {}, {found, X, X, Y}, all, DOWN};
    cudaMemcpy3DPeerParms part = {nullptr, {1, 2, 3}, a, 0, nullptr, {4, 1, 0}, b, 0, {6, 4, 2}};
    OK(cudaMemcpy3D(&up));
    OK(cudaMemset3D(b, 9, all));
    OK(cudaMemset3DAsync(b, 8, {2, 3, 4}, stream));
    OK(cudaMemcpy3DPeer(&part));
    part.dstPos.z = 2;
    OK(cudaMemcpy3DPeerAsync(&part, stream));
    OK(cudaMemcpy3DAsync(&down, stream));
    OK(cudaStreamSynchronize(stream));
    size_t wrong = 0;
    for (size_t z = 0; z < Z; z++)
        for (size_t y = 0; y < Y; y++)
            for (size_t x = 0; x < X; x++)
                wrong += found[z][y][x] != (x - 4 < 6 && y - 1 < 4 && z < 4
                                                ? model[3 + z % 2][y + 1][x - 3]
                                            : x < 2 && y < 3 && z < 4 ? 8
                                                                      : 9);
    EXPECT(wrong == 0);

    OK(cudaMemcpy2D(b.ptr, b.pitch, model, X, X, Y * Z, UP));
    OK(cudaMemset2D((char *)b.ptr + 1, 2 * b.pitch, 0, 3, 2));
    OK(cudaMemset2DAsync((char *)b.ptr + 9, b.pitch, 1, 1, Y, stream));
    OK(cudaMemcpy2DAsync(found, X, b.ptr, b.pitch, X, Y * Z, DOWN, stream));
    OK(cudaStreamSynchronize(stream));
    memset(&model[0][0][1], 0, 3);
    memset(&model[0][2][1], 0, 3);
    for (size_t y = 0; y < Y; y++)
        model[0][y][9] = 1;
    EXPECT(memcmp(found, model, sizeof model) == 0);

    GIVES(InvalidPitchValue, cudaMemcpy2D(b.ptr, b.pitch, model, X - 1, X, Y, UP));
    GIVES(InvalidValue, cudaMemcpy2D(b.ptr, b.pitch, model, X - 1, X, 1, UP));
    OK(cudaMemcpy2D(b.ptr, 0, model, 0, X, 1, UP));
    OK(cudaMemset2D(b.ptr, 0, 0, X, 1));
    OK(cudaMemcpy2D(b.ptr, b.pitch, model, X, X, 0, UP));
    GIVES(InvalidValue, cudaMemcpy2D(b.ptr, b.pitch, model, 1, 1, Y * Z + 1, UP));
    GIVES(InvalidValue, cudaMemset2D(b.ptr, 4, 0, 5, 2));
    GIVES(InvalidValue, cudaMemset3D(b, 0, {X, Y + 1, 2}));
    up.extent = {X + 1, Y, 2};
    GIVES(InvalidPitchValue, cudaMemcpy3D(&up));
    up.extent = {X, Y + 1, 2};
    GIVES(InvalidPitchValue, cudaMemcpy3D(&up));
    up.extent = {X, Y, 2};
    up.srcPos.x = 1;
    GIVES(InvalidValue, cudaMemcpy3D(&up));
    up.srcPos = {0, 1, 0};
    GIVES(InvalidValue, cudaMemcpy3D(&up));
    GIVES(InvalidValue, cudaMemcpy3D(nullptr));
    OK(cudaFree(a.ptr));
    OK(cudaFree(b.ptr));
}

#if CUDART_VERSION < 13000
static size_t failed_copy;
#define FAILED_COPY &failed_copy,
#else
#define FAILED_COPY
#endif

static void batches(cudaStream_t stream)
{
    int *a = new_counting(0), *b = new_counting(0), *c = new_counting(50), numbers[N];
    void *to[] = {a, b}, *from[] = {count_from(30, numbers), c};
    size_t sizes[] = {BYTES, BYTES}, firsts[] = {0, 1};
    cudaMemcpyAttributes orders[] = {{cudaMemcpySrcAccessOrderDuringApiCall},
                                     {cudaMemcpySrcAccessOrderStream}};
    OK(cudaMemcpyBatchAsync(to, from, sizes, 2, orders, firsts, 2, FAILED_COPY stream));
    memset(numbers, 0, BYTES);
    EXPECT(device_counts_from(30, a) && device_counts_from(50, b));
    GIVES(InvalidValue, cudaMemcpyBatchAsync(to, from, sizes, 2, orders, firsts, 2,
                                             FAILED_COPY cudaStreamLegacy));
    GIVES(InvalidValue,
          cudaMemcpyBatchAsync(to, from, sizes, 2, orders, firsts + 1, 1, FAILED_COPY stream));

    cudaMemcpy3DBatchOp box = {};
    box.src.type = box.dst.type = cudaMemcpyOperandTypePointer;
    box.src.op.ptr = {c, 10 * sizeof(int), 3};
    box.dst.op.ptr = {a};
    box.extent = {sizeof(int), 2, 2};
    box.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
    OK(cudaMemcpy3DBatchAsync(1, &box, FAILED_COPY 0, stream));
    OK(cudaMemcpy(numbers, a, BYTES, DOWN));
    const int wanted[] = {50, 60, 80, 90, 34};
    EXPECT(memcmp(numbers, wanted, sizeof wanted) == 0);
    GIVES(InvalidValue, cudaMemcpy3DBatchAsync(1, &box, FAILED_COPY 1, stream));
    OK(cudaFree(a));
    OK(cudaFree(b));
    OK(cudaFree(c));
}

static void symbols(cudaStream_t stream)
{
    int *values = new_counting(40), *address = nullptr, numbers[N], step = 10;
    size_t size = 0;
    OK(cudaGetSymbolSize(&size, counters));
    OK(cudaGetSymbolAddress((void **)&address, counters));
    EXPECT(size == BYTES && is(cudaMemoryTypeDevice, address));
    OK(cudaMemcpyToSymbolAsync(counters, values, BYTES, 0, ACROSS, stream));
    OK(cudaMemcpyToSymbol(steps, &step, sizeof step, 3 * sizeof step));
    add(address, 3);
    OK(cudaMemcpyFromSymbol(numbers, counters, BYTES));
    EXPECT(counts_from(50, numbers));
    OK(cudaMemcpyToSymbol(steps, values, sizeof step, 3 * sizeof step, cudaMemcpyDefault));
    add(address, 3);
    OK(cudaMemcpyFromSymbolAsync(values, counters, BYTES, 0, ACROSS, stream));
    EXPECT(device_counts_from(90, values));

    GIVES(InvalidValue, cudaMemcpyToSymbol(steps, numbers, 8, 12));
    GIVES(InvalidValue, cudaMemcpyFromSymbol(numbers, steps, 17));
    GIVES(InvalidMemcpyDirection, cudaMemcpyToSymbol(steps, numbers, 4, 0, DOWN));
    GIVES(InvalidMemcpyDirection, cudaMemcpyFromSymbol(numbers, steps, 4, 0, UP));
    GIVES(InvalidSymbol, cudaMemcpyToSymbol(step, numbers, 4));
    GIVES(InvalidSymbol, cudaGetSymbolSize(&size, step));
    GIVES(InvalidValue, cudaFree(address));
    OK(cudaFree(values));
}
