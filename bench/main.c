/* cleave-bench: what splitting costs, and what it gains. */
#include "cases/rows.h"
#include "cli/atomic_file.h"
#include "cli/outcome.h"
#include "results/writers.h"
#include "survey.h"

#include <signal.h>

static const struct named_case {
    const char *name;
    bool (*run)(const bench *run);
    bool is_usual;
    const char *help;
} CASES[] = {
    {"strong", bench_strong, true, "one plate on more and more of the devices"},
    {"weak", bench_weak, true, "a plate that grows with the devices"},
    {"links", bench_links, true, "the speed and latency of each link, direct and staged"},
    {"exchange", bench_exchange, true, "what the halo exchange adds to a step"},
    {"launch", bench_launch, true, "the time of a launch with next to no work"},
    {"heat", bench_heat, true, "an unmodified 5-point kernel, beside its plain launch"},
    {"jacobi", bench_jacobi, true, "the same, beside a hand-written solver with a thread a GPU"},
    {"model", bench_model, true, "2 to 16 GPUs on PCIe and NVLink: modelled, not measured"},
    {"loops", bench_loops, false, "a changing scalar, a late sum, no overlap and no replay"},
    {"balance", bench_balance, false, "how soon unequal devices reach their summed speed"},
    {"copies", bench_copies, false, "uploads and downloads, beside cudaMemcpy"},
    {"soak", bench_soak, false, "growth in memory and time over a million steps"},
    {"recon", bench_recon, false, "CT: back-projection, FDK, SIRT and CGLS"},
    {"stencil", bench_stencil, false, "heat, waves and Poisson: single, fused and split"},
    {"tiles", bench_tiles, false, "a 27-point stencil on tiles, beside one partition"},
    {"reduce", bench_reduce, false, "sums and dot products, beside one partition"},
    {"infer", bench_infer, false, "the time to infer footprints, for a first launch and a repeat"},
    {"planning", bench_planning, false, "what a step costs one rank's host, among up to 1,024"},
    {"run", bench_run, false, "ordinary programs under `cleave run`, beside themselves alone"},
    {"targets", bench_targets, false, "the figures that cleave is held to, on the first GPU"},
    {"recon-targets", bench_recon_targets, false, "the same for cleave-recon"},
    {"stencil-targets", bench_stencil_targets, false, "the same for cleave-stencil"},
};

enum {
    CASE_COUNT = sizeof CASES / sizeof *CASES,
    FILE_COUNT = 3,
    ROOM_FOR_A_FILE = 1 << 20
};

typedef struct output {
    const char *flag, *path;
    bool (*write)(const results *all, FILE *out);
} output;

static void print_help(void)
{
    puts("Usage: cleave-bench [CASE...] [FLAGS]\n"
         "       cleave-bench [FLAGS] -- PROGRAM [ARGUMENTS]\n\n"
         "Times these cases, by default those marked *. Or scales your own program over 1 to all\n"
         "of the devices. Results are checked before they are timed.\n");
    for (const struct named_case *entry = CASES; entry < CASES + CASE_COUNT; entry++)
        printf("%c %-16s %s\n", entry->is_usual ? '*' : ' ', entry->name, entry->help);
    putchar('\n');
    options_print_help();
}

/* The others look into one process, or start their own. */
static bool spans_ranks(const struct named_case *entry)
{
    static bool (*const spanning[])(const bench *run) = {
        bench_strong, bench_weak,  bench_exchange, bench_launch, bench_heat,
        bench_jacobi, bench_loops, bench_stencil,  bench_tiles,  bench_reduce};
    for (size_t i = 0; i < sizeof spanning / sizeof *spanning; i++)
        if (entry->run == spanning[i])
            return true;
    return false;
}

static bool run_case(const bench *run, const struct named_case *entry)
{
    static const table_form skipped = {"skipped", "It measures one process.",
                                       .columns = {{"none", "", 0, false}}};
    if (!company_meeting() || spans_ranks(entry))
        return entry->run(run);
    row line = {0};
    SET_TEXT(line.name, "%s", entry->name);
    const bench unable = skipping_if(run, true, "run it without a launcher");
    return results_begin(run->out, &skipped, "The case %s does not run across ranks",
                         entry->name) &&
           measure_row(&unable, line, NULL, NULL);
}

static const struct named_case *find_case(const char *name)
{
    for (const struct named_case *entry = CASES; entry < CASES + CASE_COUNT; entry++)
        if (strcmp(entry->name, name) == 0)
            return entry;
    failure_record("there is no case '%s'; --help lists them, and a program goes after --", name);
    return NULL;
}

