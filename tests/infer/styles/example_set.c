#include "infer/styles/example_set.h"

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
