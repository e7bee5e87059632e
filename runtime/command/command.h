/* The subcommands of the cleave program, which uses the public API alone. */
#ifndef COMMAND_COMMAND_H
#define COMMAND_COMMAND_H

#include "cli/flags.h"
#include "cli/outcome.h"

#include <cleave/cleave.h>

/* `words` are the arguments after the subcommand's name, ended by NULL. */
outcome devices_command(char **words);
outcome run_command(char **words);
outcome use_command(char **words);
outcome selftest_command(char **words);
outcome explain_command(char **words);

/* Removes a flag that takes no value from `words`, and returns whether it was there. */
bool take_switch(char **words, const char *name);

/* Takes --help and -h. */
bool take_help(char **words);

/* Before a program's words: ours end at "--", or at the first word that is neither a flag nor a
 * flag's value. */
size_t count_own_words(const flag *flags, char *const *words);

/* Keeps cleave's message. A wrong selector is a misuse. */
outcome outcome_of(cleave_status status);

#endif
