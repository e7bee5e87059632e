/* What an executable or a shared library holds and imports, from its bytes. */
#ifndef FATBIN_SURVEY_H
#define FATBIN_SURVEY_H

#include "base/arena.h"
#include "fatbin/bytes.h"

#include <cleave/fatbin.h>

/* The texts point into `bytes` and `memory`. Messages are phrases that follow the file's name. */
cleave_status survey_binary(byte_view bytes, uint32_t architecture, arena *memory,
                            cleave_binary_info *info);

#endif
