#include "exec/staging.h"

#include "base/numbers.h"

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
