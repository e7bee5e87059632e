/* Launching a kernel across the partitions.
 *
 *     cleave_launch(diffuse, &(cleave_launch_desc){
 *         .grid = {gx, gy}, .block = {16, 16},
 *         CLEAVE_ARGS(CLEAVE_ARRAY(in), CLEAVE_ARRAY(out),
 *                     CLEAVE_VALUE(nx), CLEAVE_VALUE(ny), CLEAVE_VALUE(0.2f))});
 */
#ifndef CLEAVE_LAUNCH_H
#define CLEAVE_LAUNCH_H

#include <cleave/module.h>

#include <string.h>

/* The blocks of a launch that one partition runs. */
typedef struct cleave_piece {
    uint32_t first_block[3];
    uint32_t block_count[3];
    uint32_t grid[3]; /* of the whole launch */
    uint32_t block[3];
} cleave_piece;

/* Writes up to `capacity` boxes that cover what a piece may touch, and returns how many it needs;
 * if that is more, it is called again with room for them. Boxes may overlap and stick out of the
 * array. It is called during cleave_launch, for several ways to cut, and must not call cleave. */
typedef size_t (*cleave_footprint_fn)(const cleave_piece *piece, void *user, cleave_box *boxes,
                                      size_t capacity);

typedef enum cleave_arg_kind {
    CLEAVE_ARG_BYTES = 1, /* a struct or a pointer, by value */
    CLEAVE_ARG_INTEGER = 2,
    CLEAVE_ARG_FLOAT = 3,
    CLEAVE_ARG_ARRAY = 4,
} cleave_arg_kind;

typedef enum cleave_access {
    CLEAVE_ACCESS_UNDECLARED = 0,
    CLEAVE_ACCESS_READ = 1,
    CLEAVE_ACCESS_WRITE = 2,
    CLEAVE_ACCESS_UPDATE = 3, /* reads within the reach, and writes its own cells */
} cleave_access;

/* One argument. Make it with the macros below.
 *
 * A block's own cells start at origin + blockIdx * cells_per_block. An axis on which the launch has
 * one block of one thread is covered whole, as by threads that march along it.
 *
 * With views, in cleave_each or for a kernel that takes them, the own cells are those of the
 * partition's box. A tiled array is then read with all its halo, unless `reach` or `no_halo`
 * narrows that. A write may use the halo as scratch, which is stale afterwards. */
typedef struct cleave_arg {
    cleave_arg_kind kind;
    cleave_access access;
    cleave_array *array;
    uint64_t byte_offset; /* added to the pointer that the kernel gets; moves no footprint */

    /* The footprint: the block's own cells and a reach around them, */
    uint64_t reach[3];           /* in cells, on both sides */
    uint64_t cells_per_block[3]; /* default: the block's size */
    int64_t origin[3];
    bool periodic[3]; /* the reach wraps round on this axis */
    bool flat;        /* the grid's x axis runs through all elements, in memory order */
    /* or all of the array, */
    bool all;
    bool no_halo; /* of a tiled array, only the tile is touched */
    uint8_t reserved[2];
    /* or what a function says. */
    cleave_footprint_fn boxes;
    void *user;

    /* A value lies in `small` if it fits, else at `value`. */
    uint64_t size;
    const void *value;
    uint64_t small;
} cleave_arg;

/* What became of a launch. */
typedef struct cleave_launch_report {
    uint32_t pieces;
    int32_t axis;            /* the grid axis that was cut, or -1 */
    uint64_t bytes_moved;    /* between partitions, on its behalf */
    char why_not_split[240]; /* empty if it was split, or if there is one partition */
    uint64_t reserved[8];
} cleave_launch_report;

typedef struct cleave_launch_desc {
    /* 0 counts as 1 on y and z. A kernel that takes views gets a grid of its own on each partition:
     * an axis left 0 covers the box, in the cells_per_block of the first argument that has any. */
    uint32_t grid[3];
    uint32_t block[3];
    uint64_t shared_bytes; /* dynamic shared memory */

    /* Typed arguments, which are checked against the kernel: CLEAVE_ARGS(...). */
    const cleave_arg *args;
    size_t arg_count;
    /* Or a pointer to each argument's value, as cudaLaunchKernel takes them. */
    void *const *raw_args;

    /* Footprints of arrays that the kernel reaches by raw arguments, inside structs or as module
     * variables, and further footprints of its typed arguments: CLEAVE_FOOTPRINTS(...). */
    const cleave_arg *footprints;
    size_t footprint_count;

    cleave_ticket **ticket;       /* optional */
    cleave_launch_report *report; /* optional */

    /* The blocks of a cluster, on GPUs that have clusters. Such a launch is never split. Default:
     * what the kernel's source says. */
    uint32_t cluster[3];
    /* Accepts a pointer that is in no array, which the kernel may never follow, or only with an
     * index added. The launch then runs on one partition, and counts as using every array. */
    bool allows_stray_pointers;
    /* If every array is declared, the kernel is not analysed to check them. That saves time in
     * large kernels whose arguments change at every launch. CPU devices still check each access. */
    bool trusts_declarations;
    /* For a kernel that takes views, and writes its tiles with no_halo: allows a tile's first and
     * last rows or planes to be launches of their own, so that the exchange is hidden. */
    bool hides_exchange;
    uint8_t reserved;
} cleave_launch_desc;

