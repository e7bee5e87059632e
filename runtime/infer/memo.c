#include "infer/memo.h"

#include "base/error.h"
#include "base/numbers.h"
#include "infer/fingerprint.h"
#include "infer/translation.h"
#include "plan/footprint.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ENTRIES = 64,
    /* However large they are, for loops that take turns between launches. */
    FEWEST_KEPT = 3,
    BRANCH_BITS = 3,
};

static const size_t MOST_BYTES = 8 * MIB;
static const size_t PROJECTION_BYTES = 4 * MIB;
static const size_t FINGERPRINT_BYTES = 4 * MIB;
/* Copying a table of this size to every partition costs about as much as planning again. */
static const uint64_t LARGEST_TABLE_BYTES = MIB;

typedef struct projection {
    block_range blocks;
    uint32_t array;
    footprint print;
    struct projection *children[1 << BRANCH_BITS]; /* by the next bits of a hash */
} projection;

typedef struct entry {
    infer_summary *summary;
    uint64_t serial;
    infer_launch launch;       /* with no parameters, and contents that must not be read */
    ARENA_LIST(input) needed;  /* the inputs that the footprints depend on */
    fingerprint *fingerprints; /* for each array, or NULL if they are too long */
    arena memory;
    projection *projections;
    arena projection_memory;
} entry;

struct infer_memo {
    const infer_program *program;
    entry entries[MOST_ENTRIES];
    uint8_t by_age[MOST_ENTRIES]; /* the most recently used first, and the unused last */
    size_t count;
};

cleave_status infer_memo_create(const infer_program *program, infer_memo **memo)
{
    infer_memo *made = calloc(1, sizeof *made);
    if (!made)
        return FAIL_NO_HOST_MEMORY();
    made->program = program;
    for (size_t i = 0; i < MOST_ENTRIES; i++)
        made->by_age[i] = (uint8_t)i;
    *memo = made;
    return CLEAVE_OK;
}

static void release(entry *each)
{
    infer_summary_destroy(each->summary);
    arena_release(&each->memory);
    arena_release(&each->projection_memory);
}

static entry *entry_at(infer_memo *memo, size_t age)
{
    return &memo->entries[memo->by_age[age]];
}

void infer_memo_destroy(infer_memo *memo)
{
    while (memo && memo->count)
        release(entry_at(memo, --memo->count));
    free(memo);
}

static bool have_one_shape(const infer_program *program, const infer_launch *a,
                           const infer_launch *b)
{
    if (memcmp(a->grid, b->grid, sizeof a->grid) != 0 ||
        memcmp(a->block, b->block, sizeof a->block) != 0 || a->array_count != b->array_count)
        return false;
    for (uint32_t i = 0; i < a->array_count; i++) {
        const infer_array *one = &a->arrays[i];
        const infer_array *two = &b->arrays[i];
        if (one->bytes != two->bytes || one->alignment != two->alignment ||
            one->access != two->access || one->is_declared != two->is_declared ||
            !one->contents != !two->contents)
            return false;
    }
    for (uint32_t i = 0; i < ptx_word_count(program->kernel); i++)
        if (a->word_arrays[i] != b->word_arrays[i])
            return false;
    for (uint32_t i = 0; i < program->module->variable_count; i++)
        if (a->variable_arrays[i] != b->variable_arrays[i])
            return false;
    return true;
}

static bool serves(const infer_memo *memo, const entry *each, const infer_launch *launch)
{
    if (!have_one_shape(memo->program, &each->launch, launch))
        return false;
    for (size_t i = 0; i < each->needed.count; i++)
        if (input_value(launch, &each->needed.items[i]) != each->needed.items[i].value)
            return false;
    return true;
}

static void take_fingerprints(entry *fresh)
{
    arena scratch = {.limit = FINGERPRINT_BYTES};
    fingerprint *fingerprints = ARENA_NEW(&fresh->memory, fingerprint, fresh->launch.array_count);
    for (uint32_t i = 0; fingerprints && i < fresh->launch.array_count; i++) {
        fingerprints[i] = fingerprint_of(fresh->summary, i, &scratch);
        fingerprints[i].items = arena_copy(&fresh->memory, fingerprints[i].items,
                                           fingerprints[i].count, sizeof(uint64_t));
    }
    fresh->fingerprints = scratch.failed || fresh->memory.failed ? NULL : fingerprints;
    arena_release(&scratch);
}

