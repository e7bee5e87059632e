#include "infer/fingerprint.h"

#include <string.h>

typedef struct writer {
    arena *memory;
    arena scratch;
    fingerprint words;
    uint32_t *numbers; /* for each symbol, its place in `seen` from 1, or 0 */
    ARENA_LIST(const symbol *) seen;
} writer;

static void write_number(writer *job, wide number)
{
    ARENA_PUSH(job->memory, &job->words, (uint64_t)number);
    ARENA_PUSH(job->memory, &job->words, (uint64_t)((unsigned_wide)number >> 64));
}

static void write_word(writer *job, uint64_t word)
{
    ARENA_PUSH(job->memory, &job->words, word);
}

static void write_sum(writer *job, const sum *value)
{
    write_word(job, value ? value->count : UINT64_MAX);
    if (!value)
        return;
    write_number(job, value->constant);
    for (uint32_t i = 0; i < value->count; i++) {
        const symbol *name = value->terms[i].symbol;
        if (!job->numbers[name->id]) {
            ARENA_PUSH(&job->scratch, &job->seen, name);
            job->numbers[name->id] = (uint32_t)job->seen.count;
        }
        write_number(job, value->terms[i].factor);
        write_word(job, job->numbers[name->id]);
    }
}

static void write_formula(writer *job, const formula *test)
{
    write_word(job, test->kind);
    if (test->atom)
        write_sum(job, test->atom);
    if (test->left && !job->memory->failed) {
        write_formula(job, test->left);
        write_formula(job, test->right);
    }
}

static void write_symbol(writer *job, const symbol *name)
{
    write_word(job, name->id < INDEX_SYMBOLS ? name->id : INDEX_SYMBOLS + name->kind);
    write_number(job, name->range.low);
    write_number(job, name->range.high);
    write_number(job, name->kind == SYMBOL_CHOICE ? name->option_count : name->divisor);
    write_sum(job, name->left);
    write_sum(job, name->right);
    for (uint32_t i = 0; i < name->option_count; i++) {
        write_formula(job, name->options[i].when);
        write_sum(job, name->options[i].value);
    }
}

static void write_access(writer *job, const array_access *each, const path *before)
{
    const touch *what = &each->touch;
    write_word(job, (uint64_t)what->bytes << 24 | (uint64_t)what->type << 16 |
                        (uint64_t)what->operation << 8 | what->how);
    write_sum(job, each->offset);
    write_word(job, each->shifts.count);
    for (size_t i = 0; i < each->shifts.count; i++)
        write_word(job, (uint64_t)each->shifts.items[i]);
    const path *common = path_common(each->known, before);
    write_word(job, common ? common->length : 0);
    write_word(job, each->known ? each->known->length : 0);
    for (const path *on = each->known; on != common; on = on->parent)
        write_formula(job, on->fact);
}

fingerprint fingerprint_of(const infer_summary *summary, uint32_t array, arena *memory)
{
    writer job = {.memory = memory};
    job.numbers = ARENA_NEW(&job.scratch, uint32_t, summary->math.symbol_count);
    const path *before = NULL;
    write_word(&job, summary->why_unknown != NULL);
    for (size_t i = 0; job.numbers && i < summary->accesses.count && !memory->failed; i++) {
        if (summary->accesses.items[i].array != array)
            continue;
        write_access(&job, &summary->accesses.items[i], before);
        before = summary->accesses.items[i].known;
    }
    write_word(&job, UINT64_MAX);
    for (size_t i = 0; i < job.seen.count && !memory->failed; i++)
        write_symbol(&job, job.seen.items[i]);
    memory->failed = memory->failed || job.scratch.failed;
    arena_release(&job.scratch);
    return job.words;
}

bool fingerprints_equal(const fingerprint *a, const fingerprint *b)
{
    return a->count == b->count && memcmp(a->items, b->items, a->count * sizeof *a->items) == 0;
}
