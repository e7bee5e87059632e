/* Has a launch's footprints inferred, and holds its declarations against them. */
#include "api/launch/launch.h"

#include "api/mirror.h"
#include "base/numbers.h"
#include "infer/witness.h"
#include "plan/footprint.h"
#include "ptx/calls.h"

#include <string.h>

/* Bases on all partitions agree modulo this. */
static const uint64_t SHARED_ALIGNMENT = 256;
static const size_t COMPARISON_BYTES = 4 * MIB;

static cleave_status open_memo(cleave_kernel *kernel)
{
    if (!kernel->program)
        TRY(infer_prepare(kernel->module->parsed, kernel->function, &kernel->program));
    return kernel->memo ? CLEAVE_OK : infer_memo_create(kernel->program, &kernel->memo);
}

static uint32_t *no_arrays(arena *scratch, size_t count)
{
    uint32_t *numbers = ARENA_NEW(scratch, uint32_t, count);
    for (size_t i = 0; numbers && i < count; i++)
        numbers[i] = PLAN_NO_ARRAY;
    return numbers;
}

static cleave_status describe(launch_job *job, infer_launch *launch)
{
    array_call *call = &job->call;
    const ptx_module *parsed = job->kernel->module->parsed;
    uint32_t *words = no_arrays(&call->scratch, ptx_word_count(job->kernel->function));
    uint32_t *variables = no_arrays(&call->scratch, parsed->variable_count);
    infer_array *arrays = ARENA_NEW(&call->scratch, infer_array, call->arrays.count);
    if (call->scratch.failed)
        return FAIL_NO_HOST_MEMORY();
    for (size_t i = 0; i < call->arrays.count; i++) {
        const cleave_array *array = (const cleave_array *)call->arrays.items[i];
        uint64_t address = array_address(&array->base);
        uint64_t aligned =
            address |
            (array->is_variable ? min_u64(array->alignment, SHARED_ALIGNMENT) : SHARED_ALIGNMENT);
        arrays[i] = (infer_array){.address = address,
                                  .bytes = layout_bytes(&array->base.layout),
                                  .alignment = (uint32_t)(aligned & -aligned),
                                  .contents = mirror_contents(array)};
    }
    for (size_t i = 0; i < job->relocations.count; i++)
        words[job->relocations.items[i].offset / 8] = job->relocations.items[i].array;
    for (size_t i = 0; i < job->ways.count; i++) {
        const array_way *way = &job->ways.items[i];
        arrays[way->array].access |= way->access;
        arrays[way->array].is_declared |= way->is_declared;
        if (way->access & (PTX_WRITES | PTX_ATOMIC))
            arrays[way->array].contents = NULL;
        if (way->variable != PTX_NONE)
            variables[way->variable] = way->array;
    }
    *launch = (infer_launch){.parameters = job->parameters,
                             .word_arrays = words,
                             .variable_arrays = variables,
                             .arrays = arrays,
                             .array_count = (uint32_t)call->arrays.count};
    memcpy(launch->grid, job->desc.grid, sizeof launch->grid);
    memcpy(launch->block, job->desc.block, sizeof launch->block);
    return CLEAVE_OK;
}

static cleave_status refuse_declaration(const launch_job *job, const exec_array *array,
                                        const infer_witness *proof)
{
    char where[200];
    ptx_write_reason(where, sizeof where, job->kernel->module->parsed, proof->source,
                     layout_cell_in_words(&array->layout, proof->offset).text);
    return FAIL(CLEAVE_ERROR_ARGUMENT,
                "the footprint declared for `%s` is too small: block (%u,%u,%u) %s %s; pass it "
                "with CLEAVE_ARRAY to have it inferred",
                array->label, proof->block[0], proof->block[1], proof->block[2],
                proof->how == PTX_READS ? "reads" : "writes", where);
}

static bool rests_on_declarations(const launch_job *job, uint32_t array)
{
    bool is_reached = false;
    for (size_t i = 0; i < job->ways.count; i++) {
        if (job->ways.items[i].array == array && !job->ways.items[i].is_declared)
            return false;
        is_reached = is_reached || job->ways.items[i].array == array;
    }
    return is_reached;
}

static bool may_stray(const array_call *call, uint32_t array, const block_range *blocks,
                      const footprint *declared)
{
    arena scratch = {.limit = COMPARISON_BYTES};
    const footprint found = infer_memo_footprint(call->memo, array, &scratch, blocks);
    const region reads = region_subtract(&scratch, found.reads, declared->reads);
    const region rest = region_union(&scratch, reads, footprint_changes(&scratch, &found));
    const bool strays =
        !region_is_empty(region_subtract(&scratch, rest, declared->writes)) || scratch.failed;
    arena_release(&scratch);
    return strays;
}

static cleave_status look_for_witness(const launch_job *job, arena *memory, const plan_cut *cut)
{
    const array_call *call = &job->call;
    for (uint32_t array = 0; array < call->arrays.count; array++) {
        for (uint32_t i = 0; rests_on_declarations(job, array) && i < cut->piece_count; i++) {
            const block_range *blocks = &cut->pieces[i].blocks;
            footprint declared = {0};
            infer_witness proof = {0};
            TRY(call_declared_footprint(call, array, memory, blocks, &declared));
            if (!memory->failed && may_stray(call, array, blocks, &declared))
                TRY(infer_find_witness(call->analysis.summary, &call->inferred, blocks, array,
                                       &declared, &proof));
            if (proof.is_found)
                return refuse_declaration(job, call->arrays.items[array], &proof);
        }
    }
    return CLEAVE_OK;
}

/* A loop plans the same cut from several states before it settles. */
static cleave_status check_declarations(void *user, arena *memory, const plan_cut *cut)
{
    const launch_job *job = user;
    const uint64_t hash = call_hash_cut(&job->call, cut);
    uint64_t *known = &job->kernel->sound_cuts[hash % COUNT_OF(job->kernel->sound_cuts)];
    if (hash && *known == hash)
        return CLEAVE_OK;
    TRY(look_for_witness(job, memory, cut));
    *known = memory->failed ? 0 : hash;
    return CLEAVE_OK;
}

bool launch_has_declarations(const launch_job *job)
{
    for (size_t i = 0; i < job->ways.count; i++)
        if (job->ways.items[i].is_declared)
            return true;
    return false;
}

cleave_status launch_infer(launch_job *job)
{
    array_call *call = &job->call;
    bool has_declarations = launch_has_declarations(job);
    /* One partition holds everything, so it gains nothing from knowing what a launch touches. */
    bool is_of_use =
        call->context->core.partition_count > 1 || has_declarations || job->is_explained;
    if (call->by_boxes || !job->ways.count || !is_of_use)
        return CLEAVE_OK;
    TRY(open_memo(job->kernel));
    TRY(describe(job, &call->inferred));
    TRY(infer_memo_find(job->kernel->memo, &call->inferred, &call->analysis));
    call->context->core.stats.analyses += call->analysis.is_new && !job->is_explained;
    call->check_cut = has_declarations ? check_declarations : NULL;
    if (!has_declarations && job->kernel->latest_analysis == call->analysis.serial)
        call->proven_axis = (uint32_t)(job->kernel->latest_axis + 1);
    call->memo = job->kernel->memo;
    return CLEAVE_OK;
}