static bool is_small_table(const entry *each, uint32_t array)
{
    for (size_t i = 0; i < each->summary->accesses.count; i++) {
        const array_access *one = &each->summary->accesses.items[i];
        if (one->array == array && one->touch.how != PTX_READS)
            return false;
    }
    return !each->launch.arrays[array].is_declared &&
           each->launch.arrays[array].bytes <= LARGEST_TABLE_BYTES;
}

/* An earlier entry whose accesses are the same, or with `but_for_tables` are the same elsewhere. */
static const entry *find_twin(infer_memo *memo, const entry *fresh, bool but_for_tables)
{
    for (size_t age = 0; fresh->fingerprints && age < memo->count; age++) {
        const entry *old = entry_at(memo, age);
        bool is_twin =
            old->fingerprints && have_one_shape(memo->program, &old->launch, &fresh->launch);
        for (uint32_t i = 0; is_twin && i < fresh->launch.array_count; i++)
            is_twin = fingerprints_equal(&old->fingerprints[i], &fresh->fingerprints[i]) ||
                      (but_for_tables && is_small_table(fresh, i) && is_small_table(old, i));
        if (is_twin)
            return old;
    }
    return NULL;
}

/* Where only the place in a small table has moved, all of the table counts as read from now on. */
static void widen_tables(entry *fresh, const entry *twin)
{
    static int64_t no_shift[] = {0};
    for (uint32_t array = 0; array < fresh->launch.array_count; array++) {
        bool has_moved =
            !fingerprints_equal(&twin->fingerprints[array], &fresh->fingerprints[array]);
        for (size_t i = 0; has_moved && i < fresh->summary->accesses.count; i++) {
            array_access *each = &fresh->summary->accesses.items[i];
            if (each->array == array)
                *each = (array_access){.array = array,
                                       .touch.how = PTX_READS,
                                       .shifts = {no_shift, 1, 1},
                                       .source = each->source};
        }
    }
    take_fingerprints(fresh);
}

static void list_needed_inputs(entry *fresh)
{
    const infer_summary *summary = fresh->summary;
    uint64_t needed = summary->deciding_inputs;
    for (size_t i = 0; i < summary->accesses.count; i++)
        needed |= summary->accesses.items[i].inputs;
    for (size_t i = 0; i < summary->inputs.count; i++)
        if (needed & input_bit(i))
            ARENA_PUSH(&fresh->memory, &fresh->needed, summary->inputs.items[i]);
}

static cleave_status analyse(infer_memo *memo, const infer_launch *launch, entry *fresh)
{
    static atomic_uint_fast64_t serials;
    const infer_program *program = memo->program;
    arena *memory = &fresh->memory;
    TRY(infer_analyse(program, launch, &fresh->summary));
    fresh->launch = *launch;
    fresh->launch.parameters = NULL;
    fresh->launch.arrays =
        arena_copy(memory, launch->arrays, launch->array_count, sizeof(infer_array));
    fresh->launch.word_arrays =
        arena_copy(memory, launch->word_arrays, ptx_word_count(program->kernel), sizeof(uint32_t));
    fresh->launch.variable_arrays = arena_copy(memory, launch->variable_arrays,
                                               program->module->variable_count, sizeof(uint32_t));
    take_fingerprints(fresh);
    const entry *twin = find_twin(memo, fresh, false);
    const entry *near_twin = twin ? NULL : find_twin(memo, fresh, true);
    if (near_twin) {
        widen_tables(fresh, near_twin);
        twin = find_twin(memo, fresh, false);
    }
    fresh->serial = twin ? twin->serial : ++serials;
    list_needed_inputs(fresh);
    return memory->failed ? FAIL_NO_HOST_MEMORY() : CLEAVE_OK;
}

