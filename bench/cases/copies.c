/* Uploads and downloads of pageable memory, beside cudaMemcpy. */
#include "cases/plain_cuda.h"
#include "cases/rows.h"
#include "common/field.h"

#include <inttypes.h>

enum {
    USUAL_ROUNDS = 3,
    PLAIN = 0,
    OURS,
};

static const table_form FORM = {
    "copies",
    "A whole array to and from pageable host memory, in turns with cudaMemcpy on the first GPU, "
    "after a check that every word comes back.",
    .columns = {[PLAIN] = {"cuda_memcpy_gb_per_s", "cudaMemcpy, GB/s", 1, true},
                [OURS] = {"cleave_gb_per_s", "cleave, GB/s", 1, true}},
    .headline = OURS, .chart = CHART_BARS};

/* Made for the first row that is picked, and kept for the others. */
typedef struct buffers {
    uint64_t bytes;
    field host;
    void *plain;
    size_t partitions;
    cleave_context *context;
    cleave_array *array;
} buffers;

typedef struct copy {
    buffers *memory;
    size_t partitions;
    bool is_upload;
} copy;

static bool copy_plainly(void *work, int times)
{
    const copy *way = work;
    buffers *memory = way->memory;
    void *to = way->is_upload ? memory->plain : memory->host.values;
    void *from = way->is_upload ? memory->host.values : memory->plain;
    for (int i = 0; i < times; i++)
        if (!cuda_succeeds(cudaMemcpy(to, from, memory->bytes, cudaMemcpyDefault)))
            return false;
    return cuda_succeeds(cudaDeviceSynchronize());
}

static bool copy_on_cleave(void *work, int times)
{
    const copy *way = work;
    buffers *memory = way->memory;
    for (int i = 0; i < times; i++)
        if (!SUCCEEDS(way->is_upload ? cleave_array_upload(memory->array, memory->host.values)
                                     : cleave_array_download(memory->array, memory->host.values)))
            return false;
    return SUCCEEDS(cleave_context_wait(memory->context));
}

static uint64_t word_at(uint64_t index)
{
    return (index + 1) * 0x9E3779B97F4A7C15U;
}

static bool check_round_trip(buffers *memory)
{
    uint64_t *words = (void *)memory->host.values;
    uint64_t count = memory->bytes / sizeof *words;
    for (uint64_t i = 0; i < count; i++)
        words[i] = word_at(i);
    if (!SUCCEEDS(cleave_array_upload(memory->array, words)))
        return false;
    memset(words, 0, memory->bytes);
    if (!SUCCEEDS(cleave_array_download(memory->array, words)))
        return false;
    for (uint64_t i = 0; i < count; i++)
        if (words[i] != word_at(i))
            return FAILURE("byte %" PRIu64 " came back wrong, so it is not timed", 8 * i);
    return true;
}

static bool set_up(const bench *run, buffers *memory, size_t partitions)
{
    fleet devices = fleet_part(&run->devices, 0, partitions);
    if (!memory->host.values &&
        !field_create(1, (uint64_t[]){memory->bytes / sizeof(float)}, &memory->host))
        return false;
    if (fleet_has_real_gpus(&devices) && !memory->plain &&
        !(cuda_succeeds(cudaSetDevice(devices.members[0].gpu)) &&
          cuda_succeeds(cudaMalloc(&memory->plain, memory->bytes))))
        return false;
    if (memory->partitions == partitions)
        return true;
    cleave_context_destroy(memory->context);
    memory->context = NULL;
    bool ready =
        fleet_open(&devices, (cleave_context_desc){0}, &memory->context) &&
        SUCCEEDS(cleave_array_create(
            memory->context, &(cleave_array_desc){.shape = {memory->bytes}}, &memory->array)) &&
        check_round_trip(memory);
    memory->partitions = ready ? partitions : 0;
    return ready;
}

static bool fill_row(const bench *run, const void *subject, row *line)
{
    copy way = *(const copy *)subject;
    contest_rules rules = run->wish->rules;
    rules.rounds = rounds_or(run, USUAL_ROUNDS);
    /* Finding the steps would double the time of large copies. */
    if (!rules.steps && way.memory->bytes >= 1 << 30)
        rules.steps = 1;
    contest_times times;
    if (!set_up(run, way.memory, way.partitions) ||
        !contest_time((contestant){way.memory->plain ? copy_plainly : NULL, &way},
                      (contestant){copy_on_cleave, &way}, rules, &times))
        return false;
    line->figures[PLAIN] = summary_inverse(times.reference, 1e-9 * (double)way.memory->bytes);
    line->figures[OURS] = summary_inverse(times.candidate, 1e-9 * (double)way.memory->bytes);
    SET_TEXT(line->note, "%s", way.memory->plain ? "" : BASELINE_NEEDS_A_GPU);
    return true;
}

static bool add_both_ways(const bench *run, buffers *memory, size_t partitions)
{
    fleet devices = fleet_part(&run->devices, 0, partitions);
    const char *ending = partitions < run->devices.count ? "-one" : "";
    row up = {.devices = fleet_label(&devices), .goal = target_if(run, (target){AT_LEAST, 25})};
    row down = up;
    SET_TEXT(up.name, "upload%s", ending);
    SET_TEXT(down.name, "download%s", ending);
    return measure_row(run, up, fill_row, &(copy){memory, partitions, true}) &&
           measure_row(run, down, fill_row, &(copy){memory, partitions, false});
}

bool bench_copies(const bench *run)
{
    uint64_t mebibytes = size_or(run, run->wish->mebibytes, 8192, 16);
    size_t count = run->devices.count;
    buffers memory = {.bytes = mebibytes << 20};
    bool added =
        results_begin(run->out, &FORM, "Copies of %" PRIu64 " MiB of pageable memory", mebibytes) &&
        (count == 1 || run->has_targets || add_both_ways(run, &memory, 1)) &&
        add_both_ways(run, &memory, count);
    cleave_context_destroy(memory.context);
    if (memory.plain)
        cudaFree(memory.plain);
    field_destroy(&memory.host);
    return added;
}
