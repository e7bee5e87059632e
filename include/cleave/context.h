/* A context: the chosen devices, their partitions and their workers. */
#ifndef CLEAVE_CONTEXT_H
#define CLEAVE_CONTEXT_H

#include <cleave/transport.h>

#define CLEAVE_MAX_PARTITIONS 1024

typedef struct cleave_context cleave_context;

typedef enum cleave_route {
    CLEAVE_ROUTE_DEFAULT = 0, /* as CLEAVE_TRANSFERS says, else CLEAVE_ROUTE_AUTO */
    CLEAVE_ROUTE_AUTO = 1,    /* directly where the devices can, else staged */
    CLEAVE_ROUTE_STAGED = 2,  /* always through pinned host buffers */
} cleave_route;

typedef enum cleave_split {
    CLEAVE_SPLIT_DEFAULT = 0, /* as CLEAVE_SPLIT says, else CLEAVE_SPLIT_ALWAYS */
    CLEAVE_SPLIT_ALWAYS = 1,  /* every launch that is safe to split */
    CLEAVE_SPLIT_AUTO = 2,    /* unless launching and moving would cost more than it saves */
} cleave_split;

/* For the ways of going faster that change no result. */
typedef enum cleave_when {
    CLEAVE_WHEN_DEFAULT = 0, /* as its environment variable says, else CLEAVE_WHEN_AUTO */
    CLEAVE_WHEN_AUTO = 1,    /* where it pays */
    CLEAVE_WHEN_ALWAYS = 2,  /* wherever it is possible */
    CLEAVE_WHEN_NEVER = 3,
} cleave_when;

typedef struct cleave_context_desc {
    /* A selector, such as "auto", "0,2", "share:4" or "cpu:3". Default: CLEAVE_DEVICES, else
     * "auto", which takes the CPU, with a warning, when no GPU is usable. */
    const char *devices;
    /* Where compiled code is kept. Default: CLEAVE_CACHE_DIR, else the user's cache folder. */
    const char *cache_dir;
    /* The most bytes of arrays that one partition may hold. Default: CLEAVE_MEMORY_LIMIT, else
     * what its device has. */
    uint64_t memory_limit;
    /* How bytes travel between partitions. */
    cleave_route transfers;
    /* The oldest GPU that the code runs on, such as 80 for compute capability 8.0. */
    uint32_t least_architecture;
    /* Which launches are split. */
    cleave_split split;
    uint32_t reserved;
    /* Running a piece's edges first, so that halos travel beside the rest. See CLEAVE_OVERLAP. */
    cleave_when overlap;
    /* Carrying out recurring calls as CUDA graphs. See CLEAVE_REPLAY. */
    cleave_when replay;
    /* A file for a timeline of the calls, pieces and transfers, which Perfetto opens. Default:
     * CLEAVE_TRACE, else none. "" is none too. */
    const char *trace;
    /* The processes that share the context: cleave_mpi(communicator), from cleave/mpi.h. Default:
     * this one alone. */
    cleave_ranks ranks;
} cleave_context_desc;

typedef struct cleave_partition_info {
    const char *device_name; /* lives as long as the context */
    int32_t cuda_device;     /* the CUDA index, or -1 on a CPU device */
    int32_t cpu;             /* the first logical CPU of the worker's core, or -1 if not pinned */
    int32_t numa_node;       /* of its staging buffers, or -1 if unknown */
    uint32_t page_bytes;     /* the unit in which large arrays are backed */
    uint64_t capacity_bytes; /* what it may hold */
    uint64_t used_bytes;     /* what it holds for arrays now */
    uint64_t peak_bytes;     /* and the most that it has held */
    uint32_t architecture;   /* 90 for compute capability 9.0 */
    uint32_t rank; /* that has it. Only there are its core, node and use of memory known */
} cleave_partition_info;

/* Counts since the context was created. */
typedef struct cleave_stats {
    uint64_t launches;
    uint64_t pieces;
    uint64_t direct_bytes; /* moved between partitions directly */
    uint64_t staged_bytes; /* moved between partitions through the host */
    uint64_t uploaded_bytes;
    uint64_t downloaded_bytes;
    uint64_t plans_built;         /* calls that found no cached plan */
    uint64_t analyses;            /* launches whose footprints had to be inferred anew */
    uint64_t overlapped_launches; /* that ran their edges first */
    uint64_t replayed_calls;      /* that were part of a graph */
    uint64_t graphs_built;
    uint64_t timed_launches;             /* to see how well the shares suit the devices */
    uint64_t rebalances;                 /* changes of the shares that came of that */
    uint64_t sent_bytes, received_bytes; /* between this rank and others */
} cleave_stats;

/* The _sized forms take the size of the struct that the caller was compiled with, so that structs
 * can grow. Call the inline forms. */
CLEAVE_API cleave_status cleave_context_create_sized(const cleave_context_desc *desc,
                                                     size_t desc_size, cleave_context **context);
CLEAVE_API cleave_status cleave_context_partition_sized(cleave_context *context, size_t index,
                                                        cleave_partition_info *info,
                                                        size_t info_size);
CLEAVE_API cleave_status cleave_context_stats_sized(cleave_context *context, cleave_stats *stats,
                                                    size_t stats_size);

/* Picks the devices and starts a worker for each partition. `desc` may be NULL. */
static inline cleave_status cleave_context_create(const cleave_context_desc *desc,
                                                  cleave_context **context)
{
    return cleave_context_create_sized(desc, sizeof *desc, context);
}

/* Waits for the work in flight, then frees the context and every array, module, ticket and host
 * buffer that is left in it. Accepts NULL. */
CLEAVE_API void cleave_context_destroy(cleave_context *context);

/* Blocks until all work so far is done. A failure in asynchronous work, such as a kernel's fault,
 * is returned here and by every later call: the context can then only be destroyed. */
CLEAVE_API cleave_status cleave_context_wait(cleave_context *context);

CLEAVE_API size_t cleave_context_partition_count(const cleave_context *context);

/* The devices in words, such as "8 partitions sharing one NVIDIA H100". Lives as long as the
 * context. */
CLEAVE_API const char *cleave_context_description(const cleave_context *context);

static inline cleave_status cleave_context_partition(cleave_context *context, size_t index,
                                                     cleave_partition_info *info)
{
    return cleave_context_partition_sized(context, index, info, sizeof *info);
}

static inline cleave_status cleave_context_stats(cleave_context *context, cleave_stats *stats)
{
    return cleave_context_stats_sized(context, stats, sizeof *stats);
}

/* Pinned host memory, which every partition can copy to and from with no staging. */
CLEAVE_API cleave_status cleave_host_allocate(cleave_context *context, uint64_t bytes,
                                              void **buffer);

/* Waits for the copies that use the buffer, then frees it. Accepts NULL. */
CLEAVE_API cleave_status cleave_host_free(cleave_context *context, void *buffer);

#endif