/* Without its projections: ranks have different ones, but must forget the same summaries. */
static size_t bytes_of(const entry *each)
{
    return each->memory.bytes + each->summary->math.memory.bytes;
}

static void forget_old_projections(infer_memo *memo)
{
    size_t bytes = 0;
    for (size_t age = 0; age < memo->count; age++) {
        entry *each = entry_at(memo, age);
        bytes += each->projection_memory.bytes;
        if (bytes > MOST_BYTES && age >= FEWEST_KEPT) {
            arena_release(&each->projection_memory);
            each->projections = NULL;
        }
    }
}

static void add_as_oldest(infer_memo *memo, const entry *fresh)
{
    size_t kept = 0;
    for (size_t bytes = bytes_of(fresh); kept < memo->count && kept + 1 < MOST_ENTRIES; kept++) {
        bytes += bytes_of(entry_at(memo, kept));
        if (bytes > MOST_BYTES && kept >= FEWEST_KEPT)
            break;
    }
    while (memo->count > kept)
        release(entry_at(memo, --memo->count));
    forget_old_projections(memo);
    *entry_at(memo, memo->count++) = *fresh;
}

cleave_status infer_memo_find(infer_memo *memo, const infer_launch *launch, remembered *found)
{
    size_t age = 0;
    while (age < memo->count && !serves(memo, entry_at(memo, age), launch))
        age++;
    bool is_new = age == memo->count;
    if (is_new) {
        entry fresh = {.projection_memory.limit = PROJECTION_BYTES};
        cleave_status status = analyse(memo, launch, &fresh);
        if (status != CLEAVE_OK) {
            release(&fresh);
            return status;
        }
        add_as_oldest(memo, &fresh);
        age = memo->count - 1;
    }
    uint8_t index = memo->by_age[age];
    memmove(memo->by_age + 1, memo->by_age, age);
    memo->by_age[0] = index;
    *found = (remembered){memo->entries[index].summary, memo->entries[index].serial, is_new};
    return CLEAVE_OK;
}

/* Where the projection of these blocks is, or would be put. */
static projection **place_of(entry *latest, uint32_t array, const block_range *blocks)
{
    projection **place = &latest->projections;
    uint64_t hash = array;
    for (int axis = 0; axis < 3; axis++)
        hash = hash_word(hash, (uint64_t)blocks->count[axis] << 32 | blocks->first[axis]);
    for (; *place; hash <<= BRANCH_BITS) {
        if ((*place)->array == array && memcmp(&(*place)->blocks, blocks, sizeof *blocks) == 0)
            break;
        place = &(*place)->children[hash >> (64 - BRANCH_BITS)];
    }
    return place;
}

/* The model follows from the blocks alone, so ranks agree whatever each has remembered. */
static bool copy_model(infer_memo *memo, uint32_t array, arena *memory, const block_range *blocks,
                       footprint *print)
{
    const entry *latest = entry_at(memo, 0);
    const block_range model = translation_model(&latest->launch, blocks);
    int64_t bytes = 0;
    if (memcmp(&model, blocks, sizeof model) == 0 ||
        !translation_find(latest->summary, &latest->launch, array, blocks, &bytes))
        return false;
    const footprint modelled = infer_memo_footprint(memo, array, memory, &model);
    return translation_apply(memory, &modelled, bytes, latest->launch.arrays[array].bytes, print);
}

footprint infer_memo_footprint(infer_memo *memo, uint32_t array, arena *memory,
                               const block_range *blocks)
{
    entry *latest = entry_at(memo, 0);
    const projection *known = *place_of(latest, array, blocks);
    if (known)
        return known->print;
    footprint print = {0};
    if (!copy_model(memo, array, memory, blocks, &print))
        infer_array_footprint(latest->summary, &latest->launch, array, memory, blocks, &print);
    arena *lasting = &latest->projection_memory;
    projection kept = {*blocks, array, footprint_copy(lasting, &print), {NULL}};
    if (!memory->failed && !lasting->failed)
        *place_of(latest, array, blocks) = arena_copy(lasting, &kept, 1, sizeof kept);
    return print;
}
