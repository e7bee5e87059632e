#include "command.h"

#include <string.h>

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
