#include "plan/atomics.h"

#include <stdbool.h>

uint64_t atomic_type_bytes(atomic_type type)
{
    if (type == ATOMIC_F16 || type == ATOMIC_BF16)
        return 2;
    return type == ATOMIC_U32 || type == ATOMIC_S32 || type == ATOMIC_F32 ? 4 : 8;
}

uint64_t atomic_identity(atomic_kind kind)
{
    uint64_t sign = (uint64_t)1 << (8 * atomic_type_bytes(kind.type) - 1);
    uint64_t ones = sign | (sign - 1);
    bool is_float = kind.type >= ATOMIC_F16;
    bool is_signed = kind.type == ATOMIC_S32 || kind.type == ATOMIC_S64;
    switch (kind.operation) {
    case ATOMIC_ADD:
        /* Adding +0 would change -0. An atomic reads a float's negative subnormal as -0, and never
         * leaves one, so that also tells an element that was left alone from one that got -0. */
        return kind.type == ATOMIC_F32 ? sign | 1 : is_float ? sign : 0;
    case ATOMIC_MIN:
        /* For a float all ones are a NaN, which min and max pass over. */
        return is_signed ? sign - 1 : ones;
    case ATOMIC_MAX:
        return is_float ? ones : is_signed ? sign : 0;
    case ATOMIC_AND:
        return ones;
    default:
        return 0;
    }
}
