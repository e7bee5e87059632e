/* cleave: finds the right GPUs, and starts programs on them. */
#include "command.h"

#include <errno.h>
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

bool take_switch(char **words, const char *name)
{
    char **kept = words;
    for (; *words; words++)
        if (strcmp(*words, name) != 0)
            *kept++ = *words;
    *kept = NULL;
    return kept != words;
}

bool take_help(char **words)
{
    return take_switch(words, "--help") || take_switch(words, "-h");
}

static bool takes_value(const flag *flags, const char *word)
{
    for (; flags->name; flags++)
        if (strcmp(flags->name, word) == 0)
            return true;
    return false;
}

size_t count_own_words(const flag *flags, char *const *words)
{
    size_t count = 0;
    while (words[count] && words[count][0] == '-' && strcmp(words[count], "--") != 0) {
        bool has_value = takes_value(flags, words[count]) && words[count + 1] &&
                         strcmp(words[count + 1], "--") != 0;
        count += has_value ? 2 : 1;
    }
    return count;
}

outcome outcome_of(cleave_status status)
{
    if (SUCCEEDS(status))
        return OUTCOME_DONE;
    return status == CLEAVE_ERROR_ARGUMENT ? OUTCOME_MISUSED : OUTCOME_FAILED;
}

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
    outcome result = entry ? entry->run(words + 1) : run_without_subcommand(words);
    if ((fflush(stdout) != 0 || ferror(stdout)) && result == OUTCOME_DONE) {
        failure_record("cannot write the output: %s", strerror(errno));
        result = OUTCOME_FAILED;
    }
    if (result != OUTCOME_DONE)
        fprintf(stderr, "cleave: %s\n", failure_message());
    if (result == OUTCOME_MISUSED)
        fprintf(stderr, "Try 'cleave %s%s--help'.\n", entry ? entry->name : "", entry ? " " : "");
    return (int)result;
}
