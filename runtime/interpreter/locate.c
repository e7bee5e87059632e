/* Turns a kernel's addresses into the host's pointers. Every access passes through here. */
#include "base/error.h"
#include "base/numbers.h"
#include "interpreter/heap.h"
#include "interpreter/machine.h"

static const char *const verbs[] = {"read", "wrote", "atomically updated"};

static bool holds(const view *v, uint64_t address, uint64_t bytes)
{
    return address - v->low < v->bytes && bytes <= v->bytes - (address - v->low);
}

static cleave_status ask_guard(const warp *w, const op *o, unsigned lane, memory_access wanted,
                               view *allowed)
{
    const machine *m = w->machine;
    interpreter_access asked = {.address = wanted.address, wanted.bytes, wanted.kind};
    for (int axis = 0; axis < 3; axis++) {
        asked.block[axis] = m->block[axis] + m->launch->block_offset[axis];
        asked.thread[axis] = (uint32_t)w->thread[axis].lane[lane];
    }
    interpreter_window window = {0};
    TRY(m->launch->guard.allow(m->launch->guard.user, &asked, &window));
    /* However wide the window, it must not take in the other spaces' generic addresses. */
    uint64_t high = min_u64(window.high, INT64_MAX);
    *allowed = (view){window.low, high - min_u64(window.low, high), 0};
    if (!holds(allowed, wanted.address, wanted.bytes))
        return FAULT(w, o, lane, "%s %u bytes at %#llx, outside global memory", verbs[wanted.kind],
                     wanted.bytes, (unsigned long long)wanted.address);
    return CLEAVE_OK;
}

static cleave_status check_global(warp *w, const op *o, unsigned lane, memory_access wanted,
                                  view *seen)
{
    machine *m = w->machine;
    const heap *allocations = m->kernel->module->heap;
    /* Never kept as a view, since it may be freed. */
    if (heap_contains(allocations, wanted.address)) {
        if (heap_is_allocated(allocations, wanted.address, wanted.bytes))
            return CLEAVE_OK;
        return FAULT(w, o, lane, "%s %u bytes of the heap that malloc has not given out",
                     verbs[wanted.kind], wanted.bytes);
    }
    view *recent = m->recent[wanted.kind], *found = recent;
    while (found < recent + RECENT_WINDOWS && !holds(found, wanted.address, wanted.bytes))
        found++;
    if (found == recent + RECENT_WINDOWS) {
        found = &recent[m->recent_count[wanted.kind]++ % RECENT_WINDOWS];
        TRY(ask_guard(w, o, lane, wanted, found));
    }
    if (seen)
        *seen = *found;
    return CLEAVE_OK;
}

static bool is_on_chip(ptx_space space)
{
    return space == PTX_SPACE_SHARED || space == PTX_SPACE_LOCAL || space == PTX_SPACE_PARAM;
}

cleave_status locate_access(warp *w, const op *o, unsigned lane, memory_access wanted, view *seen,
                            uint8_t **host)
{
    bool is_generic = wanted.space == PTX_SPACE_GENERIC;
    ptx_space space = is_generic ? space_of_generic(wanted.address) : wanted.space;
    uint64_t address = is_on_chip(space) ? wanted.address & GENERIC_OFFSET : wanted.address;
    if (address & (wanted.bytes - 1))
        return FAULT(w, o, lane, "%s %u bytes at the misaligned address %#llx", verbs[wanted.kind],
                     wanted.bytes, (unsigned long long)address);
    if (!is_on_chip(space)) {
        *host = pointer_at(address);
        return check_global(w, o, lane, wanted, seen);
    }
    if (space == PTX_SPACE_PARAM && wanted.kind != INTERPRETER_READ)
        return FAULT(w, o, lane, "%s a parameter of the kernel", verbs[wanted.kind]);

    view bounds = space == PTX_SPACE_SHARED ? w->machine->shared
                  : space == PTX_SPACE_PARAM
                      ? w->machine->parameters
                      : (view){0, w->stack_top[lane], address_of(stack_of(w, lane))};
    if (!holds(&bounds, address, wanted.bytes))
        return FAULT(w, o, lane, "%s %u bytes at offset %d, outside the %llu bytes of %s",
                     verbs[wanted.kind], wanted.bytes, (int32_t)(address - bounds.low),
                     (unsigned long long)bounds.bytes,
                     space == PTX_SPACE_SHARED  ? "shared memory"
                     : space == PTX_SPACE_PARAM ? "parameters"
                                                : "local memory");
    *host = pointer_at(address + bounds.shift);
    if (seen && space != PTX_SPACE_LOCAL) {
        uint64_t start = is_generic ? wanted.address - address : 0;
        *seen = (view){bounds.low + start, bounds.bytes, bounds.shift - start};
    }
    return CLEAVE_OK;
}

/* Free of branches, so that the compiler vectorises it. Views are smaller than 2^63 bytes. */
static bool locate_whole_warp(const view *v, const uint64_t *restrict base, uint64_t offset,
                              uint64_t width_mask, uint32_t bytes, uint8_t **restrict host)
{
    uint64_t low = v->low, last = v->bytes - bytes, shift = v->shift;
    uint64_t outside = last, all_bits = 0;
    for (unsigned lane = 0; lane < WARP_LANES; lane++) {
        uint64_t address = (base[lane] + offset) & width_mask;
        outside |= (address - low) | (last - (address - low));
        all_bits |= address;
        host[lane] = pointer_at(address + shift);
    }
    return !(outside >> 63) && !(all_bits & (bytes - 1));
}

cleave_status locate_lanes(warp *w, const op *o, lane_mask active, interpreter_access_kind kind,
                           uint8_t *host[WARP_LANES])
{
    view *seen = &w->machine->sites[o->site];
    const uint64_t *base = row_of(w, o->base);
    uint64_t width_mask = is_on_chip(o->space) ? GENERIC_OFFSET : UINT64_MAX;
    uint32_t bytes = o->count * (o->bits / 8U);
    if (active == ALL_LANES && seen->bytes &&
        locate_whole_warp(seen, base, o->offset, width_mask, bytes, host))
        return CLEAVE_OK;

    uint64_t local_start = o->space == PTX_SPACE_LOCAL ? 0 : GENERIC_LOCAL;
    bool may_be_local = o->space == PTX_SPACE_LOCAL || o->space == PTX_SPACE_GENERIC;
    FOR_LANES (lane, active) {
        uint64_t address = (base[lane] + o->offset) & width_mask;
        bool aligned = !(address & (bytes - 1));
        if (aligned && holds(seen, address, bytes))
            host[lane] = pointer_at(address + seen->shift);
        else if (aligned && may_be_local &&
                 holds(&(view){local_start, w->stack_top[lane], 0}, address, bytes))
            host[lane] = stack_of(w, lane) + (address - local_start);
        else
            TRY(locate_access(w, o, lane, (memory_access){o->space, address, bytes, kind}, seen,
                              &host[lane]));
    }
    return CLEAVE_OK;
}
