/* What the handles of modules and kernels point to. */
#ifndef API_MODULE_H
#define API_MODULE_H

#include "api/launch/payoff.h"
#include "infer/memo.h"
#include "ptx/names.h"
#include "ptx/pointers.h"
#include "ptx/shift.h"
#include "ptx/traits.h"
#include "ptx/weight.h"

enum {
    REMEMBERED_MASKS = 8
};

struct cleave_module {
    LIST_ENTRY(cleave_module) link;
    cleave_context *context;
    ptx_module *parsed;
    assembler_options options;
    ptx_shifted *shifted;       /* NULL with one partition, which runs the code as it is */
    backend_module **loaded;    /* for each partition */
    cleave_array **variables;   /* for each of the PTX's, or NULL if the devices don't have it */
    cleave_kernel **kernels;    /* for each of the PTX's functions, from its first use */
    bool wrote_hidden_variable; /* one that the devices have, but won't give the address of */
    arena memory;
};

typedef struct kept_reason {
    uint64_t analysis;
    split_obstacle obstacle;
    char label[ARRAY_LABEL_BYTES];
    char text[sizeof((cleave_launch_report *)0)->why_not_split];
} kept_reason;

struct cleave_kernel {
    cleave_module *module;
    const ptx_function *function;
    ptx_name name;
    ptx_traits traits;
    kernel_limits limits;     /* the least of any partition */
    backend_kernel **handles; /* for each partition */
    const char *why_not_runnable;
    const char *why_not_shifted;
    bool shifted;

    /* For each parameter: the bytes of the number that it is a view of, or 0. */
    uint8_t *view_element_bytes;
    /* What it may do with each of the module's variables, once cleave_part_launch has asked. */
    _Atomic(ptx_pointers *) variable_uses;

    /* With those that shifting adds. */
    uint32_t *parameter_offsets;
    uint32_t parameter_count;
    size_t parameter_bytes;

    /* How it uses its parameters, for the latest sets of them that held arrays' addresses. */
    uint64_t *masks[REMEMBERED_MASKS];
    ptx_pointers *pointers[REMEMBERED_MASKS];
    size_t next_mask;

    infer_program *program; /* these two from the first launch that needs them */
    infer_memo *memo;

    ptx_weight weight;
    launch_history *histories[LAUNCH_SIZES];
    uint64_t bytes_worth_gathering; /* for the time spent analysing launches that stayed whole */

    uint64_t sound_cuts[8]; /* hashes of some in which the declarations were found to suffice */
    uint64_t latest_analysis;
    uint64_t latest_shape; /* a hash of the grid and the uses, if there are other ranks */
    int latest_axis;
    kept_reason latest_clash;
    bool told_why_not_split;
};

/* Valid until the next call for this kernel. */
cleave_status kernel_pointers(cleave_kernel *kernel, const uint64_t *mask,
                              const ptx_pointers **pointers);
/* Fills in its view_element_bytes. */
void kernel_note_view_types(cleave_kernel *kernel);
void kernel_release(cleave_kernel *kernel);

static inline bool is_kernel(const ptx_function *function)
{
    return function->is_entry && function->is_defined;
}

/* Newer compilers give numbers no type, only a width. */
static inline bool has_only_a_width(const ptx_variable *parameter)
{
    return parameter->type >= PTX_TYPE_B8 && parameter->type <= PTX_TYPE_B128;
}

static inline size_t kernel_mask_words(const cleave_kernel *kernel)
{
    return ptx_word_count(kernel->function) / 64 + 1;
}

#endif
