/* The transfers in flight that touch the program's own memory. It orders, say, an upload from a
 * buffer after the download into it. */
#ifndef EXEC_HOST_USES_H
#define EXEC_HOST_USES_H

#include "exec/lane.h"
#include "plan/region.h"

typedef struct host_uses {
    struct host_use *oldest, *newest;
} host_uses;

/* Adds to `waits` what an access to these addresses must follow. */
void host_uses_conflicts(host_uses *uses, span addresses, bool write, arena *memory,
                         mark_list *waits);
cleave_status host_uses_add(host_uses *uses, span addresses, bool write, const mark_list *ends);
void host_uses_release(host_uses *uses);

#endif
