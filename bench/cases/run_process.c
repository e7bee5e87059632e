#include "cases/run_process.h"

#include "companions.h"
#include "scratch.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* The programs are linked as a user would, with no path to cudart. The gate goes by name, since
 * LD_PRELOAD cannot take a path with spaces. */
static bool set_libraries(bool gated)
{
    char folder[PATH_MAX];
    const char *earlier = getenv("LD_LIBRARY_PATH");
    char *list = NULL;
    bool set = find_example(".", folder) &&
               asprintf(&list, "%s%s%s:%s", earlier ? earlier : "", earlier ? ":" : "", folder,
                        CUDA_LIBRARY_FOLDER) > 0 &&
               setenv("LD_LIBRARY_PATH", list, 1) == 0 &&
               (!gated || setenv("LD_PRELOAD", "librun_gate.so", 1) == 0);
    free(list);
    return set;
}

static bool set_devices(const process *run)
{
    return run->devices ? setenv("CLEAVE_TRANSFERS", run->is_staged ? "staged" : "auto", 1) == 0
                        : setenv("CUDA_VISIBLE_DEVICES", run->uuid, 1) == 0;
}

static _Noreturn void become(const process *run)
{
    char cleave[PATH_MAX], program[PATH_MAX];
    const char *words[] = {cleave,       "run",   "--quiet", "--split",  "always", "--devices",
                           run->devices, program, run->size, run->steps, "time",   NULL};
    const char **first = words;
    while (!run->devices && *first != program)
        first++;
    /* A stopped process would outlive an interrupted benchmark. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (dup2(fileno(run->output), STDOUT_FILENO) >= 0 &&
        dup2(fileno(run->output), STDERR_FILENO) >= 0 && find_cleave_command(cleave) &&
        find_example(run->name, program) && set_libraries(run->size != NULL) && set_devices(run))
        execv(*first, (char *const *)first);
    fprintf(stderr, "cannot start it: %s", strerror(errno));
    _exit(1);
}

bool process_start(process *run)
{
    if (!scratch_create(&run->output))
        return false;
    pid_t child = fork();
    if (child < 0)
        return FAILURE("cannot start %s: %s", run->name, strerror(errno));
    if (child == 0)
        become(run);
    run->id = child;
    return true;
}

static const char *output_of(const process *run)
{
    static char text[2048];
    rewind(run->output);
    text[fread(text, 1, sizeof text - 1, run->output)] = '\0';
    return text;
}

static bool fail(const process *run)
{
    return FAILURE("%s failed %s%s:\n%s", run->name, run->devices ? "on " : "alone",
                   run->devices ? run->devices : "", output_of(run));
}

bool process_await_stop(process *run)
{
    int status = 0;
    if (waitpid(run->id, &status, WUNTRACED) == run->id && WIFSTOPPED(status))
        return true;
    run->id = 0;
    return fail(run);
}

void process_resume(const process *run)
{
    kill(run->id, SIGCONT);
}

bool process_finish(process *run)
{
    int status = 0;
    bool ended_well = waitpid(run->id, &status, 0) == run->id && status == 0;
    run->id = 0;
    const char *text = output_of(run);
    const char *verdict = strstr(text, " ok "), *loop = strstr(text, " loop ");
    if (!ended_well || !verdict || (run->size && !loop))
        return fail(run);
    snprintf(run->checksum, sizeof run->checksum, "%s", verdict + strlen(" ok "));
    run->loop_seconds = loop ? strtod(loop + strlen(" loop "), NULL) : 0;
    return true;
}

void process_discard(process *run)
{
    if (run->id) {
        kill(run->id, SIGKILL);
        waitpid(run->id, NULL, 0);
    }
    if (run->output)
        fclose(run->output);
    run->id = 0;
    run->output = NULL;
}
