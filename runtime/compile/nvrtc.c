/* Compiling in this process, with NVRTC. The library is optional, so it is loaded when needed. */
#include "compile/unit.h"

#include "base/error.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef struct nvrtc_program *program;

/* Each call returns 0 for success. */
typedef struct nvrtc_calls {
    int (*version)(int *major, int *minor);
    int (*count_architectures)(int *count);
    int (*list_architectures)(int *architectures);
    int (*create)(program *made, const char *source, const char *name, int header_count,
                  const char *const *headers, const char *const *header_names);
    int (*destroy)(program *made);
    int (*add_name)(program made, const char *expression);
    int (*compile)(program made, int option_count, const char *const *options);
    int (*ptx_size)(program made, size_t *size);
    int (*ptx)(program made, char *text);
    int (*log_size)(program made, size_t *size);
    int (*log)(program made, char *text);
} nvrtc_calls;

/* ISO C has no cast from an object pointer to a function pointer. */
static bool bind_call(void *library, const char *name, void *call)
{
    void *symbol = dlsym(library, name);
    memcpy(call, &symbol, sizeof symbol);
    return symbol != NULL;
}

static bool bind_calls(void *library, nvrtc_calls *calls)
{
    return bind_call(library, "nvrtcVersion", &calls->version) &&
           bind_call(library, "nvrtcGetNumSupportedArchs", &calls->count_architectures) &&
           bind_call(library, "nvrtcGetSupportedArchs", &calls->list_architectures) &&
           bind_call(library, "nvrtcCreateProgram", &calls->create) &&
           bind_call(library, "nvrtcDestroyProgram", &calls->destroy) &&
           bind_call(library, "nvrtcAddNameExpression", &calls->add_name) &&
           bind_call(library, "nvrtcCompileProgram", &calls->compile) &&
           bind_call(library, "nvrtcGetPTXSize", &calls->ptx_size) &&
           bind_call(library, "nvrtcGetPTX", &calls->ptx) &&
           bind_call(library, "nvrtcGetProgramLogSize", &calls->log_size) &&
           bind_call(library, "nvrtcGetProgramLog", &calls->log);
}

/* NVRTC opens this library by its name alone, which fails off the loader's path unless it is in
 * memory already. */
static void load_builtins(const compile_unit *unit, const nvrtc_calls *calls)
{
    int major = 0, minor = 0;
    calls->version(&major, &minor);
    const char *path = text_format(unit->memory, "%s/libnvrtc-builtins.so.%d.%d",
                                   path_folder(unit->memory, unit->tools->nvrtc), major, minor);
    void *library = dlopen(path, RTLD_LAZY | RTLD_NODELETE);
    if (library)
        dlclose(library);
}

static int choose_architecture(const compile_unit *unit, const nvrtc_calls *calls)
{
    int count = 0;
    calls->count_architectures(&count);
    int *known = ARENA_NEW(unit->memory, int, (size_t)count);
    if (!known || calls->list_architectures(known) != 0)
        return unit->architecture;
    return toolchain_nearest_architecture(known, (size_t)count, unit->architecture);
}

static void push_each(arena *memory, text_list *words, const char *option, const text_list *values)
{
    for (size_t i = 0; i < values->count; i++)
        text_push(memory, words, text_format(memory, "%s=%s", option, values->items[i]));
}

static text_list list_options(const compile_unit *unit, const nvrtc_calls *calls)
{
    arena *memory = unit->memory;
    const compile_options *options = &unit->options;
    text_list words = {0}, folders = {0};
    if (!options->names_architecture)
        text_push(memory, &words,
                  text_format(memory, "-arch=compute_%d", choose_architecture(unit, calls)));
    text_push_all(memory, &folders, &options->folders);
    text_push_all(memory, &folders, &unit->tools->nvrtc_folders);
    text_push_all(memory, &folders, &options->system_folders);
    push_each(memory, &words, "--include-path", &folders);
    push_each(memory, &words, "--pre-include", &options->first_headers);
    text_push_all(memory, &words, &options->macros);
    text_push_all(memory, &words, &options->for_nvrtc);
    return words;
}

static cleave_status run_compiler(const compile_unit *unit, const nvrtc_calls *calls, program made,
                                  compiler_output *output)
{
    text_list words = list_options(unit, calls);
    if (unit->memory->failed)
        return FAIL_NO_HOST_MEMORY();
    int error = 0;
    for (size_t i = 0; i < unit->instances.count && !error; i++)
        error = calls->add_name(made, unit->instances.items[i]);
    if (!error)
        error = calls->compile(made, (int)words.count, words.items);

    size_t size = 0;
    if (!error && calls->ptx_size(made, &size) == 0 && size > 1) {
        char *ptx = calloc(size + 1, 1);
        if (!ptx)
            return FAIL_NO_HOST_MEMORY();
        calls->ptx(made, ptx);
        output->ptx = (file_bytes){ptx, strlen(ptx)};
    } else if (calls->log_size(made, &size) == 0 && size > 1) {
        char *log = ARENA_NEW(unit->memory, char, size + 1);
        if (!log)
            return FAIL_NO_HOST_MEMORY();
        calls->log(made, log);
        output->log = log;
    }
    return CLEAVE_OK;
}

cleave_status nvrtc_compile(const compile_unit *unit, compiler_output *output)
{
    *output = (compiler_output){.log = "NVRTC made no PTX"};
    /* It stays in memory: loading it is slow, and it leaves handlers behind. */
    void *library = dlopen(unit->tools->nvrtc, RTLD_LAZY | RTLD_NODELETE);
    nvrtc_calls calls;
    cleave_status status = CLEAVE_OK;
    program made = NULL;
    if (!library || !bind_calls(library, &calls)) {
        output->log = text_format(unit->memory, "cannot load NVRTC: %s", dlerror());
    } else if (calls.create(&made, unit->source, unit->path, 0, NULL, NULL) == 0) {
        load_builtins(unit, &calls);
        status = run_compiler(unit, &calls, made, output);
        calls.destroy(&made);
    }
    if (library)
        dlclose(library);
    return status;
}
