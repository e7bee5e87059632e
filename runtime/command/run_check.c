#include "run_check.h"

#include "cli/program_files.h"
#include "cudart/causes.h"
#include "run_libraries.h"
#include "run_preload.h"

#include <cleave/fatbin.h>

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const struct refused_call {
    const char *name;
    cause why;
} REFUSED_CALLS[] = {
#define CALL(name)
#define REFUSED(name, why) {#name, why},
#include "cudart/calls.def"
#undef CALL
#undef REFUSED
};

/* These touch no device. */
static const char *const HARMLESS_DRIVER_CALLS[] = {"cuGetErrorName", "cuGetErrorString",
                                                    "cuDriverGetVersion"};

#define COUNT(list) (sizeof(list) / sizeof *(list))

typedef struct search {
    const char *program;
    uint32_t architecture;
    obstacle *found;
    char cudart[NAME_MAX + 1]; /* the first that is needed */
} search;

/* Returns true. `library` is NULL for the program itself. */
static bool blame(const search *state, const char *library, cause_text text, const char *evidence)
{
    obstacle *found = state->found;
    snprintf(found->fact, sizeof found->fact, "%.512s %s%s%.256s%s%.1024s%s", state->program,
             text.phrase, library ? " in " : "", library ? library : "", evidence ? " (" : "",
             evidence ? evidence : "", evidence ? ")" : "");
    snprintf(found->remedy, sizeof found->remedy, "%s", text.remedy);
    return true;
}

/* For what is linked in but may never run. */
static bool suspect(const search *state, const char *library, cause why, const char *evidence)
{
    blame(state, library, cause_describe(why), evidence);
    char *remedy = state->found->remedy;
    snprintf(remedy + strlen(remedy), sizeof state->found->remedy - strlen(remedy),
             "; or, if that code never runs, pass --anyway");
    return true;
}

static bool is_driver_call(const char *name)
{
    for (size_t i = 0; i < COUNT(HARMLESS_DRIVER_CALLS); i++)
        if (strcmp(name, HARMLESS_DRIVER_CALLS[i]) == 0)
            return false;
    return starts_with(name, "cu") && isupper((unsigned char)name[2]);
}

static bool is_refused(const char *name, cause *why)
{
    if (!starts_with(name, "cu") && !starts_with(name, "__cu"))
        return false;
    for (size_t i = 0; i < COUNT(REFUSED_CALLS); i++) {
        if (strcmp(name, REFUSED_CALLS[i].name) == 0) {
            *why = REFUSED_CALLS[i].why;
            return true;
        }
    }
    *why = CAUSE_DRIVER_API;
    return is_driver_call(name);
}

static bool judge_contents(const search *state, const char *library, const cleave_binary_info *info)
{
    if (info->has_static_cudart)
        return blame(state, library, cause_describe(CAUSE_STATIC_CUDART), NULL);
    if (info->unusual_memory) {
        bool managed = strstr(info->unusual_memory, "__managed__");
        return suspect(state, library, managed ? CAUSE_MANAGED_MEMORY : CAUSE_TEXTURES,
                       info->unusual_memory);
    }
    cause why = CAUSE_RARE_CALL;
    for (const char *const *name = info->imports; *name; name++)
        if (is_refused(*name, &why))
            return suspect(state, library, why, *name);
    return info->why_no_ptx && suspect(state, library, CAUSE_NO_PTX, info->why_no_ptx);
}

static bool judge_file(const search *state, const char *library, const char *path,
                       bool *needs_libraries)
{
    cleave_binary *binary = NULL;
    cleave_binary_info info = {0};
    bool readable = cleave_binary_open(path, state->architecture, &binary) == CLEAVE_OK &&
                    cleave_binary_describe(binary, &info) == CLEAVE_OK;
    *needs_libraries = readable && info.libraries[0];
    bool found = readable && judge_contents(state, library, &info);
    cleave_binary_close(binary);
    return found;
}

static bool judge_cudart(search *state, const char *name)
{
    static const cause_text unknown = {
        "needs a version of cudart that cleave does not stand in for",
        "Build it with CUDA 12 or 13"};
    static const cause_text mixed = {"needs two versions of cudart",
                                     "Build it and its libraries with one major version of CUDA"};
    if (!preload_stands_in_for(name))
        return blame(state, NULL, unknown, name);
    if (state->cudart[0] && strcmp(state->cudart, name) != 0)
        return blame(state, NULL, mixed, NULL);
    snprintf(state->cudart, sizeof state->cudart, "%s", name);
    return false;
}

static bool judge_library(const char *name, const char *path, void *user)
{
    search *state = user;
    if (starts_with(name, "libcudart.") || starts_with(name, "libcudart-"))
        return judge_cudart(state, name);
    static const cause_text ported = {"uses cleave itself", "Start it without `cleave run`"};
    if (starts_with(name, "libcleave") && !preload_stands_in_for(name))
        return blame(state, NULL, ported, NULL);
    /* Knowing these by name spares reading their gigabytes. */
    if (library_launches_kernels(name))
        return suspect(state, NULL, CAUSE_CUDA_LIBRARY, name);
    if (!path || library_is_driver_or_compiler(name))
        return false;
    bool needs_more = false;
    return judge_file(state, name, path, &needs_more);
}

bool obstacle_find(const char *program, uint32_t architecture, obstacle *found)
{
    search state = {.program = program, .architecture = architecture, .found = found};
    bool needs_libraries = false;
    return judge_file(&state, NULL, program, &needs_libraries) ||
           (needs_libraries && program_any_library(program, judge_library, &state));
}
