/* Why a program cannot run through the stand-in for cudart, and what to change. */
#ifndef CUDART_CAUSES_H
#define CUDART_CAUSES_H

typedef enum cause {
    CAUSE_TEXTURES,
    CAUSE_MANAGED_MEMORY,
    CAUSE_GRAPHS,
    CAUSE_DRIVER_API,
    CAUSE_LOADED_CODE,
    CAUSE_MEMORY_POOLS,
    CAUSE_SHARED_WITH_PROCESSES,
    CAUSE_INTEROP,
    CAUSE_RARE_CALL,
    CAUSE_CUDA_LIBRARY,
    CAUSE_STATIC_CUDART,
    CAUSE_NO_PTX,
    CAUSE_NO_ROOM,
    CAUSE_NO_DEVICES,
    CAUSE_BEYOND_DEVICES,
} cause;

typedef struct cause_text {
    const char *phrase; /* follows the program's name */
    const char *remedy; /* a sentence, without its full stop */
} cause_text;

static inline cause_text cause_describe(cause which)
{
    static const cause_text texts[] = {
        [CAUSE_TEXTURES] = {"uses textures, surfaces or CUDA arrays",
                            "Keep the data in memory from cudaMalloc, and read it by pointer"},
        [CAUSE_MANAGED_MEMORY] = {"uses managed memory",
                                  "Use cudaMalloc or __device__ variables, and copy explicitly"},
        [CAUSE_GRAPHS] = {"builds CUDA graphs", "Launch the kernels directly"},
        [CAUSE_DRIVER_API] = {"uses the CUDA driver API", "Use the runtime API alone"},
        [CAUSE_LOADED_CODE] = {"loads device code while it runs",
                               "Compile the kernels into the program, or load them with "
                               "cleave_module_load"},
        [CAUSE_MEMORY_POOLS] = {"manages memory pools of its own",
                                "Use cudaMallocAsync with the default pool"},
        [CAUSE_SHARED_WITH_PROCESSES] = {"shares device memory or events with other processes",
                                         "Pass the data through host memory"},
        [CAUSE_INTEROP] = {"shares device memory with a graphics API or another device",
                           "Pass the data through host memory"},
        [CAUSE_RARE_CALL] = {"makes a call that cleave does not stand in for",
                             "Leave the call out, or use its plain form"},
        [CAUSE_CUDA_LIBRARY] = {"uses a CUDA library that launches its own kernels",
                                "Call the library for each partition with cleave_each"},
        [CAUSE_STATIC_CUDART] = {"links cudart statically", "Link it with -cudart shared"},
        [CAUSE_NO_PTX] = {"has a kernel without PTX that these devices can run",
                          "Build it with -arch=sm_XX, for this GPU or an older one, and keep the "
                          "functions that a kernel calls in its file"},
        [CAUSE_NO_ROOM] = {"needs more memory than one partition has",
                           "Use smaller arrays, or change the kernel so that it can be split"},
        [CAUSE_NO_DEVICES] = {"cannot have the devices that were asked for",
                              "Choose others with --devices; `cleave devices` lists them"},
        [CAUSE_BEYOND_DEVICES] = {"needs something that cleave cannot do on these devices",
                                  "Choose other devices, or run it without cleave"},
    };
    return texts[which];
}

#endif
