/* Gathers the settings from the flags and the files that they name. */
#include "cli/atomic_file.h"
#include "recon/settings/ini_file.h"
#include "recon/settings/layer.h"
#include "recon/settings/paths.h"
#include "recon/settings/xtekct.h"

#include <ctype.h>
#include <string.h>

enum {
    MOST_NESTED_FILES = 8
};

static const flag settings_flag = {
    "--settings", "FILE", flag_text,
    NULL,         NULL,   "an .ini or .xtekct file of settings, which flags override"};

static flag flag_of(const setting *entry, const char **text)
{
    return (flag){entry == &setting_table[SETTING_INPUT] ? "INPUT" : entry->flag,
                  entry->placeholder,
                  flag_text,
                  text,
                  NULL,
                  entry->help};
}

void settings_print_help(FILE *stream)
{
    for (const setting *entry = setting_table; entry->flag;) {
        const setting *first = entry;
        flag flags[SETTING_COUNT + 2] = {0}, *next = flags;
        for (; entry->flag && strcmp(entry->section, first->section) == 0; entry++, next++) {
            *next = flag_of(entry, NULL);
            next->fallback = entry->fallback;
        }
        if (first == setting_table)
            *next = settings_flag;
        fprintf(stream, "%s%c%s:\n", first == setting_table ? "" : "\n",
                toupper((unsigned char)first->section[0]), first->section + 1);
        flags_print_help(flags, stream);
    }
}

static bool read_flags(char *const *words, layer *given, const char **settings_file)
{
    const char *texts[SETTING_COUNT] = {0};
    flag flags[SETTING_COUNT + 2] = {0};
    for (int i = 0; i < SETTING_COUNT; i++)
        flags[i] = flag_of(&setting_table[i], &texts[i]);
    flags[SETTING_COUNT] = settings_flag;
    flags[SETTING_COUNT].value = settings_file;
    if (!flags_parse(flags, words))
        return false;
    for (int i = 0; i < SETTING_COUNT; i++)
        if (texts[i] && !layer_give(given, &setting_table[i], flags[i].name, texts[i]))
            return false;
    return layer_check_rivals(given);
}

static bool take_entry(void *context, const ini_entry *entry)
{
    layer *given = context;
    const setting *known = setting_find(entry->key);
    if (!known)
        return FAILURE("there is no setting '%s'", entry->key);
    if (!ini_value_clean(entry->value))
        return false;
    if (!entry->value[0])
        return true;
    if (known->kind->is_list && strchr(entry->value, ',') && !strpbrk(entry->value, ".; \t"))
        return FAILURE("%s is '%.200s', where a comma could be a decimal one: write decimal "
                       "points, and a space between numbers",
                       entry->key, entry->value);
    const char *const *slot = &given->texts[known - setting_table], *earlier = *slot;
    if (!layer_give(given, known, entry->key, entry->value))
        return false;
    if (earlier && strcmp(earlier, *slot) != 0)
        return FAILURE("%s was given another value earlier in the file", entry->key);
    return layer_check_rivals(given);
}

static bool check_not_output(const layer *all, const char *path, const char *what)
{
    const char *output = all->texts[SETTING_OUTPUT];
    return !output || !atomic_file_same(output, path) ||
           FAILURE("the output '%s' would replace the %s", output, what);
}

static bool fill_from_file(layer *all, const char *path)
{
    layer file = {.owner = all->owner, .path = path};
    const char *bin_text = all->texts[setting_find("bin") - setting_table];
    uint32_t bin = 1;
    if (bin_text)
        kind_bin.read(&kind_bin, bin_text, &bin);
    if (!(path_ends_with(path, ".xtekct") ? xtekct_read(&file, bin)
                                          : ini_file_read(path, take_entry, &file)))
        return false;
    layer_fill(all, &file);
    return check_not_output(all, path, "file of settings");
}

static bool gather(char *const *words, layer *all)
{
    const char *file = NULL;
    if (!read_flags(words, all, &file) || (file && !fill_from_file(all, file)))
        return false;
    for (int depth = 0; (file = all->texts[SETTING_INPUT]); depth++) {
        if (!path_ends_with(file, ".ini") && !path_ends_with(file, ".xtekct"))
            return true;
        if (depth == MOST_NESTED_FILES)
            return FAILURE("'%s' leads through more than %d files of settings, and to no views",
                           file, MOST_NESTED_FILES);
        all->texts[SETTING_INPUT] = NULL;
        if (!fill_from_file(all, file))
            return false;
        if (!all->texts[SETTING_INPUT])
            return FAILURE("'%s' names no input: add input = PATH to it, or name the views and "
                           "give it with --settings",
                           file);
    }
    return FAILURE("name the input: a folder of views, a file, or an .ini or .xtekct file");
}

static bool check_output(const layer *all)
{
    if (!all->texts[SETTING_OUTPUT])
        return FAILURE("name the output, as in --output volume.tif");
    for (const setting *entry = setting_table; entry->flag; entry++) {
        const char *path = all->texts[entry - setting_table];
        if (path && entry != &setting_table[SETTING_OUTPUT] && entry->kind->is_path &&
            !check_not_output(all, path, setting_key(entry)))
            return false;
    }
    return true;
}

bool settings_read(char *const *words, settings *read)
{
    settings_reset(read);
    layer all = {.owner = read};
    if (gather(words, &all) && layer_apply(&all) && check_output(&all))
        return true;
    settings_destroy(read);
    return false;
}
