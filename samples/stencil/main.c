/* cleave-stencil: stencil solvers that run across the partitions. */
#include "common/flags.h"
#include "stencil/command.h"

#include <cleave/cleave.h>

#include <signal.h>

static const struct solver {
    const char *name;
    outcome (*run)(char *const *words);
    const char *summary;
} solvers[] = {
    {"heat2d", heat2d_command, "heat diffusion on a plate whose edges keep their temperature"},
    {0},
};

static outcome print_help(void)
{
    puts("Usage: cleave-stencil SOLVER [FLAGS]\n"
         "       cleave-stencil --help | --version\n\n"
         "Solvers:");
    for (const struct solver *solver = solvers; solver->name; solver++)
        printf("  %-8s %s\n", solver->name, solver->summary);
    puts("\n'cleave-stencil SOLVER --help' lists a solver's flags.");
    return OUTCOME_DONE;
}

static const struct solver *find_solver(const char *name)
{
    for (const struct solver *solver = solvers; name && solver->name; solver++)
        if (strcmp(solver->name, name) == 0)
            return solver;
    return NULL;
}

static outcome run(const struct solver *solver, char *const *words)
{
    if (flags_mention(words, "--version")) {
        printf("cleave-stencil %s\n", cleave_version());
        return OUTCOME_DONE;
    }
    if (solver)
        return solver->run(words + 1);
    if (flags_mention(words, "--help") || flags_mention(words, "-h"))
        return print_help();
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
    const struct solver *solver = find_solver(words[0]);
    outcome result = run(solver, words);
    if (result != OUTCOME_DONE)
        fprintf(stderr, "cleave-stencil: %s\n", failure_message());
    if (result == OUTCOME_MISUSED)
        fprintf(stderr, "Try 'cleave-stencil %s%s--help'.\n", solver ? solver->name : "",
                solver ? " " : "");
    return (int)result;
}
