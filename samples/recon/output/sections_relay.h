/* Brings the sections from the ranks that have the slices to rank 0, through a hidden file. It adds
 * them up in the order of the slices, so that they round as in one process. */
#ifndef RECON_OUTPUT_SECTIONS_RELAY_H
#define RECON_OUTPUT_SECTIONS_RELAY_H

#include "common/shared_file.h"
#include "recon/output/sections.h"
#include "recon/output/sink.h"

typedef struct sections_relay {
    const sink_desc *desc;
    shared_file file; /* each slice's cross, and then the middle slice */
    float *lines;     /* room for a cross */
} sections_relay;

/* All ranks call it, and get the same answer. It is to be destroyed either way. */
bool sections_relay_open(const sink_desc *desc, sections_relay *opened);
/* Accepts a zeroed relay. */
void sections_relay_destroy(sections_relay *relay);

bool sections_relay_send(sections_relay *relay, uint32_t slice, const float *values);

/* All ranks call it. Only rank 0 has sections to fill, and may fail alone. */
bool sections_relay_receive(sections_relay *relay, sections *gathered);

#endif
