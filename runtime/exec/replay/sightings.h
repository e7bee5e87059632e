/* Counts how often things come up, by their hashes, in a fixed space. Rare ones are forgotten. */
#ifndef EXEC_REPLAY_SIGHTINGS_H
#define EXEC_REPLAY_SIGHTINGS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    SIGHTING_ROWS = 512,
    SIGHTINGS_IN_A_ROW = 4
};

typedef struct sighting {
    uint64_t hash, count;
} sighting;

typedef struct sightings {
    sighting rows[SIGHTING_ROWS][SIGHTINGS_IN_A_ROW];
} sightings;

/* Adds to a count. If it then exceeds `enough`, says so and starts it afresh. */
bool sightings_exceed(sightings *seen, uint64_t hash, uint64_t amount, uint64_t enough);

#endif
