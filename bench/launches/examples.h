/* Launches as data: a kernel, its shape and arguments, and what splitting it should come to. */
#ifndef LAUNCHES_EXAMPLES_H
#define LAUNCHES_EXAMPLES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    EXAMPLE_ARGUMENTS = 14,
    EXAMPLE_CONSTANTS = 2,
    EXAMPLE_PARAMETER_BYTES = 8 * EXAMPLE_ARGUMENTS,
};

typedef enum argument_kind {
    ARGUMENT_END,
    ARGUMENT_INT,
    ARGUMENT_LONG,
    ARGUMENT_FLOAT,
    ARGUMENT_DOUBLE,
    ARGUMENT_ARRAY,
    ARGUMENT_ALIAS, /* points into the array of the argument numbered `integer` */
    ARGUMENT_NULL,
} argument_kind;

typedef enum array_filling {
    FILL_FLOATS, /* from 0 to 1 */
    FILL_DOUBLES,
    FILL_BYTES,
    FILL_BITS,      /* bytes that are 0 or 1 */
    FILL_INDICES,   /* ints below the argument's `integer` */
    FILL_MULTIPLES, /* of the argument's `integer`, as ints from 0 on */
    FILL_ZEROS,
} array_filling;

/* A parameter, or one member of a struct that is a parameter. */
typedef struct argument {
    argument_kind kind;
    bool continues_struct;
    int64_t integer;
    double real;

    int64_t bytes;  /* of an array */
    int64_t offset; /* of the pointer in it, in bytes */
    array_filling filling;
    /* Its indices depend on data, so any piece may be taken to read all of it. */
    bool read_whole;
} argument;

typedef struct constant_value {
    const char *name;
    int32_t words[7];
} constant_value;

typedef enum example_axis {
    ALONG_X,
    ALONG_Y,
    ALONG_Z,
    NOT_SPLIT,
} example_axis;

typedef struct example {
    const char *kernel;
    int grid[3], block[3]; /* 0 counts as 1 */
    example_axis axis;     /* one along which pieces write different bytes */
    argument arguments[EXAMPLE_ARGUMENTS];
    const char *variant; /* tells apart the launches of one kernel */
    int shared_bytes;
    bool may_stay_whole; /* it could be split, but the analysis need not see that */
    constant_value constants[EXAMPLE_CONSTANTS];
} example;

typedef struct example_sizes {
    int line;
    int plane[2];
    int volume[3];
} example_sizes;

/* The launches of programs.cu. False past the last. */
bool program_example(const example_sizes *sizes, size_t index, example *launch);

size_t example_argument_count(const example *launch);
/* The number of the argument that owns the array which this one points into. */
size_t example_owner(const example *launch, size_t index);
typedef struct packed_arguments {
    _Alignas(8) unsigned char bytes[EXAMPLE_PARAMETER_BYTES];
    uint32_t offsets[EXAMPLE_ARGUMENTS];
} packed_arguments;

/* `addresses` has the start of each array, by the number of its argument. */
packed_arguments example_pack(const example *launch, const uint64_t *addresses);

#endif
