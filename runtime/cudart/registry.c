/* Registration only takes notes. Code is loaded when a kernel or a variable is first used. */
#include "cudart/registry.h"

#include "cudart/context.h"

#include <cleave/fatbin.h>

#include <pthread.h>
#include <stdlib.h>

typedef struct binary {
    void *wrapper; /* first, as the program's handle points to it */
    struct entry *entries;
    cleave_context *loaded_in; /* NULL until some of it is loaded */
} binary;

typedef struct entry {
    struct entry *next_in_bucket, *next_in_binary;
    binary *owner;
    const void *address;
    const char *symbol;
    bool is_kernel;

    atomic_bool is_loaded;
    cleave_array *variable;
    loaded_kernel kernel;
} entry;

enum {
    BUCKET_BITS = 12,
    BUCKETS = 1 << BUCKET_BITS
};

static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static entry *buckets[BUCKETS];
/* Apart, so that compiling one module holds up no launch from another. Taken first. */
static pthread_mutex_t loading_lock = PTHREAD_MUTEX_INITIALIZER;

/* What nvcc's code calls, and declares for itself. */
void **__cudaRegisterFatBinary(void *wrapper);
void __cudaRegisterFatBinaryEnd(void **handle);
void __cudaUnregisterFatBinary(void **handle);
void __cudaRegisterFunction(void **handle, const char *function, const char *device_function,
                            const char *symbol, int thread_limit, const uint3 *thread,
                            const uint3 *block, const dim3 *block_size, const dim3 *grid_size,
                            const int *warp_size);
void __cudaRegisterVar(void **handle, const char *variable, const char *device_variable,
                       const char *symbol, int is_extern, size_t bytes, int is_constant,
                       int is_global);
char __cudaInitModule(void **handle);

static entry **bucket_of(const void *address)
{
    return &buckets[(uintptr_t)address * UINT64_C(0x9E3779B97F4A7C15) >> (64 - BUCKET_BITS)];
}

static entry *find(const void *address, bool is_kernel)
{
    pthread_rwlock_rdlock(&table_lock);
    entry *found = *bucket_of(address);
    while (found && (found->address != address || found->is_kernel != is_kernel))
        found = found->next_in_bucket;
    pthread_rwlock_unlock(&table_lock);
    return found;
}

/* Several files may register one template's kernel. The first is used for as long as it is there.
 */
static void add(void **handle, const void *address, const char *symbol, bool is_kernel)
{
    if (standin_is_forked())
        return;
    binary *owner = (binary *)handle;
    entry *added = standin_calloc(1, sizeof *added);
    added->owner = owner;
    added->address = address;
    added->symbol = symbol;
    added->is_kernel = is_kernel;
    pthread_rwlock_wrlock(&table_lock);
    added->next_in_binary = owner->entries;
    owner->entries = added;
    entry **end = bucket_of(address);
    while (*end)
        end = &(*end)->next_in_bucket;
    *end = added;
    pthread_rwlock_unlock(&table_lock);
}

void **__cudaRegisterFatBinary(void *wrapper)
{
    binary *added = standin_calloc(1, sizeof *added);
    added->wrapper = wrapper;
    return &added->wrapper;
}

void __cudaRegisterFatBinaryEnd(void **handle)
{
    (void)handle;
}

void __cudaRegisterFunction(void **handle, const char *function, const char *device_function,
                            const char *symbol, int thread_limit, const uint3 *thread,
                            const uint3 *block, const dim3 *block_size, const dim3 *grid_size,
                            const int *warp_size)
{
    (void)device_function, (void)thread_limit, (void)thread, (void)block;
    (void)block_size, (void)grid_size, (void)warp_size;
    add(handle, function, symbol, true);
}

void __cudaRegisterVar(void **handle, const char *variable, const char *device_variable,
                       const char *symbol, int is_extern, size_t bytes, int is_constant,
                       int is_global)
{
    (void)device_variable, (void)is_extern, (void)bytes, (void)is_constant, (void)is_global;
    add(handle, variable, symbol, false);
}

/* It prepares managed variables, whose registration would have stopped the program. */
char __cudaInitModule(void **handle)
{
    return (char)(handle != NULL);
}

