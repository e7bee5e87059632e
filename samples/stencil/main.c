/* cleave-stencil: stencil solvers that run across the partitions. */
#include "cli/flags.h"
#include "common/launcher.h"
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

/* Gives every rank the same status, since the launcher reports that of whichever ends first. */
static outcome agree(cleave_context *meeting, outcome own)
{
    double gravest = own;
    if (all_ranks_succeed(meeting, own == OUTCOME_DONE))
        return OUTCOME_DONE;
    return ranks_greatest(meeting, &gravest) && gravest == OUTCOME_MISUSED ? OUTCOME_MISUSED
                                                                           : OUTCOME_FAILED;
}

static outcome check_outputs(const job *work, series *shots)
{
    if (shots->folder && !series_open(shots, &work->posed))
        return OUTCOME_FAILED;
    if (!preflight_check_names(work, shots))
        return OUTCOME_MISUSED;
    return preflight_check_disks(work, shots) ? OUTCOME_DONE : OUTCOME_FAILED;
}

static outcome check_and_run(cleave_context *meeting, job *work, series *shots)
{
    const outcome result =
        agree(meeting, is_first_rank(meeting) ? check_outputs(work, shots) : OUTCOME_DONE);
    if (result != OUTCOME_DONE)
        return result;
    return preflight_check_sharing(meeting, work, shots) && run_job(work, shots) ? OUTCOME_DONE
                                                                                 : OUTCOME_FAILED;
}

static outcome run_solver(cleave_context *meeting, const solver *chosen, char *const *words)
{
    request asked;
    if (!all_ranks_succeed(meeting, request_parse(chosen, words, &asked)) ||
        !all_ranks_succeed(meeting,
                           preflight_check_kinds(&asked, cleave_context_rank_count(meeting))))
        return OUTCOME_MISUSED;
    series shots = {.folder = asked.given[OPTION_SNAPSHOTS]};
    memcpy(shots.formats, asked.snapshot_formats, sizeof shots.formats);
    job work;
    outcome result = agree(meeting, job_open(&asked, &work));
    if (result == OUTCOME_DONE)
        result = check_and_run(meeting, &work, &shots);
    series_close(&shots);
    job_close(&work);
    return result;
}

static outcome obey(cleave_context *meeting, const solver *chosen, char *const *words)
{
    if (flags_mention(words, "--version")) {
        if (is_first_rank(meeting))
            printf("cleave-stencil %s\n", cleave_version());
        return OUTCOME_DONE;
    }
    if (flags_mention(words, "--help") || flags_mention(words, "-h")) {
        if (is_first_rank(meeting) && chosen)
            request_print_help(chosen, stdout);
        else if (is_first_rank(meeting))
            print_help();
        return OUTCOME_DONE;
    }
    if (chosen)
        return run_solver(meeting, chosen, words + 1);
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
    cleave_context *meeting = NULL;
    const outcome result = outcome_after_output(
        launcher_meet(&meeting) ? obey(meeting, chosen, words) : OUTCOME_FAILED);
    if (is_first_rank(meeting))
        outcome_explain(result, "cleave-stencil", chosen ? chosen->name : NULL);
    ranks_part(meeting);
    if (result == OUTCOME_DONE && stop_signal_received())
        stop_signal_end_program();
    return (int)result;
}
