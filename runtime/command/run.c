/* cleave run: starts a single-GPU program with the stand-in for cudart in front of it. */
#include "cli/program_files.h"
#include "run_check.h"
#include "run_preload.h"
#include "run_report.h"
#include "seats.h"
#include "trace_flag.h"

#include "cli/atomic_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct request {
    const char *selector, *split, *report, *trace;
    bool quiet, anyway;
    char **program;
} request;

static bool flag_split(const char *text, void *value)
{
    return (strcmp(text, "auto") == 0 || strcmp(text, "always") == 0 ||
            FAILURE("auto or always")) &&
           flag_text(text, value);
}

static void print_help(const flag *flags)
{
    puts("Usage: cleave run [FLAGS] -- PROGRAM [ARGUMENTS]\n\n"
         "Runs a single-GPU program, linked with nvcc's -cudart shared, on all the chosen GPUs.\n");
    flags_print_help(flags, stdout);
    puts("  --quiet          leave out the table at the end\n"
         "  --anyway         skip the checks before the start, for imports that are never called");
}

static uint32_t oldest_architecture(const seating *found)
{
    uint32_t oldest = 0;
    for (uint32_t i = 0; i < found->count; i++)
        if (!oldest || found->seats[i].architecture < oldest)
            oldest = found->seats[i].architecture;
    return oldest;
}

/* Makes the best GPU the first seat. Only `auto` and `best` list GPUs in that order. */
static outcome find_best_gpu(seating *found)
{
    if (found->count == 1)
        return OUTCOME_DONE;
    char selector[MOST_SEATS * SEAT_UUID_BYTES + sizeof "best:1"];
    char *next = selector;
    for (uint32_t i = 0; i < found->count; i++)
        next = stpcpy(stpcpy(next, found->seats[i].uuid), ",");
    stpcpy(next, found->count ? "best:1" : "auto");
    return seats_find(selector, found);
}

static outcome run_as_it_is(const request *wish, seating *found, const obstacle *cause)
{
    if (find_best_gpu(found) != OUTCOME_DONE) {
        failure_record("%s. So it needs a GPU of its own, and there is none. %s.\n%s", cause->fact,
                       cause->remedy, failure_message());
        return OUTCOME_FAILED;
    }
    fprintf(stderr, "cleave: %s. So it runs as it is, on one GPU. %s.\n", cause->fact,
            cause->remedy);
    seats_enter(found, 0, 1, wish->program);
}

static bool set_variable(const char *name, const char *value)
{
    return (value ? setenv(name, value, 1) : unsetenv(name)) == 0 ||
           FAILURE("cannot set %s: %s", name, strerror(errno));
}

static bool tell_stand_in(const request *wish, const char *report)
{
    const char *inherited = getenv("CLEAVE_SPLIT");
    const char *usual_split = inherited && *inherited ? NULL : "auto";
    const char *split = wish->split ? wish->split : usual_split;
    return (!wish->selector || set_variable("CLEAVE_DEVICES", wish->selector)) &&
           (!split || set_variable("CLEAVE_SPLIT", split)) &&
           set_variable("CLEAVE_RUN_REPORT", wish->report ? report : NULL) &&
           set_variable("CLEAVE_RUN_QUIET", wish->quiet ? "1" : NULL);
}

/* Returns only if the program was not started. */
static outcome start(const request *wish)
{
    char report[PATH_MAX], path[PATH_MAX];
    if (wish->report && !report_locate(wish->report, report))
        return OUTCOME_FAILED;
    int error = program_find(wish->program[0], path);
    if (error)
        exit_unable_to_start(wish->program[0], error);
    seating found;
    outcome result = seats_find_if_any(wish->selector, &found);
    if (result != OUTCOME_DONE)
        return result;
    if (!preload_drop_cudart() || !trace_begin(wish->trace))
        return OUTCOME_FAILED;

    obstacle cause;
    if (!wish->anyway && obstacle_find(path, oldest_architecture(&found), &cause)) {
        if (wish->report && !report_write_cause(report, &cause))
            return OUTCOME_FAILED;
        return run_as_it_is(wish, &found, &cause);
    }
    if (!preload_stand_ins() || !tell_stand_in(wish, report) ||
        (wish->report && !report_clear(report)))
        return OUTCOME_FAILED;
    execvp(path, wish->program);
    exit_unable_to_start(wish->program[0], errno);
}

outcome run_command(char **words)
{
    request wish = {0};
    const flag flags[] = {
        {"--devices", "SEL", flag_text, &wish.selector, NULL,
         "a selector, such as 0,2 or cpu:4 (default: CLEAVE_DEVICES, else auto)"},
        {"--split", "WHEN", flag_split, &wish.split, NULL,
         "auto, where it pays, or always (default: CLEAVE_SPLIT, else auto)"},
        {"--report", "FILE", flag_text, &wish.report, NULL, "write the table as JSON too"},
        {"--trace", "FILE", flag_text, &wish.trace, NULL, TRACE_FLAG_HELP},
        {0}};
    wish.program = words + count_own_words(flags, words);
    char *first = *wish.program;
    *wish.program = NULL;
    if (take_help(words)) {
        print_help(flags);
        return OUTCOME_DONE;
    }
    wish.quiet = take_switch(words, "--quiet");
    wish.anyway = take_switch(words, "--anyway");
    if (!flags_parse(flags, words))
        return OUTCOME_MISUSED;
    *wish.program = first;
    wish.program += first && strcmp(first, "--") == 0;
    if (!*wish.program) {
        failure_record("name the program to run, after --");
        return OUTCOME_MISUSED;
    }
    const char *trace = trace_chosen(wish.trace);
    if (trace && wish.report && atomic_file_same(trace, wish.report)) {
        failure_record("the report and the trace are both '%s'", trace);
        return OUTCOME_MISUSED;
    }
    return start(&wish);
}