/* From dlclose, and from exit, when other threads may still be launching. */
void __cudaUnregisterFatBinary(void **handle)
{
    if (standin_has_ended() || standin_is_forked())
        return;
    binary *leaving = (binary *)handle;
    pthread_mutex_lock(&loading_lock);
    pthread_rwlock_wrlock(&table_lock);
    for (const entry *item = leaving->entries; item; item = item->next_in_binary) {
        entry **link = bucket_of(item->address);
        while (*link != item)
            link = &(*link)->next_in_bucket;
        *link = item->next_in_bucket;
    }
    pthread_rwlock_unlock(&table_lock);
    /* Another library may be loaded at the same address. */
    if (leaving->loaded_in)
        cleave_fatbin_forget(leaving->loaded_in, leaving->wrapper);
    pthread_mutex_unlock(&loading_lock);
    for (entry *item = leaving->entries, *next; item; item = next) {
        next = item->next_in_binary;
        free(item);
    }
    free(leaving);
}

static void set_first_attributes(loaded_kernel *loaded, const cleave_needs_info *needs)
{
    const uint32_t *cluster = needs->required_cluster;
    int room = DEFAULT_SHARED_BYTES - (int)needs->static_shared_bytes;
    *loaded = (loaded_kernel){.dynamic_shared_bytes = room > 0 ? room : 0,
                              .carveout = cudaSharedmemCarveoutDefault,
                              .cluster = {(int)cluster[0], (int)cluster[1], (int)cluster[2]}};
}

static cleave_status load_kernel(cleave_module *module, entry *item)
{
    cleave_kernel *kernel = NULL;
    cleave_kernel_info info;
    cleave_needs_info needs;
    cleave_status status = cleave_module_kernel(module, item->symbol, &kernel);
    if (status == CLEAVE_OK)
        status = cleave_kernel_describe(kernel, &info);
    if (status == CLEAVE_OK)
        status = cleave_kernel_needs(kernel, &needs);
    if (status != CLEAVE_OK)
        return status;
    loaded_kernel *loaded = &item->kernel;
    /* In CUDA 13 a kernel's attributes outlast a reset. */
    if (!loaded->kernel || standin_major < 13)
        set_first_attributes(loaded, &needs);
    loaded->kernel = kernel;
    loaded->needs = needs;
    loaded->parameter_count = info.parameter_count;
    loaded->symbol = item->symbol;
    loaded->tally = report_tally(item->symbol, needs.name);
    return CLEAVE_OK;
}

static cudaError_t load(cleave_context *context, entry *item)
{
    cleave_module *module = NULL;
    item->owner->loaded_in = context;
    cleave_status status =
        cleave_fatbin_module(context, item->owner->wrapper, item->symbol, &module);
    if (status == CLEAVE_ERROR_UNSUPPORTED || status == CLEAVE_ERROR_COMPILE)
        standin_stop(CAUSE_NO_PTX, cleave_error_message());
    if (status == CLEAVE_OK)
        status = item->is_kernel ? load_kernel(module, item)
                                 : cleave_module_variable(module, item->symbol, &item->variable);
    if (status == CLEAVE_ERROR_ARGUMENT || status == CLEAVE_ERROR_NOT_FOUND)
        standin_stop(CAUSE_NO_PTX, cleave_error_message());
    item->is_loaded = status == CLEAVE_OK;
    return standin_code(status);
}

static cudaError_t load_once(cleave_context *context, entry *item)
{
    if (item->is_loaded)
        return cudaSuccess;
    pthread_mutex_lock(&loading_lock);
    cudaError_t error = item->is_loaded ? cudaSuccess : load(context, item);
    pthread_mutex_unlock(&loading_lock);
    return error;
}

cudaError_t registry_kernel(const void *function, loaded_kernel **kernel)
{
    cleave_context *context = NULL;
    cudaError_t error = standin_enter(&context);
    if (error)
        return error;
    entry *item = find(function, true);
    if (!item)
        return function ? cudaErrorInvalidResourceHandle : cudaErrorInvalidDeviceFunction;
    *kernel = &item->kernel;
    return load_once(context, item);
}

cudaError_t standin_symbol(cleave_context *context, const void *symbol, cleave_array **array)
{
    entry *item = find(symbol, false);
    cudaError_t error = item ? load_once(context, item) : cudaErrorInvalidSymbol;
    if (!error)
        *array = item->variable;
    return error;
}

void registry_forget_loaded(void)
{
    pthread_mutex_lock(&loading_lock);
    pthread_rwlock_rdlock(&table_lock);
    for (size_t i = 0; i < BUCKETS; i++) {
        for (entry *item = buckets[i]; item; item = item->next_in_bucket) {
            item->is_loaded = false;
            item->owner->loaded_in = NULL;
        }
    }
    pthread_rwlock_unlock(&table_lock);
    pthread_mutex_unlock(&loading_lock);
}
