#include "simulator/libraries.h"

#include "base/numbers.h"
#include "interpreter/program.h"
#include "simulator/kept_message.h"
#include "simulator/memory.h"
#include "simulator/objects.h"

#include <stdlib.h>
#include <string.h>

static bool find_variable(const library *owner, int gpu, uint32_t index, uint64_t *address,
                          uint64_t *bytes)
{
    const interpreter_module *instance = owner->instances[gpu];
    *address = instance ? instance->addresses[index] : 0;
    *bytes = owner->source->variables[index].size;
    return *address && *bytes;
}

static region *variable_region(const library *owner, int gpu, uint32_t index)
{
    uint64_t address = 0;
    uint64_t bytes = 0;
    return find_variable(owner, gpu, index, &address, &bytes) ? region_at(address) : NULL;
}

static void destroy(void *object)
{
    library *old = object;
    for (int gpu = 0; gpu < MACHINE_GPUS; gpu++) {
        for (uint32_t i = 0; i < old->source->variable_count; i++) {
            region *variable = variable_region(old, gpu, i);
            if (variable)
                region_remove(variable);
        }
        interpreter_unload(old->instances[gpu]);
    }
    for (uint32_t i = 0; i < old->source->function_count; i++)
        if (old->kernels[i])
            object_destroy(old->kernels[i]);
    ptx_module_destroy(old->source);
    order_clear(&old->launches);
    free(old->kernels);
    free(old);
}

static outcome refuse_ptx(const library *refused, outcome error, const char *why)
{
    if (refused->log)
        snprintf(refused->log, refused->log_bytes, "%s", why);
    return refuse(error);
}

/* NOLINTBEGIN(readability-non-const-parameter): CUDA's signature */
cudaError_t sim_cudaLibraryLoadData(cudaLibrary_t *handle, const void *code,
                                    enum cudaJitOption *options, void **values, unsigned count,
                                    enum cudaLibraryOption *library_options, void **library_values,
                                    unsigned library_count)
/* NOLINTEND(readability-non-const-parameter) */
{
    (void)library_options;
    (void)library_values;
    (void)library_count;
    ENTER(CALL_IN_CONTEXT, cudaErrorMemoryAllocation);
    KEEP_MESSAGE();
    REQUIRE(code, cudaErrorInvalidValue);
    library loaded = {0};
    for (unsigned i = 0; i < count; i++) {
        if (options[i] == cudaJitErrorLogBuffer)
            loaded.log = values[i];
        else if (options[i] == cudaJitErrorLogBufferSizeBytes)
            loaded.log_bytes = address_of(values[i]);
        else if (options[i] == cudaJitMaxRegisters)
            loaded.max_registers = (int)address_of(values[i]);
    }
    if (ptx_parse(code, strlen(code), "the library", &loaded.source) != CLEAVE_OK)
        return refuse_ptx(&loaded, cudaErrorInvalidPtx, error_message());
    loaded.kernels = new_zeroed(loaded.source->function_count, sizeof(void *));
    *handle = object_add(OBJECT_LIBRARY, memcpy(NEW(library), &loaded, sizeof loaded), destroy);
    return cudaSuccess;
}

static outcome find(const void *handle, library **found)
{
    *found = object_find(OBJECT_LIBRARY, handle);
    REQUIRE(*found, cudaErrorInvalidResourceHandle);
    return 0;
}

cudaError_t sim_cudaLibraryUnload(cudaLibrary_t handle)
{
    ENTER(CALL_MAKES_CONTEXT, EARLIER_FAULT);
    library *old = NULL;
    PASS(find(handle, &old));
    work_run_all();
    if (!order_covers(work_seen_by_host(), &old->launches))
        violation(CLEAVE_SIM_IN_USE, "a library was unloaded while its kernels may still run");
    for (int gpu = 0; gpu < world.machine.gpu_count; gpu++) {
        for (uint32_t i = 0; i < old->source->variable_count; i++) {
            const region *variable = variable_region(old, gpu, i);
            if (variable)
                region_check_unused(variable, work_seen_by_host());
        }
    }
    object_destroy(handle);
    return sticky_outcome();
}

