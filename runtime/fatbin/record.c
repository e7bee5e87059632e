/* Linked into a program with --wrap, this listens as nvcc's code registers the kernels with the
 * program's own CUDA runtime, static or shared. It needs no symbol table and no driver. */
#include "fatbin/register.h"

typedef void **register_image_call(void *wrapper);
typedef void register_function_call(void **handle, const char *function, char *device_function,
                                    const char *name, int thread_limit, void *thread_index,
                                    void *block_index, void *block, void *grid, int *warp_size);

__attribute__((visibility("default"))) register_image_call __real___cudaRegisterFatBinary;
__attribute__((visibility("default"))) register_function_call __real___cudaRegisterFunction;
register_image_call __wrap___cudaRegisterFatBinary;
register_function_call __wrap___cudaRegisterFunction;

/* Constructors run one at a time, and each registers a fat binary and then its kernels. */
static const void *latest_wrapper;

void **__wrap___cudaRegisterFatBinary(void *wrapper)
{
    latest_wrapper = wrapper;
    return __real___cudaRegisterFatBinary(wrapper);
}

void __wrap___cudaRegisterFunction(void **handle, const char *function, char *device_function,
                                   const char *name, int thread_limit, void *thread_index,
                                   void *block_index, void *block, void *grid, int *warp_size)
{
    cleave_fatbin_register_add(&latest_wrapper, function, latest_wrapper, name);
    __real___cudaRegisterFunction(handle, function, device_function, name, thread_limit,
                                  thread_index, block_index, block, grid, warp_size);
}

__attribute__((destructor)) static void drop_kernels(void)
{
    cleave_fatbin_register_drop(&latest_wrapper);
}
