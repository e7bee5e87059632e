/* cleave-stencil: stencil solvers that run across the partitions. */
#include "common/flags.h"
#include "stencil/preflight.h"
#include "stencil/run.h"
#include "stencil/stop_signal.h"

#include <signal.h>
#include <string.h>

static void print_help(void)
{
    puts("Usage: cleave-stencil SOLVER [FLAGS]\n"
         "       cleave-stencil --help | --version\n\n"
         "Solvers:");
    for (const solver *each = solvers; each->name; each++)
        printf("  %-8s %s\n", each->name, each->summary);
    puts("\nEach runs a small built-in problem when given no flags.\n"
         "'cleave-stencil SOLVER --help' lists a solver's flags.");
}

static outcome check_and_run(job *work, series *shots)
{
    if (shots->folder && !series_open(shots, &work->posed))
        return OUTCOME_FAILED;
    if (!preflight_check_names(work, shots))
        return OUTCOME_MISUSED;
    return preflight_check_disks(work, shots) && run_job(work, shots) ? OUTCOME_DONE
                                                                      : OUTCOME_FAILED;
}

static outcome run_solver(const solver *chosen, char *const *words)
{
    request asked;
    if (!request_parse(chosen, words, &asked))
        return OUTCOME_MISUSED;
    series shots = {.folder = asked.given[OPTION_SNAPSHOTS]};
    memcpy(shots.formats, asked.snapshot_formats, sizeof shots.formats);
    job work;
    outcome result = job_open(&asked, &work);
    if (result == OUTCOME_DONE)
        result = check_and_run(&work, &shots);
    series_close(&shots);
    job_close(&work);
    return result;
}

static outcome obey(const solver *chosen, char *const *words)
{
    if (flags_mention(words, "--version")) {
        printf("cleave-stencil %s\n", cleave_version());
        return OUTCOME_DONE;
    }
    if (flags_mention(words, "--help") || flags_mention(words, "-h")) {
        if (chosen)
            request_print_help(chosen, stdout);
        else
            print_help();
        return OUTCOME_DONE;
    }
    if (chosen)
        return run_solver(chosen, words + 1);
    if (words[0] && words[0][0] != '-')
        failure_record("there is no solver '%s'", words[0]);
    else
        failure_record("name a solver first, such as heat2d");
    return OUTCOME_MISUSED;
}

int main(int argc, char **argv)
{
    /* A write past the job's file size limit is then an error like any other. */
    signal(SIGXFSZ, SIG_IGN);

    char *const *words = argv + (argc > 0);
    const solver *chosen = solver_find(words[0]);
    const outcome result = obey(chosen, words);
    fflush(stdout);
    if (result != OUTCOME_DONE)
        fprintf(stderr, "cleave-stencil: %s\n", failure_message());
    if (result == OUTCOME_MISUSED)
        fprintf(stderr, "Try 'cleave-stencil %s%s--help'.\n", chosen ? chosen->name : "",
                chosen ? " " : "");
    if (result == OUTCOME_DONE && stop_signal_received())
        stop_signal_end_program();
    return (int)result;
}