/* Lazily, as the driver compiles. */
static outcome instantiate(library *owner, int gpu)
{
    if (owner->instances[gpu])
        return 0;
    if (owner->source->version > (uint32_t)world.machine.ptx)
        return refuse_ptx(owner, cudaErrorUnsupportedPtxVersion, "Unsupported .version");
    if (owner->source->target > (uint32_t)world.machine.gpus[gpu].capability)
        return refuse_ptx(owner, cudaErrorInvalidPtx, "The .target is too new");
    REQUIRE(interpreter_load(owner->source, &owner->instances[gpu]) == CLEAVE_OK,
            cudaErrorMemoryAllocation);
    for (uint32_t i = 0; i < owner->source->variable_count; i++) {
        uint64_t address = 0;
        uint64_t bytes = 0;
        backing *memory = NULL;
        if (!find_variable(owner, gpu, i, &address, &bytes))
            continue;
        PASS(backing_create(gpu, bytes, false, &memory));
        region_add(REGION_VARIABLE, address, bytes, memory);
    }
    return 0;
}

cudaError_t sim_cudaLibraryGetGlobal(void **pointer, size_t *bytes, cudaLibrary_t handle,
                                     const char *name)
{
    ENTER(CALL_IN_CONTEXT, cudaErrorMemoryAllocation);
    KEEP_MESSAGE();
    library *owner = NULL;
    uint64_t address = 0;
    uint64_t size = 0;
    PASS(find(handle, &owner));
    PASS(instantiate(owner, current_gpu()));
    REQUIRE(interpreter_variable(owner->instances[current_gpu()], name, &address, &size) ==
                CLEAVE_OK,
            cudaErrorSymbolNotFound);
    if (pointer)
        *pointer = pointer_at(address);
    if (bytes)
        *bytes = size;
    return cudaSuccess;
}

cudaError_t sim_cudaLibraryGetKernel(cudaKernel_t *kernel, cudaLibrary_t handle, const char *name)
{
    ENTER(CALL_IN_CONTEXT, cudaErrorMemoryAllocation);
    library *owner = NULL;
    PASS(find(handle, &owner));
    for (uint32_t i = 0; i < owner->source->function_count; i++) {
        const ptx_function *function = &owner->source->functions[i];
        if (!function->is_entry || strcmp(function->name, name) != 0)
            continue;
        if (!owner->kernels[i]) {
            library_kernel *found = NEW(library_kernel);
            *found = (library_kernel){.library = owner, .source = function};
            owner->kernels[i] = object_add(OBJECT_KERNEL, found, free);
        }
        *kernel = owner->kernels[i];
        return cudaSuccess;
    }
    return refuse(cudaErrorSymbolNotFound);
}

static int thread_registers(const library_kernel *kernel, const machine_gpu *card)
{
    int most = kernel->library->max_registers;
    return most && most < card->kernel_registers ? most : card->kernel_registers;
}

static int most_threads(const library_kernel *kernel, const machine_gpu *card)
{
    const ptx_function *function = kernel->source;
    uint64_t most =
        min_u64(1024, (uint64_t)(card->registers / thread_registers(kernel, card)) / 32 * 32);
    const uint32_t *bound =
        function->max_threads[0] ? function->max_threads : function->required_threads;
    return (int)(bound[0] ? min_u64(most, (uint64_t)bound[0] * bound[1] * bound[2]) : most);
}

/* What the interpreter refuses may still be PTX, unless the parser does not know it either. */
static bool has_unknown_instruction(const ptx_function *function)
{
    for (uint32_t i = 0; i < function->instruction_count; i++)
        if (function->instructions[i].opcode == PTX_OP_UNKNOWN)
            return true;
    return false;
}

