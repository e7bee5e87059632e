/* The kinds of atomic that can be combined across partitions. Device code includes this too. */
#ifndef PLAN_ATOMICS_H
#define PLAN_ATOMICS_H

#include <stdint.h>

typedef enum atomic_operation {
    ATOMIC_ADD,
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
} atomic_operation;

/* The signed types are only for min and max. A packed or vector atomic has its elements' type. */
typedef enum atomic_type {
    ATOMIC_U32,
    ATOMIC_S32,
    ATOMIC_U64,
    ATOMIC_S64,
    ATOMIC_F16,
    ATOMIC_BF16,
    ATOMIC_F32,
    ATOMIC_F64,
} atomic_type;

typedef struct atomic_kind {
    atomic_operation operation;
    atomic_type type;
} atomic_kind;

uint64_t atomic_type_bytes(atomic_type type);

/* The bits that a private copy starts from. */
uint64_t atomic_identity(atomic_kind kind);

#endif
