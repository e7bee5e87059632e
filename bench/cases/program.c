/* A user's own program, on more and more of the devices. */
#include "cases/program_output.h"
#include "cases/program_process.h"
#include "cases/rows.h"
#include "scratch.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum {
    USUAL_ROUNDS = 3,
    TIME = 0,
    SPEED_UP,
    EFFICIENCY,
    WHOLE_TIME,
    PIECES
};

static const table_form FORM = {
    "program",
    "The time is the program's own with --time, and otherwise from start to exit. One untimed run "
    "on each number of devices comes first, and then they take turns. Every run must give the "
    "output and the exit status of the first. Pieces are the most that a launch was cut into.",
    .columns = {[TIME] = {"time_s", "time, s", 3, true},
                [SPEED_UP] = {"speed_up", "speed-up", 2, true},
                [EFFICIENCY] = {"efficiency", "efficiency", 3, false},
                [WHOLE_TIME] = {"start_to_exit_s", "start to exit, s", 3, false},
                [PIECES] = {"pieces", "pieces", 0, false}},
    .headline = SPEED_UP,
    .chart = CHART_SCALING,
    .x_heading = "partitions"};

typedef struct rung {
    row line;
    double seconds[MOST_ROUNDS], whole_seconds[MOST_ROUNDS];
} rung;

typedef struct study {
    const bench *run;
    program_start start;
    output_rules rules;
    count_list counts;
    rung rungs[MOST_COUNTS];
    /* Of the first run. */
    FILE *expected_output, *expected_file;
} study;

static bool check_status(const program_options *wish, const program_run *ended)
{
    if (WIFSIGNALED(ended->status))
        return FAILURE("it was ended by a signal: %s\n%s", strsignal(WTERMSIG(ended->status)),
                       output_tail(ended->errors));
    return WEXITSTATUS(ended->status) == (int)wish->status ||
           FAILURE("its exit status is %d, not %d\n%s", WEXITSTATUS(ended->status),
                   (int)wish->status, output_tail(ended->errors));
}

static void note_kernels(const json_t *kernels, row *line)
{
    json_int_t most = 0;
    *line->note = '\0';
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        const json_t *kernel = json_array_get(kernels, i);
        json_int_t pieces = json_integer_value(json_object_get(kernel, "pieces"));
        const char *name = json_string_value(json_object_get(kernel, "name"));
        const char *why = json_string_value(json_object_get(kernel, "why_not_split"));
        most = pieces > most ? pieces : most;
        if (name && why && !*line->note)
            SET_TEXT(line->note, "%.80s was not split: %s", name, why);
    }
    line->figures[PIECES] = summary_single((double)most);
    if (!most)
        SET_TEXT(line->note, "it launched no kernel through cleave run");
}

/* A program that runs as it is would give one GPU's time under every number of devices. */
static bool read_report(FILE *report, row *line)
{
    json_t *root = report ? json_loadf(report, 0, NULL) : NULL;
    const char *cause = json_string_value(json_object_get(root, "cause"));
    bool is_split = !cause || FAILURE("cleave run cannot split it: %s", cause);
    if (root)
        note_kernels(json_object_get(root, "kernels"), line);
    json_decref(root);
    return is_split;
}

static bool check_output(study *all, program_run *ended)
{
    if (all->expected_output)
        return outputs_agree(&all->rules, all->expected_output, ended->output);
    all->expected_output = ended->output;
    ended->output = NULL;
    return true;
}

static bool keep_copy(FILE *file, FILE **copy)
{
    char bytes[BUFSIZ];
    if (!scratch_create(copy))
        return false;
    for (size_t length = 1; length;) {
        length = fread(bytes, 1, sizeof bytes, file);
        fwrite(bytes, 1, length, *copy);
    }
    return (fseek(*copy, 0, SEEK_SET) == 0 && !ferror(*copy) && !ferror(file)) ||
           FAILURE("cannot keep a copy of its file: %s", strerror(errno));
}

/* A file that an earlier run left would always agree. */
static bool check_file(study *all, const struct stat *before)
{
    const char *path = all->start.wish->compared;
    struct stat after;
    if (stat(path, &after) != 0 || !S_ISREG(after.st_mode) ||
        (after.st_ino == before->st_ino && after.st_ctim.tv_sec == before->st_ctim.tv_sec &&
         after.st_ctim.tv_nsec == before->st_ctim.tv_nsec))
        return FAILURE("it did not write the file %s", path);
    FILE *file = fopen(path, "re");
    if (!file)
        return FAILURE("cannot read %s: %s", path, strerror(errno));
    bool agree = all->expected_file ? files_agree(all->expected_file, file) ||
                                          FAILURE("%s is not as the first run wrote it", path)
                                    : keep_copy(file, &all->expected_file);
    fclose(file);
    return agree;
}