static bool spares_the_program(const program_options *program, const output *file)
{
    const char *own_files[] = {program->input, program->compared};
    bool is_used = false;
    for (size_t i = 0; i < sizeof own_files / sizeof *own_files; i++)
        is_used |= own_files[i] && atomic_file_same(file->path, own_files[i]);
    for (char *const *word = program->words; word && *word; word++)
        is_used |= atomic_file_same(file->path, *word);
    return !is_used ||
           FAILURE("%s would replace '%s', which the program needs", file->flag, file->path);
}

/* Before anything is measured, which may take minutes. */
static bool read_request(char **words, options *wish)
{
    bool is_read = options_read(words, wish);
    for (size_t i = 0; is_read && i < wish->case_count; i++)
        is_read = find_case(wish->cases[i]) != NULL;
    return is_read;
}

static bool check_request(const options *wish, const output files[FILE_COUNT])
{
    if (wish->program.words && company_meeting())
        return FAILURE("a program is scaled on one machine: run that without a launcher");
    for (const output *file = files; is_first_rank(company_meeting()) && file < files + FILE_COUNT;
         file++) {
        if (file->path && !(atomic_file_check(file->path, ROOM_FOR_A_FILE) &&
                            spares_the_program(&wish->program, file)))
            return false;
        for (const output *other = files; file->path && other < file; other++)
            if (other->path && atomic_file_same(file->path, other->path))
                return FAILURE("%s and %s name one file", other->flag, file->flag);
    }
    return true;
}

/* A case that fails does not stop the others. */
static void run_cases(const bench *run)
{
    const options *wish = run->wish;
    bool runs_usual = !wish->case_count && !wish->program.words;
    for (size_t i = 0; i < wish->case_count; i++)
        if (!run_case(run, find_case(wish->cases[i])))
            note_failure(run->out);
    for (size_t i = 0; runs_usual && i < CASE_COUNT; i++)
        if (CASES[i].is_usual && !run_case(run, &CASES[i]))
            note_failure(run->out);
    if (wish->program.words && !bench_program(run))
        note_failure(run->out);
    results_end(run->out);
    if (!run->out->table_count && !run->out->failure_count) {
        failure_record("--only matches no row of these cases");
        note_failure(run->out);
    }
}

static bool write_file(const results *all, const output *wish)
{
    atomic_file file;
    if (!atomic_file_open(wish->path, &file))
        return false;
    if (wish->write(all, file.stream))
        return atomic_file_commit(&file);
    atomic_file_discard(&file);
    return FAILURE("%s: %s", wish->flag, failure_message());
}

static bool measure(const options *wish, results *all)
{
    const output files[FILE_COUNT] = {{"--json", wish->json, write_json},
                                      {"--markdown", wish->markdown, write_markdown},
                                      {"--plot", wish->plot, write_plot}};
    bench run = {.wish = wish, .out = all};
    if (!company_succeeds(check_request(wish, files)) ||
        !survey_machine(wish->devices, !wish->program.words, &all->hardware, &run.devices))
        return false;
    run_cases(&run);
    for (const output *file = files; all->table_count && file < files + FILE_COUNT; file++)
        if (file->path &&
            !company_succeeds(!is_first_rank(company_meeting()) || write_file(all, file)))
            note_failure(all);
    return outcome_after_output(OUTCOME_DONE) == OUTCOME_DONE;
}

static outcome describe_itself(bool wants_help)
{
    if (launcher_rank() != 0)
        return OUTCOME_DONE;
    if (wants_help)
        print_help();
    else
        printf("cleave-bench %s\n", cleave_version());
    const outcome result = outcome_after_output(OUTCOME_DONE);
    outcome_explain(result, "cleave-bench", NULL);
    return result;
}

int main(int argc, char **argv)
{
    char **words = argv + (argc > 0);
    const bool wants_help = options_mention(words, "--help") || options_mention(words, "-h");
    if (wants_help || options_mention(words, "--version"))
        return (int)describe_itself(wants_help);
    /* If it came ignored, no child could be waited for. */
    signal(SIGCHLD, SIG_DFL);
    options wish;
    results all = {.command = argv, .progress = launcher_rank() == 0 ? stdout : NULL};
    outcome result = company_form() ? OUTCOME_DONE : OUTCOME_FAILED;
    if (result == OUTCOME_DONE && !company_succeeds(read_request(words, &wish)))
        result = OUTCOME_MISUSED;
    if (result == OUTCOME_DONE && !measure(&wish, &all))
        result = OUTCOME_FAILED;
    fflush(stdout);
    if (is_first_rank(company_meeting()))
        outcome_explain(result, "cleave-bench", NULL);
    /* Cases that failed have said why. */
    if (result == OUTCOME_DONE && all.failure_count)
        result = OUTCOME_FAILED;
    results_release(&all);
    company_disband();
    return (int)result;
}
