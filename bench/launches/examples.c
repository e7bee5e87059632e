#include "examples.h"

#include <string.h>

size_t example_argument_count(const example *launch)
{
    size_t count = 0;
    while (count < EXAMPLE_ARGUMENTS && launch->arguments[count].kind != ARGUMENT_END)
        count++;
    return count;
}

size_t example_owner(const example *launch, size_t index)
{
    const argument *pointer = &launch->arguments[index];
    return pointer->kind == ARGUMENT_ALIAS ? (size_t)pointer->integer : index;
}

packed_arguments example_pack(const example *launch, const uint64_t *addresses)
{
    packed_arguments packed = {0};
    uint32_t end = 0;
    for (size_t i = 0; i < example_argument_count(launch); i++) {
        const argument *given = &launch->arguments[i];
        union {
            uint64_t word;
            float single;
            double real;
        } value = {(uint64_t)given->integer};
        if (given->kind == ARGUMENT_FLOAT)
            value.single = (float)given->real;
        else if (given->kind == ARGUMENT_DOUBLE)
            value.real = given->real;
        else if (given->kind == ARGUMENT_ARRAY || given->kind == ARGUMENT_ALIAS)
            value.word = addresses[example_owner(launch, i)] + (uint64_t)given->offset;
        uint32_t size = given->kind == ARGUMENT_INT || given->kind == ARGUMENT_FLOAT ? 4 : 8;
        packed.offsets[i] = (end + size - 1) / size * size;
        memcpy(packed.bytes + packed.offsets[i], &value, size);
        end = packed.offsets[i] + size;
    }
    return packed;
}
