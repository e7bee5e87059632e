#include "cli/outcome.h"

#include "cli/failure.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

outcome outcome_after_output(outcome result)
{
    const bool is_flushed = fflush(stdout) == 0;
    if (result != OUTCOME_DONE || (is_flushed && !ferror(stdout)))
        return result;
    /* After an earlier write's failure, errno has moved on. */
    failure_record("cannot write to the standard output%s%s", is_flushed ? "" : ": ",
                   is_flushed ? "" : strerror(errno));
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
