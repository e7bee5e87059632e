#include "api/launch/launch.h"
#include "api/ranks.h"

#include "api/boxes.h"
#include "api/resting.h"
#include "base/numbers.h"
#include "plan/tiles.h"

#include <inttypes.h>
#include <string.h>

/* No memory is ever mapped this low, so such a "pointer" is a null that the kernel tests for. */
static const uint64_t NULL_PAGE_BYTES = 4096;

/* An aligned 8-byte word of the parameters. */
typedef struct word {
    uint64_t value;
    uint32_t parameter;
    exec_array *array; /* that the value lies in, or NULL */
} word;

static void restrict_to(launch_job *job, launch_placement where, const char *why)
{
    if (where <= job->placement)
        return;
    job->placement = where;
    job->why_not_split = why;
}

static cleave_access access_for(unsigned found)
{
    return found & (PTX_WRITES | PTX_ATOMIC) ? CLEAVE_ACCESS_UPDATE : CLEAVE_ACCESS_READ;
}

static cleave_status check_tile_access(const exec_array *array, unsigned access,
                                       const cleave_arg *arg)
{
    if (access_for(access) & ~arg->access & CLEAVE_ACCESS_WRITE)
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "`%s` is declared as only read, but the kernel may write it", array->label);
    const tile_layout *tiles = array->layout.tiles;
    for (int axis = 0; (access & PTX_ATOMIC) && !arg->no_halo && axis < 3; axis++)
        if (tiles->before[axis] || tiles->after[axis])
            return FAIL(CLEAVE_ERROR_ARGUMENT,
                        "it has atomics on `%s`, and any that fell in the halo would be lost: "
                        "declare .no_halo if they stay in the tile",
                        array->label);
    return CLEAVE_OK;
}

/* Adds the uses of an array that the kernel reaches one way: by `arg`, if that is not NULL. */
static cleave_status reach_array(launch_job *job, exec_array *array, unsigned access,
                                 const cleave_arg *arg, uint32_t variable)
{
    uint32_t number = 0;
    TRY(call_number(&job->call, array, &number));
    unsigned declared = 0;
    bool by_function = true;
    for (size_t i = 0; i <= job->desc.footprint_count; i++) {
        const cleave_arg *declaration = i ? &job->desc.footprints[i - 1] : arg;
        if (!declaration || !declaration->access || &declaration->array->base != array)
            continue;
        declared |= declaration->access;
        by_function = by_function && declaration->boxes;
        /* An atomic is there because other blocks touch the cell, so "own cells" cannot be meant.
         */
        if (declaration->boxes || !(access & PTX_ATOMIC) || job->call.by_boxes)
            TRY(call_declare(&job->call, declaration));
    }
    if (arg && array->layout.tiles)
        return check_tile_access(array, access, arg);
    bool is_declared = declared && (by_function || !(access & PTX_ATOMIC));
    /* A kind of access that was not declared is refused only if it is sure to happen. */
    unsigned lacking = access_for(access) & ~(is_declared ? declared : 0);
    if (is_declared && (job->call.by_boxes || !(access & PTX_READS)))
        lacking &= ~(unsigned)CLEAVE_ACCESS_READ;
    if (access && lacking)
        call_use_inferred(&job->call, number, (cleave_access)lacking);
    if (access)
        ARENA_PUSH(&job->call.scratch, &job->ways,
                   (array_way){number, variable, access, is_declared});
    return CLEAVE_OK;
}

/* A view needs a use even if the kernel only asks for its size. */
static cleave_status reach_view(launch_job *job, uint32_t parameter, unsigned access)
{
    cleave_arg arg = job->desc.args[parameter];
    bool is_bare = !arg.access;
    if (is_bare)
        arg.access = access_for(access);
    else if (arg.array->base.layout.tiles && (access & PTX_READS))
        arg.access |= CLEAVE_ACCESS_READ; /* or it would find a stale halo */
    view_argument view = {job->kernel->function->params[parameter].offset, job->call.uses.count};
    ARENA_PUSH(&job->call.scratch, &job->views, view);
    TRY(reach_array(job, &arg.array->base, access, &arg, PTX_NONE));
    /* The view is of its box all the same, so that the kernel's indices mean what they would. */
    if (is_bare && !arg.array->base.layout.tiles)
        call_use_all(&job->call, job->call.uses.items[view.use].array, arg.access);
    return CLEAVE_OK;
}

static const cleave_arg *array_argument(const launch_job *job, uint32_t parameter)
{
    const cleave_arg *arg = job->desc.raw_args ? NULL : &job->desc.args[parameter];
    return arg && arg->kind == CLEAVE_ARG_ARRAY ? arg : NULL;
}

