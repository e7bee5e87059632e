/* The formats of a volume in one file. Each is a header, and then the samples, packed and in this
 * machine's byte order. */
#ifndef RECON_OUTPUT_HEADERS_H
#define RECON_OUTPUT_HEADERS_H

#include "recon/output/sink.h"

#include <stdio.h>

typedef struct volume_format {
    const char *ending;
    bool (*write_header)(FILE *stream, const sink_desc *desc);
    const char *data_ending; /* added to the path, if the samples have a file of their own */
} volume_format;

/* By an ending such as ".tif", in any case. NULL if there is none. */
const volume_format *volume_format_find(const char *ending);

#endif