CLEAVE_API cleave_status cleave_launch_sized(cleave_kernel *kernel, const cleave_launch_desc *desc,
                                             size_t desc_size, size_t arg_size);

/* Cuts the grid into pieces, brings each partition what its piece lacks, and returns without
 * waiting. A launch that is not safe to split runs on one partition. */
static inline cleave_status cleave_launch(cleave_kernel *kernel, const cleave_launch_desc *desc)
{
    return cleave_launch_sized(kernel, desc, sizeof *desc, sizeof(cleave_arg));
}

/* A value that is larger than 8 bytes must last until the launch call returns. */
static inline cleave_arg cleave_arg_value(cleave_arg_kind kind, const void *value, size_t size)
{
    cleave_arg arg;
    memset(&arg, 0, sizeof arg);
    arg.kind = kind;
    arg.size = size;
    if (size <= sizeof arg.small)
        memcpy(&arg.small, value, size);
    else
        arg.value = value;
    return arg;
}

/* An array, then any fields of cleave_arg. With CLEAVE_ARRAY its footprint is inferred from the
 * kernel. The others declare it, and are refused if the kernel is sure to go beyond it. */
#define CLEAVE_ARRAY(...) CLEAVE_ARG_(CLEAVE_ARG_ARRAY, CLEAVE_ACCESS_UNDECLARED, __VA_ARGS__)
#define CLEAVE_READS(...) CLEAVE_ARG_(CLEAVE_ARG_ARRAY, CLEAVE_ACCESS_READ, __VA_ARGS__)
#define CLEAVE_WRITES(...) CLEAVE_ARG_(CLEAVE_ARG_ARRAY, CLEAVE_ACCESS_WRITE, __VA_ARGS__)
#define CLEAVE_UPDATES(...) CLEAVE_ARG_(CLEAVE_ARG_ARRAY, CLEAVE_ACCESS_UPDATE, __VA_ARGS__)

#ifndef __cplusplus

/* Like any compound literal, these lists last to the end of the block that they stand in. */
#define CLEAVE_ARGS(...) .args = CLEAVE_LIST_(__VA_ARGS__), .arg_count = CLEAVE_COUNT_(__VA_ARGS__)
#define CLEAVE_FOOTPRINTS(...) \
    .footprints = CLEAVE_LIST_(__VA_ARGS__), .footprint_count = CLEAVE_COUNT_(__VA_ARGS__)

/* A number, struct or pointer. Nothing is converted: its type must be the parameter's. */
#define CLEAVE_VALUE(...)                                                                  \
    cleave_arg_value(CLEAVE_KIND_(__VA_ARGS__), (__typeof__(__VA_ARGS__)[1]){__VA_ARGS__}, \
                     sizeof(__typeof__(__VA_ARGS__)))

/* clang-format off */
#define CLEAVE_KIND_(...) _Generic((__VA_ARGS__),                                   \
    float: CLEAVE_ARG_FLOAT, double: CLEAVE_ARG_FLOAT,                              \
    bool: CLEAVE_ARG_INTEGER, char: CLEAVE_ARG_INTEGER,                             \
    signed char: CLEAVE_ARG_INTEGER, unsigned char: CLEAVE_ARG_INTEGER,             \
    short: CLEAVE_ARG_INTEGER, unsigned short: CLEAVE_ARG_INTEGER,                  \
    int: CLEAVE_ARG_INTEGER, unsigned: CLEAVE_ARG_INTEGER,                          \
    long: CLEAVE_ARG_INTEGER, unsigned long: CLEAVE_ARG_INTEGER,                    \
    long long: CLEAVE_ARG_INTEGER, unsigned long long: CLEAVE_ARG_INTEGER,          \
    default: CLEAVE_ARG_BYTES)
/* clang-format on */
#define CLEAVE_ARG_(arg_kind, arg_access, ...) \
    ((cleave_arg){.kind = (arg_kind), .access = (arg_access), .array = __VA_ARGS__})
#define CLEAVE_LIST_(...) ((const cleave_arg[]){__VA_ARGS__})
#define CLEAVE_COUNT_(...) (sizeof CLEAVE_LIST_(__VA_ARGS__) / sizeof(cleave_arg))

#else

/* A descriptor could not keep a list alive here, so the arguments follow it: see cxx.h. */
#define CLEAVE_ARGS(...) _Pragma("GCC error \"in C++, pass the arguments after the descriptor\"")
#define CLEAVE_FOOTPRINTS(...) _Pragma("GCC error \"in C++, set .footprints to a named list\"")

#define CLEAVE_VALUE(...) _Pragma("GCC error \"in C++, pass the value as it is\"")

/* Or g++ -Wextra would warn of each field that is left zero. */
#pragma GCC system_header
#define CLEAVE_ARG_(arg_kind, arg_access, ...) \
    (cleave_arg{.kind = (arg_kind), .access = (arg_access), .array = __VA_ARGS__})

#endif

#endif