static void read_words(const launch_job *job, word *words, uint64_t *mask)
{
    const ptx_function *function = job->kernel->function;
    for (uint32_t p = 0; p < function->param_count; p++) {
        const ptx_variable *parameter = &function->params[p];
        const cleave_arg *arg = array_argument(job, p);
        for (uint64_t i = divide_up(parameter->offset, 8);
             8 * (i + 1) <= parameter->offset + parameter->size; i++) {
            words[i].parameter = p;
            /* Only its first word is a pointer, and each piece gets a view of its own. */
            if (launch_takes_view(job, p) && 8 * i != parameter->offset)
                break;
            memcpy(&words[i].value, job->parameters + 8 * i, sizeof words[i].value);
            words[i].array =
                arg ? &arg->array->base : array_at(&job->call.context->core, words[i].value, true);
            mask[i / 64] |= (uint64_t)(words[i].array != NULL) << i % 64;
        }
    }
}

static cleave_status probe_address(partition *part, void *user)
{
    return part->ops->can_address(part->port, *(const uint64_t *)user)
               ? CLEAVE_OK
               : FAIL(CLEAVE_ERROR_NOT_FOUND, "the device cannot use the address");
}

/* A word outside every array that is, or may be, used as an address. */
static cleave_status reach_outside(launch_job *job, word stray, bool is_certain)
{
    if (stray.value < NULL_PAGE_BYTES)
        return CLEAVE_OK;
    const host_buffer *buffer = host_buffer_at(job->call.context, stray.value);
    if (buffer)
        ARENA_PUSH(&job->call.scratch, &job->host_buffers, buffer->addresses);
    if (buffer ||
        engine_on_any(&job->call.context->core, probe_address, &stray.value) == CLEAVE_OK) {
        job->synchronous = true;
        restrict_to(job, PLACE_ON_THE_FIRST, "it is given a pointer to memory outside the arrays");
    } else if (is_certain && job->desc.allows_stray_pointers) {
        job->has_stray_pointer = true;
    } else if (is_certain) {
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "it uses argument %u as an address, but %#" PRIx64
                    " is in no array and no pinned host buffer",
                    stray.parameter + 1, stray.value);
    }
    return CLEAVE_OK;
}

/* A kernel can write to a constant variable only if it is given a pointer to it. */
static bool may_be_written(const launch_job *job, const word *words, const exec_array *array)
{
    for (uint32_t i = 0; i < ptx_word_count(job->kernel->function); i++)
        if (words[i].array == array)
            return true;
    return !((const cleave_array *)array)->is_constant;
}

static void reach_all_of(launch_job *job, const word *words, exec_array *array)
{
    call_use_all(&job->call, (uint32_t)job->call.arrays.count,
                 may_be_written(job, words, array) ? CLEAVE_ACCESS_UPDATE : CLEAVE_ACCESS_READ);
    ARENA_PUSH(&job->call.scratch, &job->call.arrays, array);
}

static void reach_everything(launch_job *job, const word *words, const char *why)
{
    const cleave_context *context = job->call.context;
    job->placement = PLACE_SPLIT;
    /* A grid sync or a cluster also looks like a stray pointer, but is the better reason. */
    restrict_to(job, PLACE_ON_THE_FIRST,
                job->kernel->traits.why_never_split[0] ? job->kernel->traits.why_never_split : why);
    job->lets_arrays_rest = !job->is_explained && resting_is_of_use(context);
    if (job->lets_arrays_rest) {
        for (uint32_t i = 0; i < ptx_word_count(job->kernel->function); i++)
            if (words[i].array)
                resting_wake((cleave_array *)words[i].array);
        for (cleave_array *array = TAILQ_FIRST(&context->awake); array;
             array = TAILQ_NEXT(array, awake_link))
            reach_all_of(job, words, &array->base);
    } else {
        for (size_t i = 0; i < context->core.array_count; i++)
            if (((cleave_array *)context->core.arrays[i])->rest != ARRAY_OUT_OF_REACH)
                reach_all_of(job, words, context->core.arrays[i]);
    }
    for (const host_buffer *buffer = LIST_FIRST(&job->call.context->host_buffers); buffer;
         buffer = LIST_NEXT(buffer, link)) {
        ARENA_PUSH(&job->call.scratch, &job->host_buffers, buffer->addresses);
        job->synchronous = true;
    }
}

static cleave_status reach_by_words(launch_job *job, const ptx_pointers *pointers,
                                    const word *words)
{
    for (uint32_t i = 0; i < pointers->word_count; i++) {
        const ptx_word_use *use = &pointers->words[i];
        if (words[i].array && launch_takes_view(job, words[i].parameter)) {
            TRY(reach_view(job, words[i].parameter, use->access));
        } else if (words[i].array && use->relocate) {
            TRY(reach_array(job, words[i].array, use->access,
                            array_argument(job, words[i].parameter), PTX_NONE));
            relocation moved = {.offset = 8 * i};
            TRY(call_number(&job->call, words[i].array, &moved.array));
            ARENA_PUSH(&job->call.scratch, &job->relocations, moved);
        }
    }
    return CLEAVE_OK;
}