outcome kernel_compile(const void *handle, int gpu, compiled_kernel *compiled)
{
    KEEP_MESSAGE();
    library_kernel *kernel = object_find(OBJECT_KERNEL, handle);
    REQUIRE(kernel, cudaErrorInvalidDeviceFunction);
    PASS(instantiate(kernel->library, gpu));
    interpreter_kernel *code = NULL;
    cleave_status status =
        interpreter_prepare(kernel->library->instances[gpu], kernel->source->name, &code);
    if (status == CLEAVE_ERROR_UNSUPPORTED && !has_unknown_instruction(kernel->source))
        fprintf(stderr, "simulator: %s\n", error_message());
    else if (status != CLEAVE_OK)
        return refuse_ptx(kernel->library, cudaErrorInvalidPtx, error_message());

    const machine_gpu *card = &world.machine.gpus[gpu];
    uint64_t static_bytes = status == CLEAVE_OK ? code->static_shared_bytes : 0;
    uint64_t by_default = min_u64(card->shared, 48 * KIB);
    *compiled = (compiled_kernel){
        kernel,
        status == CLEAVE_OK ? code : NULL,
        {.sharedSizeBytes = static_bytes,
         .maxThreadsPerBlock = most_threads(kernel, card),
         .numRegs = thread_registers(kernel, card),
         .ptxVersion = (int)kernel->library->source->target,
         .binaryVersion = card->capability,
         .maxDynamicSharedSizeBytes = kernel->has_own_limit & only_gpu(gpu)
                                          ? kernel->dynamic_shared_limit[gpu]
                                          : (int)(by_default - min_u64(by_default, static_bytes))}};
    return 0;
}

cudaError_t sim_cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *handle)
{
    ENTER(CALL_IN_CONTEXT, cudaErrorMemoryAllocation);
    compiled_kernel compiled;
    PASS(kernel_compile(handle, current_gpu(), &compiled));
    *attributes = compiled.attributes;
    return cudaSuccess;
}

cudaError_t sim_cudaKernelSetAttributeForDevice(cudaKernel_t handle,
                                                enum cudaFuncAttribute attribute, int value,
                                                int ordinal)
{
    ENTER(CALL_IN_CONTEXT, cudaErrorMemoryAllocation);
    int gpu = 0;
    compiled_kernel compiled;
    PASS(gpu_of_ordinal(ordinal, &gpu));
    PASS(kernel_compile(handle, gpu, &compiled));
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout ||
        attribute == cudaFuncAttributeNonPortableClusterSizeAllowed)
        return cudaSuccess;
    REQUIRE(attribute == cudaFuncAttributeMaxDynamicSharedMemorySize && value >= 0 &&
                (uint64_t)value + compiled.attributes.sharedSizeBytes <=
                    world.machine.gpus[gpu].shared,
            cudaErrorInvalidValue);
    compiled.kernel->has_own_limit |= only_gpu(gpu);
    compiled.kernel->dynamic_shared_limit[gpu] = value;
    return cudaSuccess;
}

int resident_blocks(const compiled_kernel *compiled, int gpu, int threads, size_t shared_bytes)
{
    const machine_gpu *card = &world.machine.gpus[gpu];
    if (threads > compiled->attributes.maxThreadsPerBlock ||
        shared_bytes > (size_t)compiled->attributes.maxDynamicSharedSizeBytes)
        return 0;
    uint64_t reserved = card->capability >= 80 ? KIB : 0;
    uint64_t shared = shared_bytes + compiled->attributes.sharedSizeBytes + reserved;
    uint64_t room = (uint64_t)min_i64(card->threads,
                                      card->registers / thread_registers(compiled->kernel, card));
    uint64_t blocks = min_u64(room / round_up((uint64_t)threads, 32),
                              (card->shared + reserved) / max_u64(shared, 1));
    return (int)min_u64(blocks, (uint64_t)blocks_per_multiprocessor(card));
}

cudaError_t sim_cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *handle,
                                                              int threads, size_t shared_bytes)
{
    ENTER(CALL_IN_CONTEXT, EARLIER_FAULT);
    compiled_kernel compiled;
    PASS(kernel_compile(handle, current_gpu(), &compiled));
    REQUIRE(threads > 0, cudaErrorInvalidValue);
    *blocks = resident_blocks(&compiled, current_gpu(), threads, shared_bytes);
    return cudaSuccess;
}
