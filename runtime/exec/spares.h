/* The storage of arrays that are gone, kept for new ones of the same size. */
#ifndef EXEC_SPARES_H
#define EXEC_SPARES_H

#include "exec/array.h"

/* Takes over the array's storage and marks, unless it is too large to keep. */
bool spares_keep(engine *core, exec_array *array);

/* If a spare is like `stores[0]`, puts it in the place of all the stores. Later work then follows
 * that of its last array. */
cleave_status spares_take(engine *core, storage *stores);

/* Waits for their work, and frees them all. */
void spares_free(engine *core);

#endif
