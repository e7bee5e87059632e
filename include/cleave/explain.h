/* Saying what a launch would do, without running it. */
#ifndef CLEAVE_EXPLAIN_H
#define CLEAVE_EXPLAIN_H

#include <cleave/launch.h>

/* What one launch asks of a partition. */
typedef struct cleave_explain_load {
    uint64_t blocks;
    uint64_t received_bytes, sent_bytes; /* from and to other partitions */
    uint64_t sources;                    /* the partitions that it receives from */
    uint64_t reserved[4];
} cleave_explain_load;

typedef struct cleave_explain_desc {
    /* How the caller's loop exchanges arrays between launches: each takes the place of the one
     * before it, and the first that of the last. So {in, out} is a swap, and {previous, current,
     * next} a rotation. A NULL begins another such ring. Default: guessed from the footprints. */
    cleave_array *const *swaps;
    size_t swap_count;
    bool unabridged; /* lists every array, piece and move, however many there are */
    /* Optional: gets an entry for each partition, for a launch of the last loop that the text
     * describes, once that has settled. */
    cleave_explain_load *loads;
    size_t load_count; /* the number of partitions */
} cleave_explain_desc;

CLEAVE_API cleave_status cleave_explain_sized(cleave_kernel *kernel,
                                              const cleave_launch_desc *launch, size_t launch_size,
                                              size_t arg_size, const cleave_explain_desc *desc,
                                              size_t desc_size, char **text);
CLEAVE_API cleave_status cleave_explain_array_sized(cleave_context *context,
                                                    const cleave_array_desc *desc, size_t desc_size,
                                                    cleave_array **array);

/* Says how cleave_launch would cut the grid or why it would not, what each piece may touch, and
 * what would move, now and in a loop. An array that has never been written is supposed uploaded.
 *
 * It runs nothing, and changes no array or statistic. It fills in the launch's `report`, and gives
 * no ticket. The text is for people, and its wording may change. Release it with free(). */
static inline cleave_status cleave_explain(cleave_kernel *kernel, const cleave_launch_desc *launch,
                                           char **text)
{
    return cleave_explain_sized(kernel, launch, sizeof *launch, sizeof(cleave_arg), NULL, 0, text);
}

static inline cleave_status cleave_explain_with(cleave_kernel *kernel,
                                                const cleave_launch_desc *launch,
                                                const cleave_explain_desc *desc, char **text)
{
    return cleave_explain_sized(kernel, launch, sizeof *launch, sizeof(cleave_arg), desc,
                                sizeof *desc, text);
}

/* As cleave_array_create, but the array may be larger than all the devices together, for asking
 * what a larger machine would do. It cannot be tiled. */
static inline cleave_status
cleave_explain_array(cleave_context *context, const cleave_array_desc *desc, cleave_array **array)
{
    return cleave_explain_array_sized(context, desc, sizeof *desc, array);
}

#endif
