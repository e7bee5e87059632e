/* What a context keeps of the program's fat binaries. */
#ifndef FATBIN_SHELF_H
#define FATBIN_SHELF_H

#include "fatbin/units.h"

#include <pthread.h>

typedef struct shelf {
    cleave_context *context;
    image_targets targets;
    pthread_mutex_t lock;
    struct shelved_wrapper *wrappers;
    ptx_table kernels; /* by the addresses of their host functions */
    arena memory;
} shelf;

/* Finds or makes the context's shelf, and takes its lock. */
cleave_status shelf_open(cleave_context *context, shelf **opened);
/* Gives the lock back, and passes the status through. */
cleave_status shelf_close(shelf *opened, cleave_status status);

cleave_status shelf_units(shelf *opened, const void *wrapper, unit_set **set);
cleave_status shelf_module(shelf *opened, const void *wrapper, const char *symbol,
                           cleave_module **module);

#endif
