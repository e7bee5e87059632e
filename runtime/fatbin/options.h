/* The options that nvcc records beside PTX, for whichever assembler compiles it in the end. */
#ifndef FATBIN_OPTIONS_H
#define FATBIN_OPTIONS_H

#include "fatbin/bytes.h"

#include <cleave/module.h>

typedef struct recorded_options {
    uint32_t max_registers;
    cleave_optimization optimization;
    cleave_load_cache load_cache;
    bool forbids_contraction; /* --fmad false */
} recorded_options;

/* Options that change neither results nor the limits of a launch are passed over. */
recorded_options options_read(byte_view command_line);

/* The driver has no option for --fmad false, but it never fuses an instruction that names its
 * rounding. This is a copy in which all do, for the caller to free. */
cleave_status forbid_contraction(const char *ptx, char **rounded);

#endif
