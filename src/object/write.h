/* Writing a finished object out. */
#ifndef BELAY_OBJECT_WRITE_H
#define BELAY_OBJECT_WRITE_H

#include "object/object.h"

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

/* A relocatable ELF file. For a debugger, `addresses` says where each section was loaded; otherwise it is NULL.
 * Neither writer changes the object. */
void elf_write(const Object *object, const uint64_t *addresses, Sink sink, Arena *scratch);

/* Text from which GNU as makes an equivalent object. The functions must have been compiled with their listings. */
void assembly_write(const Object *object, Sink sink, Arena *scratch);

#endif
