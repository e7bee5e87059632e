/* cleave explain: what a launch would touch and move, or why it would not be split. */
#include "explain_values.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Ended by NULL. Each has room for all the words of the command line. */
typedef struct word_list {
    char **items;
    size_t count;
} word_list;

typedef struct request {
    word_list flags, options, plain; /* `plain` is the file, the kernel and its arguments */
    word_list variables, swaps;
    cleave_context_desc devices;
    cleave_launch_desc launch;
    cleave_explain_desc manner;

    named_arrays arrays;
    cleave_module *module;
    cleave_kernel *kernel;
    cleave_kernel_info signature;
    char *instance;
    cleave_arg *args;
    unsigned char *values;
    cleave_array **swapped;
} request;

#define MISUSE(...) (failure_record(__VA_ARGS__), OUTCOME_MISUSED)

static outcome no_memory(void)
{
    failure_record("out of host memory");
    return OUTCOME_FAILED;
}

static bool add_word(const char *text, void *value)
{
    word_list *list = value;
    list->items[list->count++] = (char *)text;
    return true;
}

static bool read_dimensions(const char *text, void *value)
{
    uint64_t extent[3] = {0};
    const char *end = read_extent(text, extent);
    if (!end || *end || (extent[0] | extent[1] | extent[2]) > UINT32_MAX)
        return FAILURE("one to three sizes from 1 to 2^32 - 1, such as 64x48");
    for (int axis = 0; axis < 3; axis++)
        ((uint32_t *)value)[axis] = (uint32_t)extent[axis];
    return true;
}

static void print_help(const flag *flags)
{
    puts("Usage: cleave explain FILE [KERNEL --grid SIZE --block SIZE ARGUMENT...] [FLAGS]\n"
         "                      [-- COMPILER_OPTION...]\n\n"
         "Says what each piece of a launch touches, what moves per launch, and why a launch\n"
         "isn't split. FILE is a .cu or .ptx file. Nothing runs, and the arrays need not fit.\n"
         "Without KERNEL, it lists the kernels.\n");
    flags_print_help(flags, stdout);
    puts("  --all            list every array, piece and move, however many\n"
         "  -I DIR, -D MACRO as for nvcc\n\n"
         "Arguments, in the kernel's order:\n"
         "  640, nx=640, 0.2   a number, of the parameter's type; a name is only a comment\n"
         "  in=f32[640x480]    a new array, x first: i8-i64, u8-u64, f16, bf16, f32, f64, f32x4\n"
         "  in, in+640, null   an earlier array, so many elements into it, or a null pointer\n"
         "  '{in,u64:2560,3}'  a struct, laid out as in C; a bare number is an int or a float\n\n"
         "What would 4 GPUs do?\n"
         "  cleave explain heat.cu diffuse --devices cpu:4 --grid 64x48 --block 16x16 \\\n"
         "      'in=f32[1024x768]' 'out=f32[1024x768]' 1024 768 0.2");
}

/* A word such as -1 is a number, not a flag. */
static outcome sort_words(request *wish, char **words)
{
    add_word("-lineinfo", &wish->options);
    for (; *words && strcmp(*words, "--") != 0; words++) {
        const char *word = *words;
        if (word[0] != '-' || strchr("0123456789.", word[1])) {
            add_word(word, &wish->plain);
            continue;
        }
        bool is_option = word[1] == 'I' || word[1] == 'D';
        bool is_switch =
            strcmp(word, "--all") == 0 || strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
        bool takes_next = is_option ? !word[2] : !is_switch && !strchr(word, '=');
        bool has_next = words[1] && strncmp(words[1], "--", 2) != 0;
        if (is_option && takes_next && !has_next)
            return MISUSE("%s needs a value", word);
        word_list *list = is_option ? &wish->options : &wish->flags;
        add_word(word, list);
        if (takes_next && has_next)
            add_word(*++words, list);
    }
    while (*words && *++words)
        add_word(*words, &wish->options);
    return OUTCOME_DONE;
}

static outcome load_module(request *wish)
{
    const char *path = wish->plain.items[0];
    const char *kernel = wish->plain.items[1];
    const char *extension = strrchr(path, '.');
    bool is_ptx = extension && strcasecmp(extension, ".ptx") == 0;
    if (is_ptx && wish->options.count > 1)
        return MISUSE("'%s' is compiled already, so it takes no %s", path, wish->options.items[1]);
    /* The file may not instantiate a template itself. */
    const char *template_end = kernel ? strrchr(kernel, '>') : NULL;
    if (template_end && !is_ptx) {
        wish->instance = strndup(kernel, (size_t)(template_end + 1 - kernel));
        if (!wish->instance)
            return no_memory();
    }
    outcome result = outcome_of(cleave_context_create(&wish->devices, &wish->arrays.context));
    if (result != OUTCOME_DONE)
        return result;
    cleave_module_desc desc = {.path = path,
                               .options = is_ptx ? NULL : (const char *const *)wish->options.items};
    const char *const instances[] = {wish->instance, NULL};
    desc.instantiate = wish->instance ? instances : NULL;
    return outcome_of(cleave_module_create(wish->arrays.context, &desc, &wish->module));
}

