/* Compiling with nvcc, in a child process.
 *
 * nvcc hands its arguments on through a shell, and splits them at commas. So the caller's paths and
 * macros never appear on its command line: it compiles a small file that includes the source, and
 * its preprocessor reads the options from a response file. */
#include "compile/unit.h"

#include "base/error.h"
#include "base/numbers.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A private folder, and the files in it. */
typedef struct workshop {
    const char *folder, *source, *options, *ptx, *dependencies, *log;
} workshop;

static bool is_plain_path(const char *path)
{
    for (const char *at = path; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("/._-+", *at))
            return false;
    return path[0] == '/';
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    (void)info;
    (void)kind;
    (void)walk;
    remove(path);
    return 0;
}

static void remove_workshop(const workshop *shop)
{
    nftw(shop->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static void write_include(FILE *file, const char *path)
{
    /* A header's name has no escapes, but it has two kinds of bracket. */
    fprintf(file, strchr(path, '"') ? "#include <%s>\n" : "#include \"%s\"\n", path);
}

static void write_source(const compile_unit *unit, const workshop *shop, FILE *file)
{
    (void)shop;
    for (size_t i = 0; i < unit->options.first_headers.count; i++)
        write_include(file, unit->options.first_headers.items[i]);
    write_include(file, unit->path);
    fputs("#line 1 \"instantiate\"\n", file);
    for (size_t i = 0; i < unit->instances.count; i++)
        fprintf(file, "const void *cleave_instance_%zu = (const void *)&%s;\n", i,
                unit->instances.items[i]);
}

static void write_words(FILE *file, const char *option, const text_list *values)
{
    for (size_t i = 0; i < values->count; i++) {
        fputs(option, file);
        for (const char *at = values->items[i]; *at; at++) {
            if (!isalnum((unsigned char)*at))
                fputc('\\', file);
            fputc(*at, file);
        }
        fputc('\n', file);
    }
}

static void write_options(const compile_unit *unit, const workshop *shop, FILE *file)
{
    fprintf(file, "-MD -MT ptx -MF %s\n", shop->dependencies);
    write_words(file, "-I", &unit->options.folders);
    write_words(file, "-isystem", &unit->options.system_folders);
    write_words(file, "", &unit->options.macros);
}

static bool write_file(const char *path, const compile_unit *unit, const workshop *shop,
                       void (*write_text)(const compile_unit *, const workshop *, FILE *))
{
    FILE *file = fopen(path, "we");
    if (!file)
        return false;
    write_text(unit, shop, file);
    bool written = !ferror(file);
    return fclose(file) == 0 && written;
}

static bool set_up_workshop(const compile_unit *unit, const char *parent, workshop *shop)
{
    arena *memory = unit->memory;
    char folder[256];
    if (!parent || !is_plain_path(parent) ||
        snprintf(folder, sizeof folder, "%s/cleave-XXXXXX", parent) >= (int)sizeof folder ||
        !mkdtemp(folder))
        return false;
    *shop = (workshop){
        .folder = text_format(memory, "%s", folder),
        .source = text_format(memory, "%s/module.cu", folder),
        .options = text_format(memory, "%s/options", folder),
        .ptx = text_format(memory, "%s/module.ptx", folder),
        .dependencies = text_format(memory, "%s/dependencies", folder),
        .log = text_format(memory, "%s/log", folder),
    };
    if (write_file(shop->source, unit, shop, write_source) &&
        write_file(shop->options, unit, shop, write_options))
        return true;
    remove_workshop(shop);
    return false;
}

static cleave_status open_workshop(const compile_unit *unit, workshop *shop)
{
    const char *parents[] = {getenv("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm"};
    for (size_t i = 0; i < COUNT_OF(parents); i++)
        if (set_up_workshop(unit, parents[i], shop))
            return CLEAVE_OK;
    return FAIL(CLEAVE_ERROR_SYSTEM,
                "cannot compile '%s': nvcc needs temporary files, and none can be written in "
                "TMPDIR, /tmp, /var/tmp or /dev/shm",
                unit->path);
}

static text_list child_environment(arena *memory, const workshop *shop)
{
    text_list variables = {0};
    text_push(memory, &variables, text_format(memory, "TMPDIR=%s", shop->folder));
    text_push(memory, &variables, "LC_ALL=C"); /* the log is searched for English words */
    if (!getenv("PATH"))
        text_push(memory, &variables, "PATH=/usr/local/bin:/usr/bin:/bin");
    for (char **entry = environ; entry && *entry; entry++)
        if (!text_starts_with(*entry, "TMPDIR=") && !text_starts_with(*entry, "LC_ALL="))
            text_push(memory, &variables, *entry);
    text_push(memory, &variables, NULL);
    return variables;
}

static int spawn(const text_list *words, const text_list *variables, const char *log, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);

    /* nvcc waits for children of its own, whatever this program does with its signals. */
    posix_spawnattr_t attributes;
    sigset_t signals;
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGCHLD);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    int error = posix_spawn(child, words->items[0], &actions, &attributes,
                            (char *const *)words->items, (char *const *)variables->items);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* Returns whether nvcc succeeded, and gives what it printed. */
static bool run_nvcc(const compile_unit *unit, const workshop *shop, const text_list *arguments,
                     const char **log)
{
    arena *memory = unit->memory;
    text_list words = {0}, variables = child_environment(memory, shop);
    text_push(memory, &words, unit->tools->nvcc);
    text_push_all(memory, &words, arguments);
    text_push(memory, &words, NULL);
    pid_t child = 0;
    int error = memory->failed ? ENOMEM : spawn(&words, &variables, shop->log, &child);
    if (error) {
        *log = text_format(memory, "cannot run '%s': %s", unit->tools->nvcc, strerror(error));
        return false;
    }
    /* A program that reaps its children itself leaves no status, and then the output decides. */
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;

    file_bytes printed = {0};
    file_read(shop->log, &printed);
    *log = text_slice(memory, printed.bytes, printed.count);
    free(printed.bytes);
    if (WIFSIGNALED(status))
        *log = text_format(memory, "%snvcc was ended by signal %d", *log, WTERMSIG(status));
    return status == 0;
}

static int choose_architecture(const compile_unit *unit, const workshop *shop)
{
    text_list arguments = {0};
    text_push(unit->memory, &arguments, "--list-gpu-arch");
    const char *list = "";
    run_nvcc(unit, shop, &arguments, &list);
    int known[64];
    size_t count = 0;
    while (count < COUNT_OF(known) && (list = strstr(list, "compute_"))) {
        list += strlen("compute_");
        known[count++] = (int)strtol(list, NULL, 10);
    }
    return toolchain_nearest_architecture(known, count, unit->architecture);
}

/* Reads one name of a Make rule, in place, and returns where the next may start. */
static char *unescape_name(char *at)
{
    char *to = at;
    for (; *at && *at != ' ' && *at != '\n'; at++) {
        if ((at[0] == '\\' && (at[1] == ' ' || at[1] == '#' || at[1] == '\t')) ||
            (at[0] == '$' && at[1] == '$'))
            at++;
        *to++ = *at;
    }
    char *next = at + (*at != 0);
    *to = 0;
    return next;
}

static text_list read_dependencies(arena *memory, const workshop *shop)
{
    text_list files = {0};
    file_bytes rule;
    if (file_read(shop->dependencies, &rule) != CLEAVE_OK)
        return files;
    for (char *name = rule.bytes, *next; *name; name = next) {
        next = unescape_name(name);
        bool is_target = name == rule.bytes;
        if (!is_target && *name && strcmp(name, "\\") != 0 && strcmp(name, shop->source) != 0)
            text_push(memory, &files, text_slice(memory, name, strlen(name)));
    }
    free(rule.bytes);
    return files;
}

cleave_status nvcc_compile(const compile_unit *unit, compiler_output *output)
{
    arena *memory = unit->memory;
    *output = (compiler_output){0};
    if (strpbrk(unit->path, "\r\n") || (strchr(unit->path, '"') && strchr(unit->path, '>'))) {
        output->log = "nvcc cannot take a path with a line break, or with both \" and >";
        return CLEAVE_OK;
    }
    workshop shop;
    TRY(open_workshop(unit, &shop));

    text_list arguments = {0};
    const char *fixed[] = {"-ptx",   shop.source,  "-o",
                           shop.ptx, "-Xcompiler", text_format(memory, "@%s", shop.options)};
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        text_push(memory, &arguments, fixed[i]);
    if (!unit->options.names_architecture)
        text_push(memory, &arguments,
                  text_format(memory, "-arch=compute_%d", choose_architecture(unit, &shop)));
    text_push_all(memory, &arguments, &unit->options.for_nvcc);

    if (run_nvcc(unit, &shop, &arguments, &output->log) &&
        file_read(shop.ptx, &output->ptx) == CLEAVE_OK)
        output->files_read = read_dependencies(memory, &shop);
    else if (!*output->log)
        output->log = text_format(memory, "'%s' made no PTX", unit->tools->nvcc);
    remove_workshop(&shop);
    return CLEAVE_OK;
}
