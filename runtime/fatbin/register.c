#include "fatbin/register.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct registered_kernel {
    struct registered_kernel *next;
    const void *owner, *function, *wrapper;
    const char *name;
} registered_kernel;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static registered_kernel *kernels;

/* With no memory the kernel is left out, and is then looked for in the symbol table. */
void cleave_fatbin_register_add(const void *owner, const void *function, const void *wrapper,
                                const char *name)
{
    registered_kernel *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return;
    pthread_mutex_lock(&lock);
    *fresh = (registered_kernel){kernels, owner, function, wrapper, name};
    kernels = fresh;
    pthread_mutex_unlock(&lock);
}

void cleave_fatbin_register_drop(const void *owner)
{
    pthread_mutex_lock(&lock);
    for (registered_kernel **link = &kernels; *link;) {
        registered_kernel *kernel = *link;
        if (kernel->owner == owner) {
            *link = kernel->next;
            free(kernel);
        } else {
            link = &kernel->next;
        }
    }
    pthread_mutex_unlock(&lock);
}

bool register_find(const void *function, const void **wrapper, const char **name)
{
    pthread_mutex_lock(&lock);
    const registered_kernel *kernel = kernels;
    while (kernel && kernel->function != function)
        kernel = kernel->next;
    if (kernel) {
        *wrapper = kernel->wrapper;
        *name = kernel->name;
    }
    pthread_mutex_unlock(&lock);
    return kernel != NULL;
}