static outcome list_kernels(const request *wish)
{
    size_t count = cleave_module_kernel_count(wish->module);
    printf("%s has %zu kernel%s%s\n", wish->plain.items[0], count, count == 1 ? "" : "s",
           count ? ":" : ". Name a template with its arguments, such as 'scale<float>'.");
    for (size_t i = 0; i < count; i++) {
        cleave_kernel_info info;
        if (!SUCCEEDS(cleave_module_describe_kernel(wish->module, i, &info)))
            return OUTCOME_FAILED;
        printf("  %s\n", info.signature);
    }
    return OUTCOME_DONE;
}

typedef struct phrase {
    char text[200];
} phrase;

static phrase parameter_in_words(const cleave_parameter_info *parameter)
{
    const char *what = parameter->kind == CLEAVE_ARG_FLOAT     ? "a float"
                       : parameter->kind == CLEAVE_ARG_INTEGER ? "an integer"
                       : parameter->type[0]                    ? "a struct"
                                                               : "a value";
    bool may_point = !parameter->type[0] && parameter->kind == CLEAVE_ARG_INTEGER &&
                     parameter->size == sizeof(void *);
    phrase words;
    if (parameter->kind == CLEAVE_ARG_ARRAY)
        snprintf(words.text, sizeof words.text, "%s: an array", parameter->type);
    else
        snprintf(words.text, sizeof words.text, "%s%s%s%s of %u byte%s", parameter->type,
                 parameter->type[0] ? ": " : "", may_point ? "an array, or " : "", what,
                 parameter->size, parameter->size == 1 ? "" : "s");
    return words;
}

static outcome refuse_count(const request *wish, size_t given)
{
    enum {
        MOST_LISTED = 32
    };
    uint32_t count = wish->signature.parameter_count;
    failure_record("%s takes %u argument%s, but was given %zu%s", wish->plain.items[1], count,
                   count == 1 ? "" : "s", given, count ? ":" : "");
    bool takes_struct = false;
    cleave_parameter_info parameter;
    for (uint32_t i = 0; i < count && i < MOST_LISTED; i++) {
        if (!SUCCEEDS(cleave_kernel_parameter(wish->kernel, i, &parameter)))
            return OUTCOME_FAILED;
        failure_record("%s\n  %2u  %s", failure_message(), i + 1,
                       parameter_in_words(&parameter).text);
        takes_struct |= parameter.kind == CLEAVE_ARG_BYTES;
    }
    if (takes_struct && given > count)
        failure_record("%s\nQuote a struct's braces, or the shell takes them apart.",
                       failure_message());
    return OUTCOME_MISUSED;
}

static outcome read_arguments(request *wish)
{
    size_t count = wish->plain.count - 2;
    if (count != wish->signature.parameter_count)
        return refuse_count(wish, count);
    wish->launch.args = wish->args = calloc(count + 1, sizeof *wish->args);
    wish->launch.arg_count = count;
    wish->values = calloc(wish->signature.parameter_bytes + 1, 1);
    if (!wish->args || !wish->values)
        return no_memory();
    bool takes_views = false;
    for (size_t i = 0; i < count; i++) {
        const char *word = wish->plain.items[i + 2];
        cleave_parameter_info parameter;
        if (!SUCCEEDS(cleave_kernel_parameter(wish->kernel, i, &parameter)))
            return OUTCOME_FAILED;
        outcome result = read_argument(&wish->arrays, word, &parameter,
                                       wish->values + parameter.offset, &wish->args[i]);
        if (result != OUTCOME_DONE) {
            failure_record("argument %zu (%s) is '%.100s', but %s", i + 1,
                           parameter_in_words(&parameter).text, word, failure_message());
            return result;
        }
        takes_views |= wish->args[i].array && parameter.size == sizeof(cleave_view);
    }
    if (!wish->launch.block[0] || (!wish->launch.grid[0] && !takes_views))
        return MISUSE("give the launch's shape, such as --grid 64x48 --block 16x16");
    return OUTCOME_DONE;
}

static outcome upload_variable(request *wish, const char *name, const char *text)
{
    cleave_array *variable = NULL;
    cleave_array_info info;
    if (!SUCCEEDS(cleave_module_variable(wish->module, name, &variable)) ||
        !SUCCEEDS(cleave_array_describe(variable, &info)))
        return OUTCOME_MISUSED;
    void *bytes = calloc(info.bytes, 1);
    if (!bytes)
        return no_memory();
    outcome result = read_variable(&wish->arrays, text, bytes, info.bytes);
    if (result == OUTCOME_DONE)
        result = outcome_of(cleave_array_upload(variable, bytes));
    free(bytes);
    return result;
}

