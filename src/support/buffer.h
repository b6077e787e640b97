/* A growable run of bytes in an arena, for machine code, sections and text. Numbers are little-endian,
 * as every target and host is. `(Buffer){.arena = arena}` is empty. */
#ifndef BELAY_SUPPORT_BUFFER_H
#define BELAY_SUPPORT_BUFFER_H

#include "support/arena.h"

typedef struct Buffer {
  uint8_t *bytes;
  size_t size, capacity;
  Arena *arena;
} Buffer;

void buffer_grow(Buffer *buffer, uint64_t more);

/* Returns the end of the buffer, with room for `more` bytes there. The caller adds what it writes to `size`. */
static inline uint8_t *buffer_reserve(Buffer *buffer, uint64_t more) {
  if (UNLIKELY(buffer->capacity - buffer->size <= more)) buffer_grow(buffer, more);
  return buffer->bytes + buffer->size;
}

static inline void buffer_put(Buffer *buffer, const void *bytes, size_t size) {
  if (size) memcpy(buffer_reserve(buffer, size), bytes, size);
  buffer->size += size;
}

static inline void buffer_put8(Buffer *buffer, uint8_t value) { buffer_put(buffer, &value, 1); }
static inline void buffer_put16(Buffer *buffer, uint16_t value) { buffer_put(buffer, &value, 2); }
static inline void buffer_put32(Buffer *buffer, uint32_t value) { buffer_put(buffer, &value, 4); }
static inline void buffer_put64(Buffer *buffer, uint64_t value) { buffer_put(buffer, &value, 8); }
static inline void buffer_put_string(Buffer *buffer, String string) { buffer_put(buffer, string.bytes, string.length); }
static inline void buffer_print(Buffer *buffer, const char *text) { buffer_put_string(buffer, string_of(text)); }
static inline String buffer_string(const Buffer *buffer) { return (String){(const char *)buffer->bytes, buffer->size}; }

void buffer_put_zeros(Buffer *buffer, uint64_t count);
void buffer_align(Buffer *buffer, uint64_t alignment);
void buffer_put_uleb(Buffer *buffer, uint64_t value);
void buffer_put_sleb(Buffer *buffer, int64_t value);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);

#endif
