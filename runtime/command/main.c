/* cleave: finds the right GPUs, and starts programs on them. */
#include "command.h"

#include <string.h>

static const struct subcommand {
    const char *name;
    outcome (*run)(char **words);
    const char *summary;
} subcommands[] = {
    {"run", run_command, "run a single-GPU program on several GPUs, unchanged"},
    {"devices", devices_command, "list the GPUs, and say which are chosen and why"},
    {"use", use_command, "start any program on the chosen GPUs"},
    {"selftest", selftest_command, "check every launch style and link on this machine"},
    {"explain", explain_command, "say what a launch touches and moves, or why it is not split"},
    {0},
};

static outcome print_help(void)
{
    puts("Usage: cleave COMMAND [FLAGS]\n"
         "       cleave --help | --version\n\n"
         "Commands:");
    for (const struct subcommand *entry = subcommands; entry->name; entry++)
        printf("  %-9s %s\n", entry->name, entry->summary);
    puts("\n'cleave COMMAND --help' lists a command's flags.");
    return OUTCOME_DONE;
}

static const struct subcommand *find_subcommand(const char *name)
{
    for (const struct subcommand *entry = subcommands; name && entry->name; entry++)
        if (strcmp(entry->name, name) == 0)
            return entry;
    return NULL;
}

static outcome run_without_subcommand(char **words)
{
    if (words[0] && words[0][0] != '-') {
        failure_record("there is no command '%s'", words[0]);
        return OUTCOME_MISUSED;
    }
    if (take_switch(words, "--version")) {
        printf("cleave %s\n", cleave_version());
        return OUTCOME_DONE;
    }
    if (take_help(words))
        return print_help();
    failure_record("name a command first, such as devices");
    return OUTCOME_MISUSED;
}

int main(int argc, char **argv)
{
    char **words = argv + (argc > 0);
    const struct subcommand *entry = find_subcommand(words[0]);
    const outcome result =
        outcome_after_output(entry ? entry->run(words + 1) : run_without_subcommand(words));
    outcome_explain(result, "cleave", entry ? entry->name : NULL);
    return (int)result;
}
