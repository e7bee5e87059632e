#include "examples.h"

#include <stdio.h>
#include <string.h>

const example_sizes EVEN_SIZES = {.line = 6144, .plane = {96, 128}, .volume = {16, 28, 28}};
const example_sizes ODD_SIZES = {.line = 7171, .plane = {83, 117}, .volume = {19, 29, 27}};

example_name example_name_of(const example *launch)
{
    example_name name;
    snprintf(name.text, sizeof name.text, "%s%s%s", launch->kernel, launch->variant ? ":" : "",
             launch->variant ? launch->variant : "");
    return name;
}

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

static int32_t next_noise(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (int32_t)(*state >> 40);
}

void example_fill(const example *launch, size_t index, void *bytes)
{
    const argument *array = &launch->arguments[index];
    size_t count = (size_t)array->bytes;
    uint64_t state = index;
    switch (array->filling) {
    case FILL_FLOATS:
        for (size_t i = 0; i < count / sizeof(float); i++)
            ((float *)bytes)[i] = (float)next_noise(&state) * 0x1p-24F;
        break;
    case FILL_DOUBLES:
        for (size_t i = 0; i < count / sizeof(double); i++)
            ((double *)bytes)[i] = next_noise(&state) * 0x1p-24;
        break;
    case FILL_BYTES:
    case FILL_BITS:
        for (size_t i = 0; i < count; i++)
            ((uint8_t *)bytes)[i] =
                (uint8_t)(next_noise(&state) >> (array->filling == FILL_BITS ? 23 : 16));
        break;
    case FILL_INDICES:
        for (size_t i = 0; i < count / sizeof(int32_t); i++)
            ((int32_t *)bytes)[i] = (int32_t)(next_noise(&state) % array->integer);
        break;
    case FILL_MULTIPLES:
        for (size_t i = 0; i < count / sizeof(int32_t); i++)
            ((int32_t *)bytes)[i] = (int32_t)((int64_t)i * array->integer);
        break;
    case FILL_ZEROS:
        memset(bytes, 0, count);
        break;
    }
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
