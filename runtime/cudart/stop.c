#include "cudart/stop.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

_Noreturn void standin_stop(cause why, const char *detail)
{
    static atomic_flag stopping = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&stopping))
        pause();

    /* A thread that is reading stdin holds its lock, so fflush(NULL) could wait for ever. */
    fflush(stdout);
    cause_text text = cause_describe(why);
    fprintf(stderr, "cleave: stopped %s, which %s (%s). %s.\n", program_invocation_short_name,
            text.phrase, detail, text.remedy);
    fflush(stderr);
    /* Exit handlers would call back in, perhaps under a lock that this thread holds. */
    _exit(EXIT_FAILURE);
}

void *standin_calloc(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        standin_stop(CAUSE_BEYOND_DEVICES, "the host is out of memory");
    return memory;
}
