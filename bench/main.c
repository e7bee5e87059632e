/* cleave-bench: what splitting costs, and what it gains. */
#include "cases/rows.h"
#include "common/atomic_file.h"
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
    puts("usage: cleave-bench [CASE...] [FLAGS]\n"
         "       cleave-bench [FLAGS] -- PROGRAM [ARGUMENTS]\n\n"
         "Times these cases, by default those marked *. Or scales your own program over 1 to all\n"
         "of the devices. Results are checked before they are timed.\n");
    for (const struct named_case *entry = CASES; entry < CASES + CASE_COUNT; entry++)
        printf("%c %-16s %s\n", entry->is_usual ? '*' : ' ', entry->name, entry->help);
    putchar('\n');
    options_print_help();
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
static bool check_request(const options *wish, const output files[FILE_COUNT])
{
    for (size_t i = 0; i < wish->case_count; i++)
        if (!find_case(wish->cases[i]))
            return false;
    for (const output *file = files; file < files + FILE_COUNT; file++) {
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
        if (!find_case(wish->cases[i])->run(run))
            note_failure(run->out);
    for (size_t i = 0; runs_usual && i < CASE_COUNT; i++)
        if (CASES[i].is_usual && !CASES[i].run(run))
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
    if (!check_request(wish, files) ||
        !survey_machine(wish->devices, !wish->program.words, &all->hardware, &run.devices))
        return false;
    run_cases(&run);
    for (const output *file = files; all->table_count && file < files + FILE_COUNT; file++)
        if (file->path && !write_file(all, file))
            note_failure(all);
    return (fflush(stdout) == 0 && !ferror(stdout)) || FAILURE("cannot write the tables");
}

int main(int argc, char **argv)
{
    char **words = argv + (argc > 0);
    if (options_mention(words, "--help") || options_mention(words, "-h")) {
        print_help();
        return 0;
    }
    if (options_mention(words, "--version")) {
        printf("cleave-bench %s\n", cleave_version());
        return 0;
    }
    /* If it came ignored, no child could be waited for. */
    signal(SIGCHLD, SIG_DFL);
    options wish;
    results all = {.command = argv, .progress = stdout};
    bool finished = options_read(words, &wish) && measure(&wish, &all);
    if (!finished)
        note_failure(&all);
    int status = !finished || all.failure_count;
    results_release(&all);
    return status;
}
