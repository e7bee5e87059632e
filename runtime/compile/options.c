#include "compile/options.h"

#include "base/error.h"
#include "base/numbers.h"
#include "compile/files.h"

#include <string.h>

typedef enum option_kind {
    OPTION_FOLDER,
    OPTION_SYSTEM_FOLDER,
    OPTION_FIRST_HEADER,
    OPTION_DEFINE,
    OPTION_UNDEFINE,
    OPTION_ARCHITECTURE,
    OPTION_OPTIONS_FILE,
    OPTION_HOST_ONLY,
    OPTION_PLAIN,
} option_kind;

/* Options that take a value. nvcc allows it in the next word, which NVRTC does not. */
typedef struct known_option {
    const char *short_name, *long_name;
    option_kind kind;
} known_option;

static const known_option known_options[] = {
    {"-I", "--include-path", OPTION_FOLDER},
    {"-isystem", "--system-include", OPTION_SYSTEM_FOLDER},
    {"-include", "--pre-include", OPTION_FIRST_HEADER},
    {"-D", "--define-macro", OPTION_DEFINE},
    {"-U", "--undefine-macro", OPTION_UNDEFINE},
    {"-arch", "--gpu-architecture", OPTION_ARCHITECTURE},
    {"-gencode", "--generate-code", OPTION_ARCHITECTURE},
    {"-optf", "--options-file", OPTION_OPTIONS_FILE},
    {"-O", "--optimize", OPTION_HOST_ONLY},
    {"-Xcompiler", "--compiler-options", OPTION_PLAIN},
    {"-Xptxas", "--ptxas-options", OPTION_PLAIN},
    {"-std", "--std", OPTION_PLAIN},
    {"-maxrregcount", "--maxrregcount", OPTION_PLAIN},
    {"-ftz", "--ftz", OPTION_PLAIN},
    {"-fmad", "--fmad", OPTION_PLAIN},
    {"-prec-div", "--prec-div", OPTION_PLAIN},
    {"-prec-sqrt", "--prec-sqrt", OPTION_PLAIN},
};

/* What follows the option's name in the word, or NULL if the word is another option. */
static const char *match(const known_option *option, const char *word)
{
    const char *name = text_starts_with(word, "--") ? option->long_name : option->short_name;
    if (!text_starts_with(word, name))
        return NULL;
    const char *rest = word + strlen(name);
    if (!*rest || *rest == '=')
        return rest + (*rest == '=');
    if (option->kind == OPTION_HOST_ONLY)
        return *rest >= '0' && *rest <= '9' ? rest : NULL;
    return strlen(name) == 2 || option->kind == OPTION_SYSTEM_FOLDER ? rest : NULL;
}

static void add_known(arena *memory, const known_option *option, const char *value,
                      compile_options *options)
{
    switch (option->kind) {
    case OPTION_FOLDER:
        text_push(memory, &options->folders, path_absolute(memory, value));
        return;
    case OPTION_SYSTEM_FOLDER:
        text_push(memory, &options->system_folders, path_absolute(memory, value));
        return;
    case OPTION_FIRST_HEADER:
        text_push(memory, &options->first_headers,
                  is_regular_file(value) ? path_absolute(memory, value) : value);
        return;
    case OPTION_DEFINE:
    case OPTION_UNDEFINE:
        text_push(memory, &options->macros, text_format(memory, "%s%s", option->short_name, value));
        return;
    default:
        break;
    }
    options->names_architecture |= option->kind == OPTION_ARCHITECTURE;
    options->reads_options_file |= option->kind == OPTION_OPTIONS_FILE;
    const char *joined = text_format(memory, "%s=%s", option->long_name, value);
    text_push(memory, &options->for_nvcc, joined);
    if (option->kind != OPTION_HOST_ONLY)
        text_push(memory, &options->for_nvrtc, joined);
}

cleave_status options_parse(arena *memory, const char *const *words, compile_options *options)
{
    *options = (compile_options){0};
    for (; words && *words; words++) {
        const char *word = *words, *value = NULL;
        const known_option *option = NULL;
        for (size_t i = 0; i < COUNT_OF(known_options) && !value; i++) {
            option = &known_options[i];
            value = match(option, word);
        }
        if (value && !*value) {
            value = *++words;
            if (!value || !*value)
                return FAIL(CLEAVE_ERROR_ARGUMENT, "the compiler option '%s' needs a value", word);
        }
        if (value) {
            add_known(memory, option, value, options);
        } else if (*word) {
            text_push(memory, &options->for_nvcc, word);
            text_push(memory, &options->for_nvrtc, word);
        }
    }
    return memory->failed ? FAIL_NO_HOST_MEMORY() : CLEAVE_OK;
}