static bool find_time(const study *all, const program_run *ended, double *seconds)
{
    *seconds = ended->seconds;
    if (!all->rules.is_timed)
        return true;
    double sum = 0;
    size_t count = 0;
    if (!output_add_times(&all->rules, ended->output, &sum, &count) ||
        !output_add_times(&all->rules, ended->errors, &sum, &count))
        return false;
    *seconds = sum * all->start.wish->seconds_a_unit;
    return sum > 0 || FAILURE(count ? "the time that it gives is 0"
                                    : "no line of its output or errors matches --time");
}

static bool run_once(study *all, size_t which, int round)
{
    const program_options *wish = all->start.wish;
    fleet devices = fleet_part(&all->run->devices, 0, all->counts.items[which]);
    rung *times = &all->rungs[which];
    struct stat before = {0};
    if (wish->compared && stat(wish->compared, &before) != 0)
        before = (struct stat){0};
    program_run ended;
    bool right = program_execute(&all->start, fleet_selector(&devices).text, &ended) &&
                 read_report(ended.report, &times->line) && check_status(wish, &ended) &&
                 find_time(all, &ended, &times->seconds[round]) && check_output(all, &ended) &&
                 (!wish->compared || check_file(all, &before));
    times->whole_seconds[round] = ended.seconds;
    program_release(&ended);
    return right || FAILURE("%s, on %s: %s", wish->words[0], fleet_label(&devices).description,
                            failure_message());
}

static bool add_rows(study *all, size_t rounds)
{
    bool is_checked = all->expected_file || output_has_results(&all->rules, all->expected_output);
    for (size_t i = 0; i < all->counts.count; i++) {
        size_t count = all->counts.items[i];
        fleet devices = fleet_part(&all->run->devices, 0, count);
        rung times = all->rungs[i], first = all->rungs[0];
        contest_times compared = contest_sum_up(times.seconds, first.seconds, rounds);
        row *line = &times.line;
        SET_TEXT(line->name, "program-%zu", count);
        line->devices = fleet_label(&devices);
        line->series = "the program";
        line->x = (double)count;
        line->figures[TIME] = compared.reference;
        line->figures[SPEED_UP] = i ? compared.ratio : summary_single(1);
        line->figures[EFFICIENCY] = summary_scaled(line->figures[SPEED_UP], 1 / (double)count);
        line->figures[WHOLE_TIME] = summary_of(times.whole_seconds, rounds);
        if (!is_checked)
            SET_TEXT(line->note,
                     "UNCHECKED: it prints no result, so name its file with --compare%s%s",
                     *all->rungs[i].line.note ? "; " : "", all->rungs[i].line.note);
        if (!results_add(all->run->out, line))
            return false;
    }
    return true;
}

static bool begin_table(const study *all)
{
    char command[512] = "";
    for (char *const *word = all->start.wish->words; *word; word++)
        APPEND_TEXT(command, "%s ", *word);
    return results_begin(all->run->out, &FORM, "%s(%s)", command,
                         all->start.uses_library ? "by CLEAVE_DEVICES" : "under cleave run");
}

static bool measure(study *all)
{
    const options *wish = all->run->wish;
    int rounds = rounds_or(all->run, USUAL_ROUNDS);
    if (!output_rules_create(&wish->program, &all->rules) ||
        !options_counts(wish, all->run->devices.count, &all->counts) ||
        !program_prepare(&wish->program, &all->start))
        return false;
    /* The first round's times are overwritten: it is the check, and fills the caches. */
    for (int round = -1; round < rounds; round++)
        for (size_t i = 0; i < all->counts.count; i++)
            if (!run_once(all, i, round < 0 ? 0 : round))
                return false;
    return begin_table(all) && add_rows(all, (size_t)rounds);
}

bool bench_program(const bench *run)
{
    study *all = calloc(1, sizeof *all);
    if (!all)
        return FAILURE("out of memory");
    all->run = run;
    bool measured = measure(all);
    output_rules_release(&all->rules);
    if (all->expected_output)
        fclose(all->expected_output);
    if (all->expected_file)
        fclose(all->expected_file);
    free(all);
    return measured;
}
