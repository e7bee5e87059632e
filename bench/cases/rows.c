#include "cases/rows.h"

#include <fnmatch.h>
#include <inttypes.h>

const char NEEDS_A_GPU[] = "it needs a real GPU";
const char BASELINE_NEEDS_A_GPU[] = "the baseline is skipped: it needs a real GPU";

bool row_is_picked(const bench *run, const char *name)
{
    for (const char *rest = run->wish->only; rest; rest++) {
        char pattern[128];
        size_t length = strcspn(rest, ",");
        SET_TEXT(pattern, "%.*s", (int)length, rest);
        if (fnmatch(pattern, name, 0) == 0)
            return true;
        rest += length;
        if (!*rest)
            return false;
    }
    return true;
}

void note_failure(results *out)
{
    fflush(stdout);
    if (is_first_rank(company_meeting()))
        fprintf(stderr, "cleave-bench: %s\n", failure_message());
    results_add_failure(out);
}

typedef struct filling {
    const bench *run;
    row_filler fill;
    const void *subject;
    row *line;
} filling;

static bool fill_in(void *user)
{
    const filling *job = user;
    return job->fill(job->run, job->subject, job->line);
}

bool measure_row(const bench *run, row line, row_filler fill, const void *subject)
{
    if (!row_is_picked(run, line.name))
        return true;
    if (!*line.devices.description)
        line.devices = fleet_label(&run->devices);
    line.is_skipped = run->why_skipped != NULL;
    if (line.is_skipped) {
        SET_TEXT(line.note, "%s", run->why_skipped);
    } else if (!company_of_first(line.devices.ranks ? (uint32_t)line.devices.ranks : 1, fill_in,
                                 &(filling){run, fill, subject, &line})) {
        failure_record("%s: %s", line.name, failure_message());
        if (run->has_targets)
            note_failure(run->out);
        return run->has_targets;
    }
    return results_add(run->out, &line);
}

bench skipping_if(const bench *run, bool is_skipped, const char *why)
{
    bench copy = *run;
    if (is_skipped && !copy.why_skipped)
        copy.why_skipped = why;
    return copy;
}

static bool has_full_sizes(const bench *run)
{
    return run->has_targets || fleet_has_real_gpus(&run->devices);
}

uint64_t size_or(const bench *run, uint64_t given, uint64_t on_gpus, uint64_t interpreted)
{
    return given ? given : has_full_sizes(run) ? on_gpus : interpreted;
}

int rounds_or(const bench *run, int usual)
{
    return run->wish->rules.rounds ? run->wish->rules.rounds : usual;
}

int steps_to_check(const bench *run)
{
    int usual = (int)size_or(run, 0, 200, 6);
    int given = run->wish->rules.steps;
    return given && given < usual ? given : usual;
}

contest_rules fine_rules(const bench *run)
{
    contest_rules rules = run->wish->rules;
    rules.is_fine = fleet_has_real_gpus(&run->devices);
    return rules;
}

int lattice_turns(const bench *run)
{
    return (int)size_or(run, 0, 1024, 4);
}

plate_size plate_size_of(const bench *run, int which)
{
    static const uint64_t sides[PLATE_COUNT] = {16384, 4096, 1024};
    plate_size size = {size_or(run, run->wish->plate[0], sides[which], 128),
                       size_or(run, run->wish->plate[1], sides[which], 128), ""};
    if (size.width == size.height)
        SET_TEXT(size.name, "%" PRIu64, size.width);
    else
        SET_TEXT(size.name, "%" PRIu64 "x%" PRIu64, size.width, size.height);
    return size;
}

int plate_size_count(const bench *run)
{
    return has_full_sizes(run) && !run->wish->plate[0] ? PLATE_COUNT : 1;
}
