#include "scenario.h"

#include "base/numbers.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    TALLY_POINTER = offsetof(arguments, tally) / sizeof(void *),
    SCALAR_COUNT = 12,
};

static const unsigned overflow_bits[] = {7, 8, 15, 16, 24, 29, 30, 31, 31, 31, 32, 32, 32};

static bool one_in(test_rng *rng, unsigned odds)
{
    return test_random(rng) % odds == 0;
}

static uint32_t up_to(test_rng *rng, uint32_t most)
{
    return (uint32_t)test_random_between(rng, 1, most);
}

static uint64_t near_power_of_two(test_rng *rng)
{
    uint64_t power = (uint64_t)1 << TEST_PICK(rng, overflow_bits);
    return power + (uint64_t)test_random_between(rng, -3, 2);
}

static uint64_t draw_number(const scenario *launch, test_rng *rng, bool is_wild)
{
    unsigned axis = one_in(rng, 4);
    switch (test_random(rng) % (is_wild ? 12 : 5)) {
    case 0:
    case 1:
        return up_to(rng, 12);
    case 2:
        return up_to(rng, 300);
    case 3:
        return (uint64_t)1 << up_to(rng, 7);
    case 4:
        return (uint64_t)launch->grid[axis] * launch->block[axis] -
               test_random(rng) % launch->block[axis];
    case 5:
        return (uint64_t)test_random_between(rng, -1, 1);
    case 6:
    case 7:
        return -(uint64_t)up_to(rng, 40);
    case 8:
    case 9:
        return near_power_of_two(rng);
    case 10:
        return ((uint64_t)1 << 63) - test_random(rng) % 3;
    default: {
        uint64_t bits = test_random(rng);
        return bits >> test_random(rng) % 56;
    }
    }
}

static void draw_scalar(scenario *launch, test_rng *rng, unsigned which, bool is_wild)
{
    uint64_t number = draw_number(launch, rng, is_wild);
    arguments *values = &launch->values;
    int *const ints[] = {&values->n,           &values->m,           &values->steps.at[0],
                         &values->steps.at[1], &values->steps.at[2], &values->steps.at[3]};
    if (which < COUNT_OF(ints))
        *ints[which] = (int)number;
    else if (which == 6)
        values->w = (long long)number;
    else if (which == 7)
        values->z = number;
    else if (which == 8)
        values->u = (unsigned)number;
    else if (which == 9)
        values->h = (short)number;
    else if (which == 10)
        values->e = (signed char)number;
    else
        values->f = (unsigned char)number;
}

static void draw_grid(scenario *launch, test_rng *rng)
{
    unsigned axes = up_to(rng, 3);
    bool is_huge = one_in(rng, 4);
    for (unsigned axis = 0; axis < 3; axis++) {
        uint64_t blocks = axis < axes ? up_to(rng, one_in(rng, 3) ? 100 : 6) : 1;
        if (is_huge && axis < axes && !one_in(rng, 4))
            blocks = near_power_of_two(rng);
        launch->grid[axis] = (uint32_t)min_u64(blocks, axis ? UINT16_MAX : INT32_MAX);
    }
}

static void draw_block(scenario *launch, test_rng *rng)
{
    static const uint32_t widths[] = {1, 2, 3, 4, 5, 7, 8, 8, 12, 16, 16, 31, 32, 32, 33, 64};
    launch->block[0] = TEST_PICK(rng, widths);
    launch->block[1] = one_in(rng, 3) ? up_to(rng, 4) : 1;
    launch->block[2] = one_in(rng, 6) ? up_to(rng, 3) : 1;
    if (one_in(rng, 30)) {
        launch->block[0] = one_in(rng, 2) ? 256 : 1024;
        launch->block[1] = launch->block[2] = 1;
    }
}

static void draw_offset(scenario *launch, test_rng *rng, unsigned pointer)
{
    uint32_t array = launch->pointers[pointer].array;
    if (array == PLAN_NO_ARRAY)
        return;
    uint64_t bytes = launch->arrays[array].bytes;
    uint64_t offset = bytes == LARGEST_ARRAY_BYTES || one_in(rng, 2) ? bytes / 2 : 0;
    if (one_in(rng, 2))
        offset += test_random(rng) % 256;
    uint64_t alignment = pointer == TALLY_POINTER ? sizeof(int[4]) : sizeof(int);
    launch->pointers[pointer].offset = offset / alignment * alignment;
}

static void draw_pointer(scenario *launch, test_rng *rng, unsigned pointer)
{
    uint32_t array = one_in(rng, 8) ? up_to(rng, ARRAY_COUNT) - 1 : pointer;
    launch->pointers[pointer].array =
        pointer == OPTIONAL_POINTER && one_in(rng, 2) ? PLAN_NO_ARRAY : array;
    draw_offset(launch, rng, pointer);
}

