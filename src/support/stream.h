/* Output, in large writes. */
#ifndef BELAY_SUPPORT_STREAM_H
#define BELAY_SUPPORT_STREAM_H

#include "support/buffer.h"

/* Where output goes, in order, a run of bytes at a time. `write` returns 0, or an errno value to stop the work. */
typedef struct Sink {
  int (*write)(void *context, const void *bytes, size_t size);
  void *context;
} Sink;

/* Gathers small writes into large ones. Append to `buffer`, and call stream_drain now and then. */
typedef struct Stream {
  Buffer buffer;
  Sink sink;
  uint64_t drained;
} Stream;

Stream stream_open(Sink sink, Arena *arena);
void stream_put(Stream *stream, const void *bytes, size_t size);
void stream_put_zeros(Stream *stream, uint64_t count);
void stream_flush(Stream *stream);

enum { STREAM_BATCH = 32 << 10 };

static inline void stream_drain(Stream *stream) {
  if (stream->buffer.size >= STREAM_BATCH) stream_flush(stream);
}
static inline uint64_t stream_position(const Stream *stream) { return stream->drained + stream->buffer.size; }

#endif
