#include "exec/spares.h"

#include "base/numbers.h"
#include "exec/fence.h"

#include <stdlib.h>
#include <string.h>

static const size_t MOST_SPARES = 64;
/* Beyond this, using the memory takes longer than mapping it. */
static const uint64_t MOST_SPARE_BYTES = 256 * MIB;
static const uint64_t SHARES_OF_A_PARTITION = 8;

typedef struct spare {
    struct spare *older;
    storage *stores;
    mark *marks;
    size_t mark_count;
} spare;

static void forget(spare **link)
{
    spare *old = *link;
    *link = old->older;
    free(old->stores);
    free(old->marks);
    free(old);
}

static void free_from(engine *core, spare **link)
{
    while (*link) {
        stores_free(core, (*link)->stores, (*link)->marks, (*link)->mark_count);
        forget(link);
    }
}

bool spares_keep(engine *core, exec_array *array)
{
    uint64_t room = min_u64(MOST_SPARE_BYTES, core->own->capacity_bytes / SHARES_OF_A_PARTITION);
    spare *kept = array->stores[0].bytes <= room ? malloc(sizeof *kept) : NULL;
    if (!kept)
        return false;
    *kept = (spare){core->spares, array->stores, array->marks, array->state->contents.record_count};
    core->spares = kept;
    spare **link = &core->spares;
    for (size_t count = 0; *link && count < MOST_SPARES && (*link)->stores->bytes <= room;
         count++) {
        room -= (*link)->stores->bytes;
        link = &(*link)->older;
    }
    free_from(core, link);
    return true;
}

static bool is_in_use(const spare *kept)
{
    for (size_t i = 0; i < kept->mark_count; i++)
        if (!mark_is_done(kept->marks[i]))
            return true;
    return false;
}

cleave_status spares_take(engine *core, storage *stores)
{
    spare **link = &core->spares;
    while (*link &&
           ((*link)->stores->bytes != stores->bytes || (*link)->stores->slack != stores->slack))
        link = &(*link)->older;
    if (!*link)
        return CLEAVE_OK;
    if (is_in_use(*link)) {
        TRY(engine_fence(core, NULL));
        /* The new array has no marks by which to wait for that work before its memory is freed. */
        core->inherited_work = core->fence;
    }
    memcpy(stores, (*link)->stores, core->partition_count * sizeof *stores);
    forget(link);
    return CLEAVE_OK;
}

void spares_free(engine *core)
{
    free_from(core, &core->spares);
}
