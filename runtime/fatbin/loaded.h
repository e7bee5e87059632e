/* The executable and the shared libraries that this process has loaded. */
#ifndef FATBIN_LOADED_H
#define FATBIN_LOADED_H

#include "fatbin/bytes.h"

typedef struct loaded_place {
    byte_view rest;     /* from the address to the end of its segment */
    const char *object; /* the file's path, which is empty for the executable */
    uint64_t bias;      /* what is added to the addresses in that file */
} loaded_place;

/* False unless the address is in a readable segment of one. */
bool loaded_find(const void *address, loaded_place *place);

/* For messages. */
const char *loaded_name(const loaded_place *place);

#endif
