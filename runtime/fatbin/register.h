/* The kernels that programs linked with cleave::fatbin_record have registered with CUDA. */
#ifndef FATBIN_REGISTER_H
#define FATBIN_REGISTER_H

#include <cleave/status.h>

/* For record.c, which is linked into the program. `owner` stands for its executable or library. */
CLEAVE_API void cleave_fatbin_register_add(const void *owner, const void *function,
                                           const void *wrapper, const char *name);
CLEAVE_API void cleave_fatbin_register_drop(const void *owner);

bool register_find(const void *function, const void **wrapper, const char **name);

#endif
