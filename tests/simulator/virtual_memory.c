/* Reservations, and pages that are mapped into them. The pages are parts of one sparse file, so
 * they keep their bytes wherever they are mapped. */
#include "simulator/memory.h"
#include "simulator/objects.h"

#include "base/numbers.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct reservation {
    struct reservation *next;
    uint64_t start, bytes;
} reservation;

static reservation *reservations;
static int page_file = -1;
static int64_t page_file_bytes;

void pages_discard(const backing *old)
{
    fallocate(page_file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, old->file_offset,
              (off_t)old->history.bytes);
}

static reservation **reservation_at(uint64_t address)
{
    reservation **link = &reservations;
    while (*link && address - (*link)->start >= (*link)->bytes)
        link = &(*link)->next;
    return link;
}

bool reservation_range(uint64_t address, uint64_t *start, uint64_t *bytes)
{
    const reservation *found = *reservation_at(address);
    if (found) {
        *start = found->start;
        *bytes = found->bytes;
    }
    return found;
}

size_t reservations_count(void)
{
    size_t count = 0;
    for (const reservation *each = reservations; each; each = each->next)
        count++;
    return count;
}

static void unreserve(reservation **link)
{
    reservation *old = *link;
    *link = old->next;
    addresses_give_back(old->start, old->bytes);
    free(old);
}

void reservations_reset(void)
{
    while (reservations)
        unreserve(&reservations);
    if (page_file >= 0)
        close(page_file);
    page_file = -1;
    page_file_bytes = 0;
}

static uint64_t smallest_page(void)
{
    uint64_t smallest = UINT64_MAX;
    for (int gpu = 0; gpu < world.machine.gpu_count; gpu++)
        if (world.machine.gpus[gpu].page)
            smallest = min_u64(smallest, world.machine.gpus[gpu].page);
    return smallest;
}

CUresult sim_cuMemAddressReserve(CUdeviceptr *address, size_t bytes, size_t alignment,
                                 CUdeviceptr hint, unsigned long long flags)
{
    (void)hint;
    ENTER(CALL_PLAIN, CUDA_ERROR_OUT_OF_MEMORY);
    uint64_t page = smallest_page();
    REQUIRE(page != UINT64_MAX, CUDA_ERROR_NOT_SUPPORTED);
    REQUIRE(bytes && bytes % page == 0 && !(alignment & (alignment - 1)) && !flags,
            CUDA_ERROR_INVALID_VALUE);
    uint64_t start = addresses_take(bytes, max_u64(alignment, page));
    REQUIRE(start, CUDA_ERROR_OUT_OF_MEMORY);
    reservation *made = NEW(reservation);
    *made = (reservation){reservations, start, bytes};
    reservations = made;
    *address = start;
    return CUDA_SUCCESS;
}

CUresult sim_cuMemAddressFree(CUdeviceptr address, size_t bytes)
{
    ENTER(CALL_PLAIN, EARLIER_FAULT);
    reservation **link = reservation_at(address);
    REQUIRE(*link && (*link)->start == address && (*link)->bytes == bytes &&
                !regions_meet(address, bytes),
            CUDA_ERROR_INVALID_VALUE);
    unreserve(link);
    return sticky_outcome();
}

static outcome gpu_for_pages(const CUmemAllocationProp *pages, int *gpu)
{
    REQUIRE(pages->type == CU_MEM_ALLOCATION_TYPE_PINNED &&
                pages->location.type == CU_MEM_LOCATION_TYPE_DEVICE,
            CUDA_ERROR_INVALID_VALUE);
    PASS(gpu_of_ordinal(pages->location.id, gpu));
    REQUIRE(world.machine.gpus[*gpu].page, CUDA_ERROR_NOT_SUPPORTED);
    return 0;
}

CUresult sim_cuMemGetAllocationGranularity(size_t *bytes, const CUmemAllocationProp *pages,
                                           CUmemAllocationGranularity_flags option)
{
    (void)option;
    ENTER(CALL_PLAIN, CUDA_ERROR_UNKNOWN);
    int gpu = 0;
    PASS(gpu_for_pages(pages, &gpu));
    *bytes = world.machine.gpus[gpu].page;
    return CUDA_SUCCESS;
}

