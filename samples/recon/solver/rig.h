/* The devices, with the kernels loaded, and the small things that every stage needs of them. */
#ifndef RECON_SOLVER_RIG_H
#define RECON_SOLVER_RIG_H

#include "recon/solver/job.h"

typedef enum kernel_name {
    KERNEL_CORRECT,
    KERNEL_STRAIGHTEN,
    KERNEL_ADD_VIEWS,
    KERNEL_FILTER,
    KERNEL_ADD_BORDER,
    KERNEL_BACKPROJECT,
    KERNEL_BACKPROJECT_THIN,
    KERNEL_COPY_WITH_MARGIN,
    KERNEL_PROJECT,
    KERNEL_PROJECT_THIN,
    KERNEL_COMBINE,
    KERNEL_ADD_CORRECTION,
    KERNEL_APPLY_FLOW,
    KERNEL_IMPROVE_FLOW,
    KERNEL_PHANTOM_VIEWS,
    KERNEL_PHANTOM_SLICES,
    KERNEL_COUNT
} kernel_name;

enum {
    MOST_BLOCKS = 65535 /* along a grid's y or z */
};

/* The caller sets the first five, and zeros the rest. */
typedef struct rig {
    cleave_context *context;
    uint64_t memory_limit; /* for the whole process, or 0 for none */
    bool shows_progress;
    FILE *remarks; /* or NULL */
    job_ranks *ranks;

    cleave_kernel *kernels[KERNEL_COUNT]; /* loaded when first launched */
} rig;

/* Frees the kernels, but not the context. */
void rig_unload(rig *on);

/* Loads a kernel ahead of its launch, so that its memory is counted. */
bool rig_load(rig *on, kernel_name name);
bool rig_launch(rig *on, kernel_name name, const cleave_launch_desc *desc);

bool rig_array(rig *on, const char *label, size_t element_size, int x, int y, int z,
               cleave_array **array);
/* The same, filled from the host. */
bool rig_table(rig *on, const char *label, const void *values, size_t element_size, int x, int y,
               cleave_array **array);
/* Each view's cosine and sine. */
bool rig_directions(rig *on, const double *angles, int views, cleave_array **array);

void rig_remark(const rig *on, const char *format, ...) __attribute__((format(printf, 2, 3)));
progress *rig_progress(const rig *on, const char *label, uint64_t total);

/* The footprint of a kernel that reads whole planes, which follow from its blocks along z. */
typedef struct plane_rule {
    row_span (*planes)(const void *user, row_span blocks);
    const void *user;
    int first; /* the plane that the array starts with */
} plane_rule;

size_t planes_by_rule(const cleave_piece *piece, void *rule, cleave_box *boxes, size_t capacity);

/* For a pointer that a launch has no use for. */
#define NO_ARRAY CLEAVE_VALUE((const void *)NULL)

static inline uint32_t blocks_for(int count, int per_block)
{
    return (uint32_t)((count + per_block - 1) / per_block);
}

static inline int smaller(int a, int b)
{
    return a < b ? a : b;
}

static inline int larger(int a, int b)
{
    return a > b ? a : b;
}

#endif
