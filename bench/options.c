#include "options.h"

#include "cli/flags.h"
#include "company.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_STEPS = 1000000000,
    MOST_FLAGS = 24,
    ALL_COUNTS_UP_TO = 8
};

static bool read_between(const char *text, uint64_t least, uint64_t most, uint64_t *number)
{
    return (flag_count(text, number) && *number >= least && *number <= most) ||
           FAILURE("from %" PRIu64 " to %" PRIu64, least, most);
}

static bool read_int(const char *text, int most, int *value)
{
    uint64_t number = 0;
    if (!read_between(text, 1, (uint64_t)most, &number))
        return false;
    *value = (int)number;
    return true;
}

static bool flag_positive(const char *text, void *value)
{
    return read_between(text, 1, (uint64_t)1 << 40, value);
}

static bool flag_steps(const char *text, void *value)
{
    return read_int(text, MOST_STEPS, value);
}

static bool flag_rounds(const char *text, void *value)
{
    return read_int(text, MOST_ROUNDS, value);
}

static bool flag_status(const char *text, void *value)
{
    return read_between(text, 0, UINT8_MAX, value);
}

static bool flag_rate(const char *text, void *value)
{
    return (flag_number(text, value) && *(double *)value >= 1e-3 && *(double *)value <= 1e6) ||
           FAILURE("a number from 0.001 to 1000000");
}

/* One device always comes first, since the others are compared with it. */
static bool flag_counts(const char *text, void *value)
{
    count_list *counts = value;
    *counts = (count_list){{1}, 1};
    for (size_t before = 0;; text++) {
        char digits[16] = "";
        size_t length = strcspn(text, ",");
        memcpy(digits, text, length < sizeof digits ? length : 0);
        uint64_t count = 0;
        if (!flag_count(digits, &count) || count <= before || counts->count == MOST_COUNTS)
            return FAILURE("at most %d rising numbers, such as 1,2,4", MOST_COUNTS);
        if (count > 1)
            counts->items[counts->count++] = count;
        before = count;
        text += length;
        if (!*text)
            return true;
    }
}

static bool flag_unit(const char *text, void *value)
{
    *(double *)value = strcmp(text, "s") == 0    ? 1
                       : strcmp(text, "ms") == 0 ? 1e-3
                       : strcmp(text, "us") == 0 ? 1e-6
                                                 : 0;
    return *(double *)value > 0 || FAILURE("s, ms or us");
}

static bool flag_way(const char *text, void *value)
{
    return (strcmp(text, "run") == 0 || strcmp(text, "library") == 0 ||
            FAILURE("run or library")) &&
           flag_text(text, value);
}

typedef struct flag_table {
    flag items[MOST_FLAGS];
} flag_table;

