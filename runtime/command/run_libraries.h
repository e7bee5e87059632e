/* NVIDIA's libraries, by the names of their files. */
#ifndef COMMAND_RUN_LIBRARIES_H
#define COMMAND_RUN_LIBRARIES_H

#include <stdbool.h>
#include <string.h>

static inline bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static inline bool starts_with_any(const char *text, const char *const *starts)
{
    while (*starts && !starts_with(text, *starts))
        starts++;
    return *starts != NULL;
}

/* Each has a cudart of its own inside. */
static inline bool library_launches_kernels(const char *name)
{
    static const char *const names[] = {"libcublas",   "libcudnn",   "libcudss",    "libcufft",
                                        "libcufile",   "libcurand",  "libcusolver", "libcusparse",
                                        "libcutensor", "libnccl",    "libnpp",      "libnvblas",
                                        "libnvjpeg",   "libnvshmem", NULL};
    return starts_with_any(name, names);
}

static inline bool library_is_driver_or_compiler(const char *name)
{
    static const char *const names[] = {"libcuda.", "libcudadebugger.", "libnvidia-",
                                        "libnvrtc", "libnvJitLink",     NULL};
    return starts_with_any(name, names);
}

#endif
