#include "cli/outcome.h"

#include "cli/failure.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

outcome outcome_after_output(outcome result)
{
    /* The reason for an earlier write's failure is no longer known. */
    const int error = fflush(stdout) != 0 ? errno : ferror(stdout) ? EIO : 0;
    if (!error || result != OUTCOME_DONE)
        return result;
    failure_record("cannot write to the standard output: %s", strerror(error));
    return OUTCOME_FAILED;
}

void outcome_explain(outcome result, const char *program, const char *subcommand)
{
    if (result != OUTCOME_DONE)
        fprintf(stderr, "%s: %s\n", program, failure_message());
    if (result == OUTCOME_MISUSED)
        fprintf(stderr, "Try '%s%s%s --help'.\n", program, subcommand ? " " : "",
                subcommand ? subcommand : "");
}