static outcome set_variables(request *wish)
{
    for (size_t i = 0; i < wish->variables.count; i++) {
        const char *word = wish->variables.items[i];
        size_t length = strcspn(word, "=");
        if (!length || !word[length])
            return MISUSE("--set is '%s', but must be NAME=VALUE", word);
        char *name = strndup(word, length);
        if (!name)
            return no_memory();
        outcome result = upload_variable(wish, name, word + length + 1);
        if (result != OUTCOME_DONE)
            failure_record("--set %s: %s", name, failure_message());
        free(name);
        if (result != OUTCOME_DONE)
            return result;
    }
    return OUTCOME_DONE;
}

static outcome read_swaps(request *wish)
{
    size_t room = 1;
    for (size_t i = 0; i < wish->swaps.count; i++)
        room += strlen(wish->swaps.items[i]) + 1;
    wish->manner.swaps = wish->swapped = calloc(room, sizeof(cleave_array *));
    if (!wish->swapped)
        return no_memory();
    /* A NULL stays after each ring. */
    for (size_t i = 0; i < wish->swaps.count; i++, wish->manner.swap_count++) {
        const char *name = wish->swaps.items[i];
        do {
            size_t length = strcspn(name, ",");
            cleave_array *array = named_array(&wish->arrays, name, length);
            if (!array)
                return MISUSE("--swap names '%.*s', but no array has that name", (int)length, name);
            wish->swapped[wish->manner.swap_count++] = array;
            name += length;
        } while (*name++);
    }
    return OUTCOME_DONE;
}

static outcome find_kernel(request *wish)
{
    cleave_status status = cleave_module_kernel(wish->module, wish->plain.items[1], &wish->kernel);
    if (status == CLEAVE_OK)
        status = cleave_kernel_describe(wish->kernel, &wish->signature);
    return outcome_of(status == CLEAVE_ERROR_NOT_FOUND ? CLEAVE_ERROR_ARGUMENT : status);
}

static outcome print_explanation(request *wish)
{
    char *text = NULL;
    outcome result =
        outcome_of(cleave_explain_with(wish->kernel, &wish->launch, &wish->manner, &text));
    if (result != OUTCOME_DONE)
        return result;
    fputs(text, stdout);
    free(text);
    if (cleave_context_partition_count(wish->arrays.context) == 1)
        puts("\nTo see what 4 GPUs would do, add --devices cpu:4.");
    return OUTCOME_DONE;
}

static outcome run(request *wish, char **words)
{
    const flag flags[] = {
        {"--grid", "SIZE", read_dimensions, wish->launch.grid, NULL,
         "the blocks along x, y and z, such as 64x48"},
        {"--block", "SIZE", read_dimensions, wish->launch.block, NULL,
         "the threads of a block, such as 16x16"},
        {"--shared", "BYTES", flag_count, &wish->launch.shared_bytes, NULL,
         "dynamic shared memory"},
        {"--devices", "SEL", flag_text, &wish->devices.devices, NULL,
         "a selector; cpu:4 stands in for 4 GPUs (default: CLEAVE_DEVICES, else auto)"},
        {"--set", "NAME=VALUE", add_word, &wish->variables, NULL,
         "the value of a __constant__ or __device__ variable, such as 'taps={-1,0,1}'"},
        {"--swap", "A,B[,C]", add_word, &wish->swaps, NULL,
         "arrays that the loop exchanges: A = B, B = C, C = A (default: guessed)"},
        {0}};
    outcome result = sort_words(wish, words);
    if (take_help(wish->flags.items)) {
        print_help(flags);
        return OUTCOME_DONE;
    }
    wish->manner.unabridged = take_switch(wish->flags.items, "--all");
    if (result != OUTCOME_DONE || !flags_parse(flags, wish->flags.items))
        return OUTCOME_MISUSED;
    if (!wish->plain.count)
        return MISUSE("name a .cu or .ptx file");
    result = load_module(wish);
    if (result == OUTCOME_DONE && wish->plain.count == 1)
        return list_kernels(wish);
    static outcome (*const stages[])(request *) = {find_kernel, read_arguments, set_variables,
                                                   read_swaps, print_explanation};
    for (size_t i = 0; result == OUTCOME_DONE && i < sizeof stages / sizeof *stages; i++)
        result = stages[i](wish);
    return result;
}

outcome explain_command(char **words)
{
    request wish = {0};
    word_list *const lists[] = {&wish.flags, &wish.options, &wish.plain, &wish.variables,
                                &wish.swaps};
    const size_t list_count = sizeof lists / sizeof(word_list *);
    size_t room = 3;
    for (char **word = words; *word; word++)
        room++;
    char **space = calloc(list_count * room, sizeof *space);
    if (!space)
        return no_memory();
    for (size_t i = 0; i < list_count; i++)
        lists[i]->items = space + i * room;
    outcome result = run(&wish, words);
    cleave_context_destroy(wish.arrays.context);
    free(wish.arrays.items);
    free(wish.instance);
    free(wish.args);
    free(wish.values);
    free(wish.swapped);
    free(space);
    return result;
}
