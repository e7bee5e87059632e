/* The CUDA compilers of this machine, found and told apart without starting them. */
#ifndef COMPILE_TOOLCHAIN_H
#define COMPILE_TOOLCHAIN_H

#include "compile/digest.h"
#include "compile/text.h"

typedef struct toolchain {
    const char *nvcc;        /* its path, or NULL */
    const char *nvrtc;       /* the library's path, or NULL */
    text_list nvrtc_folders; /* the headers that go with that library */
} toolchain;

toolchain toolchain_find(arena *memory);

/* Changes when a compiler is replaced, or a variable that steers one is. */
digest toolchain_identity(arena *memory, const toolchain *tools);

/* The newest of the known architectures that is not past `wanted`, else the oldest. */
int toolchain_nearest_architecture(const int *known, size_t count, int wanted);

#endif
