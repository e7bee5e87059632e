#include "exec/staging.h"

#include "base/numbers.h"

#include <string.h>

/* The last doubling gains little, and repays its pinning only on a transfer of this many rings. */
static const uint64_t RINGS_OF_A_LONG_TRANSFER = 8;

uint64_t staging_size_for(uint64_t transfer_bytes, uint64_t largest)
{
    if (transfer_bytes / RINGS_OF_A_LONG_TRANSFER >= largest)
        return largest;
    uint64_t bytes = largest >> STAGING_DOUBLINGS;
    while (bytes / 2 < transfer_bytes && bytes < largest / 2)
        bytes *= 2;
    return bytes;
}

cleave_status staging_grow(staging_ring *ring, const backend *ops, uint64_t bytes)
{
    void *buffer = NULL;
    uint64_t address = 0;
    TRY(ring->on_port ? ops->allocate(ring->on_port, bytes, &address)
                      : ops->allocate_host(bytes, &buffer));
    if (ring->buffer) {
        ring->outgrown[ring->outgrown_count].buffer = ring->buffer;
        ring->outgrown[ring->outgrown_count++].bytes = ring->bytes;
    }
    ring->buffer = ring->on_port ? pointer_at(address) : buffer;
    ring->bytes = bytes;
    memset(ring->readers, 0, sizeof ring->readers);
    return CLEAVE_OK;
}

static void free_buffer(const staging_ring *ring, const backend *ops, void *buffer, uint64_t bytes)
{
    if (ring->on_port)
        ops->free(ring->on_port, address_of(buffer), bytes);
    else
        ops->free_host(buffer);
}

void staging_close(staging_ring *ring, const backend *ops)
{
    for (size_t i = 0; i < ring->outgrown_count; i++)
        free_buffer(ring, ops, ring->outgrown[i].buffer, ring->outgrown[i].bytes);
    if (ring->buffer)
        free_buffer(ring, ops, ring->buffer, ring->bytes);
}

staging_lease staging_take(staging_ring *ring, uint64_t bytes, command *writer)
{
    uint64_t cell_bytes = ring->bytes / STAGING_CELLS;
    size_t cells = divide_up(bytes, cell_bytes);
    size_t first = ring->next_cell + cells > STAGING_CELLS ? 0 : ring->next_cell;
    ring->next_cell = first + cells;
    for (size_t cell = first; writer && cell < first + cells; cell++)
        mark_list_add(&writer->memory, &writer->waits, ring->readers[cell]);
    return (staging_lease){ring, first, first + cells,
                           address_of(ring->buffer) + first * cell_bytes};
}

void staging_give_back(staging_lease lease, mark reader)
{
    for (size_t cell = lease.first_cell; cell < lease.end_cell; cell++)
        lease.ring->readers[cell] = reader;
}