static cleave_status reach_variables(launch_job *job, const ptx_pointers *pointers)
{
    cleave_module *module = job->kernel->module;
    for (uint32_t i = 0; i < module->parsed->variable_count; i++) {
        unsigned access = pointers->variable_access[i];
        if (access && module->variables[i]) {
            TRY(reach_array(job, &module->variables[i]->base, access, NULL, i));
        } else if (access) {
            job->uses_hidden_variable = true;
            module->wrote_hidden_variable |= access_for(access) == CLEAVE_ACCESS_UPDATE;
            if (module->wrote_hidden_variable)
                restrict_to(job, PLACE_ON_THE_FIRST, "it uses a variable that the driver hides");
        }
    }
    return CLEAVE_OK;
}

/* Why the kernel may touch any array, or NULL. */
static const char *why_unbounded(const launch_job *job, const ptx_pointers *pointers,
                                 const word *words)
{
    if (job->kernel->traits.touches_everything)
        return job->kernel->traits.why_never_split;
    if (pointers->leaks_pointer ||
        (pointers->follows_unknown_pointer && !pointers->only_doubts_an_address))
        return pointers->reason;
    /* An index may lead from it into any array, as from a - 1. */
    if (job->has_stray_pointer)
        return "it is given a pointer that is in no array";
    /* The distance between two arrays leads from one into the other. */
    for (uint32_t i = 0; i < pointers->pair_count; i++) {
        const ptx_word_pair *pair = &pointers->pairs[i];
        if (!pair->equality_only && words[pair->first].array != words[pair->second].array)
            return "it compares or subtracts pointers into different arrays";
    }
    return NULL;
}

/* An index into a struct's pointers may seem to reach its numbers, until the arguments are known.
 */
static cleave_status settle_doubt(launch_job *job, const ptx_pointers *pointers,
                                  const char **unbounded)
{
    array_call *call = &job->call;
    TRY(launch_infer(job));
    if (call->analysis.summary && infer_knows_every_array(call->analysis.summary))
        return CLEAVE_OK;
    call->arrays.count = call->uses.count = job->ways.count = job->relocations.count = 0;
    call->analysis = (remembered){0};
    call->check_cut = NULL;
    *unbounded = pointers->reason;
    return CLEAVE_OK;
}

static cleave_status refuse_views(const char *why)
{
    return FAIL(CLEAVE_ERROR_UNSUPPORTED,
                "it takes views, but cannot be split because %s: launch it from cleave_each", why);
}

static cleave_status refuse_ranks(const launch_job *job, const char *why)
{
    const char *trait = job->kernel->traits.why_never_split;
    error_record("it must run where all of the program's pointers lead, because %s",
                 trait[0] ? trait : why);
    return ranks_refuse(job->call.context, error_message());
}

cleave_status launch_find_arrays(launch_job *job)
{
    cleave_kernel *kernel = job->kernel;
    word *words = ARENA_NEW(&job->call.scratch, word, ptx_word_count(kernel->function));
    uint64_t *mask = ARENA_NEW(&job->call.scratch, uint64_t, kernel_mask_words(kernel));
    if (!words || !mask)
        return FAIL_NO_HOST_MEMORY();
    read_words(job, words, mask);
    const ptx_pointers *pointers = NULL;
    TRY(kernel_pointers(kernel, mask, &pointers));

    if (kernel->traits.why_never_split[0])
        restrict_to(job,
                    kernel->traits.needs_cooperative_launch ? PLACE_ON_THE_FIRST : PLACE_ANYWHERE,
                    kernel->traits.why_never_split);
    if (job->desc.cluster[0])
        restrict_to(job, PLACE_ANYWHERE, "it uses clusters");
    if (kernel->why_not_shifted && !job->call.by_boxes)
        restrict_to(job, PLACE_ANYWHERE, kernel->why_not_shifted);
    for (uint32_t i = 0; i < pointers->word_count; i++)
        if (!words[i].array && (pointers->words[i].is_address || pointers->words[i].may_be_address))
            TRY(reach_outside(job, words[i], pointers->words[i].is_address));

    const char *unbounded = why_unbounded(job, pointers, words);
    if (!unbounded) {
        TRY(reach_by_words(job, pointers, words));
        TRY(reach_variables(job, pointers));
    }
    if (!unbounded && pointers->only_doubts_an_address)
        TRY(settle_doubt(job, pointers, &unbounded));
    if (unbounded && job->call.by_boxes)
        return refuse_views(unbounded);
    if (job->call.context->core.ranks && (unbounded || job->placement == PLACE_ON_THE_FIRST))
        return refuse_ranks(job, unbounded ? unbounded : job->why_not_split);
    if (unbounded)
        reach_everything(job, words, unbounded);
    if (job->call.scratch.failed)
        return FAIL_NO_HOST_MEMORY();
    if (job->call.by_boxes)
        TRY(boxes_arrange(&job->call, job->desc.hides_exchange ? TILES_IN_SLICES : TILES_WHOLE));
    return job->call.is_fixed && job->placement != PLACE_SPLIT ? refuse_views(job->why_not_split)
                                                               : CLEAVE_OK;
}
