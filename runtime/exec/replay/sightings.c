#include "exec/replay/sightings.h"

/* A newcomer ages the others, so that old counts cannot keep a row to themselves. */
static sighting *place_of(sighting *row, uint64_t hash)
{
    for (int i = 0; i < SIGHTINGS_IN_A_ROW; i++)
        if (row[i].hash == hash)
            return &row[i];
    sighting *rarest = row;
    for (int i = 0; i < SIGHTINGS_IN_A_ROW; i++) {
        row[i].count -= (row[i].count + 7) / 8;
        if (row[i].count < rarest->count || (!row[i].hash && rarest->hash))
            rarest = &row[i];
    }
    *rarest = (sighting){.hash = hash};
    return rarest;
}

bool sightings_exceed(sightings *seen, uint64_t hash, uint64_t amount, uint64_t enough)
{
    sighting *own = place_of(seen->rows[(hash ^ hash >> 32) % SIGHTING_ROWS], hash);
    own->count += amount;
    if (own->count <= enough)
        return false;
    *own = (sighting){0};
    return true;
}
