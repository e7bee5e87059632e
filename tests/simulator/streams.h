#ifndef TESTS_SIMULATOR_STREAMS_H
#define TESTS_SIMULATOR_STREAMS_H

#include "simulator/objects.h"
#include "simulator/work.h"

typedef struct stream {
    struct stream *next;
    void *handle;
    int gpu, sms;
    const void *green_context;
    bool is_blocking; /* ordered with its GPU's legacy stream */
    size_t queue;
    vector_clock clock; /* what its next work follows */
} stream;

stream *stream_create(object_kind kind, int gpu, bool is_blocking);
stream *all_streams(void);

/* The default streams are those of the current context. */
outcome stream_find(const void *handle, stream **found);

/* Orders the stream's next work with the default stream's rules. */
void stream_prepare(stream *into);
/* Takes the work. */
void stream_submit(stream *into, work *item);

#endif
