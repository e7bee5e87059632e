// Assertions that count their failures and go on.
#pragma once

#include <stdio.h>

static int failures;

static void expect(bool holds, const char *what, const char *file, int line)
{
    if (holds)
        return;
    printf("%s:%d: not so: %s\n", file, line, what);
    __atomic_add_fetch(&failures, 1, __ATOMIC_RELAXED);
}

// An error must be kept for cudaGetLastError too.
static void gives(cudaError_t wanted, cudaError_t found, const char *call, const char *file,
                  int line)
{
    cudaError_t last = cudaGetLastError();
    if (found == wanted && last == (wanted == cudaErrorNotReady ? cudaSuccess : wanted))
        return;
    printf("%s:%d: %d (last %d), not %d: %s\n", file, line, found, last, wanted, call);
    __atomic_add_fetch(&failures, 1, __ATOMIC_RELAXED);
}

#define EXPECT(...) expect((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define GIVES(code, ...) gives(cudaError##code, (__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define OK(...) gives(cudaSuccess, (__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