static void draw_array(scenario *launch, test_rng *rng, unsigned array)
{
    launch->arrays[array].bytes =
        one_in(rng, 4) ? 16 * (uint64_t)test_random_between(rng, 64, 4096) : LARGEST_ARRAY_BYTES;
    launch->arrays[array].alignment = one_in(rng, 4) ? 16 : 256;
    for (unsigned i = 0; i < POINTER_COUNT; i++)
        if (launch->pointers[i].array == array)
            draw_offset(launch, rng, i);
}

scenario scenario_draw(test_rng *rng)
{
    scenario launch = {0};
    draw_grid(&launch, rng);
    draw_block(&launch, rng);
    bool is_wild = one_in(rng, 2);
    for (unsigned i = 0; i < SCALAR_COUNT; i++)
        draw_scalar(&launch, rng, i, is_wild);
    for (unsigned i = 0; i < CONSTANT_COUNT; i++)
        launch.constants[i] = (int)draw_number(&launch, rng, is_wild);
    for (unsigned i = 0; i < ARRAY_COUNT; i++)
        draw_array(&launch, rng, i);
    for (unsigned i = 0; i < POINTER_COUNT; i++)
        draw_pointer(&launch, rng, i);
    return launch;
}

static void vary_once(scenario *launch, test_rng *rng)
{
    bool is_wild = one_in(rng, 2);
    unsigned any = (unsigned)(test_random(rng) >> 32);
    switch (test_random(rng) % 14) {
    case 0:
        draw_grid(launch, rng);
        break;
    case 1:
        draw_block(launch, rng);
        break;
    case 2:
        draw_array(launch, rng, any % 4);
        break;
    case 3:
        draw_pointer(launch, rng, any % POINTER_COUNT);
        break;
    case 4:
        draw_pointer(launch, rng, OPTIONAL_POINTER);
        break;
    case 5:
    case 6:
        draw_offset(launch, rng, any % 2);
        break;
    case 7:
        for (unsigned i = 0; i < CONSTANT_COUNT; i++)
            if (any >> i & 1)
                launch->constants[i] = (int)draw_number(launch, rng, is_wild);
        break;
    case 8:
    case 9:
        draw_scalar(launch, rng, any % 2, is_wild);
        break;
    default:
        draw_scalar(launch, rng, any % SCALAR_COUNT, is_wild);
    }
}

void scenario_vary(scenario *launch, test_rng *rng)
{
    for (uint32_t changes = up_to(rng, 2); changes > 0; changes--)
        vary_once(launch, rng);
}

block_range scenario_pick_block(const scenario *launch, test_rng *rng)
{
    block_range picked = {.count = {1, 1, 1}};
    for (int axis = 0; axis < 3; axis++) {
        uint64_t blocks = launch->grid[axis], threads = launch->block[axis];
        uint64_t overflow = near_power_of_two(rng), any = test_random(rng), few = any >> 62;
        uint64_t choices[] = {0,
                              few,
                              blocks - 1,
                              blocks - 1 - few,
                              any,
                              overflow / threads,
                              overflow,
                              (uint32_t)launch->values.n / threads,
                              (uint32_t)launch->values.m / threads};
        picked.first[axis] = (uint32_t)(TEST_PICK(rng, choices) % blocks);
    }
    return picked;
}

void scenario_print(const scenario *launch)
{
    static const char *const names[POINTER_COUNT] = {
        "a", "b", "c", "d", "optional", "table", "tally", "rows.at[0]", "rows.at[1]"};
    const uint32_t *grid = launch->grid, *block = launch->block;
    const arguments *v = &launch->values;
    printf("grid %u,%u,%u, block %u,%u,%u\n", grid[0], grid[1], grid[2], block[0], block[1],
           block[2]);
    printf("n %d, m %d, u %u, w %lld, z %llu, h %d, e %d, f %d, steps %d %d %d %d\nconstants", v->n,
           v->m, v->u, v->w, v->z, v->h, v->e, v->f, v->steps.at[0], v->steps.at[1], v->steps.at[2],
           v->steps.at[3]);
    for (int i = 0; i < CONSTANT_COUNT; i++)
        printf(" %d", launch->constants[i]);
    printf("\n");
    for (int i = 0; i < POINTER_COUNT; i++) {
        uint32_t array = launch->pointers[i].array;
        if (array == PLAN_NO_ARRAY)
            printf("%s is null\n", names[i]);
        else
            printf("%s is byte %" PRIu64 " of array %u (%" PRIu64 " bytes, aligned to %u)\n",
                   names[i], launch->pointers[i].offset, array, launch->arrays[array].bytes,
                   launch->arrays[array].alignment);
    }
}