CUresult sim_cuMemCreate(CUmemGenericAllocationHandle *handle, size_t bytes,
                         const CUmemAllocationProp *pages, unsigned long long flags)
{
    ENTER(CALL_STICKY, CUDA_ERROR_OUT_OF_MEMORY);
    int gpu = 0;
    PASS(gpu_for_pages(pages, &gpu));
    REQUIRE(bytes && bytes % world.machine.gpus[gpu].page == 0 && !flags, CUDA_ERROR_INVALID_VALUE);
    if (page_file < 0)
        page_file = memfd_create("simulated GPU memory", MFD_CLOEXEC);
    REQUIRE(bytes <= free_bytes(gpu) && ftruncate(page_file, page_file_bytes + (off_t)bytes) == 0,
            CUDA_ERROR_OUT_OF_MEMORY);
    backing *memory = NULL;
    PASS(backing_create(gpu, bytes, true, &memory));
    memory->file_offset = page_file_bytes;
    page_file_bytes += (int64_t)bytes;
    *handle = address_of(object_add(OBJECT_PAGES, memory, backing_release));
    return CUDA_SUCCESS;
}

CUresult sim_cuMemRelease(CUmemGenericAllocationHandle handle)
{
    ENTER(CALL_PLAIN, EARLIER_FAULT);
    REQUIRE(object_find(OBJECT_PAGES, pointer_at(handle)), CUDA_ERROR_INVALID_VALUE);
    object_destroy(pointer_at(handle));
    return sticky_outcome();
}

CUresult sim_cuMemMap(CUdeviceptr address, size_t bytes, size_t offset,
                      CUmemGenericAllocationHandle handle, unsigned long long flags)
{
    ENTER(CALL_STICKY, CUDA_ERROR_OUT_OF_MEMORY);
    backing *memory = object_find(OBJECT_PAGES, pointer_at(handle));
    const reservation *range = *reservation_at(address);
    REQUIRE(memory && range && !flags, CUDA_ERROR_INVALID_VALUE);
    REQUIRE(address % world.machine.gpus[memory->gpu].page == 0 &&
                bytes <= range->start + range->bytes - address && !regions_meet(address, bytes),
            CUDA_ERROR_INVALID_VALUE);
    REQUIRE(offset == 0 && bytes == memory->history.bytes, CUDA_ERROR_NOT_SUPPORTED);
    REQUIRE(mmap(pointer_at(address), bytes, PROT_NONE, MAP_SHARED | MAP_FIXED, page_file,
                 memory->file_offset) != MAP_FAILED,
            CUDA_ERROR_OUT_OF_MEMORY);
    memory->holders++;
    region_add(REGION_MAPPED, address, bytes, memory);
    return CUDA_SUCCESS;
}

static bool is_whole_mappings(uint64_t address, uint64_t bytes)
{
    uint64_t end = address + bytes;
    while (address < end) {
        const region *found = region_at(address);
        if (!found || found->kind != REGION_MAPPED || found->start != address)
            return false;
        address += found->bytes;
    }
    return bytes && address == end;
}

CUresult sim_cuMemUnmap(CUdeviceptr address, size_t bytes)
{
    ENTER(CALL_PLAIN, EARLIER_FAULT);
    REQUIRE(is_whole_mappings(address, bytes), CUDA_ERROR_INVALID_VALUE);
    for (uint64_t end = address + bytes; address < end;) {
        region *old = region_at(address);
        address += old->bytes;
        region_check_unused(old, work_seen_by_host());
        region_remove(old);
    }
    return sticky_outcome();
}

static outcome set_access(region *mapping, const CUmemAccessDesc *access)
{
    int gpu = 0;
    REQUIRE(access->location.type == CU_MEM_LOCATION_TYPE_DEVICE, CUDA_ERROR_INVALID_VALUE);
    PASS(gpu_of_ordinal(access->location.id, &gpu));
    if (gpu != mapping->backing->gpu && access->flags != CU_MEM_ACCESS_FLAGS_PROT_NONE)
        PASS(link_open(gpu, mapping->backing->gpu, CUDA_ERROR_INVALID_DEVICE));
    mapping->readers &= ~only_gpu(gpu);
    mapping->writers &= ~only_gpu(gpu);
    if (access->flags != CU_MEM_ACCESS_FLAGS_PROT_NONE)
        mapping->readers |= only_gpu(gpu);
    if (access->flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE)
        mapping->writers |= only_gpu(gpu);
    return 0;
}

CUresult sim_cuMemSetAccess(CUdeviceptr address, size_t bytes, const CUmemAccessDesc *accesses,
                            size_t count)
{
    ENTER(CALL_STICKY, CUDA_ERROR_OUT_OF_MEMORY);
    REQUIRE(count && is_whole_mappings(address, bytes), CUDA_ERROR_INVALID_VALUE);
    for (uint64_t end = address + bytes; address < end; address += region_at(address)->bytes)
        for (size_t i = 0; i < count; i++)
            PASS(set_access(region_at(address), &accesses[i]));
    return CUDA_SUCCESS;
}
