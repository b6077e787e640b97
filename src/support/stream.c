#include "support/stream.h"

Stream stream_open(Sink sink, Arena *arena) {
  Stream stream = {.buffer.arena = arena, .sink = sink};
  buffer_reserve(&stream.buffer, 2 * (uint64_t)STREAM_BATCH);
  return stream;
}

static void send(Stream *stream, const void *bytes, size_t size) {
  int problem = size ? stream->sink.write(stream->sink.context, bytes, size) : 0;
  if (problem)
    trap_raise(stream->buffer.arena->trap, ERROR_SYSTEM, NO_POSITION, "cannot write the output: %s", strerror(problem));
  stream->drained += size;
}

void stream_flush(Stream *stream) {
  send(stream, stream->buffer.bytes, stream->buffer.size);
  stream->buffer.size = 0;
}

void stream_put(Stream *stream, const void *bytes, size_t size) {
  if (size < STREAM_BATCH) {
    buffer_put(&stream->buffer, bytes, size);
    stream_drain(stream);
  } else {
    stream_flush(stream);
    send(stream, bytes, size);
  }
}

void stream_put_zeros(Stream *stream, uint64_t count) {
  for (uint64_t step; count; count -= step) {
    step = MIN(count, STREAM_BATCH);
    buffer_put_zeros(&stream->buffer, step);
    stream_drain(stream);
  }
}
