/* The solvers of cleave-stencil, as its subcommands. */
#ifndef STENCIL_COMMAND_H
#define STENCIL_COMMAND_H

/* The program's exit status. After a failure, failure_message() says why. */
typedef enum outcome {
    OUTCOME_DONE = 0,
    OUTCOME_FAILED = 1,
    OUTCOME_MISUSED = 2,
} outcome;

/* `words` are the arguments after the solver's name, ended by NULL. */
outcome heat2d_command(char *const *words);

#endif
