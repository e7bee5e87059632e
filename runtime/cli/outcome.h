/* How a program ends. */
#ifndef CLI_OUTCOME_H
#define CLI_OUTCOME_H

/* The exit status. After a failure, failure_message() says why. */
typedef enum outcome {
    OUTCOME_DONE = 0,
    OUTCOME_FAILED = 1,
    OUTCOME_MISUSED = 2,
} outcome;

/* Flushes the standard output. A success whose output was lost becomes a failure. */
outcome outcome_after_output(outcome result);

/* Says why it failed, if it did, and after a misuse where the help is. `subcommand` may be NULL. */
void outcome_explain(outcome result, const char *program, const char *subcommand);

#endif
