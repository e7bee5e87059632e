/* Fills the table from the static cudart inside this library, and from the driver if there is one.
 */
#include "driver/cuda_table.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

/* The headers rename some calls by macro, and the driver knows them by the new name. */
#define QUOTED(name) #name
#define LINKED(name) .name = (name),
#define LOOKED_UP(name) look_up(driver, QUOTED(name), &table.name);

static cuda_table table = {CUDA_RUNTIME_CALLS(LINKED)};

static void look_up(void *driver, const char *name, void *field)
{
    void *function = driver ? dlsym(driver, name) : NULL;
    memcpy(field, &function, sizeof function);
    if (!function && !table.missing_driver_call)
        table.missing_driver_call = name;
}

static void find_driver(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    CUDA_DRIVER_CALLS(LOOKED_UP)
}

const cuda_table *cuda(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_driver);
    return &table;
}
