#include "backend/cpu/cpu.h"

#include "base/error.h"
#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* A NaN of every width, so that a byte which never arrived shows in the result. */
static const int POISON = 0xff;
static const int PRIVATE_PAGES = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

cleave_status cpu_reserve(backend_port *port, uint64_t bytes, uint64_t *address)
{
    (void)port;
    void *range = mmap(NULL, bytes, PROT_NONE, PRIVATE_PAGES, -1, 0);
    if (range == MAP_FAILED)
        return FAIL(CLEAVE_ERROR_MEMORY, "the process has no room for %s of addresses",
                    bytes_in_words(bytes).text);
    *address = address_of(range);
    return CLEAVE_OK;
}

void cpu_unreserve(backend_port *port, uint64_t address, uint64_t bytes)
{
    (void)port;
    munmap(pointer_at(address), bytes);
}

cleave_status cpu_map(backend_port *port, uint64_t address, uint64_t bytes)
{
    (void)port;
    if (mprotect(pointer_at(address), bytes, PROT_READ | PROT_WRITE) != 0)
        return FAIL_NO_HOST_MEMORY();
    memset(pointer_at(address), POISON, bytes);
    return CLEAVE_OK;
}

void cpu_unmap(backend_port *port, uint64_t address, uint64_t bytes)
{
    (void)port;
    madvise(pointer_at(address), bytes, MADV_DONTNEED);
    mprotect(pointer_at(address), bytes, PROT_NONE);
}

cleave_status cpu_allocate(backend_port *port, uint64_t bytes, uint64_t *address)
{
    uint64_t range = 0;
    TRY(cpu_reserve(port, bytes, &range));
    cleave_status status = cpu_map(port, range, bytes);
    if (status == CLEAVE_OK)
        *address = range;
    else
        cpu_unreserve(port, range, bytes);
    return status;
}

cleave_status cpu_allocate_host(uint64_t bytes, void **buffer)
{
    const size_t alignment = 256;
    void *memory = aligned_alloc(alignment, round_up(bytes, alignment));
    if (!memory)
        return FAIL_NO_HOST_MEMORY();
    *buffer = memory;
    return CLEAVE_OK;
}
