/* The one context behind the program's device. */
#include "cudart/standin.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cleave_context *_Atomic current;
static atomic_bool ended;

static void end(void)
{
    cleave_context_wait(current);
    ended = true;
}

cudaError_t standin_enter(cleave_context **context)
{
    if (ended)
        return cudaErrorCudartUnloading;
    if (!current) {
        pthread_mutex_lock(&lock);
        if (!current) {
            cleave_context *made = NULL;
            if (cleave_context_create(NULL, &made) != CLEAVE_OK)
                standin_stop(CAUSE_NO_DEVICES, cleave_error_message());
            atexit(end);
            current = made;
        }
        pthread_mutex_unlock(&lock);
    }
    *context = current;
    return standin_sticky_error();
}

bool standin_has_ended(void)
{
    return ended;
}

cudaError_t cudaDeviceSynchronize(void)
{
    cleave_context *context = NULL;
    cudaError_t error = standin_enter(&context);
    return noted(error ? error : standin_code(cleave_context_wait(context)));
}
