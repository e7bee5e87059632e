/* Atomic accesses of 8, 16, 32 or 64 bits to aligned host memory. */
#ifndef INTERPRETER_HOST_ATOMICS_H
#define INTERPRETER_HOST_ATOMICS_H

#include <stdbool.h>
#include <stdint.h>

static inline uint64_t host_atomic_load(const void *at, unsigned bits)
{
    return bits == 8    ? __atomic_load_n((const uint8_t *)at, __ATOMIC_SEQ_CST)
           : bits == 16 ? __atomic_load_n((const uint16_t *)at, __ATOMIC_SEQ_CST)
           : bits == 32 ? __atomic_load_n((const uint32_t *)at, __ATOMIC_SEQ_CST)
                        : __atomic_load_n((const uint64_t *)at, __ATOMIC_SEQ_CST);
}

/* Stores `value` if memory still holds `expected`. */
static inline bool host_atomic_replace(void *at, unsigned bits, uint64_t expected, uint64_t value)
{
    if (bits == 8)
        return __sync_bool_compare_and_swap((uint8_t *)at, (uint8_t)expected, (uint8_t)value);
    if (bits == 16)
        return __sync_bool_compare_and_swap((uint16_t *)at, (uint16_t)expected, (uint16_t)value);
    if (bits == 32)
        return __sync_bool_compare_and_swap((uint32_t *)at, (uint32_t)expected, (uint32_t)value);
    return __sync_bool_compare_and_swap((uint64_t *)at, expected, value);
}

static inline void host_atomic_store(void *at, unsigned bits, uint64_t value)
{
    while (!host_atomic_replace(at, bits, host_atomic_load(at, bits), value))
        continue;
}

#endif
