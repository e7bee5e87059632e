#include "infer/witness.h"

#include "base/error.h"
#include "base/numbers.h"
#include "infer/cases.h"

enum {
    MOST_THREADS_TRIED = 6
};

static const size_t SCRATCH_BYTES = 16 * MIB;

static bool depends_on_data(const array_access *each)
{
    return !each->offset || each->offset->from.is_data;
}

infer_blame infer_find_blame(const infer_summary *summary, const infer_launch *launch,
                             const block_range *blocks, uint32_t array, uint64_t offset,
                             unsigned how)
{
    arena scratch = {.limit = SCRATCH_BYTES};
    access_query query = query_for_blocks(launch, blocks, array, &scratch);
    infer_blame blame = {0};
    for (size_t i = summary->accesses.count; i-- > 0 && !blame.is_unknown && !scratch.failed;) {
        const array_access *each = &summary->accesses.items[i];
        if (each->array == array && each->touch.how & how &&
            region_find(access_region(&query, each), offset, &(span){0}))
            blame = (infer_blame){true, each->source, depends_on_data(each)};
    }
    arena_release(&scratch);
    return blame;
}

static region beyond(access_query query, const array_access *each, const footprint *allowed)
{
    query.covered = allowed->writes;
    region extra = region_subtract(query.memory, access_region(&query, each), allowed->writes);
    return each->touch.how == PTX_READS ? region_subtract(query.memory, extra, allowed->reads)
                                        : extra;
}

static bool may_stray(access_query query, const array_access *each, const footprint *allowed)
{
    arena scratch = {.limit = SCRATCH_BYTES};
    query.memory = &scratch;
    bool strays = !region_is_empty(beyond(query, each, allowed)) && !scratch.failed;
    arena_release(&scratch);
    return strays;
}

/* Halves each index's range in turn, down to one thread that may stray. */
static bool find_suspect(access_query query, const array_access *each, const footprint *allowed,
                         uint32_t thread[INDEX_SYMBOLS])
{
    if (!may_stray(query, each, allowed))
        return false;
    for (int i = INDEX_SYMBOLS; i-- > 0;) {
        interval *range = &query.indices[i];
        while (!interval_is_point(*range)) {
            interval upper = {wide_floor(range->low + range->high, 2) + 1, range->high};
            range->high = upper.low - 1;
            if (!may_stray(query, each, allowed))
                *range = upper;
        }
        thread[i] = (uint32_t)range->low;
    }
    return may_stray(query, each, allowed);
}

static cleave_status try_thread(const infer_summary *summary, const infer_launch *launch,
                                access_query query, uint32_t array, const footprint *allowed,
                                const uint32_t thread[INDEX_SYMBOLS], infer_witness *witness)
{
    infer_summary *alone = NULL;
    TRY(summary_create(summary->program, launch, thread, &alone));
    arena scratch = {.limit = SCRATCH_BYTES};
    query.memory = &scratch;
    for (size_t i = 0; i < alone->accesses.count && !witness->is_found; i++) {
        const array_access *each = &alone->accesses.items[i];
        if (each->array != array || each->known || !sum_is_constant(each->offset) ||
            each->touch.may_be_smaller)
            continue;
        region extra = beyond(query, each, allowed);
        if (!region_is_empty(extra) && !scratch.failed)
            *witness = (infer_witness){true,
                                       {thread[0], thread[1], thread[2]},
                                       {thread[3], thread[4], thread[5]},
                                       region_hull(extra).start,
                                       each->touch.how,
                                       each->source};
    }
    arena_release(&scratch);
    infer_summary_destroy(alone);
    return CLEAVE_OK;
}

cleave_status infer_find_witness(const infer_summary *summary, const infer_launch *launch,
                                 const block_range *blocks, uint32_t array,
                                 const footprint *allowed, infer_witness *witness)
{
    access_query query = query_for_blocks(launch, blocks, array, NULL);
    *witness = (infer_witness){0};
    int tries = 0;
    for (size_t i = 0;
         i < summary->accesses.count && tries < MOST_THREADS_TRIED && !witness->is_found; i++) {
        const array_access *each = &summary->accesses.items[i];
        uint32_t thread[INDEX_SYMBOLS];
        if (each->array != array || depends_on_data(each) ||
            !find_suspect(query, each, allowed, thread))
            continue;
        tries++;
        TRY(try_thread(summary, launch, query, array, allowed, thread, witness));
    }
    return CLEAVE_OK;
}