static flag_table flags_for(options *wish, bool has_program)
{
    program_options *program = &wish->program;
    const flag common[] = {
        {"--devices", "SEL", flag_text, &wish->devices, NULL,
         "a selector (default: CLEAVE_DEVICES, else the GPUs that cleave chooses)"},
        {"--counts", "LIST", flag_counts, &wish->counts, NULL,
         "how many of the devices to scale over, such as 1,2,4"},
        {"--rounds", "N", flag_rounds, &wish->rules.rounds, NULL, "timings of each figure"},
        {"--json", "FILE", flag_text, &wish->json, NULL, "write the results as JSON too"},
        {"--markdown", "FILE", flag_text, &wish->markdown, NULL, "write them as Markdown too"},
        {"--plot", "FILE", flag_text, &wish->plot, NULL, "plot them, as SVG"}};
    const flag for_cases[] = {
        {"--only", "NAMES", flag_text, &wish->only, NULL,
         "only these rows, such as 'heat-1024,jacobi-*'"},
        {"--steps", "N", flag_steps, &wish->rules.steps, NULL,
         "steps in a round (default: some 60 ms of them); for soak and balance, in all"},
        {"--size", "N|WxH", flag_size_2d, wish->plate, NULL,
         "the plate, in place of the usual ones"},
        {"--cube", "N", flag_positive, &wish->cube, NULL,
         "tiles, model, recon, stencil: the cube's side"},
        {"--numbers", "N", flag_positive, &wish->numbers, NULL, "reduce: an array's length"},
        {"--mebibytes", "N", flag_positive, &wish->mebibytes, NULL, "copies: an array's size"},
        {"--gigacells", "X", flag_rate, &wish->gigacells, NULL,
         "model: the billions of cells that one GPU updates in a second"},
        {"--program", "NAME", flag_text, &wish->example, NULL, "run: only this program"}};
    const flag for_program[] = {
        {"--ignore", "REGEX", flag_text, &program->ignored, NULL,
         "lines of its output that may differ"},
        {"--time", "REGEX", flag_text, &program->timed, NULL,
         "take its own time, from the first group, as in 'took ([0-9.]+) s'"},
        {"--time-unit", "U", flag_unit, &program->seconds_a_unit, "s", "s, ms or us"},
        {"--compare", "FILE", flag_text, &program->compared, NULL,
         "a file that it writes, which must not differ either"},
        {"--input", "FILE", flag_text, &program->input, "/dev/null", "its standard input"},
        {"--status", "N", flag_status, &program->status, "0", "the exit status that is right"},
        {"--way", "WAY", flag_way, &program->way, NULL,
         "run, by `cleave run`, or library, by CLEAVE_DEVICES (default: as it is linked)"}};
    flag_table table = {0};
    memcpy(table.items, common, sizeof common);
    memcpy(table.items + sizeof common / sizeof *common, has_program ? for_program : for_cases,
           has_program ? sizeof for_program : sizeof for_cases);
    return table;
}

static size_t count_own_words(char *const *words)
{
    size_t count = 0;
    while (words[count] && strcmp(words[count], "--") != 0)
        count++;
    return count;
}

bool options_mention(char *const *words, const char *flag_name)
{
    for (size_t i = count_own_words(words); i-- > 0;)
        if (strcmp(words[i], flag_name) == 0)
            return true;
    return false;
}

bool options_read(char **words, options *wish)
{
    *wish = (options){.cases = words};
    while (words[wish->case_count] && words[wish->case_count][0] != '-')
        wish->case_count++;
    char **end = words + count_own_words(words);
    char *dashes = *end;
    if (dashes && (wish->case_count || !end[1]))
        return FAILURE("give either cases, or -- and a program");
    wish->program.words = dashes ? end + 1 : NULL;
    *end = NULL;
    bool parsed = flags_parse(flags_for(wish, dashes != NULL).items, words + wish->case_count);
    *end = dashes;
    return parsed;
}

void options_print_help(void)
{
    options unused;
    flag_table for_cases = flags_for(&unused, false);
    flag_table for_program = flags_for(&unused, true);
    size_t common = 0;
    while (strcmp(for_cases.items[common].name, for_program.items[common].name) == 0)
        common++;
    puts("Flags for cases:");
    flags_print_help(for_cases.items + common, stdout);
    puts("\nFlags for a program:");
    flags_print_help(for_program.items + common, stdout);
    puts("\nFlags for both:");
    for_cases.items[common] = (flag){0};
    flags_print_help(for_cases.items, stdout);
}

bool options_counts(const options *wish, size_t most, count_list *counts)
{
    *counts = wish->counts;
    if (counts->count)
        return counts->items[counts->count - 1] <= most ||
               FAILURE("--counts goes up to %zu, but the devices to %zu",
                       counts->items[counts->count - 1], most);
    for (size_t count = 1; count < most;
         count += most <= ALL_COUNTS_UP_TO && !company_meeting() ? 1 : count)
        counts->items[counts->count++] = count;
    counts->items[counts->count++] = most;
    return true;
}
