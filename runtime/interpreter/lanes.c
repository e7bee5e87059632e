#include "interpreter/machine.h"

#include <fenv.h>

cleave_status run_lanes(warp *w, const op *o, lane_mask active)
{
    const uint64_t *a = row_of(w, o->from[0]), *b = row_of(w, o->from[1]);
    const uint64_t *c = row_of(w, o->from[2]), *d = row_of(w, o->from[3]);
    uint64_t *to = w->rows[o->to[0]].lane;
    FOR_LANES (lane, active)
        to[lane] = o->compute(o, a[lane], b[lane], c[lane], d[lane]);
    return CLEAVE_OK;
}

/* The arithmetic is behind a pointer, so the compiler cannot move it across the change of mode. */
cleave_status run_lanes_rounded(warp *w, const op *o, lane_mask active)
{
    fesetround(o->round == ROUND_TO_ZERO ? FE_TOWARDZERO
               : o->round == ROUND_DOWN  ? FE_DOWNWARD
                                         : FE_UPWARD);
    cleave_status status = run_lanes(w, o, active);
    fesetround(FE_TONEAREST);
    return status;
}
