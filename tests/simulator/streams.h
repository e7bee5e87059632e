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
    unsigned polls;

    /* While it is captured: its place in the graph, and what its next node follows there. */
    struct capture *capture;
    size_t branch;
    vector_clock captured_clock;
} stream;

stream *stream_create(object_kind kind, int gpu, bool is_blocking);
stream *all_streams(void);

/* The default streams are those of the current context. */
outcome stream_find(const void *handle, stream **found);
bool stream_is_legacy(const stream *which);

/* Orders the stream's next work with the default stream's rules. */
outcome stream_prepare(stream *into);
/* Takes the work, and queues or captures it. */
outcome stream_submit(stream *into, work *item);

#endif
